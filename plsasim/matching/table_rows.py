"""The rows of users' tables, for inputs with more in a row than one text."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from plsasim._base.labels import labelled
from plsasim.text.files.reading import ReadOptions, open_records
from plsasim.text.files.sources import Source
from plsasim.text.files.text_column import NoTextColumnError, listed, named_column

Row = dict[str, Any]


def read_rows(
    source: Source, options: ReadOptions, usual: Iterable[tuple[str, ...]], needed: str
) -> tuple[str, list[tuple[str, Row]]]:
    """The table's name for messages, and each row with its place.

    A workbook's sheet is chosen by its text column or, failing that, by `usual` column names.
    """
    errors = []
    for wanted in [options.wanted, *(usual if source.path and not options.wanted else ())]:
        try:
            with ExitStack() as stack:
                name, records = open_records(source, replace(options, wanted=wanted), stack)
                rows: list[Any] = [("", records)] if isinstance(records, str) else list(records)
        except NoTextColumnError as error:
            errors.append(error)
            continue
        if not all(isinstance(row, dict) for _, row in rows):
            raise ValueError(
                f"{name} reads as plain text, but this needs a table with {needed}; "
                "if it is one, name its format with --format"
            )
        return name, rows
    raise errors[0]


def column_names(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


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


def labelled_rows(records: list[tuple[str, Row]], column: str, name: str) -> list[tuple[str, Row]]:
    """Without the rows that have no label, which are counted in a warning."""
    labels = [cell(row, column, f"{name}, {place}") for place, row in records]
    return [records[row] for row in labelled(labels, f"{name}: {column!r}")]
