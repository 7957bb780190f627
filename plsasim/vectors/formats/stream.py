"""A file's bytes as they arrive. Memory follows the real size, never what a header claims."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LONGEST_RECORD = 32 << 20
MAX_DIM = 1 << 20


class Table(NamedTuple):
    """What a file holds."""

    words: list[str]
    vectors: NDArray[np.float32]
    counts: NDArray[np.int64] | None = None
    subwords: Any = None


class Stream:
    """`data[start:]` is what has been fetched and not yet used."""

    def __init__(
        self, blocks: Iterator[bytes], name: str, size: int, encoding: str, errors: str
    ) -> None:
        self.name, self.encoding, self.errors = name, encoding, errors
        self.size = size  # on disk; 0 if unknown
        self.data, self.start = b"", 0
        self._blocks, self._dropped = blocks, 0

    @property
    def position(self) -> int:
        """In the file, after decompression."""
        return self._dropped + self.start

    def fetch(self) -> bool:
        """Add a block. False at the end of the file."""
        if len(self.data) - self.start > LONGEST_RECORD:
            raise self.fault(f"a record runs on for over {LONGEST_RECORD >> 20} MB")
        if block := next(self._blocks, b""):
            self._dropped += self.start
            self.data, self.start = self.data[self.start :] + block, 0
        return bool(block)

    def peek_until(self, mark: bytes) -> bytes:
        """The bytes up to and with the next `mark`, or up to the end of the file."""
        while (end := self.data.find(mark, self.start)) < 0:
            if not self.fetch():
                return self.data[self.start :]
        return self.data[self.start : end + 1]

    def pieces(self, size: int, what: str) -> Iterator[memoryview]:
        while size:
            if self.start == len(self.data) and not self.fetch():
                raise self.fault(f"the file ends in {what}; it is cut short or damaged")
            piece = memoryview(self.data)[self.start : self.start + size]
            self.start += len(piece)
            size -= len(piece)
            yield piece

    def unpack(self, layout: str, what: str) -> tuple[Any, ...]:
        return struct.unpack(layout, b"".join(self.pieces(struct.calcsize(layout), what)))

    def at_end(self) -> bool:
        """Skips white space."""
        while not (rest := self.data[self.start :].lstrip()):
            self.start = len(self.data)
            if not self.fetch():
                return True
        self.start = len(self.data) - len(rest)
        return False

    def decode(self, words: list[bytes], first: int = 0) -> list[str]:
        """`first` is the number of words before these."""
        try:
            return [word.decode(self.encoding, self.errors) for word in words]
        except UnicodeDecodeError as error:
            raise self.fault(
                f"{error.object[:40]!r} is not valid {self.encoding}; name the file's encoding "
                "with encoding= (--vector-encoding), or pass errors='replace' (--errors replace)",
                f"word {first + words.index(error.object) + 1:,}",
            ) from None

    def fault(self, problem: str, place: str | None = None) -> ValueError:
        return ValueError(f"{self.name}, {place or f'byte {self.position:,}'}: {problem}")


def grow(array: NDArray[Any], needed: int, most: int) -> None:
    """Lengthen in place, for a file that is compressed or piped. No view of `array` may exist."""
    if len(array) < needed:
        array.resize((min(needed * 9 // 8, most), *array.shape[1:]), refcheck=False)


def first_not_finite(rows: NDArray[np.float32], limit: float = np.inf) -> int | None:
    """The first row with NaN, or with a number as large as `limit`. No copy is made."""
    if -limit < rows.min(initial=0) and rows.max(initial=0) < limit:
        return None
    return int(np.argmin((-limit < rows.min(axis=1)) & (rows.max(axis=1) < limit)))
