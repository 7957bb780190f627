"""The values that came with the documents: which go into the report, and which stay out."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from plsasim._base.labels import label_key
from plsasim.io.values import as_text
from plsasim.privacy.masking import NAME, find_details, stems, with_masks
from plsasim.privacy.names import aliases, is_name
from plsasim.privacy.people import header_words, identifies_people, texts_in, without_serials
from plsasim.report.documents import Documents
from plsasim.report.prevalence import LONGEST_LABEL, breakdowns
from plsasim.text.corpus import Corpus
from plsasim.topics.inputs.labels import find_column

IN_A_CAPTION = 6
_SAMPLE = 25
_LETTERS_COMPARED = 40
_ROWS_COMPARED = 10_000
# Headers, with their words run together, of what a caption may show though it groups nothing.
_ID = re.compile(
    r"(doc|document|post|text|message|row|ticket|case|review|article|comment)?(id|uuid|guid)"
    r"|(id|номер)(обращения|заявки|документа)"
)
_DESCRIPTION = re.compile(
    r"file|title|headline|subject|label|country|product(name)?|date|year|created(at)?"
    r"|файл|заголовок|тема|страна|дата|год"
)


class ColumnChoice(NamedTuple):
    """The names of the columns in a report, and of those left out for either reason."""

    shown: list[str]
    personal: list[str]
    unused: list[str]


class ReportColumns:
    """A column goes in if it was named, or if it is harmless and groups or labels documents."""

    def __init__(self, documents: Documents, named: Any, *, excerpts: bool) -> None:
        corpus, self._aliases = documents.given, cache(aliases)
        own: Mapping[str, list[Any]] = {} if corpus is None else corpus.columns
        self._named = named_columns(own, named, len(documents))
        columns = self._named | {name: own[name] for name in own if name not in self._named}
        self._names = list(dict.fromkeys([*own, *self._named]))
        if corpus is not None:
            columns = {name: v for name, v in columns.items() if not _is_text(v, corpus)}
        self._ids = set(filter(_is_id, columns))
        self._personal = {
            name: values
            for name, values in columns.items()
            if name not in self._named and identifies_people(name, values, is_id=name in self._ids)
        }
        columns = {name: values for name, values in columns.items() if name not in self._personal}
        groups = {n: columns[n] for n in self._names if n in columns and n not in self._ids}
        self.breakdowns = breakdowns(groups, documents, self._named, private=not excerpts)
        self._shown = {table["column"] for table in self.breakdowns}
        self._ranges = {table["column"] for table in self.breakdowns if table["kind"] == "ordered"}
        wanted = self._shown | self._ids | self._named.keys()
        self._captions = {
            name: values
            for name, values in columns.items()
            if name in wanted or _DESCRIPTION.fullmatch("".join(header_words(name)))
        }

    def caption(self, document: int) -> list[tuple[str, str]]:
        """Named columns come first, and as they are."""
        texts = ((name, as_text(values[document])) for name, values in self._captions.items())
        short = ((name, text) for name, text in texts if 0 < len(text) <= LONGEST_LABEL)
        caption = dict(islice(short, IN_A_CAPTION))
        self._shown.update(caption)
        people = self.people(document)
        for name, text in caption.items():
            if name in self._named:
                continue
            is_number = name in self._ids or name in self._ranges
            details = find_details(without_serials(text) if is_number else text, people)
            is_person = name in self._ids and not details and is_name(text)
            caption[name] = NAME if is_person else with_masks(text, details)
        return list(caption.items())

    def people(self, document: int) -> list[str]:
        """What a document's own text must not show: its values in the personal columns."""
        texts = [text for values in self._personal.values() for text in texts_in(values[document])]
        return [alias for text in texts for alias in self._aliases(text)]

    def personal_words(self, rows: slice = slice(None)) -> set[str]:
        """The stems of the words in the personal columns."""
        texts = {str(value) for values in self._personal.values() for value in values[rows]}
        return set(stems(" ".join(texts)))

    def source_of(self, labels: list[str]) -> Literal["named", "personal"] | None:
        """The kind of column that has these labels for at least half of its distinct values."""
        keys = set(map(label_key, labels))

        def is_source(values: list[Any]) -> bool:
            own = {label_key(text) for value in values[:_ROWS_COMPARED] for text in texts_in(value)}
            return 2 * len(own & keys) >= len(own) > 0

        if any(map(is_source, self._named.values())):
            return "named"
        return "personal" if any(map(is_source, self._personal.values())) else None

    def choice(self) -> ColumnChoice:
        """Ask once the captions are made."""
        shown = [name for name in self._names if name in self._shown]
        unused = [n for n in self._names if n not in self._shown and n not in self._personal]
        return ColumnChoice(shown, list(self._personal), unused)


def named_columns(own: Mapping[str, Any], named: Any, n_documents: int) -> dict[str, list[Any]]:
    """The values of the columns that the caller gave, or chose among the corpus's `own`."""
    if hasattr(named, "keys"):  # a data frame will do
        given = dict(named)
        return {str(name): _values(name, values, n_documents) for name, values in given.items()}
    is_list = isinstance(named, Iterable) and not isinstance(named, str)
    names = list(named) if is_list else [] if named is None else [named]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(
            "columns must list the corpus's columns by name, "
            "or map names to values, such as {'year': [2020, 2021]}"
        )
    spellings = {name: name for name in own}
    return {name: own[name] for name in (find_column(spellings, name) for name in names)}


def _is_id(header: str) -> bool:
    return _ID.fullmatch("".join(header_words(header))) is not None


def _values(name: Any, values: Any, n_documents: int) -> list[Any]:
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        raise TypeError(f"column {name!r} must be a list with one value for each document")
    if hasattr(values, "isna"):  # pandas has several missing values of its own
        values = [None if gap else value for value, gap in zip(values, values.isna(), strict=True)]
    elif isinstance(values, np.ndarray):
        is_dates = values.dtype.kind == "M"
        values = (values.astype("M8[D]") if is_dates else values).tolist()
    values = list(values)
    if len(values) != n_documents:
        raise ValueError(
            f"column {name!r} has {len(values):,} values, but there are {n_documents:,} documents"
        )
    return values


def _is_text(values: list[Any], corpus: Corpus) -> bool:
    """Whether most values begin as their documents do, as after `read(keep_text=True)`."""
    matches = []
    for document in range(0, len(values), max(1, len(values) // _SAMPLE)):
        if isinstance(value := values[document], str) and (letters := _letters(value)):
            start, end = corpus.offsets[document : document + 2]
            tokens = corpus.tokens[start:end][: 2 * _LETTERS_COMPARED].tolist()
            matches.append(letters == _letters("".join(corpus.lexicon.forms[t] for t in tokens)))
    return 2 * sum(matches) > len(matches)


def _letters(text: str) -> str:
    return "".join(islice(filter(str.isalnum, text), _LETTERS_COMPARED))
