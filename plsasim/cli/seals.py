"""A note on an output of what it was when plsasim wrote it, which an edit breaks.

It is kept where no reader of the file sees it: in a workbook's zip comment, which any program that
saves the workbook drops, or else in an extended attribute, which only Linux has and `cp` drops.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

_ATTRIBUTE = "user.plsasim"


def seal(path: Path, kind: str) -> None:
    from zipfile import ZipFile

    if _is_workbook(path):
        with ZipFile(path, "a") as book:
            book.comment = _comment(kind)
    elif hasattr(os, "setxattr"):
        with suppress(OSError):
            os.setxattr(path, _ATTRIBUTE, _note(path, kind))


def is_sealed(path: Path, kind: str) -> bool | None:
    """Whether it is an unchanged output of this kind. None if it has no seal to tell by."""
    from zipfile import BadZipFile, ZipFile

    if _is_workbook(path):
        with suppress(BadZipFile), ZipFile(path) as book:
            return book.comment == _comment(kind)
        return False
    if hasattr(os, "getxattr"):
        with suppress(OSError):
            return os.getxattr(path, _ATTRIBUTE) == _note(path, kind)
    return None


def _is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _comment(kind: str) -> bytes:
    return f"{kind} from plsasim".encode()


def _note(path: Path, kind: str) -> bytes:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{kind}, CRC-32 {checksum:08x}".encode()
