"""Working through a corpus a few documents at a time, on several threads."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from plsasim.text.corpus import Corpus

BATCH_TOKENS = 100_000  # keeps scratch arrays small, and in the cache

T = TypeVar("T")
R = TypeVar("R")


class Batch(NamedTuple):
    """Some whole documents."""

    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]  # from 0
    start: int  # in the corpus's tokens


def batches(corpus: Corpus) -> list[Batch]:
    tokens, offsets = corpus.tokens, corpus.offsets
    firsts = offsets.searchsorted(range(BATCH_TOKENS, len(tokens), BATCH_TOKENS)).tolist()
    return [
        Batch(tokens[offsets[a] : offsets[b]], offsets[a : b + 1] - offsets[a], int(offsets[a]))
        for a, b in pairwise(sorted({0, *firsts, len(corpus)}))
    ]


def map_ahead(work: Callable[[T], R], items: Sequence[T], n_threads: int) -> Iterator[R]:
    """`map`, with threads that work on the next few items while the caller uses a result."""
    if min(n_threads, len(items)) <= 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(n_threads, "plsasim-phrases") as pool:
        started: deque[Future[R]] = deque()
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > n_threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
