"""Running independent jobs, whose kernels release the GIL, on a few threads."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Protocol, TypeVar

from plsasim._base.progress import progress

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
R = TypeVar("R")

_worker = threading.local()


class Jobs(Protocol[T_co]):
    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[T_co]: ...


def map_ahead(
    work: Callable[[T], R], jobs: Jobs[T], n_threads: int, n_ahead: int | None = None
) -> Generator[R, None, None]:
    """`map`, with threads that work on the next `n_ahead` jobs while the caller uses a result.

    By default that is one job a thread. Once the caller stops, no further job starts.
    """
    if min(n_threads, len(jobs)) <= 1:
        yield from map(work, jobs)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    abandoned, started = threading.Event(), deque[Future[R]]()
    pool = ThreadPoolExecutor(n_threads, "plsasim", setattr, (_worker, "flag", abandoned))
    try:
        for job in jobs:
            started.append(pool.submit(work, job))
            if len(started) > (n_ahead or n_threads):
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def in_order(work: Callable[[T], R], jobs: Jobs[T], n_threads: int, title: str = "") -> list[R]:
    """Each job's result, with a progress bar if there is a title. A long job holds up no other."""
    if len(jobs) <= 1:
        return list(map(work, jobs))
    results = []
    with (
        closing(map_ahead(work, jobs, n_threads, len(jobs))) as done,
        progress(title, len(jobs), show=bool(title)) as report,
    ):
        for result in done:
            results.append(result)
            report(len(results))
    return results


def side_by_side(brief: Callable[[], T], main: Callable[[], R], n_threads: int) -> tuple[T, R]:
    """Both results. With a second thread `brief` runs there, where Ctrl-C has to wait for it."""
    if n_threads == 1:
        return brief(), main()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1, "plsasim") as pool:
        future, result = pool.submit(brief), main()
        return future.result(), result


def stop_if_abandoned() -> None:
    """A long job calls this now and then, since Ctrl-C reaches only the main thread."""
    if hasattr(_worker, "flag") and _worker.flag.is_set():
        from concurrent.futures import CancelledError

        raise CancelledError
