"""With many topics, a document works on its few active ones. csrc/active.pxi has the formulas."""

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.rows import CALL_WORK, Counters, Rows, kernel, new_counters, padded_rows

TOPICS_A_SLOT = 10  # with fewer, full rows are about as quick
MOST_TOPICS = 2**16  # that a slot can name
LONG_DOCUMENT = 200  # tokens
FEW_SLOTS, MANY_SLOTS = 32, 48  # the kernel takes multiples of 16, up to 64


def count_slots(lengths: NDArray[np.float64], n_topics: int) -> int:
    """The number for each document, or 0 where full rows are as quick."""
    n_slots = MANY_SLOTS if lengths[lengths > 0].mean() > LONG_DOCUMENT else FEW_SLOTS
    return n_slots if TOPICS_A_SLOT * n_slots <= n_topics <= MOST_TOPICS else 0


class ActiveTopics:
    """Those of a shard's documents."""

    def __init__(self, by_term: Rows, lengths: NDArray[np.float64], n_slots: int) -> None:
        self.by_term, self.lengths = by_term, lengths
        self.slots = new_counters(len(lengths), n_slots)

    def choose(self, counters: Counters, alpha: NDArray[np.float64]) -> None:
        rows = self.by_term
        kernel.choose_slots(
            counters,
            *padded_rows(rows.n_topics, alpha),
            self.lengths,
            self.slots,
            rows.scratch,
            n_topics=rows.n_topics,
            n_threads=rows.n_threads,
        )

    def update(
        self,
        counters: Counters,
        terms: Counters,
        scales: NDArray[np.float64],
        alpha: NDArray[np.float64],
        relaxation: float,
    ) -> None:
        """Recount the active topics, here and in `counters`."""
        rows, ends = self.by_term, self.lengths.cumsum()
        n_calls = 1 + len(rows.counts) * self.slots.shape[1] // (CALL_WORK * rows.n_threads)
        shares = np.linspace(0, ends[-1], n_calls * rows.n_threads + 1)[1:-1]
        bounds = np.array([0, *ends.searchsorted(shares), len(ends)], np.int32)
        by_topic, sums = padded_rows(rows.n_topics, scales, alpha), new_counters(*self.slots.shape)
        for first in range(0, len(bounds) - 1, rows.n_threads):
            kernel.update_slots(
                *(rows.indptr, rows.indices, rows.counts),
                bounds[first : first + rows.n_threads + 1],
                *(counters, self.slots, terms, *by_topic, sums, rows.scratch),
                relaxation=relaxation,
                n_threads=rows.n_threads,
            )
