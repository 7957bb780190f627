"""Reading the numbers of a column, however it writes them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plsasim.report.dates import READABLE

_CURRENCY = r"[$€£¥₽₹]|[A-Z]{3} "
# The marks between thousands, and before decimals.
_STYLES = [(", '’", "."), (". '’", ",")]
_PATTERNS = [
    re.compile(
        rf"(?P<sign>[-+]?)(?P<before>(?:{_CURRENCY})?) ?(?P<inner_sign>-?)"
        # Leading zeros, or more digits than a float holds, mark a code.
        rf"(?P<number>(?:0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}}){{1,4}}|(?=[{point}]\d))"
        rf"(?:[{point}]\d+)?(?:[eE][-+]?\d\d?)?)(?P<after> ?\D{{0,8}})"
    )
    for groups, point in _STYLES
]


def read_numbers(
    texts: Sequence[str], counts: NDArray[np.int64]
) -> tuple[NDArray[np.float64], str] | None:
    """Each text's value and their unit, such as "${}", or None if they are not one quantity.

    A few may be words such as "n/a", which give NaN. `counts` says how many documents have each
    text. A column in which every value reads both ways, as 1,250 does, is read the English way.
    """
    for pattern, (groups, point) in zip(_PATTERNS, _STYLES, strict=True):
        digits, units = str.maketrans(point, ".", groups), set()
        values = np.full(len(texts), np.nan)
        for place, text in enumerate(texts):
            if found := pattern.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-")):
                sign = -1 if "-" in found["sign"] + found["inner_sign"] else 1
                values[place] = sign * float(found["number"].translate(digits))
                units.add(f"{found['before']}{{}}{found['after']}")
            elif text.lstrip("+-−")[:1].isdigit():
                break
        else:
            is_read = ~np.isnan(values)
            share = max(is_read.mean(), counts[is_read].sum() / counts.sum())
            if len(units) == 1 and share >= READABLE:
                return values, units.pop()
    return None
