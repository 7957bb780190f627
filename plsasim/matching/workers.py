"""Running independent jobs, whose kernels release the GIL, on a few threads."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from plsasim._base.progress import progress

T = TypeVar("T")
R = TypeVar("R")


def in_order(work: Callable[[T], R], jobs: Sequence[T], n_threads: int, title: str = "") -> list[R]:
    """Each job's result. After an error or Ctrl-C, no further job starts."""
    if len(jobs) <= 1:
        return list(map(work, jobs))
    from concurrent.futures import ThreadPoolExecutor

    results = []
    pool = ThreadPoolExecutor(n_threads)
    try:
        with progress(title, len(jobs), show=bool(title)) as report:
            for result in pool.map(work, jobs):
                results.append(result)
                report(len(results))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return results
