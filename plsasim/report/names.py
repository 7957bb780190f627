"""Telling a person's name from other values, such as "Ann Lee" from "Sierra Leone"."""

import re
from functools import cache
from importlib.resources import files

from plsasim.text.english import LANGUAGE, is_known
from plsasim.text.language import fold

MOST_WORDS = 5
_LETTERS = re.compile(r"[^\W\d_]+")
_NAME_SHAPE = re.compile(r"[^\W\d_]+(?:[\s.,'’_-]+[^\W\d_]+)*\.?")
_WITH_INITIALS = re.compile(
    r"(?:(?:[A-ZА-Я]|Mrs?|Ms|Dr)\.\s?|M(?:rs?|s)\s){1,2}[A-ZА-Я][a-zа-яё'-]{2,}"
    r"|[A-ZА-Я][a-zа-яё'-]{2,},?\s(?:[A-ZА-Я]\.\s?){1,2}"
)
_RUSSIAN_NAME = {"Name", "Surn", "Patr"}


def is_name(value: str) -> bool:
    """Also for a name that is part of a login or of a file's name: "ann_lee92"."""
    words = _LETTERS.findall(re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", value))
    if not 0 < len(words) <= MOST_WORDS:
        return False
    if _WITH_INITIALS.fullmatch(value) or any(map(_is_only_a_name, words)):
        return True
    if len(words) == 1 and value.islower():  # "jsmith"
        ends = {end for n in range(4, 12) for end in (words[0][:n], words[0][-n:])}
        return not (ends.isdisjoint(_listed()[0]) or is_known(words).any())
    if len(words) < 2 or not _NAME_SHAPE.fullmatch(value) or not all(map(str.istitle, words)):
        return False
    # No list has every name, but two capitalised words that no dictionary has are likely one.
    is_latin = max(value) < "\u0370"
    return words[0].lower() in _listed()[1] or (is_latin and not is_known(words).any())


def aliases(value: str) -> list[str]:
    """A name, login or address, and the words by which a text might call its owner.

    Those that may be ordinary words have a capital, so that `masked` spares them in lower case.
    """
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
        if word in _listed()[1] or word not in LANGUAGE.stop_words:
            is_plain = word.isascii() and is_person and word not in _listed()[1]
            found.append(word if is_plain or _is_only_a_name(word) else word.title())
    return found


def _is_only_a_name(word: str) -> bool:
    if not "а" <= word[0].lower() <= "ё":
        return word.lower() in _listed()[0]
    from plsasim.text.russian.dictionary import dictionary, grammemes, tag_names

    parses = dictionary().parse(fold([word])[0])
    best = max((score for _, _, score in parses), default=0)
    tags = [(grammemes(tag_names()[tag]), score) for tag, _, score in parses]
    is_likeliest = any(tag & _RUSSIAN_NAME and "nomn" in tag for tag, p in tags if p == best)
    return is_likeliest and not any("Geox" in tag for tag, _ in tags)


@cache
def _listed() -> list[frozenset[str]]:
    """The words that are only names, and those that are something else too."""
    text = (files("plsasim.report") / "names.txt").read_text(encoding="utf-8")
    return [frozenset(part.split()) for part in re.split(r"#.*", text)[1:]]
