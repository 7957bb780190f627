"""The last step of a fit: applying the topics to the training text, as `transform` will.

Training's own counters hold what priors, seeds, regularisers and SIM have added, so nothing that
people are shown as a fact is read from them.
"""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.kernel.rows import Counters
from plsasim.topics.results.assignment import Assignment, Totals, runs_of
from plsasim.topics.results.inference import Inference
from plsasim.topics.results.plan import Plan

SMALLEST_SIZE = 1e-20  # so that a merge of empty topics can still weigh them
CELLS_AT_ONCE = 2**17
CONVINCING_USES = 3


def measure_topics(
    matrix: TermMatrix, phi: Counters, inference: Inference, plan: Plan, n_threads: int
) -> tuple[NDArray[np.float64], csr_matrix]:
    """The sizes, and as topics x terms, the counts in the documents that each topic leads."""
    n_topics = plan.n_topics
    totals, uses = Totals.empty(n_topics), csr_matrix((n_topics, len(phi)), dtype=np.float32)
    for parts in filter(None, (matrix.parts, matrix.copies)):
        for own in parts.map(partial(_measure, phi, inference, plan, n_threads)):
            totals, uses = totals + own[0], uses + own[1]
    return sizes_of(totals.tokens[:-1]), uses


def sizes_of(tokens: NDArray[np.float64]) -> NDArray[np.float64]:
    # Rounding takes away what the order of the sums, and so the memory budget, has left in them.
    tokens = np.maximum(tokens.astype(np.float32).astype(float), SMALLEST_SIZE)
    return tokens / tokens.sum()


def uses_by_topic(top: NDArray[np.intp], counts: csr_matrix, n_topics: int) -> csr_matrix:
    """Topics x terms: the counts of the documents that each topic leads."""
    led = np.flatnonzero(top >= 0)
    members = csr_matrix((np.ones(len(led), np.float32), (top[led], led)), (n_topics, len(top)))
    return members @ counts


def find_strays(uses: csr_matrix, term_counts: NDArray[np.float64]) -> NDArray[np.uint8]:
    """A bit for each topic and term: is the term rarer in the topic's documents than in all?

    Documents too few to expect even one use say nothing of a term.
    """
    runs = (_are_strays(found, expected, 1) for _, found, expected in _compared(uses, term_counts))
    return np.concatenate([np.packbits(run, axis=1) for run in runs])


def revised_strays(
    strays: NDArray[np.uint8],
    uses: csr_matrix,
    term_counts: NDArray[np.float64],
    columns: NDArray[np.intp],
    share: float,
) -> NDArray[np.uint8]:
    """After a batch with these `columns`. A smaller `share` of the text needs more evidence."""
    least = min(1 / share, CONVINCING_USES)
    for topics, found, expected in _compared(uses, term_counts):
        bits = np.unpackbits(strays[topics], axis=1).view(bool)
        is_cleared = (found > expected) & (found >= least)
        bits[:, columns] = bits[:, columns] & ~is_cleared | _are_strays(found, expected, least)
        strays[topics] = np.packbits(bits, axis=1)
    return strays


def _compared(
    uses: csr_matrix, term_counts: NDArray[np.float64]
) -> Iterator[tuple[slice, Counters, Counters]]:
    """For some topics at a time, their documents' counts, and those at the collection's rates."""
    rates = (term_counts / term_counts.sum()).astype(np.float32)
    step = max(1, CELLS_AT_ONCE // len(rates))
    for start in range(0, uses.shape[0], step):
        found = uses[start : start + step].toarray()
        yield slice(start, start + step), found, np.outer(found.sum(axis=1), rates)


def _are_strays(found: Counters, expected: Counters, least: float) -> NDArray[np.bool_]:
    return (expected >= least) & (found < np.float32(0.9999) * expected)


def _measure(
    phi: Counters, inference: Inference, plan: Plan, n_threads: int, counts: csr_matrix
) -> tuple[Totals, csr_matrix]:
    n_topics, is_rough = plan.n_topics, not plan.has_exact_sizes
    totals, tops, known = Totals.empty(n_topics), [], inference.known_terms(phi, n_topics)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # training has warned of emptied documents
        for run in runs_of(counts, n_topics):
            shares = inference.shares(run, phi, n_topics, n_threads, is_rough=is_rough)
            assigned = Assignment.of(shares, run @ known)
            totals += Totals.of(assigned)
            tops.append(assigned.top)
    return totals, uses_by_topic(np.concatenate(tops), counts, n_topics)
