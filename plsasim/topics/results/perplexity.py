"""Held-out perplexity: a random half of a document gives its shares, and the rest is scored."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.kernel.rows import Counters
from plsasim.topics.results.assignment import runs_of
from plsasim.topics.results.inference import fold_in

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Perplexity folds in with this prior whatever the model's own, so that only topics are compared.
SHARED_PRIOR = 0.05
SMALLEST_PROBABILITY = 1e-12
_CELLS_AT_ONCE = 2**15  # non-zeros x topics, which stay in the cache
_LONGEST_EXACT_SPLIT = 10**9 - 1  # NumPy's limit for hypergeometric draws

Integers = NDArray[np.int64]


class Completion(NamedTuple):
    perplexity: float
    n_scored: float  # tokens
    n_floored: float  # of them, those that the model gave no probability


def complete_documents(
    counts: "csr_matrix", phi: Counters, n_topics: int, n_threads: int, seed: int = 0
) -> Completion:
    """Fold in on a random half of each document's tokens, and score the other half."""
    first, second = split_halves(counts[np.ravel(counts.sum(axis=1)) >= 2], seed)
    if not second.nnz:
        raise ValueError("perplexity needs a document with at least 2 terms that the model knows")
    runs = []
    for seen, scored in zip(runs_of(first, n_topics), runs_of(second, n_topics), strict=True):
        theta = fold_in(seen, phi, n_topics, SHARED_PRIOR, n_threads)
        runs.append(_probabilities(scored, theta, phi))
    p = np.concatenate(runs)
    n_scored = float(second.data.sum())
    likelihood = (second.data * np.log(np.maximum(p, SMALLEST_PROBABILITY))).sum()
    n_floored = float(second.data[p < SMALLEST_PROBABILITY].sum())
    return Completion(math.exp(-likelihood / n_scored), n_scored, n_floored)


def _probabilities(
    counts: "csr_matrix", theta: NDArray[np.float64], phi: Counters
) -> NDArray[np.float64]:
    """Of the term of each non-zero count, in its document."""
    documents = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    p, n_topics = np.empty(counts.nnz), theta.shape[1]
    step = max(1, _CELLS_AT_ONCE // n_topics)
    for start in range(0, len(p), step):
        cells = slice(start, start + step)
        term_rows = phi.take(counts.indices[cells], axis=0)[:, :n_topics]
        p[cells] = np.einsum("ct,ct->c", theta.take(documents[cells], axis=0), term_rows)
    return p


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
    while len(cells := cells[is_left := cells < ends]):  # the next cell of every document at once
        ends, wanted = ends[is_left], wanted[is_left]
        drawn[cells] = rng.hypergeometric(counts[cells], later[cells], wanted)
        cells, wanted = cells + 1, wanted - drawn[cells]
    return drawn
