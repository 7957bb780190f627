"""Parquet. Import it only when it is needed, as pyarrow is slow to load."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from plsasim.io.limits import UNPACKED_BYTES, check_unpacked
from plsasim.io.parquet_pages import largest_page
from plsasim.io.records import Input, Record, Row
from plsasim.io.values import Column, Parts, as_text, by_kind

BATCH_ROWS = 128
GROUP_BYTES = 32 << 20  # the writer holds a group of rows in memory
UNFIT = (pa.ArrowException, ValueError, TypeError, OverflowError)


def partition_values(paths: list[Path]) -> dict[Path, Row]:
    """What folders such as year=2024 say of each file's rows."""
    import pyarrow.dataset as ds

    with suppress(*UNFIT, OSError):  # reading the file will name the damage
        found = ds.dataset(list(map(str, paths)), partitioning="hive").get_fragments()
        keys = (ds.get_partition_keys(fragment.partition_expression) for fragment in found)
        return dict(zip(paths, keys, strict=True))
    return {}


def read_parquet(file: IO[bytes], source: Input, partition: Row) -> Iterator[Record]:
    source.unit, most, number = "row", UNPACKED_BYTES * source.longest, 0
    try:
        options = {"buffer_size": 1 << 20, "pre_buffer": False, "coerce_int96_timestamp_unit": "us"}
        parquet = pq.ParquetFile(file, **options)
        page = largest_page(file, parquet.metadata, most // BATCH_ROWS)
        check_unpacked(page, source.longest, f"{source.name}: a page of rows")
        intervals = {leaf.path for leaf in parquet.schema if leaf.converted_type == "INTERVAL"}
        fields = [field for field in parquet.schema_arrow if field.name not in intervals]
        source.types = {field.name: field for field in fields}
        # Each row may be a page's only value.
        for batch in parquet.iter_batches(most // page, use_threads=False):
            columns = [
                list(map(_interval, column.to_pylist()))
                if field.name in intervals
                else _values(column, field)
                for field, column in zip(batch.schema, batch.columns, strict=True)
            ]
            names = batch.schema.names
            for values in zip(*columns, strict=True):
                number += 1
                yield number, dict(zip(names, values, strict=True), **partition)
    except (pa.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise ValueError(f"cannot read {source.name} as Parquet: {error}") from error


def _values(column: Any, field: Any) -> list[Any]:
    """What Python has no type for, or would misprint, comes as text or as its shortest digits."""
    if periods := _period_type(field):
        ordinals = getattr(column, "storage", column).to_pylist()
        return [None if n is None else str(periods(ordinal=n)) for n in ordinals]
    if field.type in (pa.float32(), pa.float16()):
        column = column.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    elif pa.types.is_timestamp(field.type):
        try:
            return column.cast(pa.timestamp("us", field.type.tz)).to_pylist()
        except UNFIT:  # nanoseconds, or a year past 9999
            column = column.cast(pa.string())
    elif pa.types.is_duration(field.type):
        column = column.cast(pa.duration("us"), safe=False)
    return column.to_pylist()


def _period_type(field: Any) -> Any:
    """What makes the periods of a column that pandas wrote, if pandas is here to say."""
    metadata = field.metadata or {}
    name = getattr(field.type, "extension_name", None) or metadata.get(b"ARROW:extension:name")
    if name in ("pandas.period", b"pandas.period"):
        with suppress(ImportError):
            import json
            from functools import partial

            from pandas import Period

            details = metadata.get(b"ARROW:extension:metadata")
            return partial(Period, **json.loads(details or field.type.__arrow_ext_serialize__()))
    return None


def _interval(value: bytes | None) -> timedelta | str | None:
    if value is None:
        return None
    months, days, milliseconds = struct.unpack("<3I", value)
    if months:  # which have no fixed length
        return f"P{months}M{days}DT{milliseconds / 1000:.10g}S"
    return timedelta(days, milliseconds=milliseconds)


def write_parquet(path: Path, parts: Parts, given: Mapping[str, Any]) -> None:
    """A column has its `given` field, or else the one type that holds it all, or else is text."""
    found: dict[str, set[Any]] = defaultdict(set)
    for table in parts:
        for name, values in table.items():
            found[name].update(map(_type_of, by_kind(values)))
    choices: dict[str, list[Any]] = {
        name: [given.get(name), _common(name, types), pa.field(name, pa.string())]
        for name, types in found.items()
    }
    for table in parts:
        for name, values in table.items():
            choices[name][:-1] = [field for field in choices[name][:-1] if _holds(field, values)]
    schema = pa.schema(fields[0].with_nullable(True) for fields in choices.values())
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        group, size = list[Any](), 0
        for table in parts:
            if size >= GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
            group.append(pa.record_batch([_array(table[f.name], f) for f in schema], schema))
            size += group[-1].nbytes
        writer.write_table(pa.Table.from_batches(group))


def _type_of(values: Column) -> Any:
    for kind in None, pa.uint64():
        with suppress(*UNFIT):
            if not pa.types.is_nested(found := pa.array(values, kind).type):
                return found
    return pa.string()


def _common(name: str, types: set[Any]) -> Any:
    if any(map(pa.types.is_timestamp, types)):
        types = types - {pa.date32()}
    if pa.uint64() in types:
        types = types - {pa.int64()}
    with suppress(*UNFIT):
        schemas = [pa.schema([(name, kind)]) for kind in types]
        if pa.string() not in types:
            return pa.unify_schemas(schemas, promote_options="permissive")[0]
    return None


def _holds(field: Any, values: Column) -> bool:
    with suppress(*UNFIT):
        return field is not None and _array(values, field) is not None
    return False


def _array(values: Column, field: Any) -> Any:
    if periods := _period_type(field):
        values = [None if value is None else periods(value).ordinal for value in values]
    with suppress(*UNFIT):
        return pa.array(values, field.type)
    texts = [None if value is None or value != value else as_text(value) for value in values]
    return pa.array(texts, pa.string()).cast(field.type)
