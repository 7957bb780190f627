"""Refusing a record that is too large or too deeply nested, whatever its format."""

from collections.abc import Iterable, Iterator
from typing import Any

from plsasim.text.budget import MORE_MEMORY, check_length
from plsasim.text.files.records import Record

DEEPEST = 100  # lists and objects inside each other; Python's stack takes a few times as many
TOO_DEEP = f"values are nested too deeply: the limit is {DEEPEST} levels. Flatten or remove them"
# For each character that a document may have.
RECORD_BYTES = 3  # that may be read for one record
UNPACKED_BYTES = 6  # that a library may unpack in one piece
_NESTED = {list, dict, tuple}


class Limits:
    """Of one file, whose documents may have `longest` characters."""

    def __init__(self, name: str, longest: int) -> None:
        self.name, self.longest = name, longest
        self.most_unpacked = UNPACKED_BYTES * longest
        self._n_waiting = 0  # bytes that were read since the last record

    def metered(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """The blocks, for as long as records keep coming out of `checked`."""
        line, most = 1, RECORD_BYTES * self.longest
        for block in blocks:
            if self._n_waiting > most:
                raise ValueError(
                    f"{self.name}, line {line}: a document, row or JSON value runs on for over "
                    f"{most >> 20:,} MB, and the limit is {self.longest:,} characters. "
                    f"Split it, or {MORE_MEMORY}"
                )
            self._n_waiting += len(block)
            line += block.count(b"\n")
            yield block

    def checked(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self._n_waiting = 0
            place, row = record
            for value in (row,) if isinstance(row, str) else row.values():
                if isinstance(value, str):
                    if len(value) > self.longest:
                        check_length(value, self.longest, f"{self.name}, {place}: a text")
                elif type(value) in _NESTED and _is_too_deep(value):
                    raise ValueError(f"{self.name}, {place}: {TOO_DEEP}")
            yield record

    def check_unpacked(self, size: int, what: str) -> None:
        if size > self.most_unpacked:
            raise ValueError(
                f"{self.name}: {what} unpacks to {size >> 20:,} MB, and the limit is "
                f"{self.most_unpacked >> 20:,} MB. Save it as CSV, or {MORE_MEMORY}"
            )


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(DEEPEST):
        parts = (part.values() if isinstance(part, dict) else part for part in level)
        nested = (part for part in parts if not _NESTED.isdisjoint(map(type, part)))
        if not (level := [item for part in nested for item in part if type(item) in _NESTED]):
            return False
    return True
