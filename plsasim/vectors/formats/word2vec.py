"""Reading a word and its vector to a record: word2vec text and binary, GloVe, fastText's .vec."""

import re
import warnings
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.vector_files import read_lines, read_records
from plsasim.vectors.formats.stream import MAX_DIM, Stream, Table, first_not_finite, grow

BATCH_FLOATS = 1 << 17
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})\s*")
_NUMBER = re.compile(rb"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_BLANK_LINES = re.compile(rb"\s*\n")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def read_word2vec(stream: Stream, limit: int | None, *, has_header: bool | None) -> Table:
    """`has_header=None` looks for one: the number of words, and of dimensions."""
    lines = _Lines(stream)
    first = lines.peek()
    header = _HEADER.fullmatch(first) if has_header is not False else None
    if has_header and not header:
        raise lines.fault("a word2vec file starts with its number of words and of dimensions")
    reader: _Lines | _Records = lines
    if header:
        claimed, dim = map(int, header.groups())
        if not 0 < dim <= MAX_DIM:
            raise lines.fault(f"the header claims {dim:,} dimensions; it is damaged")
        lines.skip(first)
        if _is_binary(stream, dim):
            reader = _Records(stream)
    else:
        claimed, dim = None, _count_numbers(first.split()[1:])
        if not 0 < dim <= MAX_DIM:
            raise lines.fault(
                "expected a word and its numbers, separated by spaces; this is not a word2vec, "
                "GloVe or fastText file"
            )
    wanted = min(size for size in (claimed, limit, 2**31 - 1) if size is not None)
    words, vectors = _read_rows(reader, dim, wanted)
    if claimed is not None and len(words) < wanted:
        raise reader.fault(
            f"the file ends after {len(words):,} of the {claimed:,} words that its header claims; "
            "it is cut short or damaged"
        )
    if len(words) == claimed and not reader.at_end():
        raise reader.fault(f"there is more after the {claimed:,} words that the header claims")
    return Table(words, vectors)


def _read_rows(
    reader: "_Lines | _Records", dim: int, most: int
) -> tuple[list[str], NDArray[np.float32]]:
    stream, batch = reader.stream, max(BATCH_FLOATS // dim, 1)
    words: list[str] = []
    vectors = np.empty((min(most, stream.size // (4 * dim)), dim), np.float32)
    while (done := len(words)) < most:
        grow(vectors, done + 1, most)
        if not (new := reader.read(vectors[done : done + batch])):
            break
        if (bad := first_not_finite(vectors[done : done + len(new)])) is not None:
            place = f"word {done + bad + 1:,}"
            raise stream.fault(f"the vector of {_shown(new[bad])} holds NaN or infinity", place)
        words += stream.decode(new, done)
    vectors.resize((len(words), dim), refcheck=False)
    return words, vectors


def _is_binary(stream: Stream, dim: int) -> bool:
    if _count_numbers(stream.peek_until(b"\n").split()[1:]) >= dim:
        return False
    sample = stream.data[stream.start : stream.start + 4096]
    first_vector = sample.partition(b" ")[2][: 4 * dim]
    return bool(_CONTROL.search(sample)) or "\ufffd" in first_vector.decode(errors="replace")[:-1]


def _count_numbers(fields: list[bytes]) -> int:
    """At the end of a line."""
    return len(list(takewhile(_NUMBER.fullmatch, reversed(fields))))


def _shown(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace"))


class _Records:
    def __init__(self, stream: Stream) -> None:
        self.stream, self.fault, self.at_end = stream, stream.fault, stream.at_end

    def read(self, rows: NDArray[np.float32]) -> list[bytes]:
        """Fill some of `rows`, and return their words: none at the end of the file."""
        stream = self.stream
        words: list[bytes] = []
        while True:
            stream.start = read_records(stream.data, stream.start, rows, words)
            if words or not stream.fetch():
                return words


class _Lines:
    def __init__(self, stream: Stream) -> None:
        self.stream, self.number = stream, 1

    def fault(self, problem: str) -> ValueError:
        return self.stream.fault(problem, f"line {self.number:,}")

    def peek(self) -> bytes:
        """The next line that is not blank; empty at the end of the file."""
        stream = self.stream
        while (line := stream.peek_until(b"\n")).isspace():
            blank = _BLANK_LINES.match(stream.data, stream.start)  # at once, as they may be many
            self.number += blank[0].count(b"\n") if blank else 0
            stream.start += len(blank[0] if blank else line)
        return line

    def skip(self, line: bytes) -> None:
        self.stream.start += len(line)
        self.number += 1

    def at_end(self) -> bool:
        return not self.peek()

    def read(self, rows: NDArray[np.float32]) -> list[bytes]:
        stream = self.stream
        words: list[bytes] = []
        stream.start = read_lines(stream.data, stream.start, rows, words)
        self.number += len(words)
        if not words and (line := self.peek()):
            words.append(self._read_unusual(line, rows[0]))
            self.skip(line)
        return words

    def _read_unusual(self, line: bytes, row: NDArray[np.float32]) -> bytes:
        """A line that the kernel left: one with a fault, with spaces in its word, and so on."""
        dim, fields, is_whole = len(row), line.split(), line.endswith(b"\n")
        if len(fields) == dim and line.startswith(b" "):
            fields.insert(0, b"")
        numbers = fields[1:][-dim:]
        bad = next((field for field in numbers if not _NUMBER.fullmatch(field)), None)
        # "apollo 11" can be told from a surplus value only if it is not written like the values.
        has_points = any(b"." in number for number in numbers)
        surplus = filter(_NUMBER.fullmatch, fields[1:-dim])
        has_surplus = not all(has_points and field.isdigit() for field in surplus)
        if not is_whole and (bad or len(numbers) < dim):
            raise self.fault("the file ends in the middle of a vector; it is cut short")
        if b"\r" in line.strip():
            raise self.fault("lines end with a carriage return alone: convert them to LF or CRLF")
        if bad:
            raise self.fault(f"expected a word and {dim} numbers, but found {_shown(bad)}")
        if len(numbers) < dim or has_surplus:
            raise self.fault(f"{_shown(fields[0])} has {len(fields) - 1} numbers, not {dim}")
        with np.errstate(over="ignore"):
            row[:] = list(map(float, numbers))
        if not np.isfinite(row).all():
            raise self.fault(f"the vector of {_shown(fields[0])} holds NaN or infinity")
        if not line[-1:].isspace():
            warning = self.fault("the line has no end, so its last number may be cut short")
            warnings.warn(str(warning), stacklevel=2)
        return line.rsplit(None, dim)[0].strip() if fields[0] else b""
