"""The values of a table, in the forms that its formats take."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any

Column = Any  # a list, or a NumPy array of floats that we computed, such as topic shares
Table = dict[str, Column]
# One table or more with the same columns, whose rows follow on. It may be gone through again.
Parts = Iterable[Table]

DIGITS = 6
CHUNK_ROWS = 256


def count_rows(table: Table) -> int:
    return len(next(iter(table.values())))


def rows_of(table: Table, convert: Callable[[Any], Any]) -> Iterator[tuple[Any, ...]]:
    """Its rows, with the lists' values converted, and the arrays' rounded or None."""
    import numpy as np

    def cells(values: Column) -> list[Any]:
        if isinstance(values, list):
            return list(map(convert, values))
        return np.where(np.isfinite(values), rounded(values), np.array(None)).tolist()

    for at in range(0, count_rows(table), CHUNK_ROWS):
        yield from zip(*(cells(v[at : at + CHUNK_ROWS]) for v in table.values()), strict=True)


def rounded(numbers: Any) -> Any:
    """Float64 values with six significant digits."""
    import numpy as np

    numbers = numbers.astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        places = DIGITS - 1 - np.floor(np.log10(np.abs(numbers)))
    is_exact = (places >= 0) & (places <= 22)  # as a power of ten
    scale = 10.0 ** np.where(is_exact, places, 0)
    short, rest = np.rint(numbers * scale) / scale, ~is_exact & (numbers != 0)
    short[rest] = [float(f"{number:.{DIGITS}g}") for number in numbers[rest].tolist()]
    return short


def by_kind(values: Column) -> list[Column]:
    """The column once for each type of value in it, with None in place of the others."""
    if not isinstance(values, list):
        return [values]
    kinds = [(type(value), getattr(value, "tzinfo", None)) for value in values]
    present = [kind for kind in dict.fromkeys(kinds) if kind[0] is not type(None)]
    return [
        [v if k == kind else None for v, k in zip(values, kinds, strict=True)] for kind in present
    ]


def plain(value: Any) -> Any:
    """A value made of JSON's types alone. NaN, which marks a missing value, becomes None."""
    if type(value).__module__ == "numpy":
        value = value.tolist()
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
    if isinstance(value, Decimal) and value.is_finite() and Decimal(repr(float(value))) == value:
        return float(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


_encode_json = json.JSONEncoder(ensure_ascii=False).encode


def as_json(value: Any) -> str:
    """Of what is already `plain`."""
    return encodable(_encode_json(value))


def as_text(value: Any) -> str:
    """Nested values are written as JSON."""
    if not isinstance(value, str):
        value = f"{value:f}" if isinstance(value, Decimal) else plain(value)
    if isinstance(value, str):
        return encodable(value)
    return "" if value is None else as_json(value) if isinstance(value, list | dict) else str(value)


def encodable(text: str) -> str:
    """UTF-8 cannot hold half of a surrogate pair, so that is spelled as JSON spells it."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
