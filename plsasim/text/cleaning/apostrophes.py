"""The marks that keyboards and programs leave in place of an apostrophe."""

import re

from plsasim._kernels.damage import ODD_APOSTROPHES
from plsasim.text.cleaning.dictionaries import is_whole
from plsasim.text.cleaning.draft import Draft, is_english_around

_CLITIC = r"(?:[smd]|re|ve|ll|(?<=n.)t|(?<=n\W\W)t)\b"
_MARK = re.compile(
    rf"""\b(?P<left>[^\W_{ODD_APOSTROPHES}]{{1,40}}?)(?:
        (?:[{ODD_APOSTROPHES}?;¹\ufffd]|''|’’|"")(?=(?i:{_CLITIC})(?![=+(]))
        | (?<=n)(?:\ ['’]\ ?|['’]\ )(?=t\b)
        | (?P<letter>[íâÕ])(?={_CLITIC})
        | (?P<inside>[{ODD_APOSTROPHES}])(?=(?P<right>[^\W\d_]{{1,40}})(?P<closed>[`’'](?!\w))?)
    )""",
    re.VERBOSE,
)


def repair(draft: Draft) -> None:
    draft.substitute("apostrophes", _MARK, _apostrophe)


def _apostrophe(match: re.Match[str]) -> str:
    left = match["left"]
    if match["letter"]:  # what is left of mojibake in "worldís", but not in "París"
        is_negation = match.string[match.end()] == "t" and is_whole(left[:-1])
        is_meant = is_negation or (len(left) > 3 and is_whole(left) and is_english_around(match))
    elif match["inside"] in ("`", "‘"):  # these also open a quotation that lacks its space
        is_meant = not match["closed"] and not (is_whole(left) and is_whole(match["right"]))
    else:
        is_meant = not (match["inside"] or "").isalpha()  # the ʻokina is a letter
    return left + "'" if is_meant else match[0]
