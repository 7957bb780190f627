"""Removing zero-width and control characters from words.

Persian, Thai, the Indic scripts and emoji need theirs, so only those that touch a Latin, Greek or
Cyrillic letter go.
"""

import re

from plsasim._kernels.damage import UNSEEN
from plsasim.text.cleaning.dictionaries import is_listed, is_whole
from plsasim.text.cleaning.draft import Draft

_UNSEEN = UNSEEN.replace("\x1b", "")  # it starts a terminal's colour, which goes as markup
_LETTER = "0-9A-Za-zÀ-ÖØ-öø-ɏͰ-ԯḀ-ỿ"
_WORD = re.compile(f"(?!\ufe0f)[{_LETTER}{_UNSEEN}]+(?:['’-][{_LETTER}{_UNSEEN}]+)*")
_GAP = re.compile(f"[{_UNSEEN}]+")
_SEPARATOR = re.compile("[\x00-\x1f\x7f\u200b\u3164\uffa0\ufffc]")  # these also stand in for spaces


def repair(draft: Draft) -> None:
    draft.substitute("invisible", _WORD, _visible)


def _visible(match: re.Match[str]) -> str:
    word = match[0]
    if not (parts := [part for part in _GAP.split(word) if part]):
        return word
    joined = "".join(parts)
    if len(parts) == 1 or not _SEPARATOR.search(word) or is_listed(joined):
        return joined
    n_whole = sum(is_whole(part) or part.isdecimal() for part in parts)
    is_control = min(word) < " "
    return " ".join(parts) if is_control or 3 * n_whole > 2 * len(parts) else joined
