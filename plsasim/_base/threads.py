"""The one place that decides how many threads a kernel gets."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from plsasim._base.checks import check_integer
from plsasim._base.forks import can_start_threads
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
    top = Path(root, "sys/fs/cgroup")
    folders = {top, top / "cpu"}
    with suppress(OSError, ValueError):
        for line in Path(root, "proc/self/cgroup").read_text("utf-8").splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                mount, own = top / "cpu" if controllers else top, Path(group.lstrip("/"))
                folders |= {mount / part for part in (own, *own.parents)}
    quotas = [MAX_THREADS]
    for folder in folders:
        for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:  # cgroup 2 and 1
            with suppress(OSError, ValueError, ZeroDivisionError):  # "max" is no limit
                text = " ".join((folder / name).read_text("ascii") for name in names)
                quota, period = map(int, text.split())
                quotas += [math.ceil(quota / period)] * (quota > 0)
    return min(quotas)
