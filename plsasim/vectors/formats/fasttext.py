"""Reading fastText's .bin: settings, a dictionary, the input table and the output table."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.vectors.formats.stream import MAX_DIM, Stream, Table, first_not_finite, grow
from plsasim.vectors.subwords import LARGEST_WEIGHT, LONGEST_NGRAM, WORDS_AT_ONCE, Subwords

SIGNATURE = struct.pack("<i", 793712314)  # absent before 2017
NEWEST_VERSION = 12
SUPERVISED = 3
END_OF_LINE = "</s>"  # the one word without n-grams
_SETTINGS = "<12i8x"
_ENTRY = struct.Struct("<qx")  # a count and a kind
_QUANTISED = (
    "this is a quantised fastText model (.ftz), whose vectors are only approximate: "
    "use the .bin or .vec file that it was made from"
)


class _Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    min_n: int
    max_n: int
    update_rate: int

    def are_sound(self) -> bool:
        return (
            0 < self.dim <= MAX_DIM
            and 1 <= self.loss <= 4
            and 1 <= self.model <= SUPERVISED
            and min(self.buckets, self.min_n, self.max_n) >= 0
            and self.max_n <= LONGEST_NGRAM
        )


def is_fasttext(head: bytes) -> bool:
    if head.startswith(SIGNATURE) or len(head) < struct.calcsize(_SETTINGS):
        return head.startswith(SIGNATURE)
    return _Arguments(*struct.unpack_from(_SETTINGS, head)).are_sound()


def read_fasttext(stream: Stream, limit: int | None) -> Table:
    is_signed = stream.data.startswith(SIGNATURE)
    version = stream.unpack("<4xi", "the header")[0] if is_signed else 0
    if version > NEWEST_VERSION:
        raise stream.fault(f"fastText's format {version} is unknown; the last is {NEWEST_VERSION}")
    settings = _Arguments(*stream.unpack(_SETTINGS, "the header"))
    n_entries, n_words, n_labels = stream.unpack("<3i8x", "the header")
    n_pruned = stream.unpack("<q", "the header")[0] if is_signed else -1
    if not settings.are_sound() or min(n_words, n_labels) < 0 or n_words + n_labels != n_entries:
        raise stream.fault("the fastText header before this byte is damaged")
    if n_pruned >= 0:
        raise ValueError(f"{stream.name}: {_QUANTISED}")
    entries, counts = _read_dictionary(stream, n_entries)
    words = stream.decode(entries[:n_words][:limit])
    if is_signed and stream.unpack("?", "the input table")[0]:
        raise stream.fault(_QUANTISED)
    _expect_shape(stream, n_words + settings.buckets, settings.dim, "the input table")
    inputs = _read_rows(stream, n_words + settings.buckets, settings.dim)

    # Only training needs the rest, but a file that lacks it is not whole.
    n_outputs = n_labels if settings.model == SUPERVISED else n_words
    stream.unpack("x" * is_signed, "the output table")
    n_outputs = _expect_shape(stream, n_outputs, settings.dim, "the output table", or_empty=True)
    for _ in stream.pieces(4 * n_outputs * settings.dim, "the output table"):
        pass
    if not stream.at_end():
        raise stream.fault("there is more after the end of the fastText model")

    vectors, subwords = inputs[: len(words)], None
    # Classifiers took no n-grams before version 12, whatever their settings say.
    if settings.buckets and settings.max_n and (version > 11 or settings.model != SUPERVISED):
        subwords = Subwords(settings.min_n, settings.max_n, settings.buckets, inputs[n_words:])
        _add_ngrams(words, vectors, subwords)
    return Table(words, vectors, np.array(counts[: len(words)], np.int64), subwords)


def _read_dictionary(stream: Stream, n_entries: int) -> tuple[list[bytes], list[int]]:
    entries: list[bytes] = []
    counts: list[int] = []
    while len(entries) < n_entries:
        end = stream.data.find(b"\0", stream.start)
        if 0 <= end < len(stream.data) - _ENTRY.size:
            entries.append(stream.data[stream.start : end])
            counts += _ENTRY.unpack_from(stream.data, end + 1)
            if counts[-1] < 0 or stream.data[end + _ENTRY.size] > 1:
                raise stream.fault(f"word {len(entries):,} of the dictionary is damaged")
            stream.start = end + 1 + _ENTRY.size
        elif not stream.fetch():
            raise stream.fault(
                f"the file ends after {len(entries):,} of the {n_entries:,} words that its "
                "header claims; it is cut short or damaged"
            )
    return entries, counts


def _expect_shape(stream: Stream, n_rows: int, dim: int, what: str, or_empty: bool = False) -> int:
    shape = stream.unpack("<2q", what)
    if shape != (n_rows, dim) and not (or_empty and shape[0] == 0):
        raise stream.fault(
            f"{what} claims {shape[0]:,} x {shape[1]:,} numbers, but the header implies "
            f"{n_rows:,} x {dim:,}; the file is damaged"
        )
    return int(shape[0])


def _read_rows(stream: Stream, n_rows: int, dim: int) -> NDArray[np.float32]:
    start, size = stream.position, 4 * n_rows * dim
    memory = np.empty(min(size, stream.size), np.uint8)
    for piece in stream.pieces(size, "the input table"):
        end = stream.position - start
        grow(memory, end, size)
        memory[end - len(piece) : end] = piece
    rows = memory.view(np.float32).reshape(n_rows, dim)
    if (bad := first_not_finite(rows, LARGEST_WEIGHT)) is not None:
        place = f"byte {start + 4 * dim * bad:,}"
        raise stream.fault(f"row {bad + 1:,} of the input table holds NaN or a huge value", place)
    return rows


def _add_ngrams(words: list[str], own_rows: NDArray[np.float32], subwords: Subwords) -> None:
    """Turn the words' own rows into their vectors, in place, as the table may be huge."""
    plain = [words.index(END_OF_LINE)] if END_OF_LINE in words else []
    plain_rows = own_rows[plain]
    for start in range(0, len(words), WORDS_AT_ONCE):
        part = slice(start, start + WORDS_AT_ONCE)
        own_rows[part] = subwords.vectors(words[part], own_rows[part])
    own_rows[plain] = plain_rows
