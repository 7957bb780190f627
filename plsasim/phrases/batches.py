"""Working through a corpus a few documents at a time, on several threads."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from plsasim.text.corpus import Corpus
from plsasim.text.ragged import Batch, Batches

__all__ = ["Batch", "batches", "map_ahead"]

BATCH_TOKENS = 100_000  # keeps scratch arrays small, and in the cache

R = TypeVar("R")


def batches(corpus: Corpus) -> Batches:
    return Batches(corpus.tokens, corpus.offsets, BATCH_TOKENS)


def map_ahead(
    work: Callable[[Any], R], items: Sequence[Any] | Batches, n_threads: int
) -> Iterator[R]:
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
