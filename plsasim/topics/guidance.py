"""Seed words and document labels: named topics, where they start, and what holds them there."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix, issparse

from plsasim._base.checks import check_number, check_strings, is_missing
from plsasim.text.inputs import each_document
from plsasim.topics.regularizers import Regularizer, TrainingState

SEED_SHARE = 0.1  # of a topic's tokens, added to its seeds
SEEDED_DOCUMENT_STRENGTH = 1.0  # like a label, for a document with many seeds
LABEL_STRENGTH = 1.0  # of a labelled document's length, added to its labels' topics

Seeds = dict[str, tuple[str, ...]]


class Values(NamedTuple):
    """Labels or tags: documents x the distinct values."""

    matrix: csr_matrix
    names: list[str]


class SeedGuide(Regularizer):
    """Smooths the first topics towards their seeds."""

    def __init__(self, seeds: csr_matrix) -> None:
        self.seeds = seeds  # terms x named topics; columns sum to 1 or 0

    def term_offsets(self, state: TrainingState) -> ArrayLike | None:
        size = state.topic_totals.mean()
        return _widened(self.seeds * (SEED_SHARE * size), state.n_topics)


class DocumentGuide(Regularizer):
    """Smooths documents towards the topics of their labels and seeds."""

    def __init__(self, guidance: csr_matrix) -> None:
        self.guidance = guidance

    def document_offsets(self, state: TrainingState) -> ArrayLike | None:
        return _widened(self.guidance, state.n_topics)


def labelled_topics(labels: Values, names: Sequence[str]) -> csr_matrix:
    """Documents x named topics."""
    topic_of, given = [names.index(name) for name in labels.names], labels.matrix
    cells = given.data, np.take(topic_of, given.indices), given.indptr
    return csr_matrix(cells, (given.shape[0], len(names)))


def guide_documents(
    counts: csr_matrix, evidence: csr_matrix, labels: csr_matrix | None
) -> csr_matrix:
    """Documents x named topics: the tokens to add, from `seed_columns` and `labelled_topics`."""
    lengths = np.ravel(counts.sum(axis=1))[:, None]
    hits = counts @ evidence
    hits.data = np.sqrt(hits.data)
    # One seed in a document says less than several.
    documents = hits.multiply(SEEDED_DOCUMENT_STRENGTH / (np.ravel(hits.sum(axis=1)) + 1)[:, None])
    if labels is not None:
        n_labels = np.ravel(labels.sum(axis=1))[:, None]
        documents = documents.multiply(n_labels == 0)
        documents += labels.multiply(LABEL_STRENGTH / np.maximum(n_labels, 1))
    return csr_matrix(documents.multiply(lengths), dtype=np.float32)


def check_seeds(seeds: Any) -> Seeds:
    if seeds is None:
        return {}
    if not isinstance(seeds, Mapping):
        raise TypeError(f"seeds must be like {{'energy': ['oil', 'natural gas']}}, not {seeds!r}")
    checked = {}
    for name, words in seeds.items():
        checked[str(name)] = tuple(sorted(set(check_strings(f"seeds[{name!r}]", words))))
        if not str(name).strip() or not any(map(str.strip, checked[str(name)])):
            raise ValueError(f"each entry of seeds needs a name and a word; {name!r} lacks one")
    return checked


def read_values(
    column: Any, n_documents: int, what: str, *, absent: Collection[str] = ()
) -> Values:
    """From one value, a list of them, or a missing value for each document."""
    numbers: dict[Any, int] = {}
    rows, cells, n_rows = [], [], 0
    for n_rows, entry in enumerate(
        each_document(column, what, "a list with an entry a document"), 1
    ):
        several = isinstance(entry, Iterable) and not isinstance(entry, str | bytes)
        for value in entry if several else [entry]:
            is_whole = isinstance(value, float) and value.is_integer()
            name = "" if is_missing(value) else str(int(value) if is_whole else value).strip()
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


def read_labels(
    y: Any, n_documents: int, seeds: Collection[str], room: int, *, required: bool = False
) -> Values | None:
    """A Pipeline passes every step its `y`, so labels that cannot be topics are not an error."""
    if y is None:
        return None
    if _is_table(y):
        warnings.warn(
            "the labels were not used: y is a table; give each document a label or a list of them",
            stacklevel=4,
        )
        return None
    y = np.asarray(y) if hasattr(y, "__array__") and not np.iterable(y) else y
    y = list(each_document(y, "y", "a list with a label, or None, for each document"))
    labels = read_values(y, n_documents, "y", absent=["-1"])
    if any(isinstance(value, Real) and value == value and value % 1 for value in y):
        cause = "they are not whole numbers"
    elif (needed := len({*labels.names, *seeds})) > room:
        cause = f"they need {needed} topics, and n_topics leaves room for {room}"
    elif labels.names or not required:
        return labels if labels.names else None
    else:
        cause = "they are all missing"
    if required:
        raise ValueError(f"the labels cannot be used: {cause}")
    warnings.warn(f"the labels were not used: {cause}", stacklevel=4)
    return None


def _is_table(y: Any) -> bool:
    """Several targets, or indicators, whose zeros and ones would pass for labels."""
    if hasattr(y, "columns") or issparse(y):
        return True
    return isinstance(y, np.ndarray) and y.dtype.kind in "biuf" and y.size > len(np.atleast_1d(y))


def check_modalities(modalities: Any) -> dict[str, float]:
    if modalities is None:
        return {}
    if not isinstance(modalities, Mapping):
        raise TypeError(
            f"modalities must map columns to weights, as in {{'author': 5}}, not {modalities!r}"
        )
    return {
        name: check_number(f"modalities[{name!r}]", modalities[name], 1e-6, 1e6)
        for name in check_strings("modalities", modalities)
    }


def read_modalities(
    weights: Mapping[str, float], columns: Mapping[str, Any], n_documents: int
) -> dict[str, Values]:
    modalities = {}
    for name, weight in weights.items():
        values = read_values(find_column(columns, name), n_documents, f"the column {name!r}")
        if not values.names:
            raise ValueError(f"the column {name!r} is empty, so it cannot be a modality")
        modalities[name] = values._replace(matrix=values.matrix * weight)
    return modalities


def find_column(columns: Mapping[str, Any], name: str) -> Any:
    for match in (str, str.casefold):
        if found := [column for column in columns if match(str(column)) == match(name)]:
            return columns[found[0]]
    raise ValueError(
        f"there is no column {name!r}; the columns are: {', '.join(map(str, columns)) or 'none'}"
    )


def seed_columns(
    terms: Sequence[str],
    term_counts: NDArray[Any],
    names: Sequence[str],
    seeds: Mapping[str, Mapping[str, str]],
) -> tuple[csr_matrix, csr_matrix]:
    """Terms x named topics, twice: the seeds themselves, and all terms that hold a seed.

    `seeds` maps a topic's name to its seeds as written, and each of those to its term.
    """
    holders = defaultdict(list)
    for column in np.flatnonzero(term_counts).tolist() if seeds else ():
        term = terms[column]
        words = term.split()
        spans = combinations(range(len(words) + 1), 2)
        for part in {term, *(" ".join(words[start:end]) for start, end in spans)}:
            holders[part].append(column)
    shares, evidence = np.zeros((2, len(terms), len(names)), np.float32)
    lacking = []
    for name, wanted in seeds.items():
        topic = names.index(name)
        lacking += [f"{seed!r} ({name})" for seed, term in wanted.items() if not holders[term]]
        for term in wanted.values():
            evidence[holders[term], topic] = 1
            # Merging may have left a seed only inside phrases; the commonest stands in.
            exact = [column for column in holders[term] if terms[column] == term]
            shares[exact or holders[term][:1], topic] = 1
        if not shares[:, topic].any():
            raise ValueError(
                f"the corpus has none of the seeds of {name!r} as a term: {', '.join(wanted)}"
            )
    if lacking:
        warnings.warn(f"the corpus lacks these seeds: {', '.join(lacking)}", stacklevel=2)
    return csr_matrix(shares / np.maximum(shares.sum(axis=0), 1)), csr_matrix(evidence)


def _widened(offsets: csr_matrix, n_topics: int) -> NDArray[np.float32] | None:
    if not offsets.nnz:
        return None
    cells = offsets.data, offsets.indices, offsets.indptr
    return csr_matrix(cells, (offsets.shape[0], n_topics), np.float32).toarray()
