"""Reading the numbers of a column, however it writes them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_CURRENCY = r"[$€£¥₽₹]|[A-Z]{3} "
# The marks between thousands, and before decimals.
_STYLES = [(", '’", "."), (". '’", ",")]
_PATTERNS = [
    re.compile(
        rf"(?P<sign>[-+]?)(?P<before>(?:{_CURRENCY})?) ?(?P<inner_sign>-?)"
        # Leading zeros, or more digits than a float holds, mark a code.
        rf"(?P<number>(?:0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}}){{1,4}}|(?=[{point}]))"
        rf"(?:[{point}]\d+)?(?:[eE][-+]?\d\d?)?)(?P<after> ?\D{{0,8}})"
    )
    for groups, point in _STYLES
]


def read_numbers(texts: Sequence[str]) -> tuple[NDArray[np.float64], str] | None:
    """The values and a template for their unit, such as "${}", or None if not one quantity.

    A column in which every value reads both ways, as 1,250 does, is read the English way.
    """
    for pattern, (groups, point) in zip(_PATTERNS, _STYLES, strict=True):
        digits = str.maketrans(point, ".", groups)
        values, units = [], set()
        for text in texts:
            found = pattern.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-"))
            if not (found and found["number"][:1].strip("eE")):
                break
            sign = -1 if "-" in found["sign"] + found["inner_sign"] else 1
            values.append(sign * float(found["number"].translate(digits)))
            units.add(f"{found['before']}{{}}{found['after']}")
        else:
            if len(units := units - {"{}"}) <= 1:
                return np.array(values), units.pop() if units else "{}"
    return None
