"""The rows of users' tables, for inputs with more in a row than one text."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from typing import Any

from plsasim._base.labels import labelled
from plsasim._base.storage.atomic import PathLike
from plsasim.io.formats import ReadOptions
from plsasim.io.reading import read_inputs
from plsasim.io.records import Input, Row
from plsasim.io.sources import find_sources
from plsasim.io.text_column import listed, named_column

Records = list[tuple[int, Row]]


def read_tables(
    paths: Iterable[PathLike], options: ReadOptions, usual: Iterable[str], needed: str
) -> Iterator[tuple[Input, Records]]:
    """Each file that has rows. The `usual` names of columns help to find its header and sheet."""
    for _, found in read_inputs(find_sources(paths), replace(options, marks=tuple(usual))):
        records: list[Any] = list(found.records)
        if not all(isinstance(row, dict) for _, row in records):
            raise ValueError(
                f"{found.name} reads as plain text, but this needs a table with {needed}; "
                "if it is one, name its format with --format"
            )
        if records:
            yield found, records


def without_copies(tables: Iterable[tuple[Input, Records]]) -> Iterator[tuple[Input, Records]]:
    """For training and scores, where a file with the same rows as an earlier one counts once."""
    seen: set[bytes] = set()
    for found, records in tables:
        digest = sha256(ascii([row for _, row in records]).encode()).digest()
        if digest in seen:
            warnings.warn(f"{found.name} is a copy of another input, and is skipped", stacklevel=2)
        else:
            seen.add(digest)
            yield found, records


def label_column_of(names: list[str], wanted: str | None, usual: Iterable[str], where: str) -> str:
    """The wanted column, or else the first with a usual name."""
    if (name := named_column(names, usual if wanted is None else [wanted])) is not None:
        return name
    problem = "no column that is named like a label" if wanted is None else f"no column {wanted!r}"
    raise ValueError(f"{where} has {problem}; give --label-column one of {listed(names)}")


def cell(row: Row, column: str, where: str) -> Any:
    """Its one value, or None. Rows of JSON may spell a column's name in different ways."""
    value = row.get(column if column in row else named_column(row, [column]) or column)
    if isinstance(value, list | dict):
        raise ValueError(f"{where}: {column!r} holds several values, where one is needed")
    return value


def labelled_rows(records: Records, column: str, found: Input) -> Records:
    """Without the rows that have no label, which are counted in a warning."""
    labels = [cell(row, column, found.place(number)) for number, row in records]
    return [records[row] for row in labelled(labels, f"{found.name}: {column!r}")]
