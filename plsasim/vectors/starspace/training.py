"""StarSpace's table of feature vectors, and the calls into its kernel."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.progress import progress
from plsasim._base.runtime.aligned import zero_rows
from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.threads import worth_threads
from plsasim.vectors.sampling import random_rows
from plsasim.vectors.starspace.examples import Examples

FIRST_SQUARE = 1e-4  # AdaGrad's start: a rare feature's step stays in proportion to its error
THREAD_WORK = 800_000  # a batch's features x dimensions that make one more thread worthwhile
CALL_WORK = 2**28  # in one kernel call, so that Ctrl-C is seen soon


class StarSpaceSettings(NamedTuple):
    dim: int
    epochs: int
    learning_rate: float
    batch_size: int
    hinge: bool
    margin: float
    scale: float
    dropout: float
    n_threads: int


def train(
    items: csr_matrix,
    examples: Examples,
    settings: StarSpaceSettings,
    first_size: float,
    random: np.random.Generator,
) -> NDArray[np.float32]:
    """A vector for each column of `items`, starting at random with a length near `first_size`."""
    dim, epochs, kernel = settings.dim, settings.epochs, load_kernel("starspace")
    table = random_rows(items.shape[1], dim, first_size * (3 / dim) ** 0.5, random)
    related = examples.related.sorted_indices()
    fixed = {
        "indptr": items.indptr.astype(np.int64),
        "features": items.indices.astype(np.int32, copy=False),
        "weights": items.data,
        "related_indptr": related.indptr.astype(np.int64),
        "related": related.indices.astype(np.int32, copy=False),
        "table": table,
        "squares": np.full(len(table), FIRST_SQUARE, np.float32),
    }
    fixed |= {n: getattr(settings, n) for n in ("dim", "hinge", "margin", "scale", "dropout")}
    sizes = np.append(np.diff(items.indptr), np.int64(0))  # the 0 is for the padding, -1
    with progress("Training vectors", 100) as report:
        for epoch in range(epochs):
            batches = examples.epoch(settings.batch_size, random)
            n_batches, n_sides, _ = batches.sides.shape
            n_cosines = batches.targets.shape[1] * batches.keys.shape[1]
            work = dim * (int(sizes[batches.sides].sum()) // n_batches + n_cosines // 4 + 1)
            elapsed = (epoch + np.arange(n_batches) / n_batches) / epochs
            rates = (settings.learning_rate * (1 - elapsed)).astype(np.float32)
            seeds = random.integers(2**64, size=len(rates), dtype=np.uint64)
            scratch = zero_rows(2 * n_sides, dim).reshape(2, n_sides, -1)
            n_threads = worth_threads(settings.n_threads, work, THREAD_WORK)
            by_batch: list[NDArray[Any]] = [rates, seeds, *batches]
            for first in range(0, n_batches, step := max(CALL_WORK // work, 1)):
                arrays = (array[first : first + step] for array in by_batch)
                kernel.train(*arrays, **fixed, scratch=scratch, n_threads=n_threads)
                report(int(100 * elapsed[first]))
    return np.ascontiguousarray(table[:, :dim])
