"""Rejoining the words that a page's line ends have split, and the compounds too."""

import re

from plsasim.text.cleaning.dictionaries import PREFIXES, is_function_word, is_listed, is_whole
from plsasim.text.cleaning.draft import Draft, is_english_around, is_nearby
from plsasim.text.languages.neutral import function_words

# Scanners write "¬" for a soft hyphen. The right part is left unread, as it may be split again.
_BREAK = re.compile(
    r"(?<![^\W_])(?P<left>[^\W\d_]{1,40})(?P<mark>[-‐‑\xad¬])"
    r"(?P<gap>[ \t\xa0]{0,3}\r?\n[ \t]{0,40}|[ \xa0]{1,3}|(?<=¬))(?=(?P<right>[^\W\d_]{1,40}))"
)
# The lists are model-labelled. A hyphen before a conjunction hangs: "pre- and post-war".
_CONJUNCTIONS_LISTED = """
and or nor to but as than versus vs through и или либо да так а но und oder bzw sowie bis als wie
noch en of og och eller ja tai et ou y e o i és vagy lub czy oraz nebo та або чи
beziehungsweise gegenüber statt
"""
_CONJUNCTIONS = frozenset(_CONJUNCTIONS_LISTED.split())
_CONTEXT = 150
_COMPOUND = re.compile(r"\s{1,3}\w{1,40}-")
_ENDING = re.compile(
    r"[a-z]{0,4}(?:[st]ions?|[st]ional|ments?|ings?|it(?:y|ies)|ed|ers?|ly|i?cal|ics?|ives?|ous"
    r"|ness|[ai]ble|i[sz]es?|[ae]nces?|is[mt]s?|ates?)"
    r"|[а-я]{0,4}(?:ци[яиюей]{1,2}|ни[еяию]|ст[ьи]|ть|[ыо][йехм]|ого|ая|ся|ов|ами)"
)


def repair(draft: Draft) -> None:
    draft.substitute("hyphens", _BREAK, lambda match: _rejoined(match) or match[0])


def _rejoined(match: re.Match[str]) -> str | None:
    """What stands before the right part: the left one, with or without a hyphen."""
    left, right = match["left"], match["right"]
    joined, compound = left + right, f"{left}-{right}"
    is_soft = match["mark"] in "\xad¬"
    is_line_end = is_soft or "\n" in match["gap"]
    if not match["gap"]:  # but not the logician's "p¬q"
        return left if len(joined) > 3 and (right.islower() or joined.isupper()) else None
    if right.lower() in _CONJUNCTIONS:
        hangs = len(right) == 1 or _COMPOUND.match(match.string, match.end("right"))
        return left if is_listed(joined) and not hangs else None  # "col- or"
    may_join = len(right) > 1 and (right.islower() or joined.isupper())
    if foreign := _foreign_function_words(match):  # so the dictionaries would mislead
        if may_join and (is_line_end or right not in foreign):
            return left
        return left + "-" if is_line_end or is_nearby(compound, match) else None
    is_word = may_join and len(left) > 1 and is_listed(joined)
    if not is_soft and (is_listed(compound) or is_nearby(compound, match)):
        return left if is_word and is_nearby(joined, match) else left + "-"
    if is_word or (may_join and len(left) > 1 and is_nearby(joined, match)):
        return left
    if is_function_word(right) or (left.islower() and right[0].isupper() and left not in PREFIXES):
        return None
    is_first_part = left.lower() in PREFIXES or is_whole(left)
    if is_first_part and is_whole(right):
        is_compound = left.lower() in PREFIXES or (is_line_end and not is_function_word(left))
        return left + "-" if is_compound and not is_soft else None
    if not right.islower() or left.isupper() or len(left) < 2:
        return left + "-" if is_line_end else None
    # A word that the dictionaries lack. Within a line, the hyphen may as well be a dash.
    if is_line_end or (not is_whole(right) and _ENDING.fullmatch(right)):
        return left
    has_dictionary = "а" <= right[0] <= "я" or is_english_around(match)
    return left if has_dictionary and not (is_first_part or is_whole(right)) else None


def _foreign_function_words(match: re.Match[str]) -> frozenset[str]:
    """Those of the sentence's language, if it is plainly neither English nor Russian."""
    if "а" <= match["right"][0] <= "я" or is_english_around(match):
        return frozenset()
    around = set(match.string[max(match.start() - _CONTEXT, 0) : match.end() + _CONTEXT].split())
    lists = function_words()
    best = max(lists.values(), key=lambda words: len(words & around))
    return best if len(best & around) > len(lists["en"] & around) + 1 else frozenset()
