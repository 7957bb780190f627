"""Telling a person's name from other values, such as "Ann Lee" from "Sierra Leone"."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from plsasim.privacy.words import RUSSIAN_NAME, is_everyday, is_russian, russian_tags
from plsasim.text.languages.english import LANGUAGE, is_known

MOST_WORDS = 5
_LETTERS = re.compile(r"[^\W\d_]+")
_NAME_SHAPE = re.compile(r"[^\W\d_]+(?:[\s.,'’_-]+[^\W\d_]+)*\.?")
_WITH_INITIALS = re.compile(
    r"(?:(?:[A-ZА-Я]|Mrs?|Ms|Dr)\.\s?|M(?:rs?|s)\s){1,2}[A-ZА-Я][a-zа-яё'-]{2,}"
    r"|[A-ZА-Я][a-zа-яё'-]{2,},?\s(?:[A-ZА-Я]\.\s?){1,2}"
)
_SIGN_OF_A_CODE = re.compile(r"[\d@]|\w\.\w")


class _Names(NamedTuple):
    certain: frozenset[str]
    words: frozenset[str]  # "Grace"
    doubtful: frozenset[str]  # these, and "Georgia"


def is_name(value: str) -> bool:
    """Also for a name that is part of a login or of a file's name: "ann_lee92"."""
    words = _LETTERS.findall(re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", value))
    if not 0 < len(words) <= MOST_WORDS:
        return False
    if _WITH_INITIALS.fullmatch(value) or any(map(_is_only_a_name, words)):
        return True
    if len(words) == 1 and value.islower():  # "jsmith"
        ends = {end for n in range(4, 12) for end in (words[0][:n], words[0][-n:])}
        return not (ends.isdisjoint(_listed().certain) or is_known(words).any())
    if len(words) < 2 or not _NAME_SHAPE.fullmatch(value) or not all(map(str.istitle, words)):
        return False
    # No list has every name, but two capitalised words that no dictionary has are likely one.
    is_latin = max(value) < "\u0370"
    return words[0].lower() in _listed().doubtful or (is_latin and not is_known(words).any())


def count_names(values: Sequence[str]) -> int:
    """Among the values of one column, where "Grace" and "Olu" are names if "Priya" is there too."""
    others = [value for value in values if not is_name(value)]
    lower = list(map(str.lower, others))
    n_doubtful = sum(map(_listed().doubtful.__contains__, lower))
    if not (n_certain := len(values) - len(others)):
        are_all = n_doubtful == len(values) and not _listed().words.isdisjoint(lower)
        return n_doubtful if are_all else 0
    if not any(value.isalpha() and _is_only_a_name(value) for value in values):
        return n_certain  # a first name is not to be expected among whole ones
    n_unknown = int((~is_known([v for v in others if v.isalpha() and v.istitle()])).sum())
    return min(n_certain + n_doubtful + min(n_unknown, n_certain), len(values))


def is_ordinary(value: str) -> bool:
    """Whether it is only everyday words, as "virtual card" is, and so no name or login."""
    words = _LETTERS.findall(value)
    if len("".join(words)) < 2 or _SIGN_OF_A_CODE.search(value) or _WITH_INITIALS.match(value):
        return False
    if not _listed().certain.isdisjoint(map(str.lower, words)):
        return False
    if words[0].lower() in _listed().doubtful and (len(words) == 1 or not value.islower()):
        return False
    return all(map(is_everyday, words))


def aliases(value: str) -> list[str]:
    """A name, login or address, and the words by which a text might call its owner.

    Those that may be ordinary words have a capital, so that `masked` spares them in lower case.
    """
    if value.islower() and is_ordinary(value):
        return [value] if "_" in value else []
    own = value.partition("@")[0]
    words, is_person = _LETTERS.findall(own), is_name(own)
    if not is_person:
        if value.isalpha() and is_known([value])[0]:
            return [value.title()]
        if own.islower() or not _NAME_SHAPE.fullmatch(own):
            return [value]
    if len(words) > MOST_WORDS or not (own.islower() or LANGUAGE.stop_words.isdisjoint(words)):
        return [value, *(word.lower() for word in words if _is_only_a_name(word))]  # a sentence
    found = [value]
    for word in map(str.lower, words):
        if word in _listed().doubtful or word not in LANGUAGE.stop_words:
            is_plain = word.isascii() and is_person and word not in _listed().doubtful
            found.append(word if is_plain or _is_only_a_name(word) else word.title())
    return found


def _is_only_a_name(word: str) -> bool:
    if not is_russian(word):
        return word.lower() in _listed().certain
    tags = russian_tags(word)
    best = max((p for _, p in tags), default=0)
    is_likeliest = any(tag & RUSSIAN_NAME and "nomn" in tag for tag, p in tags if p == best)
    return is_likeliest and not any("Geox" in tag for tag, _ in tags)


@cache
def _listed() -> _Names:
    text = (files("plsasim.privacy") / "names.txt").read_text(encoding="utf-8")
    certain, words, places = (frozenset(part.split()) for part in re.split(r"#.*", text)[1:])
    return _Names(certain, words, words | places)
