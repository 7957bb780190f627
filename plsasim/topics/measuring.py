"""The last step of a fit: applying the topics to the training text, as `transform` will.

Training's own counters hold what priors, seeds, regularisers and SIM have added, so nothing that
people are shown as a fact is read from them.
"""

import warnings
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim.topics.assignment import Assignment, Totals, runs_of
from plsasim.topics.inference import Inference
from plsasim.topics.matrices import TermMatrix
from plsasim.topics.rows import Counters

SMALLEST_SIZE = 1e-20  # so that a merge of empty topics can still weigh them
CELLS_AT_ONCE = 2**20


class Measured(NamedTuple):
    sizes: NDArray[np.float64]
    uses: csr_matrix  # topics x terms: the counts in the documents that each topic leads


def measure_topics(
    matrix: TermMatrix, phi: Counters, inference: Inference, n_topics: int, n_threads: int
) -> Measured:
    totals, uses = Totals.empty(n_topics), csr_matrix((n_topics, len(phi)))
    for parts in filter(None, (matrix.parts, matrix.copies)):
        for own in parts.map(partial(_measure, phi, inference, n_topics, n_threads)):
            totals, uses = totals + own[0], uses + own[1]
    # Rounding takes away what the order of the sums, and so the memory budget, has left in them.
    tokens = np.maximum(totals.tokens[:-1].astype(np.float32).astype(float), SMALLEST_SIZE)
    return Measured(tokens / tokens.sum(), uses)


def find_strays(uses: csr_matrix, term_counts: NDArray[np.float64]) -> NDArray[np.uint8]:
    """A bit for each topic and term: is the term rarer in the topic's documents than in all?

    Documents too few to expect even one use say nothing of a term.
    """
    rates, step = term_counts / term_counts.sum(), max(1, CELLS_AT_ONCE // len(term_counts))
    bits = []
    for start in range(0, uses.shape[0], step):
        found = uses[start : start + step].toarray()
        expected = np.outer(found.sum(axis=1), rates)
        bits.append(np.packbits((found < expected * (1 - 1e-6)) & (expected >= 1), axis=1))
    return np.concatenate(bits)


def _measure(
    phi: Counters, inference: Inference, n_topics: int, n_threads: int, counts: csr_matrix
) -> tuple[Totals, csr_matrix]:
    totals, tops, known = Totals.empty(n_topics), [], inference.known_terms(phi, n_topics)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # training has warned of emptied documents
        for run in runs_of(counts, n_topics):
            assigned = Assignment.of(inference.shares(run, phi, n_topics, n_threads), run @ known)
            totals += Totals.of(assigned)
            tops.append(assigned.top)
    top = np.concatenate(tops)
    led = np.flatnonzero(top >= 0)
    members = csr_matrix((np.ones(len(led)), (top[led], led)), (n_topics, len(top)))
    return totals, members @ counts
