"""From the records of any format to documents and their other columns."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from plsasim.io.records import Input, Row, take_sample
from plsasim.io.text_column import (
    OPTION,
    Naming,
    NoTextColumnError,
    choose_text_columns,
    column_names,
    named_column,
    naming,
)

BARE_TEXT = "text"  # the column of a text that came without one
FILE_COLUMN = "file"


@dataclass
class Summary:
    """What has been read, for a command to say."""

    names: list[str] = field(default_factory=list)
    encodings: dict[str, None] = field(default_factory=dict)
    text_columns: dict[str, None] = field(default_factory=dict)
    header: dict[str, None] = field(default_factory=dict)  # of the tables that have no rows
    units: dict[str, None] = field(default_factory=dict)  # of the files that have no columns
    types: dict[str, Any] | None = None  # those that all the files have
    n_documents: int = 0
    n_empty: int = 0
    sample: list[str] = field(default_factory=list)  # enough to tell the language by
    choices: dict[tuple[str, ...], list[str]] = field(default_factory=dict)

    def add_input(self, source: Input, text_columns: Sequence[str]) -> None:
        self.names.append(source.name)
        self.encodings[source.encoding] = None
        self.text_columns |= dict.fromkeys(text_columns)
        self.units |= {} if text_columns else {source.unit: None}
        earlier = source.types if self.types is None else self.types
        shared = earlier.keys() & source.types.keys()
        self.types = {name: earlier[name] for name in shared if earlier[name] == source.types[name]}

    def add_text(self, text: str) -> None:
        self.n_documents += 1
        if not text or text.isspace():
            self.n_empty += 1
        elif len(self.sample) < 200:
            self.sample.append(text[:500])


def split_records(
    source: Input,
    summary: Summary,
    *,
    keep_text: bool = False,
    trace: bool = False,
    hurry: bool = False,
) -> Iterator[tuple[str, Row]]:
    """Each record's document and the columns to keep.

    With `trace`, a file with no other columns gets those of its text, its name and the line. In a
    `hurry`, the first record alone settles the text column if it leaves no doubt.
    """
    records = iter(source.records)
    sample = list(islice(records, int(hurry)))
    if not (sample and _settles_the_text(sample[0][1], source.wanted)):
        sample = take_sample(chain(sample, records))
    rows = [row for _, row in sample if isinstance(row, dict)]
    chosen = _choose(rows, source, summary) if rows else []
    summary.add_input(source, chosen)
    summary.header |= {} if sample else dict.fromkeys(source.header)
    trace = trace and source.unit != "file" and set(column_names(rows)) <= set(chosen)
    for number, record in chain(sample, records):
        if isinstance(record, str):
            keys = chosen[:1] or [BARE_TEXT]
            row: Row = {FILE_COLUMN: source.file} if source.unit == "file" else {}
            row[keys[0]] = record
        else:
            row = record
            keys = chosen = chosen or _choose([row], source, summary)
        value = row.get(keys[0]) if len(keys) == 1 else None
        if type(value) is not str or "\r" in value:
            flat = row if all(key in row for key in keys) else _flattened(row)
            keys = [named_column(flat, [key]) or key for key in keys]
            try:
                value = _as_text([flat.get(key) for key in keys])
            except (TypeError, UnicodeError) as error:
                raise ValueError(
                    f"{source.place(number)}: the text is {error}; choose another with {OPTION}"
                ) from None
        if trace:
            row = {**row, FILE_COLUMN: source.file, source.unit: number, **row}
        yield value, row if keep_text or trace else {k: v for k, v in row.items() if k not in keys}


def _choose(rows: list[Row], source: Input, summary: Summary) -> list[str]:
    """Files with the same columns get the same choice. Failing that, a text may be nested."""
    names, wanted = tuple(column_names(rows)), source.wanted or source.usual
    if names not in summary.choices:
        with suppress(NoTextColumnError):
            summary.choices[names] = choose_text_columns(rows, wanted, "", source.questions)
    return summary.choices.get(names) or choose_text_columns(
        list(map(_flattened, rows)), wanted, source.name, source.questions
    )


def _flattened(row: Row) -> Row:
    flat: Row = {}
    for key, value in row.items():
        inner = _flattened(value) if isinstance(value, dict) else None
        flat |= {f"{key}.{name}": part for name, part in inner.items()} if inner else {key: value}
    return flat


def _settles_the_text(row: Row | str, wanted: Sequence[str]) -> bool:
    if isinstance(row, str):
        return True
    return sum(naming(name, wanted) == Naming.SURE for name in row) == (len(wanted) or 1)


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(_as_text, value)))
    if isinstance(value, dict):
        raise TypeError("a nested object")
    if isinstance(value, bytes):
        return _as_text(value.decode())
    return "" if value is None or value != value else str(value)
