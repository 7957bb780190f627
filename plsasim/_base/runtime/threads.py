"""The one place that decides how many threads a kernel gets."""

import math
import os
from functools import cache

from plsasim._base.checks import check_integer
from plsasim._base.runtime.cgroups import read_limits
from plsasim._base.runtime.forks import can_start_threads
from plsasim._kernels.threads import allowed_threads

MAX_THREADS = 1024


def worth_threads(n_threads: int, work: int, least_each: int = 50_000) -> int:
    """Fewer threads for a small job: on a busy machine, waiting for one can take milliseconds."""
    return max(1, min(n_threads, work // least_each))


def resolve_threads(n_threads: int | None) -> int:
    """The number to pass to a kernel. None and -1 mean the cores that this process may use."""
    if n_threads is None or n_threads == -1:
        n_threads = min(allowed_threads(), cpu_quota())
        # The runtime read this only once, when it was loaded.
        limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        if limit.isdecimal() and int(limit) > 0:
            n_threads = min(n_threads, int(limit))
    else:
        n_threads = check_integer("n_threads", n_threads, 1, MAX_THREADS)
    return n_threads if can_start_threads() else 1


@cache
def cpu_quota(root: str = "/") -> int:
    """The cores' worth of time that a container or a service may use, rounded up."""
    layouts = ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
    quotas = [MAX_THREADS]
    for numbers in read_limits("cpu", *layouts, root=root):
        if len(numbers) == 2 and min(numbers) > 0:  # a quota and its period
            quotas.append(math.ceil(numbers[0] / numbers[1]))
    return min(quotas)
