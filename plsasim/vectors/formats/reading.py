"""Telling the formats apart by their content."""

import codecs
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import numpy as np

from plsasim._base.checks import check_choice, check_integer
from plsasim._base.progress import progress
from plsasim._base.storage.atomic import PathLike
from plsasim.io.blocks import read_blocks
from plsasim.io.sources import Source, find_sources
from plsasim.vectors.formats.fasttext import is_fasttext, read_fasttext
from plsasim.vectors.formats.stream import Stream, Table
from plsasim.vectors.formats.word2vec import read_word2vec

_WIDE = "is in UTF-16 or UTF-32: convert it to UTF-8"
_REFUSED = {
    b"PK\x03\x04": "is a zip archive: unpack it, and give the vector file that is inside",
    b"\x93NUMPY": "is a NumPy array: use WordVectors.from_arrays(words, numpy.load(path))",
    codecs.BOM_UTF16_LE: _WIDE,
    codecs.BOM_UTF16_BE: _WIDE,
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "is a pickle, which could run code: if gensim saved it, load it there and call "
        "save_word2vec_format",
    ),
}


def read_vectors(
    path: PathLike,
    format: str | None = None,
    limit: int | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Table:
    check_choice("format", format, (None, "word2vec", "glove", "fasttext"))
    check_choice("errors", errors, ("strict", "replace", "ignore", "backslashreplace"))
    limit = None if limit is None else check_integer("limit", limit, 1)
    try:
        b"word".decode(encoding, "ignore")
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}: try utf-8, cp1251 or latin-1") from None
    source = one_file(path)
    size = source.path.stat().st_size if source.path else 0
    with closing(read_blocks(source)) as blocks, progress("Reading vectors, MB") as report:
        stream = Stream(_reported(blocks, report), str(source), size, encoding, errors)
        if not stream.fetch():
            raise ValueError(f"{source} is empty")
        if is_fasttext(stream.data):
            table = read_fasttext(stream, limit)
        else:
            for signature, problem in _REFUSED.items():
                if stream.data.startswith(signature):
                    raise ValueError(f"{source} {problem}")
            stream.start = len(codecs.BOM_UTF8) * stream.data.startswith(codecs.BOM_UTF8)
            has_header = None if format is None else format != "glove"
            table = read_word2vec(stream, limit, has_header=has_header)
    if not table.words:
        raise ValueError(f"{source} holds no words")
    return _without_repeats(table, source)


def one_file(path: PathLike) -> Source:
    source, *others = find_sources([path])
    if others or source.found_as:
        raise IsADirectoryError(f"{path} is a folder or a pattern: name one file")
    return source


def _reported(blocks: Iterable[bytes], report: Callable[[int], None]) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        size += len(block)
        report(size >> 20)
        yield block


def _without_repeats(table: Table, source: Source) -> Table:
    words = table.words
    if len(set(words)) == len(words):
        return table
    first_rows = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
    repeats = np.setdiff1d(np.arange(len(words)), list(first_rows.values()))
    warnings.warn(
        f"{source} repeats words ({len(repeats):,} in all): the first is {words[repeats[0]]!r}, "
        f"word {repeats[0] + 1:,}. Each word keeps its first vector",
        stacklevel=4,
    )
    # In place, as the table may fill most of the memory.
    numbers, dim = table.vectors.reshape(-1), table.vectors.shape[1]
    for shift, (repeat, end) in enumerate(zip(repeats, [*repeats[1:], len(words)], strict=True), 1):
        start = repeat + 1
        numbers[(start - shift) * dim : (end - shift) * dim] = numbers[start * dim : end * dim]
    counts = None if table.counts is None else np.delete(table.counts, repeats)
    return Table(
        list(dict.fromkeys(words)), table.vectors[: len(first_rows)], counts, table.subwords
    )
