"""Users' tables of pairs: which columns hold the two texts, and which the label."""

import unicodedata
import warnings
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from plsasim._base.labels import Label, label_key, label_text, spelled_alike
from plsasim._base.storage.atomic import PathLike
from plsasim.io.formats import ReadOptions
from plsasim.io.records import SAMPLE_ROWS, Input, Row
from plsasim.io.text_column import (
    CLEAR_LEAD,
    choose_text_columns,
    column_names,
    count_words,
    fold,
    listed,
)
from plsasim.io.values import as_text
from plsasim.matching.paraphrases.pairs import Pair
from plsasim.matching.table_rows import (
    cell,
    label_column_of,
    labelled_rows,
    read_tables,
    without_copies,
)

TEXT_NAMES = [
    (f"{name}{first}", f"{name}{second}")
    for name in ("text", "question", "sentence", "q", "текст", "вопрос")
    for first, second in ("ab", "12")
]
LABEL_NAMES = ("label", "is_duplicate", "duplicate", "is_paraphrase", "paraphrase", "same",
               "quality", "class", "target", "y", "метка", "класс", "дубликат")  # fmt: skip
_ANSWERS = {"yes": 1, "да": 1, "no": 0, "нет": 0}
_REMEDY = "give --text-column twice, once for each text of a pair"


class PairTable(NamedTuple):
    pairs: list[Pair]
    labels: list[Label]
    rows: list[Row]

    @property
    def columns(self) -> dict[str, list[Any]]:
        return {name: [row.get(name) for row in self.rows] for name in column_names(self.rows)}


def read_pairs(
    paths: Iterable[PathLike],
    options: ReadOptions,
    *,
    labelled: bool,
    label_column: str | None = None,
) -> PairTable:
    """Each file may name its columns differently. A missing text is an empty one."""
    if options.wanted and len(set(map(fold, options.wanted))) != 2:
        raise ValueError(_REMEDY)
    table = PairTable([], [], [])
    tables = read_tables(paths, options, chain(*TEXT_NAMES), "two columns of text")
    for found, records in without_copies(tables) if labelled else tables:
        sample = [row for _, row in records[:SAMPLE_ROWS]]
        texts = _text_columns(sample, found)
        options.summary.add_input(found, texts)
        label = _label_column(sample, texts, label_column, found.name) if labelled else None
        for number, row in records if label is None else labelled_rows(records, label, found):
            where = found.place(number)
            first, second = (_plain_text(cell(row, column, where)) for column in texts)
            table.pairs.append((first, second))
            table.rows.append(row)
            options.summary.add_text(first if second else "")
            if label is not None:
                table.labels.append(as_text(cell(row, label, where)))
    if labelled and not table.pairs:
        raise ValueError("there are no pairs in the input")
    if n_empty := options.summary.n_empty:
        warnings.warn(f"{n_empty:,} of the {len(table.pairs):,} pairs lack a text", stacklevel=2)
    return table._replace(labels=spelled_alike(list(map(plain_label, table.labels))))


def _plain_text(value: Any) -> str:
    """The same, however a program stored its accents and spaces."""
    return unicodedata.normalize("NFC", as_text(value)).replace("\xa0", " ").strip()


def plain_label(label: Label) -> Label:
    """One spelling, whether a format holds "the same" as 1, 1.0, TRUE or yes."""
    key = label_key(label)
    is_number = len(key) < 10 and key.removeprefix("-").isdecimal() and str(int(key)) == key
    return int(key) if is_number else _ANSWERS.get(key, label_text(label))


def _text_columns(rows: list[Row], found: Input) -> list[str]:
    names, where = column_names(rows), found.name
    usual = (pair for pair in TEXT_NAMES if set(pair) <= set(map(fold, names)))
    if wanted := found.wanted or next(usual, ()):
        return choose_text_columns(rows, wanted, where, found.questions)
    words = {name: sum(count_words(row.get(name)) for row in rows) for name in names}
    _, second, third = [*sorted(words.values(), reverse=True), 0, 0][:3]
    if second <= max(CLEAR_LEAD * third, len(rows)):
        raise ValueError(
            f"{where}: cannot tell which two columns hold the texts; {_REMEDY}. "
            f"The columns are {listed(names)}"
        )
    return [name for name in names if words[name] >= second]


def _label_column(rows: list[Row], texts: list[str], wanted: str | None, where: str) -> str:
    others = [name for name in column_names(rows) if name not in texts]
    if wanted is None and len(others) == 1:
        return others[0]
    return label_column_of(others, wanted, LABEL_NAMES, where)
