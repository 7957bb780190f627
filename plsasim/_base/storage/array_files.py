"""Named arrays in the safetensors layout: the header's length, a JSON header, the arrays' bytes.

The safetensors library streams to no file object, and leaves all that it saves in memory.
"""

import json
import mmap
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.runtime.aligned import aligned_zeros
from plsasim._base.runtime.pages import slices

# In the order of the file: widest first, so that every array is aligned.
_TYPES = {"U64": "<u8", "I64": "<i8", "F64": "<f8", "F32": "<f4", "I32": "<i4", "U32": "<u4",
          "U8": "|u1", "BOOL": "|b1"}  # fmt: skip
_CODES = {dtype: code for code, dtype in _TYPES.items()}
_LONGEST_EMPTY_SIDE = 2**16


def file_parts(arrays: dict[str, NDArray[Any]], metadata: dict[str, str]) -> Iterator[memoryview]:
    """The file's bytes, a few megabytes at a time."""
    if strange := {array.dtype.str for array in arrays.values()} - _CODES.keys():
        raise TypeError(f"cannot save an array of type {np.dtype(min(strange))}")
    names = sorted(arrays, key=lambda name: (list(_CODES).index(arrays[name].dtype.str), name))
    header: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for name in names:
        array = arrays[name]
        offsets = end, (end := end + array.nbytes)
        code = _CODES[array.dtype.str]
        header[name] = {"dtype": code, "shape": array.shape, "data_offsets": offsets}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    yield memoryview(len(text).to_bytes(8, "little") + text)
    for name in names:
        for part in slices(arrays[name]):
            yield part.view(np.uint8).data


class ArrayFile:
    """Reads a seekable binary file. Memory follows its real size, never what its header claims."""

    def __init__(self, file: Any) -> None:
        self._file, self.size = file, file.seek(0, os.SEEK_END)
        file.seek(0)
        self._start = 8 + int.from_bytes(file.read(8), "little")
        if self._start > self.size:
            raise ValueError("it has no whole header")
        self._entries = json.loads(file.read(self._start - 8).decode())
        self.metadata = self._entries.pop("__metadata__")
        end = 0
        for first, last in sorted(entry["data_offsets"] for entry in self._entries.values()):
            if first != end or last < first:
                raise ValueError("its arrays overlap or leave gaps")
            end = last
        if self._start + end != self.size:
            raise ValueError(f"it has {self.size:,} bytes, not {self._start + end:,}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def read(self, name: str, *, mapped: bool = False) -> NDArray[Any]:
        """A read-only, aligned array: a copy, or if `mapped` a view of the file."""
        entry = self._entries[name]
        dtype, shape = np.dtype(_TYPES[entry["dtype"]]), entry["shape"]
        start, end = (self._start + offset for offset in entry["data_offsets"])
        # An empty array costs the file nothing, however long its other sides are.
        if not all(0 <= side <= max(self.size, _LONGEST_EMPTY_SIDE) for side in shape):
            raise ValueError(f"invalid shape of {name}")
        if mapped and end > start and start % dtype.itemsize == 0:
            data = np.frombuffer(self._mapping, np.uint8, end - start, start)
        else:
            data = aligned_zeros((end - start,), np.uint8)  # as kernels read it fastest
            self._file.seek(start)
            if self._file.readinto(data) != len(data):
                raise ValueError("it was cut short while it was being read")
            data.flags.writeable = False
        if dtype.kind == "b" and any(part.max() > 1 for part in slices(data)):
            raise ValueError(f"invalid values in {name}")
        return data.view(dtype).reshape(shape)

    @cached_property
    def _mapping(self) -> mmap.mmap:
        return mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
