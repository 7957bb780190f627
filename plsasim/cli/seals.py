"""A mark on an output that any edit breaks.

A plain table has no room for a mark, and an editor that saves by renaming drops a file's other
attributes. So the last digits of the modification time are set to a checksum of the content.
A file that has lost them, as a copy has, counts as edited, which is the safe mistake.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

TICK_NS = 100  # the finest time that Windows keeps
SPAN_NS = 10_000_000  # the time moves back by less than this, so `make` is not misled


def seal(path: Path, kind: str) -> None:
    digits, status = _digits(path, kind), path.stat()
    modified = status.st_mtime_ns - (status.st_mtime_ns - digits) % SPAN_NS
    with suppress(OSError):  # some shared folders forbid it
        os.utime(path, ns=(status.st_atime_ns, modified))


def is_sealed(path: Path, kind: str) -> bool:
    """Whether plsasim wrote it as this kind of output, and nobody has changed it."""
    return path.stat().st_mtime_ns % SPAN_NS == _digits(path, kind)


def _digits(path: Path, kind: str) -> int:
    """Never 0, which every file has where times are coarse."""
    checksum = zlib.crc32(kind.encode())
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return TICK_NS * (1 + checksum % (SPAN_NS // TICK_NS - 1))
