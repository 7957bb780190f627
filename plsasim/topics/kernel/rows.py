"""Sparse rows laid out for the EM kernel, and the calls into it."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.aligned import LINE_BYTES, padded, zero_rows
from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.threads import worth_threads

kernel = load_kernel("em")

Counters = NDArray[np.float32]  # one padded row of topics for each document or term
new_counters = zero_rows
ByTopic = NDArray[np.floating] | float

# Floats between two threads' scratch. With none, the CPU's prefetcher runs on from one into the
# other, and LDA takes twice as long.
SCRATCH_GAP = 2048
BLOCK_CELLS = 2048  # what a thread takes at a time
ROW_COST = 4  # in cells
THREAD_WORK = 2**21  # cells x topics that make one more thread worthwhile
CALL_WORK = 2**28  # cells x topics in one kernel call, so that Ctrl-C is seen soon
_ONE_BLOCK = np.array([0, 1], np.int64)


def padded_rows(n_topics: int, *values: ByTopic) -> Counters:
    rows = new_counters(len(values), n_topics)
    for row, own in zip(rows, values, strict=True):
        row[:n_topics] = own
    return rows


def new_scratch(n_threads: int, n_rows: int, n_topics: int) -> NDArray[np.float32]:
    n_rows += 1 + SCRATCH_GAP // padded(n_topics)
    return new_counters(n_threads * n_rows, n_topics).reshape(n_threads, n_rows, -1)


def copied(counters: Counters) -> Counters:
    copy = new_counters(*counters.shape)
    copy[:] = counters
    return copy


def aligned(counters: Counters) -> Counters:
    """The counters, or a copy if they have come from elsewhere at an awkward address."""
    is_aligned = counters.__array_interface__["data"][0] % LINE_BYTES == 0
    return counters if is_aligned else copied(counters)


def sum_runs(values: NDArray[Any], indptr: NDArray[np.integer]) -> NDArray[np.float64]:
    filled = np.diff(indptr) > 0
    sums = np.zeros(len(filled))
    sums[filled] = np.add.reduceat(values, indptr[:-1][filled], dtype=np.float64)
    return sums


class Slots(NamedTuple):
    """Rows of counters in brief: each is its largest ones, plus its level times the profile."""

    largest: Counters  # see csrc/topics/active.pxi
    levels: NDArray[np.float32]
    profile: NDArray[np.float64]
    scales: Counters | None = None  # that of each slot's topic, which leave-one-out needs


class Pass(NamedTuple):
    totals: NDArray[np.float64]  # the new counters' sum for each topic
    score: float


class Rows:
    """The rows of a valid CSR matrix, or the columns of a CSC one.

    With `sizes`, totals are rounded as they would be for rows with so many cells.
    """

    def __init__(
        self, matrix: Any, n_topics: int, n_threads: int, sizes: NDArray[np.int64] | None = None
    ) -> None:
        self.indptr = matrix.indptr.astype(np.int64)
        self.indices = _with_spare_cells(matrix.indices, np.int32)
        self.counts = _with_spare_cells(matrix.data, np.float32)
        self.n_topics = n_topics
        n_rows = len(self.indptr) - 1
        starts = self.indptr[:-1] if sizes is None else sizes.cumsum() - sizes
        work = (starts + ROW_COST * np.arange(n_rows)) // BLOCK_CELLS
        self.blocks = np.append(np.flatnonzero(np.diff(work, prepend=-1)), n_rows).astype(np.int64)
        self.n_threads = min(n_threads, len(self.blocks))
        self.scratch = new_scratch(self.n_threads, kernel.SCRATCH_ROWS, n_topics)

    def sums(self) -> NDArray[np.float64]:
        return sum_runs(self.counts, self.indptr)

    def times(self, others: Counters) -> Counters:
        """The product of these rows and a table with a row for each of their columns."""
        out = new_counters(len(self.indptr) - 1, others.shape[1])
        n_threads = worth_threads(self.n_threads, len(self.counts) * others.shape[1], THREAD_WORK)
        kernel.multiply(self.indptr, self.indices, self.counts, self.blocks, others, out, n_threads)
        return out

    def update(
        self,
        own: Counters,
        others: Counters | Slots,
        scales: ByTopic,
        *,
        out: Counters | None = None,
        own_prior: ByTopic = 0.0,
        other_prior: ByTopic = 0.0,
        offsets: Counters | None = None,
        carried: Counters | None = None,
        finish: bool = True,
        emptied: NDArray[np.uint8] | None = None,
        held_out: float = 0.0,
        other_held_out: float | None = None,
        relaxation: float = 1.0,
        earlier: Counters | None = None,
        momentum: float = 0.0,
        row_sums: NDArray[np.float64] | None = None,
        n_steps: int = 1,
        score: bool = False,
    ) -> Pass:
        """Recount `own`, in place unless `out` is given. csrc/topics/em.pyx has the formulas.

        Slots need `row_sums`: each row's whole count, with that of its cells in other calls.
        """
        in_brief: dict[str, Any] = {}
        if isinstance(others, Slots):
            in_brief = {"row_sums": row_sums, "levels": others.levels, "slot_scales": others.scales}
            other_prior, others = others.profile, others.largest
        n_blocks = len(self.blocks) - 1
        by_topic = padded_rows(self.n_topics, scales, own_prior, other_prior)
        step = max(CALL_WORK // (BLOCK_CELLS * own.shape[1] * n_steps), 4 * self.n_threads)
        work = (len(self.counts) + len(own)) * own.shape[1] * n_steps
        n_threads = worth_threads(self.n_threads, work, THREAD_WORK)
        block_totals = new_counters(n_blocks, self.n_topics)
        block_scores = np.zeros(n_blocks)
        for first, end in pairwise([*range(0, n_blocks, step), n_blocks]):
            kernel.update(
                self.indptr,
                self.indices,
                self.counts,
                self.blocks[first : end + 1],
                own,
                others,
                *by_topic,
                offsets,
                carried,
                emptied,
                own if out is None else out,
                block_totals[first:end],
                block_scores[first:end],
                self.scratch,
                n_topics=self.n_topics,
                held_out=held_out,
                other_held_out=held_out if other_held_out is None else other_held_out,
                earlier=earlier,
                momentum=momentum,
                relaxation=relaxation,
                n_steps=n_steps,
                score=score,
                finish=finish,
                n_threads=n_threads,
                **in_brief,
            )
        totals = block_totals[:, : self.n_topics].sum(axis=0, dtype=np.float64)
        return Pass(totals, float(block_scores.sum()))


def fold_in_row(
    row: Any, others: Counters, n_topics: int, prior: ByTopic, n_steps: int
) -> Counters:
    """`Rows(row).update` from equal shares, for one row, where its set-up would take longest."""
    memory = new_counters(5 + kernel.SCRATCH_ROWS + 1, n_topics)
    memory[0], memory[1, :n_topics], memory[2, :n_topics] = 1 / n_topics, 1, prior
    own, scales, own_prior, other_prior = memory[:1], memory[1], memory[2], memory[3]
    kernel.update(
        row.indptr.astype(np.int64),
        _with_spare_cells(row.indices, np.int32),
        _with_spare_cells(row.data, np.float32),
        _ONE_BLOCK,
        *(own, others, scales, own_prior, other_prior),
        *(None, None, None),  # no offsets, carried sums or marks
        *(own, memory[4:5], np.zeros(1), memory[None, 5:]),  # out, totals, score and scratch
        n_topics=n_topics,
        held_out=0.0,
        relaxation=1.0,
        n_steps=n_steps,
        score=False,
        finish=True,
        n_threads=1,
    )
    return own


def _with_spare_cells(values: NDArray[Any], dtype: type) -> NDArray[Any]:
    cells: NDArray[Any] = np.zeros(len(values) + kernel.SPARE_CELLS, dtype)
    cells[: len(values)] = values
    return cells
