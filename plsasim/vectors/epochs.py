"""The training loop that the embedding methods share: order, learning rate and progress."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.progress import progress
from plsasim._base.runtime.pages import give_back, mapped_file
from plsasim._base.runtime.workers import stop_if_abandoned

FINAL_RATE = 0.004  # as a share of the first: word2vec's 0.025 falls to 0.0001
CALL_SECONDS = 0.1  # in one kernel call, so that Ctrl-C is seen soon
# For each thread, between two returns of a mapped corpus's pages. Linux may map 2 MB for each.
MAPPED_PIECES = 16
LARGEST_WEIGHT = 1e3  # healthy vectors stay far below


class Pieces(NamedTuple):
    """The work of one kernel call. A thread takes one piece at a time."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    rates: NDArray[np.float32]
    seeds: NDArray[np.uint64]


def cut(offsets: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    """Bounds of pieces of under `2 * size` tokens. Only documents longer than `size` are split."""
    marks = np.arange(0, offsets[-1], size, dtype=np.int64)
    documents = np.searchsorted(offsets, marks, "right") - 1
    starts, ends = offsets[documents], offsets[documents + 1]
    return np.unique(np.append(np.where(ends - starts <= size, starts, marks), offsets[-1]))


def run_epochs(
    bounds: NDArray[np.int64],
    tables: Sequence[NDArray[np.float32]],
    *,
    epochs: int,
    learning_rate: float,
    random: np.random.Generator,
    n_threads: int,
    passes: int = 1,
    tokens: NDArray[np.int32] | None = None,
) -> Iterator[Pieces]:
    """Yield every piece once an epoch, in a new random order, and check `tables` after each.

    With `passes`, an epoch is that many, each with its share of the learning rate.
    How many pieces come at once depends on the clock, so a kernel must not let that matter.
    If the `tokens` that the pieces index are memory-mapped, few of them stay in memory.
    """
    sizes, total = np.diff(bounds), int(bounds[-1] - bounds[0])
    n_at_once, epochs, rate = n_threads, epochs * passes, learning_rate / passes
    mapped = tokens if tokens is not None and mapped_file(tokens) is not None else None
    with progress("Training vectors", epochs * total) as report:
        for epoch in range(epochs):
            order = random.permutation(len(sizes))
            done = epoch * total + sizes[order].cumsum()
            elapsed = (done - sizes[order] / 2) / (epochs * total)
            rates = (rate * (1 - (1 - FINAL_RATE) * elapsed)).astype(np.float32)
            seeds = random.integers(2**64, size=len(order), dtype=np.uint64)
            first = 0
            while first < len(order):
                part, started = slice(first, first + n_at_once), time.perf_counter()
                chosen = order[part]
                yield Pieces(bounds[chosen], bounds[chosen + 1], rates[part], seeds[part])
                speed_up = min(CALL_SECONDS / max(time.perf_counter() - started, 1e-6), 4)
                n_at_once = max(int(len(chosen) * speed_up), n_threads)
                if mapped is not None:
                    give_back(mapped)
                    n_at_once = min(n_at_once, MAPPED_PIECES * n_threads)
                first += len(chosen)
                stop_if_abandoned()
                report(int(done[first - 1]))
            check_converging(tables, learning_rate)


def check_converging(tables: Sequence[NDArray[np.float32]], learning_rate: float) -> None:
    for table in tables:
        if table.size and not -LARGEST_WEIGHT < table.min() <= table.max() < LARGEST_WEIGHT:
            raise ValueError(
                f"training diverged with learning_rate={learning_rate:g}: choose a smaller one"
            )
