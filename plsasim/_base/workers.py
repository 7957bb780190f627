"""Running independent jobs, whose kernels release the GIL, on a few threads."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from plsasim._base.progress import progress

T = TypeVar("T")
R = TypeVar("R")

_worker = threading.local()


def in_order(work: Callable[[T], R], jobs: Sequence[T], n_threads: int, title: str = "") -> list[R]:
    """Each job's result. After an error or Ctrl-C, no further job starts."""
    if len(jobs) <= 1:
        return list(map(work, jobs))
    from concurrent.futures import ThreadPoolExecutor

    results, abandoned = [], threading.Event()
    pool = ThreadPoolExecutor(n_threads, initializer=setattr, initargs=(_worker, "flag", abandoned))
    try:
        with progress(title, len(jobs), show=bool(title)) as report:
            for result in pool.map(work, jobs) if n_threads > 1 else map(work, jobs):
                results.append(result)
                report(len(results))
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
    return results


def stop_if_abandoned() -> None:
    """A long job calls this now and then, since Ctrl-C reaches only the main thread."""
    if hasattr(_worker, "flag") and _worker.flag.is_set():
        from concurrent.futures import CancelledError

        raise CancelledError
