"""How much memory a job may plan for."""

import math
import os
import re
import sys
from contextlib import suppress
from functools import cache
from numbers import Real

from plsasim._base.runtime.cgroups import read_limits

Memory = int | float | str | None

SMALLEST_BUDGET = 256 * 2**20  # Python and the libraries take half of this
USUAL_MACHINE = 16 * 2**30  # where the system does not say
_SIZE = re.compile(r"(\d+(?:\.\d*)?|\.\d+) *(?:([kmgt])i?)?b?", re.IGNORECASE)


@cache
def machine_memory(root: str = "/") -> int:
    """The bytes that the machine has, or that a container or a service may use."""
    sizes = []
    with suppress(AttributeError, ValueError, OSError):
        sizes.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    if sys.platform == "win32":
        import ctypes

        kilobytes = ctypes.c_ulonglong()
        if ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes)):
            sizes.append(1024 * kilobytes.value)
    # Past memory.high a process is not killed, but slowed almost to a halt.
    limits = ["memory.max"], ["memory.high"], ["memory.limit_in_bytes"]
    for numbers in read_limits("memory", *limits, root=root):
        sizes += numbers
    return min(sizes, default=USUAL_MACHINE)


def resolve_memory(memory: Memory) -> int:
    """A budget in bytes, from bytes or a size such as "2GB". None means half of the machine."""
    if memory is None:
        return max(machine_memory() // 2, SMALLEST_BUDGET)
    size = math.nan
    if isinstance(memory, str) and (match := _SIZE.fullmatch(memory.strip())):
        size = float(match[1]) * 1024 ** " kmgt".index((match[2] or " ").lower())
    elif isinstance(memory, Real):
        size = float(memory)
    if not SMALLEST_BUDGET <= size < math.inf:
        raise ValueError(
            f"memory must be a size such as '2GB', of {SMALLEST_BUDGET >> 20}MB or more, "
            f"not {memory!r}"
        )
    return int(size)
