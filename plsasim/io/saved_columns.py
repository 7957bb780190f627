"""A corpus's columns in its file: an Arrow stream for each part of the rows."""

import json
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import reduce
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.scratch import Spool
from plsasim._base.runtime.pages import give_back, mapped_file, slices
from plsasim._base.storage.file_format import expect
from plsasim.io.columns import HELD_BYTES, Columns, Part
from plsasim.io.values import by_kind, plain

# Formats 1 and 2 stored what JSON lacks as {tag: plain value}.
OLD_TAGS: dict[str, Callable[[Any], Any]] = {
    "datetime": datetime.fromisoformat, "date": date.fromisoformat, "time": time.fromisoformat,
    "duration": lambda t: timedelta(*t), "decimal": Decimal, "bytes": bytes.fromhex, "object": dict,
}  # fmt: skip


def pack_columns(columns: Columns) -> NDArray[np.uint8]:
    """A column with several types of value has a field for each, all under its name."""
    spool = Spool(columns.limit)
    for _, table in columns.parts() if columns else ():
        import pyarrow as pa

        found = [(name, _array(v)) for name in table for v in by_kind(table[name]) or [table[name]]]
        batch = pa.record_batch([a for _, a in found], [json.dumps(name) for name, _ in found])
        with pa.ipc.new_stream(stream := pa.BufferOutputStream(), batch.schema) as writer:
            writer.write_batch(batch)
        spool.append(stream.getvalue())
    return spool.array(np.uint8)


def unpack_columns(data: NDArray[np.uint8], n_rows: int) -> Columns:
    parts = _old_parts(data) if data[:1].tobytes() == b"[" else _parts(data)
    try:
        columns = Columns(0 if mapped_file(data) else HELD_BYTES, parts)
    except Exception as error:  # Arrow raises many kinds, OSError among them
        raise ValueError(f"the saved columns are damaged: {error}") from error
    expect(columns.n_rows in (0, n_rows), "number of rows in the columns")
    return columns


def _array(values: list[Any]) -> Any:
    """Values of one type. Nested ones, and any that Arrow lacks, are kept as JSON."""
    import pyarrow as pa

    if not any(isinstance(value, list | tuple | dict) for value in values):
        with suppress(pa.ArrowException, ValueError, TypeError, OverflowError):
            if _is_flat((array := pa.array(values)).type):
                return array
    texts = [None if value is None else json.dumps(value, default=plain) for value in values]
    return pa.array(texts, pa.json_())


def _is_flat(kind: Any) -> bool:
    """Whether each value takes room, so that a small file cannot claim to hold a great many."""
    import pyarrow as pa

    is_sized = pa.types.is_primitive(kind) or pa.types.is_decimal(kind)
    return kind != pa.null() and (
        is_sized or kind in (pa.string(), pa.binary(), pa.json_(), pa.uuid())
    )


def _parts(data: NDArray[np.uint8]) -> Iterator[Part]:
    if not len(data):
        return
    import pyarrow as pa

    file = pa.BufferReader(pa.py_buffer(data))
    while file.tell() < len(data):
        header, message = pa.ipc.MessageReader.open_stream(file)
        schema = pa.ipc.read_schema(header)
        expect(all(map(_is_flat, schema.types)) and _is_uncompressed(message), "types")
        (batch := pa.ipc.read_record_batch(message, schema)).validate(full=True)
        table: dict[str, list[Any]] = {}
        for name, array in zip(map(json.loads, schema.names), batch.columns, strict=True):
            values = array.to_pylist()
            if array.type == pa.json_():
                values = [None if text is None else json.loads(text) for text in values]
            pairs = zip(table.get(name, values), values, strict=True)
            table[name] = [new if old is None else old for old, new in pairs]
        expect(set(map(type, table)) == {str}, "names")
        yield batch.num_rows, table
        give_back(data)


def _is_uncompressed(message: Any) -> bool:
    """pyarrow does not say. In Message.fbs, it is field 3 of the batch, which is field 2."""
    data = message.metadata.to_pybytes()

    def field(pointer: int, number: int) -> int:
        table = pointer + struct.unpack_from("<I", data, pointer)[0]
        places = table - struct.unpack_from("<i", data, table)[0]
        size, place = (struct.unpack_from("<H", data, places + at)[0] for at in (0, 4 + 2 * number))
        return table + place if 4 + 2 * number < size and place else 0

    return message.metadata_version.name == "V5" and not reduce(field, (2, 3), 0)


def _old_parts(data: NDArray[np.uint8]) -> Iterator[Part]:
    """A line with the number of rows and the names, then a line of JSON values for each name."""

    def untag(tagged: dict[str, Any]) -> Any:
        ((tag, value),) = tagged.items()
        return OLD_TAGS[tag](value)

    breaks, start = [-1], 0
    for part in slices(data):
        breaks += (np.flatnonzero(part == ord("\n")) + start).tolist()
        start += len(part)
    spans = pairwise(chain(breaks, [len(data)]))
    lines = (
        data[start + 1 : end].tobytes().decode("utf-8", "surrogatepass") for start, end in spans
    )
    for header in lines:
        n_rows, *names = json.loads(header)
        expect(type(n_rows) is int and n_rows >= 0 and set(map(type, names)) <= {str}, "header")
        table = {name: json.loads(f"[{next(lines)}0]", object_hook=untag)[:-1] for name in names}
        expect(len(table) == len(names) and set(map(len, table.values())) <= {n_rows}, "lengths")
        yield n_rows, table
        give_back(data)
