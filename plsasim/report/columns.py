"""The values that came with the documents: checking them, and naming a document by them."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from plsasim.report.documents import Documents
from plsasim.report.prevalence import LONGEST_LABEL
from plsasim.text.corpus import Corpus
from plsasim.text.files.values import as_text

IN_A_CAPTION = 4
_SAMPLE = 25
_LETTERS_COMPARED = 40


def gather_columns(documents: Documents, extra: Any) -> dict[str, list[Any]]:
    """The corpus's own columns and the caller's, without any that hold the text itself."""
    corpus = documents.given
    columns = {} if corpus is None else dict(corpus.columns)
    if extra is not None and not hasattr(extra, "keys"):
        raise TypeError("columns must map names to values, such as {'year': [2020, 2021]}")
    for name in () if extra is None else extra.keys():  # a data frame will do
        columns[str(name)] = _values(name, extra[name], len(documents))
    return {
        name: values
        for name, values in columns.items()
        if corpus is None or not _is_text(values, corpus)
    }


def caption(columns: Mapping[str, list[Any]], document: int) -> list[tuple[str, str]]:
    texts = ((name, as_text(values[document])) for name, values in columns.items())
    short = ((name, text) for name, text in texts if 0 < len(text) <= LONGEST_LABEL)
    return list(islice(short, IN_A_CAPTION))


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
