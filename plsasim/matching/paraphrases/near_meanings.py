"""The texts of a collection that mean nearly what a query means, from a bounded part of it."""

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.blas import one_blas_thread
from plsasim._base.runtime.workers import in_order
from plsasim.matching.meanings import Vectors
from plsasim.matching.paraphrases.batch import cosines
from plsasim.semantics.graph import CELL, CELL_STEPS, CellIndex
from plsasim.semantics.spheres import k_means, ranks_within

N_PROBES = 6  # cells that a query looks through
MOST_CELLS = 2048  # that k-means makes, or its time would grow with the square of the texts
LARGEST_CELL = 3 * CELL  # near-copies would all share one
NEAR = 0.6  # the cosine under which a text is no candidate
QUERIES_A_JOB = 4096


class NearMeanings:
    """Exact for up to N_PROBES * CELL texts. A vector of zeros is near to nothing."""

    def __init__(self, vectors: Vectors, n_threads: int) -> None:
        self._vectors = vectors
        self._index = CellIndex(vectors, _cells_of(vectors, n_threads), N_PROBES)

    def nearest(self, queries: Vectors, k: int, n_threads: int = 1) -> NDArray[np.int32]:
        """`k` texts for each query: nearest first, then -1."""

        def search(start: int) -> NDArray[np.int32]:
            some = queries[start : start + QUERIES_A_JOB]
            found = self._index.search(some, k)
            askers, rows = np.arange(len(some)).repeat(k), found.ravel().astype(np.int64)
            found[cosines(some, askers, self._vectors, rows).reshape(-1, k) < NEAR] = -1
            return found

        return np.concatenate(in_order(search, range(0, len(queries), QUERIES_A_JOB), n_threads))


def _cells_of(vectors: Vectors, n_threads: int) -> NDArray[np.intp]:
    n = len(vectors)
    if n <= N_PROBES * CELL:
        return np.zeros(n, np.intp)
    starts = np.random.default_rng(0).choice(n, min(n // CELL, MOST_CELLS), replace=False)
    with one_blas_thread():
        groups = k_means(vectors, vectors[starts], CELL_STEPS, n_threads)
    order = groups.argsort(kind="stable")
    groups[order] = np.cumsum(ranks_within(groups[order]) % LARGEST_CELL == 0) - 1
    return groups
