"""What every format is read into: numbered records, and what is known of their file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from plsasim.io import limits

T = TypeVar("T")
Row = dict[str, Any]
Record = tuple[int, Row | str]  # its number in the file, and a row or a bare text

SAMPLE_ROWS = 200
SAMPLE_CHARS = 4 << 20


class NotTextError(ValueError):
    """The file is a picture, a PDF or the like."""


@dataclass
class Input:
    """One file, or one sheet. A format's reader fills this in before it gives the first record."""

    name: str  # for messages
    file: str  # for the column "file"
    wanted: Sequence[str]  # the text columns that the user named
    longest: int  # the characters of one document
    marks: Sequence[str] = ()  # other names by which its header is known
    records: Iterable[Record] = ()
    unit: str = "line"  # what the records' numbers count; "file" if it is one document
    encoding: str = "utf-8"
    usual: Sequence[str] = ()  # the text columns that the format implies
    header: Sequence[str] = ()  # the names of a table's columns
    questions: dict[str, str] = field(default_factory=dict)  # from a second row of the header
    types: dict[str, Any] = field(default_factory=dict)  # Arrow's, from Parquet
    _n_waiting: int = 0  # bytes that were read since the last record

    def place(self, number: int) -> str:
        return self.name if self.unit == "file" else f"{self.name}, {self.unit} {number}"

    def metered(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """The blocks, for as long as records keep coming out of `checked`."""
        line, most = 1, limits.RECORD_BYTES * self.longest
        for block in blocks:
            if self._n_waiting > most:
                raise ValueError(
                    f"{self.name}, line {line}: a document, row or JSON value runs on for over "
                    f"{most >> 20:,} MB, and the limit is {self.longest:,} characters. "
                    f"Split it, or {limits.MORE_MEMORY}"
                )
            self._n_waiting += len(block)
            line += block.count(b"\n")
            yield block

    def checked(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self._n_waiting = 0
            number, row = record
            for value in (row,) if isinstance(row, str) else row.values():
                if isinstance(value, str):
                    if len(value) > self.longest:
                        limits.check_length(value, self.longest, f"{self.place(number)}: a text")
                elif type(value) in limits.NESTED and limits.is_too_deep(value):
                    raise ValueError(f"{self.place(number)}: {limits.TOO_DEEP}")
            yield record


def take_sample(records: Iterator[tuple[int, T]], most: int = SAMPLE_ROWS) -> list[tuple[int, T]]:
    """The next `most` numbered rows, or fewer if they hold long texts."""
    taken, size = [], 0
    for record in islice(records, most):
        taken.append(record)
        if (size := size + size_of(record[1])) > SAMPLE_CHARS:
            break
    return taken


def size_of(value: Any) -> int:
    """About how many bytes it takes."""
    if isinstance(value, dict):
        size = 0
        for part in value.values():  # twice as fast as `sum` on a few values
            size += len(part) if type(part) is str else size_of(part)
        return size
    if isinstance(value, list):  # judged by a few items, as it may be an embedding
        return len(value) * sum(map(size_of, value[:8])) // max(len(value[:8]), 1)
    return len(value) if isinstance(value, str | bytes) else 64


def in_runs(pieces: Iterable[str], parse: Callable[[str, int, bool], Any]) -> Iterator[Any]:
    """What `parse(text, its first line, whether it is the last)` yields, a piece at a time.

    It returns the unfinished end of its text, and gets that again once there is enough more.
    """
    held, size, least, line = [""], 0, 0, 1
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) >= least:
            held = ["".join(held)]
            rest = yield from parse(held[0], line, False)
            line += held[0].count("\n") - rest.count("\n")
            held, size, least = [rest], len(rest), len(rest) * 5 // 4  # so time stays linear
    yield from parse("".join(held), line, True)


def split_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Lines without their ends. Only "\\n" ends one: a form feed or U+2028 is part of the text."""
    unfinished: list[str] = []
    for piece in pieces:
        *lines, tail = piece.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield from lines
        unfinished.append(tail)
    if last := "".join(unfinished):
        yield last
