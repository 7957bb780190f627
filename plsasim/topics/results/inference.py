"""Topic shares for new documents under fixed topics."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_number
from plsasim._base.storage.file_format import State, Storable, expect, stored_array
from plsasim.topics.kernel.rows import ByTopic, Counters, Rows, fold_in_row, new_counters

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

FOLD_IN_STEPS = 30
# So many steps, each going so much further, give topics' totals within a tenth of those.
ROUGH_STEPS, ROUGH_RELAXATION = 8, 2.1


class Cells(NamedTuple):
    """The arrays of a CSR matrix. For one document, SciPy's own checks would take longer."""

    data: NDArray[np.int64]
    indices: NDArray[np.int32]
    indptr: NDArray[np.int64]
    shape: tuple[int, int]

    def __matmul__(self, by_column: NDArray[np.float64]) -> NDArray[np.float64]:
        rows = np.arange(self.shape[0]).repeat(np.diff(self.indptr))
        return np.bincount(rows, self.data * by_column[self.indices], self.shape[0]).astype(float)


@dataclass(frozen=True, eq=False, repr=False)
class Inference(Storable):
    """How a model gives new documents their shares."""

    prior: float | NDArray[np.float64]  # for all topics, or for each
    rule: NDArray[np.float32] | None = None  # see Smooth.document_rule
    term_topics: NDArray[np.float32] | None = None  # WNTM's p(topic | term), terms x topics

    def shares(
        self,
        counts: "csr_matrix | Cells",
        phi: Counters,
        n_topics: int,
        n_threads: int,
        *,
        is_rough: bool = False,
    ) -> NDArray[np.float64]:
        if self.term_topics is None:
            return fold_in(counts, phi, n_topics, self.prior, n_threads, self.rule, is_rough)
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
    is_rough: bool = False,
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
    steps: dict[str, Any] = {"n_steps": FOLD_IN_STEPS}
    if is_rough:  # overshooting needs counters of the right total to start from
        counters *= np.maximum(rows.sums(), 1e-20).astype(np.float32)[:, None]
        steps = {"n_steps": ROUGH_STEPS, "relaxation": ROUGH_RELAXATION}
    rows.update(counters, phi, 1.0, own_prior=prior, offsets=offsets, emptied=emptied, **steps)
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
