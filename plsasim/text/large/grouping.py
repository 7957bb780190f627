"""Bringing together the rows that have the same hash, however many rows there are."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.scratch import Spool

WORKING_COPIES = 4  # of the rows at hand, for sorting and summing them
_BUCKETS = (np.arange(1024, dtype=np.int64) - 512) << 54


class HashGroups:
    """Rows of integers, whose first is a 64-bit hash. They take about `limit` bytes of memory."""

    def __init__(self, width: int, limit: int) -> None:
        self._width, self._limit = width, limit // WORKING_COPIES
        self._rows = Spool(self._limit)
        self._runs: list[NDArray[np.int64]] = []  # where each bucket starts, in each sorted run

    def add(self, rows: NDArray[np.int64]) -> None:
        rows = rows[rows[:, 0].argsort()]
        bounds = np.append(rows[:, 0].searchsorted(_BUCKETS), len(rows)).astype(np.int64)
        self._runs.append(self._rows.size + 8 * self._width * bounds)
        self._rows.append(rows)

    def __iter__(self) -> Iterator[NDArray[np.int64]]:
        """Arrays sorted by their first two columns. No hash is in two of them."""
        sizes = sum(map(np.diff, self._runs), np.zeros(len(_BUCKETS), np.int64))
        cuts = np.flatnonzero(np.diff(sizes.cumsum() // max(self._limit, 1))) + 1
        for first, end in pairwise([0, *cuts.tolist(), len(_BUCKETS)]):
            found = bytearray()
            for run in self._runs:
                found += self._rows.view(int(run[first]), int(run[end]))
            if found:
                rows = np.frombuffer(found, np.int64).reshape(-1, self._width)
                yield rows[np.lexsort((rows[:, 1], rows[:, 0]))]


def first_of_kind(*columns: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which of some sorted rows differ from the one before."""
    return np.append(True, np.any([column[1:] != column[:-1] for column in columns], axis=0))
