"""Users' tables of pairs: which columns hold the two texts, and which the label."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from plsasim._base.atomic import PathLike
from plsasim._base.labels import Label
from plsasim.matching.pairs import Pair
from plsasim.text.files.reading import _open, _Options, read_documents
from plsasim.text.files.records import SAMPLE_ROWS
from plsasim.text.files.sources import Source, find_sources
from plsasim.text.files.text_column import (
    CLEAR_LEAD,
    NoTextColumnError,
    choose_text_columns,
    count_words,
    fold,
    listed,
)
from plsasim.text.files.values import as_text

Row = dict[str, Any]

TEXT_NAMES = [
    (f"{name}{first}", f"{name}{second}")
    for name in ("text", "question", "sentence", "q", "текст", "вопрос")
    for first, second in ("ab", "12")
]
LABEL_NAMES = ("label", "is_duplicate", "duplicate", "is_paraphrase", "paraphrase", "same",
               "quality", "class", "target", "y", "метка", "класс", "дубликат")  # fmt: skip
_TRUTHS = {"true": 1, "yes": 1, "да": 1, "истина": 1, "false": 0, "no": 0, "нет": 0, "ложь": 0}
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,9})(?:[.,]0*)?(?:[eE][+-]?0+)?")
_REMEDY = "give --text-column twice, once for each text of a pair"


class PairTable(NamedTuple):
    pairs: list[Pair]
    labels: list[Label]
    rows: list[Row]

    @property
    def columns(self) -> dict[str, list[Any]]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return {name: [row.get(name) for row in self.rows] for name in names}


def read_pairs(
    paths: Iterable[PathLike],
    *,
    labelled: bool,
    label_column: str | None = None,
    text_column: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    format: str | None = None,
) -> PairTable:
    """Each file may name its columns differently. A missing text is an empty one."""
    if text_column and len(set(map(fold, text_column))) != 2:
        raise ValueError(_REMEDY)
    read_documents(paths, encoding=encoding, sheet=sheet, format=format)  # checks the options
    options = _Options(tuple(text_column or ()), encoding, sheet, format and format.lower())
    table = PairTable([], [], [])
    for source in find_sources(paths):
        name, records = _read_rows(source, options)
        if not records:
            continue
        sample = [row for _, row in records[:SAMPLE_ROWS]]
        texts = _text_columns(sample, options.wanted, name)
        label = _label_column(sample, texts, label_column, name) if labelled else None
        for place, row in records:
            first, second = (_cell(row, column, f"{name}, {place}") for column in texts)
            table.pairs.append((first, second))
            table.rows.append(row)
            if label is not None:
                if not (value := _cell(row, label, f"{name}, {place}").strip()):
                    raise ValueError(f"{name}, {place}: {label!r} is empty; label it or drop it")
                table.labels.append(value)
    if labelled and not table.pairs:
        raise ValueError("there are no pairs in the input")
    plain = list(map(plain_label, table.labels))
    is_mixed = len(set(map(type, plain))) > 1
    return table._replace(labels=list(map(str, plain)) if is_mixed else plain)


def plain_label(label: Label) -> Label:
    """One spelling, whether a format holds "the same" as 1, 1.0, TRUE or yes."""
    text = " ".join(str(label).split())
    if number := _WHOLE_NUMBER.fullmatch(text):
        return int(number[1])
    return _TRUTHS.get(text.lower(), text)


def _read_rows(source: Source, options: _Options) -> tuple[str, list[tuple[str, Row]]]:
    """A workbook's sheet is chosen by its text columns, so the usual names are offered too."""
    errors = []
    for wanted in [options.wanted, *(TEXT_NAMES if source.path and not options.wanted else ())]:
        try:
            with ExitStack() as stack:
                name, records = _open(source, replace(options, wanted=wanted), stack)
                rows: list[Any] = [("", records)] if isinstance(records, str) else list(records)
        except NoTextColumnError as error:
            errors.append(error)
            continue
        if not all(isinstance(row, dict) for _, row in rows):
            raise ValueError(
                f"{name} reads as plain text, but pairs need a table with two columns of text; "
                "if it is one, name its format with --format"
            )
        return name, rows
    raise errors[0]


def _text_columns(rows: list[Row], wanted: Sequence[str], where: str) -> list[str]:
    names = list(dict.fromkeys(name for row in rows for name in row))
    usual = (pair for pair in TEXT_NAMES if set(pair) <= set(map(fold, names)))
    if wanted := wanted or next(usual, ()):
        return choose_text_columns(rows, wanted, where)
    words = {name: sum(count_words(row.get(name)) for row in rows) for name in names}
    _, second, third = [*sorted(words.values(), reverse=True), 0, 0][:3]
    if second <= max(CLEAR_LEAD * third, len(rows)):
        raise ValueError(
            f"{where}: cannot tell which two columns hold the texts; {_REMEDY}. "
            f"The columns are {listed(names)}"
        )
    return [name for name in names if words[name] >= second]


def _label_column(rows: list[Row], texts: list[str], wanted: str | None, where: str) -> str:
    others = list(dict.fromkeys(name for row in rows for name in row if name not in texts))
    for candidate in LABEL_NAMES if wanted is None else [wanted]:
        for name in others:
            if fold(name) == fold(candidate):
                return name
    if wanted is None and len(others) == 1:
        return others[0]
    problem = "no column that is named like a label" if wanted is None else f"no column {wanted!r}"
    raise ValueError(
        f"{where} has {problem}; name one with --label-column. "
        f"Besides the texts, it has {listed(others)}"
    )


def _cell(row: Row, column: str, where: str) -> str:
    if column not in row:
        column = next((name for name in row if fold(name) == fold(column)), column)
    if isinstance(row.get(column), list | dict):
        raise ValueError(f"{where}: {column!r} holds several values, where one is needed")
    return as_text(row.get(column))
