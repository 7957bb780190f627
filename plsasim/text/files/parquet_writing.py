"""Result tables as Parquet."""

from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
from arro3 import io
from arro3.core import Array, DataType, Field, RecordBatch, Schema

from plsasim.text.files.values import Column, Table, as_text

DECIMAL_DIGITS = 38


def write_parquet(path: Path, table: Table) -> None:
    arrays = {name: _array(values) for name, values in table.items()}
    schema = Schema([Field(name, array.type, nullable=True) for name, array in arrays.items()])
    batch = RecordBatch(list(arrays.values()), schema=schema)
    with path.open("wb") as file:
        io.write_parquet(batch, file, compression="snappy")


def _array(values: Column) -> Array:
    """A column keeps its type if it has one that Parquet holds exactly, and is text otherwise."""
    if isinstance(values, np.ndarray) and len(values):
        return Array.from_numpy(np.ascontiguousarray(values))
    present = [value for value in values if value is not None and value == value]
    kinds = set(map(type, present))
    integers = [value for value in present if type(value) is int]
    largest = max(map(abs, integers), default=0)
    if kinds == {int} and largest < 2**63:
        kind = DataType.int64()
    elif kinds == {int} and largest < 2**64 and min(integers) >= 0:
        kind = DataType.uint64()
    elif kinds in ({float}, {int, float}) and largest <= 2**53:
        kind = DataType.float64()
    elif kinds in ({bool}, {bytes}):
        kind = DataType.bool() if kinds == {bool} else DataType.large_binary()
    else:
        texts = [None if value is None or value != value else as_text(value) for value in values]
        array = Array(texts, type=DataType.large_string())
        parsed = _parsed_type(kinds, present)
        return array if parsed is None else array.cast(parsed)
    return Array([value if value == value else None for value in values], type=kind)


def _parsed_type(kinds: set[type], present: list[Any]) -> DataType | None:
    """The types that the library builds only by parsing text."""
    if kinds == {Decimal} and all(value.is_finite() for value in present):
        scale = max(0, *(-value.as_tuple().exponent for value in present))
        fits = max(0, *(value.adjusted() for value in present)) + scale < DECIMAL_DIGITS
        return DataType.decimal128(DECIMAL_DIGITS, scale) if fits else None
    if kinds == {date}:
        return DataType.date32()
    zoned = {getattr(value, "tzinfo", None) is not None for value in present}
    if kinds in ({datetime}, {date, datetime}) and len(zoned) == 1:
        return DataType.timestamp("us", tz="UTC" if True in zoned else None)
    return DataType.time64("us") if kinds == {time} and zoned == {False} else None
