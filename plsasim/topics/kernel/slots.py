"""With many topics, each half of an iteration sees only the other side's largest counters."""

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.threads import worth_threads
from plsasim.topics.kernel.rows import (
    THREAD_WORK,
    ByTopic,
    Counters,
    Slots,
    kernel,
    new_counters,
    new_scratch,
    padded_rows,
)


def documents_slots(
    counters: Counters,
    alpha: NDArray[np.float64],
    scales: NDArray[np.float64],
    n_slots: int,
    n_threads: int,
) -> Slots:
    """A document's other topics count with their prior alone, which keeps the topics apart."""
    largest, _ = _choose(counters, alpha, len(alpha), n_slots, n_threads)
    own_scales = new_counters(*largest.shape)
    kernel.look_up_topics(largest, scales.astype(np.float32), own_scales)
    return Slots(largest, np.ones(len(largest), np.float32), alpha, own_scales)


def terms_slots(
    counters: Counters, beta: float, totals: NDArray[np.float64], n_slots: int, n_threads: int
) -> Slots:
    """The other counters are spread so that every term and every topic keeps its total."""
    largest, rests = _choose(counters, beta, len(totals), n_slots, n_threads)
    kernel.sum_slots(largest, taken := np.zeros(len(totals)))
    profile = np.maximum(totals - taken, beta * len(counters))
    return Slots(largest, rests + np.float32(beta * len(totals)), profile / profile.sum())


def _choose(
    counters: Counters, prior: ByTopic, n_topics: int, n_slots: int, n_threads: int
) -> tuple[Counters, NDArray[np.float32]]:
    """Each row's slots, and the sum of what they leave out."""
    largest, rests = new_counters(len(counters), n_slots), np.zeros(len(counters), np.float32)
    n_threads = worth_threads(n_threads, counters.size, THREAD_WORK)
    [priors], scratch = padded_rows(n_topics, prior), new_scratch(n_threads, 1, n_topics)
    kernel.choose_slots(
        counters, priors, largest, rests, scratch, n_topics=n_topics, n_threads=n_threads
    )
    return largest, rests
