"""What the shipped dictionaries say of a word: whether it is an everyday one, or may be a name."""

from functools import lru_cache
from typing import NamedTuple

from plsasim.text.languages import english
from plsasim.text.languages.english.features import LISTED
from plsasim.text.languages.english.model import describe, shipped_model
from plsasim.text.languages.interface import fold

RUSSIAN_NAME = {"Name", "Surn", "Patr"}
# Model-labelled: words too new for WordNet, or that it wrongly takes for names too.
_EVERYDAY = """
    app apps basic mobile login logins sms chatbot webchat livechat webform ivr api ios iphone ipad
    mastercard amex paypal whatsapp skype viber instagram facebook crypto contactless e
"""
_MOSTLY = 3


class _Uses(NamedTuple):
    """How often WordNet has a word as each: from 0 for never to `_MOSTLY`."""

    noun: int
    verb: int
    adjective: int
    name: int


@lru_cache(4096)
def is_everyday(word: str) -> bool:
    """Whether it reads as a common word: "cook" does, but "Cook" may be a name."""
    if word.lower() in _EVERYDAY.split() or is_stop_word(word):
        return True
    if is_russian(word):
        tags = russian_tags(word)
        return bool(tags) and not any(tag & RUSSIAN_NAME for tag, _ in tags)
    uses = _uses(word)
    return uses is not None and uses.name < (_MOSTLY if word.islower() else 1)


def may_be_predicate(word: str) -> bool:
    """Whether it could go on from "it is", as "wrong" and "expired" do, and "sunshine" does not."""
    uses = _uses(word)
    is_fit = uses is not None and (uses.verb or uses.adjective or not any(uses))
    return bool(is_fit) or is_stop_word(word)


def is_stop_word(word: str) -> bool:
    if not is_russian(word):
        return word.lower() in english.LANGUAGE.stop_words
    from plsasim.text.languages import russian

    return word.lower() in russian.LANGUAGE.stop_words


def is_russian(word: str) -> bool:
    return "а" <= word[0].lower() <= "ё"


def russian_tags(word: str) -> list[tuple[set[str], float]]:
    """The grammemes of each reading, with its probability."""
    from plsasim.text.languages.russian.dictionary import dictionary, grammemes, tag_names

    return [(grammemes(tag_names()[tag]), p) for tag, _, p in dictionary().parse(fold([word])[0])]


def _uses(word: str) -> _Uses | None:
    model = shipped_model()
    entry = int(describe([word], model.seen, model.listed)[0, LISTED])
    return _Uses(*(entry >> place & 3 for place in (14, 16, 18, 20))) if entry else None
