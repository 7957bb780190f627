"""Asking the taggers' dictionaries whether a repair would make a word."""

from collections.abc import Container
from functools import cache

LONGEST_WORD = 48
# Model-labelled.
_PREFIXES_LISTED = """
anti auto bi bio co counter cross cyber de e eco ex extra geo hyper inter intra macro mega meta
micro mid mini mis mono multi nano neo non omni over pan poly post pre pro pseudo quasi re self semi
socio sub super tele trans tri ultra un under uni vice анти вице экс
"""
PREFIXES = frozenset(_PREFIXES_LISTED.split())


def is_listed(word: str) -> bool:
    """Whether it is an English or a Russian word, in any case."""
    if len(word) > LONGEST_WORD:
        return False
    if word.isascii():
        return word in _english()
    return "А" <= word[0] <= "ё" and word.lower() in _russian()


def is_whole(part: str) -> bool:
    """Whether it could stand alone. The dictionaries list every letter, and many a pair."""
    return is_function_word(part) or (len(part) > 2 and is_listed(part))


def is_function_word(word: str) -> bool:
    return word.lower() in _function_words("en" if word.isascii() else "ru")


def unbreak(form: str) -> str:
    """Make "solution" of "solu-tion", but a compound of two words, or with a prefix, stays."""
    left, _, right = form.partition("-")
    joined = left + right
    if not is_listed(joined) or is_listed(form) or min(len(left), len(right)) < 2:
        return form
    is_compound = left.lower() in PREFIXES or left[-1] in "oо" or left.isupper() or is_whole(left)
    return form if (is_compound and is_whole(right)) or not joined.isalpha() else joined


@cache
def _english() -> Container[str]:
    from plsasim.text.languages.english.model import shipped_model

    return shipped_model().words


@cache
def _russian() -> Container[str]:
    from plsasim.text.languages.russian.dictionary import dictionary

    return dictionary()


@cache
def _function_words(code: str) -> frozenset[str]:
    from plsasim.text.languages.neutral import function_words

    return function_words()[code]
