"""Tokens with document offsets, written and read a few documents at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.scratch import Spool
from plsasim._base.runtime import pages

Ragged = tuple[NDArray[np.int32], NDArray[np.int64]]


class RaggedWriter:
    """Collects documents in memory, and on disk if they come to more than `limit` bytes."""

    def __init__(self, limit: int, n_expected: int = 0) -> None:
        self.tokens = Spool(limit if 4 * n_expected <= limit else 0)
        self._offsets = Spool(limit // 4)
        self._offsets.append(bytes(8))
        self.n_tokens = 0

    def add(self, tokens: NDArray[np.int32], ends: NDArray[np.int64]) -> None:
        """`ends` says where in `tokens` each document ends."""
        self.tokens.append(tokens)
        self._offsets.append(ends + self.n_tokens)
        self.n_tokens += len(tokens)

    def finish(self) -> Ragged:
        return self.tokens.array(np.int32), self._offsets.array(np.int64)


class Batch(NamedTuple):
    """Some whole documents."""

    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]  # from 0
    start: int  # in the corpus's tokens


class Batches:
    """Batches of about `size` tokens. If those are on disk, few stay in memory after their turn."""

    def __init__(self, tokens: NDArray[np.int32], offsets: NDArray[np.int64], size: int) -> None:
        self._tokens, self._offsets = tokens, offsets
        marks = range(size, len(tokens), size)
        firsts = offsets.searchsorted(marks).tolist() if marks else ()
        self._bounds = sorted({0, *firsts, len(offsets) - 1})

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __iter__(self) -> Iterator[Batch]:
        given_back = 0
        for first, end in pairwise(self._bounds):
            offsets = self._offsets[first : end + 1]
            start = int(offsets[0])
            if 4 * (start - given_back) >= pages.SLICE_BYTES:
                pages.give_back(self._tokens)
                pages.give_back(self._offsets)
                given_back = start
            yield Batch(self._tokens[start : offsets[-1]], offsets - start, start)


def select_rows(
    tokens: NDArray[np.int32], offsets: NDArray[np.int64], rows: NDArray[np.intp], limit: int
) -> Ragged:
    starts, ends = offsets[rows], offsets[rows + 1]
    placed = np.append(np.int64(0), (ends - starts).cumsum())
    out = Spool(limit if 4 * placed[-1] <= limit else 0)
    # Reading one value can map a whole huge page, so distances count, and not only lengths.
    jumps = np.abs(starts - np.append(0, ends[:-1])).clip(max=pages.MAPPED_AT_ONCE // 4)
    touched = (ends - starts + jumps * (pages.mapped_file(tokens) is not None)).cumsum()
    cuts = np.flatnonzero(np.diff(touched // pages.SLICE_BYTES)) + 1
    for a, b in pairwise([0, *cuts.tolist(), len(rows)]):
        parts = map(tokens.__getitem__, map(slice, starts[a:b].tolist(), ends[a:b].tolist()))
        out.append(np.concatenate([tokens[:0], *parts]))
        pages.give_back(tokens)
    return out.array(np.int32), placed
