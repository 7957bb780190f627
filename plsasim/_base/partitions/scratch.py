"""Disk space for what does not fit in memory."""

import mmap
import os
import tempfile
import weakref
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class ScratchFile:
    """A file with no name, so the system frees it however the process ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="plsasim-", buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.size = 0

    def append(self, data: Any, alignment: int = 1) -> int:
        """Write a contiguous buffer at the next multiple of `alignment`, and say where that is."""
        start = self.size + -self.size % alignment
        view = memoryview(data)
        if not view.nbytes:
            return self.size
        rest = view.cast("B")
        try:
            self._file.seek(start)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise OSError(
                error.errno,
                f"cannot write temporary data in {tempfile.gettempdir()} ({error.strerror}): "
                "free some space, or set TMPDIR to another folder",
            ) from error
        self.size = start + view.nbytes
        return start

    def view(self, start: int = 0, end: int | None = None, *, writable: bool = False) -> memoryview:
        """Written bytes, mapped for as long as the view or anything made from it lives."""
        end = self.size if end is None else end
        if start == end:
            return memoryview(bytearray() if writable else b"")
        skipped = start % mmap.ALLOCATIONGRANULARITY
        access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
        size, offset = end - start + skipped, start - skipped
        mapping = mmap.mmap(self._file.fileno(), size, access=access, offset=offset)
        return memoryview(mapping)[skipped:]

    def detach(self) -> IO[bytes]:
        """The written bytes as an ordinary file, for the caller to read and close."""
        file = os.fdopen(os.dup(self._file.fileno()), "rb")
        file.seek(0)
        return file


class Spool:
    """Bytes that only grow: in memory up to `limit` of them, and then all in a ScratchFile."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._held = bytearray()
        self._file: ScratchFile | None = None

    @property
    def size(self) -> int:
        return self._file.size if self._file else len(self._held)

    @property
    def on_disk(self) -> bool:
        return self._file is not None

    def append(self, data: Any) -> None:
        """Add a contiguous buffer. While the bytes are in memory, no view of them may be alive."""
        view = memoryview(data)
        if not self._file and len(self._held) + view.nbytes > self._limit:
            file = ScratchFile()
            file.append(self._held)
            self._file, self._held = file, bytearray()
        if self._file:
            self._file.append(view)
        else:
            self._held += view

    write = append

    def view(self, start: int = 0, end: int | None = None) -> memoryview:
        return self._file.view(start, end) if self._file else memoryview(self._held)[start:end]

    def array(self, dtype: DTypeLike, start: int = 0, end: int | None = None) -> NDArray[Any]:
        """`view` as an array, which is read-only if it is on disk."""
        return np.frombuffer(self.view(start, end), dtype)
