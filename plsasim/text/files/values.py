"""The values of a result table, in the forms that its formats take."""

import json
import math
from collections.abc import Iterable
from datetime import date, time
from typing import Any

import numpy as np

Column = list[Any] | np.ndarray  # an array holds floats, such as topic shares, that we computed
Table = dict[str, Column]
# One table or more with the same columns, whose rows follow on. It may be gone through again.
Parts = Iterable[Table]

DIGITS = 6
POWERS_OF_TEN = 10.0 ** np.arange(-300, 301)


def count_rows(table: Table) -> int:
    return len(next(iter(table.values())))


def rounded(numbers: np.ndarray) -> np.ndarray:
    """Float64 values with six significant digits."""
    numbers = numbers.astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        places = (DIGITS - 1 - np.floor(np.log10(np.abs(numbers)))).astype(np.intp)
    scale = POWERS_OF_TEN.take(places + 300, mode="clip")
    return np.rint(numbers * scale) / scale


def plain(value: Any) -> Any:
    """A value made of JSON's types alone. NaN, which marks a missing value, becomes None."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


_encode_json = json.JSONEncoder(ensure_ascii=False).encode


def as_json(value: Any) -> str:
    return encodable(_encode_json(plain(value)))


def as_text(value: Any) -> str:
    """Nested values are written as JSON."""
    if not isinstance(value, str):
        value = plain(value)
    if isinstance(value, str):
        return encodable(value)
    return "" if value is None else as_json(value) if isinstance(value, list | dict) else str(value)


def encodable(text: str) -> str:
    """UTF-8 cannot hold half of a surrogate pair, so that is spelled as JSON spells it."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
