"""Exact nearest neighbours by cosine, among the rows of any table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plsasim._base.checks import check_integer
from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.threads import resolve_threads, worth_threads

SCANS_BEFORE_CODES = 16  # by then, the codes would have paid for themselves
# Both bound the scratch memory, and the wait after Ctrl-C.
BATCH_PRODUCTS = 2 * 10**10
BATCH_FLOATS = 2**20
THREAD_PRODUCTS = 1_000_000

Term = int | NDArray[np.float32]  # a row's number, or a contiguous, finite vector of its size
Similar = list[tuple[str, float]]


class Neighbours(NamedTuple):
    """Queries x n, best first, ties to the earlier row. Row -1 fills what exclusions left short."""

    rows: NDArray[np.int32]
    cosines: NDArray[np.float32]

    def named(self, names: list[str]) -> list[Similar]:
        return load_kernel("nearest").name_rows(names, self.rows, self.cosines)


def unit_rows(vectors: ArrayLike) -> NDArray[np.float32]:
    """Vectors scaled to length 1. A zero vector stays zero, so its cosines are 0."""
    wide = np.asarray(vectors, np.float64)
    lengths = np.sqrt((wide * wide).sum(axis=-1, keepdims=True))
    return (wide / np.maximum(lengths, 1e-300)).astype(np.float32, order="C")


class NeighbourIndex:
    """Searches a table, which it does not copy and which must not change afterwards.

    Once it has had many single queries, it adds a byte for each number of the table.
    """

    def __init__(self, table: ArrayLike) -> None:
        self.table = np.ascontiguousarray(table, np.float32)
        if self.table.ndim != 2 or not self.table.shape[1]:
            raise ValueError(f"a table of vectors must be rows x dim, not {self.table.shape}")
        self._dim, self._kernel = self.table.shape[1], load_kernel("nearest")
        self._rows = self._kernel.Table(self.table)
        self._until_codes = SCANS_BEFORE_CODES * self.table.size  # products

    def __reduce__(self) -> tuple[Any, ...]:
        return NeighbourIndex, (self.table,)

    def cosine(self, first: Term, second: Term) -> float:
        return self._rows.cosine(first, second)

    def nearest(
        self,
        terms: list[Term],
        n_added: int,
        names: list[str],
        n: int,
        among: int | None = None,
        n_threads: int | None = 1,
    ) -> Similar:
        """The `n` nearest other rows to the sum of the first `n_added` unit terms less the rest."""
        n, among = self._limits(n, among)
        if not n:
            return []
        return self._rows.nearest(terms, n_added, names, n, among, self._plan(1, among, n_threads))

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
        queries, dim = np.ascontiguousarray(queries, np.float32), self._dim
        if queries.ndim != 2 or queries.shape[1] != dim:
            raise ValueError(f"queries must be vectors of {dim} numbers, not {queries.shape}")
        if not np.isfinite(queries).all():
            raise ValueError("a query vector holds NaN or infinity")
        barred = np.ascontiguousarray(queries[:, :0] if exclude is None else exclude, np.int32)
        if barred.ndim != 2 or len(barred) != len(queries):
            raise ValueError(f"exclude must have a row for each query, not shape {barred.shape}")
        n, among = self._limits(n, among)
        shape = len(queries), n
        rows, cosines = np.empty(shape, np.int32), np.empty(shape, np.float32)
        if not rows.size:
            return Neighbours(rows, cosines)
        size = min(
            BATCH_PRODUCTS * n_threads // (among * dim), BATCH_FLOATS // (dim + n * n_threads)
        )
        size = max(size // self._kernel.TILE_QUERIES, 1) * self._kernel.TILE_QUERIES
        for start in range(0, len(queries), size):
            batch = [array[start : start + size] for array in (queries, barred, rows, cosines)]
            self._rows.search(*batch, among, self._plan(len(batch[0]), among, n_threads))
        return Neighbours(rows, cosines)

    def _limits(self, n: int, among: int | None) -> tuple[int, int]:
        n_rows = len(self.table)
        if among is not None:
            n_rows = min(check_integer("among", among, 1), n_rows)
        if type(n) is int and 0 <= n <= n_rows:
            return n, n_rows
        return min(check_integer("n", n, 0), n_rows), n_rows

    def _plan(self, n_queries: int, among: int, n_threads: int | None) -> int:
        """Make the codes if they are now due, and count the threads that a search is worth."""
        n_products = n_queries * among * self._dim
        if self._until_codes > 0 and n_queries <= self._kernel.FEW_QUERIES:
            self._until_codes -= n_products
            if self._until_codes <= 0:
                self._rows.add_codes(_threads_for(self.table.size, n_threads))
        return _threads_for(n_products, n_threads)


def _threads_for(n_products: int, n_threads: int | None) -> int:
    if n_products < 2 * THREAD_PRODUCTS:  # counting the cores would take as long as the search
        return 1
    return worth_threads(resolve_threads(n_threads), n_products, THREAD_PRODUCTS)
