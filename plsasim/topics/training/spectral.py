"""A start from the directions in which the documents differ most.

The leading singular vectors of the weighted counts span about the same space as the topics do.
Turned until each has a few large loadings, they are the topics, roughly (Rohe and Zeng, 2023).
Unlike a random start, this hardly depends on the seed, and EM needs few iterations from it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, qr, solve_triangular
from scipy.sparse import csr_matrix

from plsasim._base.runtime.blas import one_blas_thread
from plsasim.topics.inputs.training_set import column_sums, row_sums
from plsasim.topics.kernel.rows import Rows, new_counters
from plsasim.topics.results.plan import Plan

Dense = NDArray[np.float32]

# Rarer terms say little about these directions, and would be most of the work.
FEWEST_TERMS, TERMS_A_TOPIC = 3000, 20
SURPLUS = 1.5  # directions followed for each one wanted, so that the last ones settle too
PIVOTS_A_TOPIC = 10  # the terms with the largest loadings, which decide the rotation


class Decomposition:
    """Of the square roots of some counts, with long documents and common terms weighted down."""

    def __init__(self, counts: csr_matrix, n_topics: int, plan: Plan, n_threads: int) -> None:
        self.plan, self.n_topics = plan, n_topics
        n_terms = FEWEST_TERMS + TERMS_A_TOPIC * n_topics
        matrix = csr_matrix(
            (np.sqrt(counts.data, dtype=np.float32), counts.indices, counts.indptr), counts.shape
        )
        by_row, by_column = row_sums(matrix), column_sums(matrix)
        self.columns = np.sort(np.argsort(-by_column, kind="stable")[:n_terms])
        matrix = matrix[:, self.columns]
        matrix.data *= _weights(by_column)[self.columns][matrix.indices]
        matrix.data *= np.repeat(_weights(by_row), np.diff(matrix.indptr))
        self.width = min(int(SURPLUS * n_topics) + 4, len(self.columns))
        self.by_document, self.by_term = (
            Rows(m, self.width, n_threads) for m in (matrix, matrix.tocsc())
        )

    def memberships(self, rng: np.random.Generator) -> Dense:
        """Documents x topics, none negative."""
        n_topics, basis = self.n_topics, new_counters(len(self.columns), self.width)
        basis[:, : self.width] = rng.random((len(basis), self.width), np.float32) - 0.5
        with one_blas_thread():
            for _ in range(self.plan.n_power_steps):  # subspace iteration
                basis = self.by_term.times(self.by_document.times(basis))
                basis[:, : self.width] = orthonormal(basis[:, : self.width])
            documents = self.by_document.times(basis)[:, : self.width]
            leading = np.linalg.eigh(documents.T @ documents)[1][:, : -n_topics - 1 : -1]
            rotation = _rotation(basis[:, : self.width] @ leading, self.plan.n_rotations)
            return np.maximum(documents @ (leading @ rotation), 0)

    def term_shares(self, memberships: Dense) -> Dense:
        """For each of `columns`, weights of the topics, by those of the documents that it is in."""
        shares = new_counters(*memberships.shape)
        shares[:, : memberships.shape[1]] = memberships
        return self.by_term.times(shares)


def _weights(totals: NDArray[np.float64]) -> Dense:
    """As in correspondence analysis, but the mean is added so that outliers lead no direction."""
    return ((totals / totals[totals > 0].mean() + 1.3) ** -0.5).astype(np.float32)


def orthonormal(columns: Dense) -> Dense:
    """By Cholesky's factor. Columns that depend on the others come out near 0."""
    columns = columns / max(abs(columns).max(), np.float32(1e-30))
    gram = (columns.T @ columns).astype(float)
    for ridge in 1e-7, 1e-5, 1e-3, 1:
        factor, failure = lapack.dpotrf(gram + ridge * gram.diagonal().max() * np.eye(len(gram)))
        if not failure:
            break
    return columns @ solve_triangular(factor, np.eye(len(gram))).astype(np.float32)


def _rotation(loadings: Dense, n_steps: int) -> Dense:
    """What turns terms x directions towards a few large positive loadings in each direction.

    It starts from the terms that a pivoted QR finds most unlike (Damle, Minden and Ying, 2019).
    """
    n_topics = loadings.shape[1]
    order = np.argsort(-np.einsum("wt,wt->w", loadings, loadings), kind="stable")
    loadings = loadings[order[: PIVOTS_A_TOPIC * n_topics]]
    rotation = _nearest_orthogonal(
        loadings[qr(loadings.T, mode="r", pivoting=True)[1][:n_topics]].T
    )
    for _ in range(n_steps):
        rotation = _nearest_orthogonal(loadings.T @ np.maximum(loadings @ rotation, 0) ** 2)
    return rotation


def _nearest_orthogonal(matrix: Dense) -> Dense:
    left, _, right = np.linalg.svd(matrix)
    return left @ right
