"""The one place that decides how many threads a kernel gets."""

import os
from functools import cache

from plsasim._base.checks import check_integer

MAX_THREADS = 1024
_forked = False


def _note_fork() -> None:
    global _forked
    _forked = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


@cache
def _usable_cores() -> int:
    from joblib import cpu_count  # knows about CPU affinity and container quotas

    return int(cpu_count())


def worth_threads(n_threads: int, work: int, least_each: int = 50_000) -> int:
    """Fewer threads for a small job: on a busy machine, waiting for one can take milliseconds."""
    return max(1, min(n_threads, work // least_each))


def resolve_threads(n_threads: int | None) -> int:
    """The number to pass to a kernel. None and -1 mean the cores that this process may use."""
    if n_threads is None or n_threads == -1:
        limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        n_threads = _usable_cores()
        if limit.isdecimal() and int(limit) > 0:
            n_threads = min(n_threads, int(limit))
    n_threads = check_integer("n_threads", n_threads, 1, MAX_THREADS)
    # GNU OpenMP's workers do not survive a fork, and a child that waited for them would hang.
    return 1 if _forked else n_threads
