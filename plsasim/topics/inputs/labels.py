"""Reading labels and tags: one value, several or none for each document."""

import re
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, issparse

from plsasim._base.checks import is_missing
from plsasim._base.labels import label_text
from plsasim.text.inputs import each_document, labels_in

_ZERO_FRACTION = re.compile(r"\A(-?\d+)\.0+\Z")  # as pandas writes whole numbers beside gaps


class Values(NamedTuple):
    """Labels or tags: documents x the distinct values."""

    matrix: csr_matrix
    names: list[str]


def read_values(
    column: Any, n_documents: int, what: str, *, absent: Collection[str] = ()
) -> Values:
    """From one value, a list of them, or a missing value for each document."""
    numbers: dict[Any, int] = {}
    rows, cells, n_rows = [], [], 0
    for n_rows, entry in enumerate(
        each_document(column, what, "a list with an entry a document"), 1
    ):
        for value in entry if isinstance(entry, Mapping) else labels_in(entry):
            name = "" if is_missing(value) else _ZERO_FRACTION.sub(r"\1", label_text(value))
            if name and name not in absent:
                rows.append(n_rows - 1)
                cells.append(numbers.setdefault(name, len(numbers)))
    if n_rows != n_documents:
        raise ValueError(f"{what} has {n_rows:,} entries for {n_documents:,} documents")
    names = sorted(
        numbers, key=lambda name: (int(name), "") if name.isdecimal() else (np.inf, name)
    )
    place = np.argsort([numbers[name] for name in names]).astype(np.int32)
    ones = np.ones(len(rows), np.float32)
    return Values(csr_matrix((ones, (rows, place[cells])), (n_documents, len(names))), names)


def read_labels(given: Any, n_documents: int, seeds: Collection[str], room: int) -> Values | None:
    """None if no document has a label. `room` is the most topics that seeds and labels may have."""
    if given is None:
        return None
    wanted = "a list with a label, a list of labels or None for each document"
    if _is_table(given):
        raise TypeError(f"labels must be {wanted}, not a table")
    given = np.asarray(given) if hasattr(given, "__array__") and not np.iterable(given) else given
    given = list(each_document(given, "labels", wanted))
    labels = read_values(given, n_documents, "labels", absent=["-1"])
    if any(isinstance(value, Real) and value == value and value % 1 for value in given):
        raise ValueError("the labels cannot be topics, as they are not whole numbers or names")
    if (needed := len({*labels.names, *seeds})) > room:
        raise ValueError(
            f"the labels need {needed:,} topics, and n_topics leaves room for {room:,}: "
            "train with more topics, or with fewer labels"
        )
    return labels if labels.names else None


def _is_table(y: Any) -> bool:
    """Several targets, or indicators, whose zeros and ones would pass for labels."""
    if hasattr(y, "columns") or issparse(y):
        return True
    return isinstance(y, np.ndarray) and y.dtype.kind in "biuf" and y.size > len(np.atleast_1d(y))


def find_column(columns: Mapping[str, Any], name: str, remedy: str = "") -> Any:
    for match in (str, str.casefold):
        if found := [column for column in columns if match(str(column)) == match(name)]:
            return columns[found[0]]
    names = ", ".join(map(str, columns)) or "none"
    raise ValueError(f"there is no column {name!r}; the columns are: {names}{remedy}")
