"""One way in for every file: read its records, and keep their columns."""

import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

from plsasim._base.checks import check_choice, check_integer, check_strings
from plsasim._base.runtime.memory import Memory
from plsasim._base.storage.atomic import PathLike
from plsasim.io.blocks import read_blocks
from plsasim.io.decoding import decode
from plsasim.io.documents import split_records
from plsasim.io.formats import FORMATS, SUFFIXES, ReadOptions, open_source
from plsasim.io.limits import longest_document
from plsasim.io.records import Input, NotTextError, Row
from plsasim.io.sources import PARQUET_SUFFIXES, Source, find_sources
from plsasim.io.text_column import listed

if TYPE_CHECKING:
    from plsasim.io.columns import Columns

LONGEST_LIST = 20_000_000  # characters


def read_options(
    text_column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: str | None = None,
    memory: Memory = None,
) -> ReadOptions:
    """The options of `Corpus.read`, checked. docs/reference/files.md describes the formats."""
    names = [text_column] if isinstance(text_column, str) else text_column
    wanted = () if names is None else check_strings("text_column", names)
    if isinstance(format, str):
        format = SUFFIXES.get(f".{format.lower()}", format.lower().replace("txt", "text"))
    check_choice("format", format, (None, *FORMATS))
    if not (sheet is None or isinstance(sheet, str)):
        sheet = check_integer("sheet", sheet, 1)
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}; try utf-8, utf-16 or cp1251") from None
    return ReadOptions(wanted, encoding, sheet, format, longest_document(memory))


def read_documents(
    paths: PathLike | Iterable[PathLike],
    options: ReadOptions | None = None,
    *,
    columns: "Columns | None" = None,
    keep_text: bool = False,
    trace: bool = False,
    **more: Any,
) -> Iterator[str]:
    """Stream the documents of files, folders, globs or "-" (standard input), in input order.

    A missing text gives "", and several text columns are joined by an empty line. As each document
    is read, its other columns are appended to `columns`; with `keep_text`, its text columns too.
    The paths, and `more` in place of `options`, are checked at the call.
    """
    options = options or read_options(**more)
    rows = read_rows(find_sources(paths), options, keep_text=keep_text, trace=trace)
    return documents_of(rows, options, columns)


def documents_of(
    rows: Generator[tuple[str, Row], None, None], options: ReadOptions, columns: "Columns | None"
) -> Iterator[str]:
    with closing(rows):
        for text, row in rows:
            options.summary.add_text(text)
            if columns is not None:
                columns._append(row)
            yield text
    if columns is not None:
        if not columns.n_rows and (names := options.summary.header):
            columns._store(0, {name: [] for name in names})  # it lacks rows, and not these columns
        columns._flushed()  # from here on a look-up changes nothing, so threads may share it


def read_rows(
    sources: list[Source], options: ReadOptions, **keeping: bool
) -> Generator[tuple[str, Row], None, None]:
    """Each document, and its other columns."""
    with closing(read_inputs(sources, options)) as inputs:
        for source, found in inputs:
            hurry = options.before_waiting is not None and source.is_pipe()
            yield from split_records(found, options.summary, hurry=hurry, **keeping)


def read_inputs(
    sources: list[Source], options: ReadOptions
) -> Generator[tuple[Source, Input], None, None]:
    """Each file in turn, while it is open. Of several, one that is not text is skipped."""
    parts = [s.path for s in sources if "=" in str(s) and str(s).endswith(PARQUET_SUFFIXES)]
    partitions, skipped, n_read = {}, list[tuple[Source, NotTextError]](), 0
    if parts:
        from plsasim.io.parquet import partition_values

        partitions = partition_values(parts)

    def opened(source: Source) -> Iterator[Input]:
        with ExitStack() as stack:
            try:
                partition = {} if source.is_packed() else partitions.get(source.path, {})
                found = open_source(source, options, partition, stack)
            except NotTextError as error:
                skipped.append((source, error))
                return
            yield from (
                [found] if isinstance(found, Input) else (i for s in found for i in opened(s))
            )

    for source in sources:
        for found in opened(source):
            n_read += 1
            yield source, found
    if skipped and not n_read:
        source, error = skipped[0]
        raise ValueError(f"none of the files can be read: {error}") if source.found_as else error
    if skipped:
        names = listed(str(source) for source, _ in skipped)
        warnings.warn(f"skipped {names}: {skipped[0][1]}", stacklevel=2)


def read_list(source: Source, encoding: str | None = None) -> str:
    """The whole text of a file of words, such as stop words or seeds."""
    text = ""
    with closing(read_blocks(source)) as blocks:
        for piece in decode(blocks, encoding, Input(str(source), "", (), LONGEST_LIST)):
            if len(text := text + piece) > LONGEST_LIST:
                raise ValueError(
                    f"{source} is too long for a list of words: the limit is {LONGEST_LIST:,} "
                    "characters. Check that it is the right file"
                )
    return text
