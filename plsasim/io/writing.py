"""Writing a table of results in the format that its file name asks for."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from plsasim._base.checks import check_choice
from plsasim._base.storage.atomic import PathLike, check_destination, replacing
from plsasim.io.delimited import delimited_lines
from plsasim.io.json_files import json_lines
from plsasim.io.values import Column, Parts, Table, as_text

STREAM_FORMATS = ("csv", "tsv", "jsonl", "json")
FORMATS = (*STREAM_FORMATS, "parquet", "xlsx")


def check_table_path(path: PathLike, *, format: str | None = None) -> str:
    """The format that `path` gets. Call it before long work, to fail early."""
    check_choice("format", format, (None, *FORMATS))
    format = format or Path(path).suffix.lower().replace("ndjson", "jsonl")[1:]
    if format not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise ValueError(f"cannot write {path}: the name of a table must end in one of {endings}")
    check_destination(path)
    return format


def with_results(columns: Mapping[str, Any], results: Mapping[str, Any]) -> dict[str, Any]:
    """The input's own columns, with "input_" before a name that is taken, then the results."""
    table: dict[str, Any] = {}
    for name, column in columns.items():
        while name in results or name in table:
            name = f"input_{name}"
        table[name] = column
    return {**table, **results}


def write_table(destination: PathLike | TextIO, columns: Mapping[str, Any], **options: Any) -> None:
    """Write columns of equal length to a file, atomically, or to a text stream.

    Float arrays get six significant digits, except in Parquet; all other values are kept whole.
    """
    write_parts(destination, [_checked(columns)], **options)


def write_parts(
    destination: PathLike | TextIO,
    parts: Parts,
    *,
    format: str | None = None,
    summary: Mapping[str, Any] | None = None,
    types: Mapping[str, Any] | None = None,
) -> None:
    """`write_table` for a table of any size, which comes a few rows at a time.

    `summary` becomes the sheet "Topics" in xlsx. `types` are those of a Parquet input's columns.
    """
    if not isinstance(destination, str | os.PathLike):
        check_choice("format", format, (None, *STREAM_FORMATS))
        destination.writelines(_lines(parts, format or "csv"))
        return
    format = check_table_path(destination, format=format)
    with replacing(destination) as path:
        if format == "xlsx":
            from plsasim.io.workbooks import write_workbook

            topics: dict[str, Parts] = {"Topics": [_checked(summary)]} if summary else {}
            write_workbook(path, {"Documents": parts, **topics})
        elif format == "parquet":
            from plsasim.io.parquet import write_parquet

            write_parquet(path, parts, types or {})
        else:
            # Without a byte-order mark, Excel reads UTF-8 in the system's code page.
            marked = format in ("csv", "tsv") and not all(map(_is_ascii, parts))
            with path.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as file:
                file.writelines(_lines(parts, format))


def _lines(parts: Parts, format: str) -> Iterator[str]:
    if format in ("csv", "tsv"):
        return delimited_lines(parts, "," if format == "csv" else "\t")
    return json_lines(parts, as_array=format == "json")


def _checked(columns: Mapping[str, Any]) -> Table:
    table = {as_text(name): _column(name, values) for name, values in columns.items()}
    lengths = {len(values): name for name, values in table.items()}
    if len(lengths) != 1:
        found = ", ".join(f"{name!r} has {length}" for length, name in lengths.items())
        raise ValueError(f"a table needs columns of equal length, but {found or 'there are none'}")
    return table


def _column(name: str, values: Any) -> Column:
    if isinstance(values, str | bytes) or getattr(values, "ndim", 1) != 1:
        raise TypeError(f"column {name!r} must be a list or a one-dimensional array")
    if isinstance(values, np.ndarray):
        return values if values.dtype in (np.float32, np.float64) else values.tolist()
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _is_ascii(table: Table) -> bool:
    lists = [list(table), *(values for values in table.values() if isinstance(values, list))]
    return all(as_text(value).isascii() for values in lists for value in values)
