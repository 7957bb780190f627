"""Disk space for what does not fit in memory."""

import mmap
import tempfile
import weakref
from typing import Any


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
