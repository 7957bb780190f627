"""Each document's counts as two random halves: one to fold in on, and one to score."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.draws import draw_by_place

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_LONGEST_EXACT_SPLIT = 10**9 - 1  # NumPy's limit for hypergeometric draws

Integers = NDArray[np.int64]


def split_halves(counts: "csr_matrix", seed: int) -> tuple["csr_matrix", "csr_matrix"]:
    """As if each document's tokens were shuffled and cut after floor(n / 2) of them."""
    from scipy.sparse import csr_matrix

    rng = np.random.default_rng(seed)
    whole = np.floor(counts.data).astype(np.int64)
    first = (counts.data - whole) * rng.integers(2, size=counts.nnz)  # fractions go by a coin
    first += _draw_halves(whole, counts.indptr, rng)
    halves = []
    for data in (first, counts.data - first):
        halves.append(csr_matrix((data, counts.indices, counts.indptr), counts.shape, copy=True))
        halves[-1].eliminate_zeros()
    return halves[0], halves[1]


def _draw_halves(
    counts: Integers, indptr: NDArray[np.integer], rng: "np.random.Generator"
) -> Integers:
    """How many of each cell's tokens are among a random half of its document's."""
    totals, ends = np.append(0, counts.cumsum()), indptr[1:].astype(np.int64)
    later = np.repeat(totals[ends], np.diff(indptr)) - totals[1:]  # in the same document
    # The first cells of a huge document go by a coin for each token.
    huge = np.flatnonzero(counts + later > _LONGEST_EXACT_SPLIT)
    drawn, owners = np.zeros_like(counts), ends.searchsorted(huge, "right")
    drawn[huge] = rng.binomial(counts[huge], 0.5)
    cells = indptr[:-1] + np.bincount(owners, minlength=len(ends))
    wanted = np.diff(totals[indptr]) // 2
    np.subtract.at(wanted, owners, drawn[huge])
    wanted = wanted.clip(0, totals[ends] - totals[cells])
    draw_by_place(rng, counts, later, cells, ends, wanted, drawn)
    return drawn
