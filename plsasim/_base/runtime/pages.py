"""Reading a memory-mapped array without keeping all of it in the process's memory."""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

SLICE_BYTES = 4 << 20
MAPPED_AT_ONCE = 2 << 20  # what Linux may map when one byte is read

A = TypeVar("A", bound=NDArray[Any])


def mapped_file(array: NDArray[Any]) -> mmap.mmap | None:
    """The read-only mapping that the array is a view of, if there is one."""
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    is_mapped = isinstance(owner, memoryview) and isinstance(owner.obj, mmap.mmap)
    return owner.obj if is_mapped and owner.readonly else None


def give_back(array: NDArray[Any]) -> None:
    """Leave the pages of a mapped array's file to the system's cache, until they are read again."""
    if hasattr(mmap, "MADV_DONTNEED") and (file := mapped_file(array)) is not None:
        with suppress(OSError):  # as when the process has locked its memory
            file.madvise(mmap.MADV_DONTNEED)


def slices(array: A) -> Iterator[A]:
    """The array's values in order, a few megabytes at a time, each given back after its turn."""
    values: Any = array.reshape(-1)
    step = SLICE_BYTES // array.itemsize
    for start in range(0, len(values), step):
        yield values[start : start + step]
        if len(values) > step:
            give_back(array)
