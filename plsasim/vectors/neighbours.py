"""Exact nearest neighbours by cosine, among the rows of any table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plsasim._base.aligned import aligned_zeros
from plsasim._base.checks import check_integer
from plsasim._base.simd import load_kernel
from plsasim._base.threads import worth_threads

FEW_QUERIES = 5  # up to here, reading the rows costs more than the arithmetic
# Both bound the scratch memory, and the wait after Ctrl-C.
BATCH_PRODUCTS = 2 * 10**10
BATCH_FLOATS = 2**20
THREAD_PRODUCTS = 1_000_000


class Neighbours(NamedTuple):
    """Queries x n, best first, ties to the earlier row. Row -1 fills what exclusions left short."""

    rows: NDArray[np.int32]
    cosines: NDArray[np.float32]


def unit_rows(vectors: ArrayLike) -> NDArray[np.float32]:
    """Vectors scaled to length 1. A zero vector stays zero, so its cosines are 0."""
    wide = np.asarray(vectors, np.float64)
    lengths = np.sqrt((wide * wide).sum(axis=-1, keepdims=True))
    return (wide / np.maximum(lengths, 1e-300)).astype(np.float32, order="C")


class NeighbourIndex:
    """Searches a table, which it does not copy and which must not change afterwards.

    The first search for only a few queries adds a byte for each number of the table.
    """

    def __init__(self, table: ArrayLike, n_threads: int = 1) -> None:
        self.table = np.ascontiguousarray(table, np.float32)
        if self.table.ndim != 2 or not self.table.shape[1]:
            raise ValueError(f"a table of vectors must be rows x dim, not {self.table.shape}")
        self._inverse_lengths = np.empty(len(self.table))
        n_threads = worth_threads(n_threads, self.table.size, THREAD_PRODUCTS)
        load_kernel("nearest").measure(self.table, self._inverse_lengths, n_threads)
        self._quantised: tuple[NDArray[np.int8], NDArray[np.float32]] | None = None

    def search(
        self,
        queries: ArrayLike,
        n: int,
        *,
        exclude: ArrayLike | None = None,
        among: int | None = None,
        n_threads: int = 1,
    ) -> Neighbours:
        """The `n` nearest of the first `among` rows, for each row of `queries`.

        `exclude` is queries x any: the rows that each query may not find, padded with -1.
        """
        queries = np.asarray(queries)
        dim = self.table.shape[1]
        if queries.ndim != 2 or queries.shape[1] != dim:
            raise ValueError(f"queries must be vectors of {dim} numbers, not {queries.shape}")
        if not np.isfinite(queries).all():
            raise ValueError("a query vector holds NaN or infinity")
        barred = np.ascontiguousarray(queries[:, :0] if exclude is None else exclude, np.int32)
        if barred.ndim != 2 or len(barred) != len(queries):
            raise ValueError(f"exclude must have a row for each query, not shape {barred.shape}")
        rows = self.table if among is None else self.table[: check_integer("among", among, 1)]
        n = min(check_integer("n", n, 0), len(rows))
        shape = len(queries), n
        result = Neighbours(np.empty(shape, np.int32), np.empty(shape, np.float32))
        if not result.rows.size:
            return result
        kernel = load_kernel("nearest")
        size = min(BATCH_PRODUCTS * n_threads // rows.size, BATCH_FLOATS // (dim + n * n_threads))
        size = max(size // kernel.TILE_QUERIES, 1) * kernel.TILE_QUERIES
        for start in range(0, len(queries), size):
            batch = slice(start, start + size)
            units = unit_rows(queries[batch])
            n_parts = worth_threads(n_threads, rows.size * len(units), THREAD_PRODUCTS)
            cosines = np.full((n_parts, len(units), n), -2, np.float32)
            found = np.full(cosines.shape, -1, np.int32)
            job = kernel.Search(rows, self._inverse_lengths, units, barred[batch], cosines, found)
            if len(queries) <= FEW_QUERIES:
                codes, steps_and_errors = self._quantised or self._quantise(kernel, n_parts)
                job.by_codes(codes, steps_and_errors, np.zeros(codes.shape[1], np.int16))
            else:
                job.by_tiles(_tiles(units, kernel.TILE_QUERIES))
            result.rows[batch], result.cosines[batch] = found[0], cosines[0]
        return result

    def _quantise(
        self, kernel: Any, n_threads: int
    ) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        n_rows, dim = self.table.shape
        codes = np.zeros((n_rows + kernel.SPARE_ROWS, -(-dim // 32) * 32), np.int8)
        steps_and_errors = np.empty((n_rows, 2), np.float32)
        kernel.quantise(self.table, self._inverse_lengths, codes, steps_and_errors, n_threads)
        self._quantised = codes, steps_and_errors
        return self._quantised


def _tiles(queries: NDArray[np.float32], width: int) -> NDArray[np.float32]:
    """The queries as columns, `width` to a tile, starting on a cache line."""
    padded = np.pad(queries, ((0, -len(queries) % width), (0, 0)))
    tiles = aligned_zeros((len(padded) // width, queries.shape[1], width))
    tiles[:] = padded.reshape(len(tiles), width, -1).transpose(0, 2, 1)
    return tiles
