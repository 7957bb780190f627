"""Sums, axes and k-means of unit vectors. Call these with one thread of BLAS."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_matrix

from plsasim._base.runtime.workers import in_order
from plsasim.semantics.space import Vectors
from plsasim.semantics.table import kernel

R = TypeVar("R")
Groups = NDArray[np.intp]

BLOCK = 2048  # rows for a thread. It is fixed, so that threads change no rounding


def by_blocks(work: Callable[[Vectors], R], vectors: Vectors, n_threads: int) -> list[R]:
    return in_order(work, np.array_split(vectors, 1 + len(vectors) // BLOCK), n_threads)


def unit(vectors: NDArray[Any]) -> Vectors:
    """In place, if they are contiguous float32."""
    rows = np.ascontiguousarray(vectors, np.float32)
    kernel.normalise_rows(rows, 1)
    return rows


def sums_of(vectors: Vectors, groups: Groups, n_groups: int, weights: Any = 1) -> Vectors:
    cells = np.full(len(groups), weights, np.float32), groups, np.arange(len(groups) + 1)
    return csc_matrix(cells, (n_groups, len(groups))) @ vectors


def ranks_within(groups: Groups) -> NDArray[np.intp]:
    """For sorted groups, each entry's place in its own."""
    return np.arange(len(groups)) - groups.searchsorted(groups)


def moments_of(vectors: Vectors, n_threads: int) -> Vectors:
    """The sum of each vector's outer product with itself."""
    return np.sum(by_blocks(lambda block: block.T @ block, vectors, n_threads), axis=0)


def nearest_centres(vectors: Vectors, centres: Vectors, n_threads: int) -> Groups:
    found = by_blocks(lambda block: (block @ centres.T).argmax(axis=1), vectors, n_threads)
    return np.concatenate(found)


def k_means(
    vectors: Vectors,
    centres: Vectors,
    n_steps: int,
    n_threads: int,
    weights: Any = 1,
    known: Groups | None = None,
) -> Groups:
    """Each vector's group, by cosine. One whose entry in `known` is not -1 stays in that group."""
    groups = np.full(len(vectors), -1)
    for step in range(n_steps):
        if step:
            centres = unit(sums_of(vectors, groups, len(centres), weights))
        before, groups = groups, nearest_centres(vectors, centres, n_threads)
        groups = groups if known is None else np.where(known < 0, groups, known)
        if np.array_equal(before, groups):
            break
    return groups
