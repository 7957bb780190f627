"""Topic shares for new documents under fixed topics, and held-out perplexity."""

import math
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_number
from plsasim._base.storage import State, Storable, expect, stored_array
from plsasim.topics.assignment import runs_of
from plsasim.topics.halves import split_halves
from plsasim.topics.rows import ByTopic, Counters, Rows, fold_in_row, new_counters

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

FOLD_IN_STEPS = 30
# Perplexity folds in with this prior whatever the model's own, so that only topics are compared.
SHARED_PRIOR = 0.05
SMALLEST_PROBABILITY = 1e-12
_CELLS_AT_ONCE = 2**15  # non-zeros x topics, which stay in the cache


class Cells(NamedTuple):
    """The arrays of a CSR matrix. For one document, SciPy's own checks would take longer."""

    data: NDArray[np.int64]
    indices: NDArray[np.int32]
    indptr: NDArray[np.int64]
    shape: tuple[int, int]


class Completion(NamedTuple):
    perplexity: float
    n_scored: float  # tokens
    n_floored: float  # of them, those that the model gave no probability


@dataclass(frozen=True, eq=False, repr=False)
class Inference(Storable):
    """How a model gives new documents their shares."""

    prior: float | NDArray[np.float64]  # for all topics, or for each
    rule: NDArray[np.float32] | None = None  # see Smooth.document_rule
    term_topics: NDArray[np.float32] | None = None  # WNTM's p(topic | term), terms x topics

    def shares(
        self, counts: "csr_matrix | Cells", phi: Counters, n_topics: int, n_threads: int
    ) -> NDArray[np.float64]:
        if self.term_topics is None:
            return fold_in(counts, phi, n_topics, self.prior, n_threads, self.rule)
        from scipy.sparse import csr_matrix

        present, columns = np.unique(counts.indices, return_inverse=True)
        counts = csr_matrix((counts.data, columns, counts.indptr), (counts.shape[0], len(present)))
        not_barred = phi[present, :n_topics] > 0
        return normalized(counts @ (self.term_topics[present] * not_barred).astype(float))

    def known_terms(self, phi: Counters, n_topics: int) -> NDArray[np.float64]:
        """1 for each term that some topic has. Sparsing loses terms, and WNTM the lonely ones."""
        known = phi[:, :n_topics].any(axis=1)
        if self.term_topics is not None:
            known = known & self.term_topics.any(axis=1)
        return np.asarray(known, float)

    def fits(self, n_terms: int, n_topics: int) -> bool:
        arrays = (self.rule, 2), (self.term_topics, n_terms)
        return np.shape(self.prior) in ((), (n_topics,)) and all(
            array is None or array.shape == (rows, n_topics) for array, rows in arrays
        )

    @classmethod
    def _restore(cls, state: State) -> "Inference":
        if state["rule"] is not None:
            expect((abs(stored_array(state, "rule", np.float32, (2, None))) < 1e18).all(), "rule")
        if state["term_topics"] is not None:
            stored_array(state, "term_topics", np.float32, (None, None), below=1.01)
        if isinstance(state["prior"], np.ndarray):
            stored_array(state, "prior", np.float64, below=2e6)
        else:
            check_number("the prior", state["prior"], 0, 1e6)
        return cls(**state)


def fold_in(
    counts: "csr_matrix | Cells",
    phi: Counters,
    n_topics: int,
    prior: ByTopic,
    n_threads: int,
    rule: NDArray[np.float32] | None = None,
) -> NDArray[np.float64]:
    """Documents x topics. A document with no known term gets equal shares."""
    if counts.shape[0] == 1 and rule is None and len(counts.data):
        return normalized(fold_in_row(counts, phi, n_topics, prior, FOLD_IN_STEPS)[:, :n_topics])
    counters = new_counters(counts.shape[0], n_topics)
    counters[:] = 1 / n_topics
    rows = Rows(counts, n_topics, n_threads)
    offsets, emptied = None, np.zeros(len(counters), np.uint8)
    if rule is not None:
        offsets, lengths = new_counters(*counters.shape), rows.sums()
        offsets[:, :n_topics] = np.outer(lengths > 0, rule[0]) + np.outer(lengths, rule[1])
    rows.update(
        counters, phi, 1.0, own_prior=prior, offsets=offsets, emptied=emptied, n_steps=FOLD_IN_STEPS
    )
    warn_of_emptied(int(np.count_nonzero(emptied)), len(emptied))
    counters[np.diff(counts.indptr) == 0] = 0
    return normalized(counters[:, :n_topics])


def warn_of_emptied(n_emptied: int, n_documents: int) -> None:
    if n_emptied:
        warnings.warn(
            f"the regularisers would have left {n_emptied:,} of {n_documents:,} "
            "documents with no topic, so those went without them. Lower their strength",
            stacklevel=2,
        )


def normalized(weights: NDArray[np.floating]) -> NDArray[np.float64]:
    """Rows that sum to 1; a row of zeros becomes uniform."""
    shares = weights.astype(np.float64, order="C")
    totals = shares.sum(axis=1, keepdims=True)
    if np.count_nonzero(totals) < len(totals):
        empty = totals[:, 0] == 0
        shares[empty], totals[empty] = 1, shares.shape[1]
    shares /= totals
    return shares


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
