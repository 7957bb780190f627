"""Result tables as Parquet."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, time
from decimal import Decimal
from io import BytesIO, RawIOBase
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from arro3 import io
from arro3.core import Array, DataType, Field, RecordBatch, Schema

from plsasim.text.files.values import Column, Parts, Table, as_text, count_rows

DECIMAL_DIGITS = 38
GROUP_BYTES = 32 << 20  # the writer holds a group of rows in memory
GROUP_ROWS = 1 << 20
_MARK_BYTES = 8  # before each of the Arrow stream's messages, and at its end


def write_parquet(path: Path, parts: Parts) -> None:
    surveys: dict[str, _Survey] = defaultdict(_Survey)
    n_rows = 0
    for table in parts:
        n_rows += count_rows(table)
        for name, values in table.items():
            surveys[name].add(values)
    n_in_group = 1 + GROUP_BYTES * n_rows // (1 + sum(survey.size for survey in surveys.values()))
    # On the main thread, Ctrl-C would be raised inside the library's calls to the conduit.
    with path.open("wb") as file, ThreadPoolExecutor(1, "plsasim-parquet") as pool:
        conduit = _Conduit(_messages(parts, surveys), file)
        try:
            pool.submit(conduit.convert, min(n_in_group, GROUP_ROWS)).result()
        finally:
            conduit.stop()


def _messages(parts: Parts, surveys: dict[str, "_Survey"]) -> Iterator[bytes]:
    """One Arrow stream from those of the parts, each of which starts with the same schema."""
    for number, table in enumerate(parts):
        io.write_ipc_stream(_batch(table, surveys), buffer := BytesIO(), compression=None)
        data = buffer.getvalue()
        schema_end = _MARK_BYTES + int.from_bytes(data[4:8], "little")
        yield data[schema_end if number else 0 : -_MARK_BYTES]


def _batch(table: Table, surveys: dict[str, "_Survey"]) -> RecordBatch:
    arrays = {name: surveys[name].array(values) for name, values in table.items()}
    schema = Schema([Field(name, array.type, nullable=True) for name, array in arrays.items()])
    return RecordBatch(list(arrays.values()), schema=schema)


class _Conduit(RawIOBase):
    """The library reads Arrow messages from this, and writes Parquet to it.

    Before version 0.9, a file is the only thing that it reads a batch at a time. It panics when a
    file raises, so a failure is kept for later and the input ends there.
    """

    def __init__(self, messages: Iterator[bytes], file: IO[bytes]) -> None:
        self._messages, self._current, self._file = messages, BytesIO(next(messages)), file
        self._failure: Exception | None = None

    def convert(self, n_in_group: int) -> None:
        file = cast(IO[bytes], self)
        batches = io.read_ipc_stream(file)
        io.write_parquet(batches, file, compression="snappy", max_row_group_size=n_in_group)
        if self._failure:
            raise self._failure

    def stop(self, failure: Exception | None = None) -> None:
        self._failure, self._messages = self._failure or failure, iter(())

    def readinto(self, buffer: Any) -> int:
        if size := self._current.readinto(buffer):
            return size
        try:
            self._current = BytesIO(next(self._messages, b""))
        except Exception as error:
            self.stop(error)
        return self._current.readinto(buffer)

    def write(self, data: Any) -> int:
        try:
            self._file.write(data)
        except (OSError, ValueError) as error:  # after Ctrl-C, the file may be closed already
            self.stop(error)
        return len(data)


class _Survey:
    """A column keeps its type if it has one that Parquet holds exactly, and is text otherwise."""

    def __init__(self) -> None:
        self.size = 0
        self._kinds: set[type] = set()
        self._zoned: set[bool] = set()
        self._least = self._most = 0  # of the integers
        self._scale = self._magnitude = 0  # of the decimals

    def add(self, values: Column) -> None:
        self.size += 8 * len(values)
        if isinstance(values, np.ndarray):
            return
        present = [value for value in values if value is not None and value == value]
        self._kinds.update(kinds := set(map(type, present)))
        if kinds <= {int, float, bool}:
            integers = [value for value in present if type(value) is int]
            self._least, self._most = min([self._least, *integers]), max([self._most, *integers])
        elif kinds <= {date, datetime, time}:
            self._zoned.update(getattr(value, "tzinfo", None) is not None for value in present)
        elif kinds == {Decimal} and all(value.is_finite() for value in present):
            self._scale = max(self._scale, *(-value.as_tuple().exponent for value in present))
            self._magnitude = max(self._magnitude, *(value.adjusted() for value in present))
        elif kinds == {Decimal}:
            self._kinds.add(str)
        else:
            self.size += sum(len(v if type(v) in (str, bytes) else as_text(v)) for v in present)

    def array(self, values: Column) -> Array:
        if isinstance(values, np.ndarray) and len(values):
            return Array.from_numpy(np.ascontiguousarray(values))
        if (kind := self._plain_type()) is not None:
            return Array([value if value == value else None for value in values], type=kind)
        texts = [None if value is None or value != value else as_text(value) for value in values]
        array = Array(texts, type=DataType.large_string())
        parsed = self._parsed_type()
        return array if parsed is None else array.cast(parsed)

    def _plain_type(self) -> DataType | None:
        kinds, largest = self._kinds, max(-self._least, self._most)
        if kinds == {int} and largest < 2**63:
            return DataType.int64()
        if kinds == {int} and largest < 2**64 and self._least >= 0:
            return DataType.uint64()
        if kinds in ({float}, {int, float}) and largest <= 2**53:
            return DataType.float64()
        if kinds == {bool}:
            return DataType.bool()
        return DataType.large_binary() if kinds == {bytes} else None

    def _parsed_type(self) -> DataType | None:
        """The types that the library builds only by parsing text."""
        kinds, zoned = self._kinds, self._zoned
        if kinds == {Decimal} and self._magnitude + self._scale < DECIMAL_DIGITS:
            return DataType.decimal128(DECIMAL_DIGITS, self._scale)
        if kinds == {date}:
            return DataType.date32()
        if kinds in ({datetime}, {date, datetime}) and len(zoned) == 1:
            return DataType.timestamp("us", tz="UTC" if True in zoned else None)
        return DataType.time64("us") if kinds == {time} and zoned == {False} else None
