"""Removing uuencoded files, also where mail programs have trimmed or rewritten their lines."""

import re

from plsasim.text.cleaning.draft import Draft
from plsasim.text.cleaning.markup import without_uuencoded

_LINES = re.compile(r"(?m)^M[ -`]{30,80}\r?$(?:\n[ -`]{1,80}\r?$)*")
_UNLIKE_PROSE = re.compile(r"[A-Z\d][#$%&*+<=>?@\[\\\]^`][A-Z\d]")
_CHARACTERS_A_SYMBOL = 25


def repair(draft: Draft) -> None:
    if "\nM" in draft.text:
        draft.update(_LINES.sub(_without_data, without_uuencoded(draft.text)))


def _without_data(lines: re.Match[str]) -> str:
    is_data = _CHARACTERS_A_SYMBOL * len(_UNLIKE_PROSE.findall(lines[0])) > len(lines[0])
    return "\n" if is_data else lines[0]
