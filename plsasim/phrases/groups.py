"""Splitting a corpus into groups of documents, which may overlap."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import is_missing
from plsasim.io.columns import Columns
from plsasim.text.corpus import Corpus
from plsasim.text.inputs import labels_in

_SHAPES = "a label for each document, a list of labels for each, or a documents x groups matrix"


def group_members(groups: Any, n_documents: int) -> dict[Any, NDArray[np.intp]]:
    """The documents of each label, in order of first appearance, or of each matrix column."""
    if isinstance(groups, str | bytes | dict) or not isinstance(groups, Iterable):
        raise TypeError(f"groups must be {_SHAPES}, not a {type(groups).__name__}")
    table: Any = groups
    if getattr(table, "ndim", 1) == 2:
        size, members = table.shape[0], _matrix_members(table)
    else:
        rows = table.tolist() if isinstance(table, np.ndarray) else list(table)
        size, members = len(rows), _label_members(rows)
    if size != n_documents:
        raise ValueError(
            f"groups must be {_SHAPES}: it has {size} rows for {n_documents} documents"
        )
    return members


def select_documents(corpus: Corpus, rows: NDArray[np.intp]) -> Corpus:
    """Some documents, with only the analyses that they use, and without the corpus's columns."""
    part = replace(corpus, columns=Columns())[rows]
    used = np.flatnonzero(part.analysis_counts > 0).astype(np.int32)
    renumbered = np.empty(len(corpus.lexicon), np.int32)
    renumbered[used] = np.arange(len(used))
    lexicon, tokens = corpus.lexicon.select(used), renumbered[part.tokens]
    return replace(part, lexicon=lexicon, tokens=tokens, languages=corpus.languages)


def _matrix_members(table: Any) -> dict[Any, NDArray[np.intp]]:
    from scipy.sparse import csc_matrix, issparse

    values = table if issparse(table) else np.asarray(table)
    matrix = csc_matrix(values, copy=True) if values.dtype.kind in "biuf" else None
    if matrix is None or not np.isin(matrix.data, (0, 1)).all():
        raise ValueError(
            "a matrix of groups must hold only True and False: "
            "for topic shares, choose a threshold, as in groups=shares >= 0.1"
        )
    matrix.eliminate_zeros()
    matrix.sort_indices()
    labels = getattr(table, "columns", range(matrix.shape[1]))
    rows = np.split(matrix.indices.astype(np.intp), matrix.indptr[1:])[:-1]
    return dict(zip(labels, rows, strict=True))


def _label_members(rows: list[Any]) -> dict[Any, NDArray[np.intp]]:
    members: dict[Any, list[int]] = defaultdict(list)
    for document, entry in enumerate(rows):
        for label in labels_in(entry):
            if not isinstance(label, Hashable):
                raise TypeError(f"document {document} has {label!r}, which cannot be a label")
            if not is_missing(label):
                members[label].append(document)
    return {label: np.unique(documents) for label, documents in members.items()}
