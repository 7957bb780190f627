"""One way in for every file: choose its format, read its records, keep their columns."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

from plsasim._base.atomic import PathLike
from plsasim._base.checks import check_choice, check_integer, check_strings
from plsasim._base.memory import Memory
from plsasim.text.budget import Budget, check_length
from plsasim.text.files.blocks import COMPRESSED_SUFFIXES, read_blocks
from plsasim.text.files.csv_reading import looks_like_table, read_delimited
from plsasim.text.files.decoding import NotTextError, decode, split_lines
from plsasim.text.files.json_reading import looks_like_json, read_json
from plsasim.text.files.limits import Limits
from plsasim.text.files.parquet_reading import read_parquet
from plsasim.text.files.records import Record, split_records
from plsasim.text.files.sources import Source, find_sources
from plsasim.text.files.text_column import OPTION, listed
from plsasim.text.files.xlsx_reading import read_workbook

if TYPE_CHECKING:
    from plsasim.text.files.columns import Columns

# "text" is one document a line; "document" is one document a file.
FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "text", "document")
SUFFIXES = {
    **{f".{format}": format for format in FORMATS[:6]},
    **dict.fromkeys([".xlsm", ".xlsb", ".xls", ".ods"], "xlsx"),
    **dict.fromkeys([".html", ".htm", ".xhtml", ".eml"], "document"),
    **{".tab": "tsv", ".ndjson": "jsonl", ".pq": "parquet"},
}
FILE_COLUMN = "file"
LONGEST_LIST = 20_000_000  # characters


@dataclass(frozen=True)
class ReadOptions:
    wanted: tuple[str, ...]  # the text columns
    encoding: str | None
    sheet: str | int | None
    format: str | None
    longest: int  # the characters of one document
    # If given, a pipe's rows come as early as they can, and this is called when it runs dry.
    before_waiting: Callable[[], None] | None = None

    @classmethod
    def checked(
        cls,
        text_column: str | Sequence[str] | None = None,
        encoding: str | None = None,
        sheet: str | int | None = None,
        format: str | None = None,
        memory: Memory = None,
    ) -> "ReadOptions":
        if isinstance(text_column, str):
            text_column = [text_column]
        wanted = () if text_column is None else check_strings("text_column", text_column)
        if isinstance(format, str):
            format = format.lower()
            format = SUFFIXES.get(f".{format}", "text" if format == "txt" else format)
        check_choice("format", format, (None, *FORMATS))
        if not (sheet is None or isinstance(sheet, str)):
            sheet = check_integer("sheet", sheet, 1)
        if encoding is not None:
            try:
                "a".encode(encoding)
            except LookupError:
                raise ValueError(
                    f"unknown encoding {encoding!r}; try utf-8, utf-16, cp1251 or cp1252"
                ) from None
        return cls(wanted, encoding, sheet, format, Budget.of(memory).longest)


def read_documents(
    paths: PathLike | Iterable[PathLike],
    *,
    text_column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: str | None = None,
    memory: Memory = None,
    columns: "Columns | None" = None,
    keep_text: bool = False,
) -> Iterator[str]:
    """Stream the documents of files, folders, globs or "-" (standard input), in input order.

    A missing text gives "", and several text columns are joined by an empty line. As each document
    is read, its other columns are appended to `columns`; with `keep_text`, its text columns too.
    Paths and options are checked at the call, and `memory` sets how long a document may be.
    docs/files.md describes the formats.
    """
    options = ReadOptions.checked(text_column, encoding, sheet, format, memory)
    return _documents(read_rows(find_sources(paths), options, keep_text), columns)


def read_list(source: Source, encoding: str | None = None) -> str:
    """The whole text of a file of words, such as stop words or seeds."""
    text = ""
    with closing(read_blocks(source)) as blocks:
        for piece in decode(blocks, encoding, str(source)):
            if len(text := text + piece) > LONGEST_LIST:
                raise ValueError(
                    f"{source} is too long for a list of words: the limit is {LONGEST_LIST:,} "
                    "characters. Check that it is the right file"
                )
    return text


def _documents(
    rows: Generator[tuple[str, dict[str, Any]], None, None], columns: "Columns | None"
) -> Iterator[str]:
    with closing(rows):
        for text, row in rows:
            if columns is not None:
                columns._append(row)
            yield text
    if columns is not None:
        columns._flushed()  # from here on a look-up changes nothing, so threads may share it


def read_rows(
    sources: list[Source], options: ReadOptions, keep_text: bool = False
) -> Generator[tuple[str, dict[str, Any]], None, None]:
    """Each document, and its other columns."""
    skipped = []
    for source in sources:
        hurry = options.before_waiting is not None and source.is_pipe()
        with ExitStack() as stack:
            try:
                name, records = open_records(source, options, stack)
            except NotTextError:
                if source.found_as is None:
                    raise
                skipped.append(str(source))
                continue
            if isinstance(records, str):
                row = {FILE_COLUMN: source.found_as or str(source)}
                found: Iterable = [(records, {**row, "text": records} if keep_text else row)]
            else:
                found = split_records(records, name, options.wanted, keep_text, hurry=hurry)
            yield from found
    if len(skipped) == len(sources):
        raise ValueError(f"none of the files is plain text or a table: {listed(skipped)}")
    if skipped:
        message = f"skipped what is not plain text or a table: {listed(skipped)}"
        warnings.warn(message, stacklevel=2)


def open_records(
    source: Source, options: ReadOptions, stack: ExitStack
) -> tuple[str, Iterable[Record] | str]:
    """The name for messages, and the records, or the text if the file is one document."""
    limits = Limits(str(source), options.longest)
    name, records = _open_records(source, options, limits, stack)
    if isinstance(records, str):
        check_length(records, options.longest, name)
        return name, records
    return name, limits.checked(records)


def _open_records(
    source: Source, options: ReadOptions, limits: Limits, stack: ExitStack
) -> tuple[str, Iterable[Record] | str]:
    name, wanted, suffix = str(source), options.wanted, _suffix(source)
    blocks: Iterator[bytes] = stack.enter_context(
        closing(read_blocks(source, options.before_waiting))
    )
    first = next(blocks, b"")
    blocks = chain([first], blocks) if first else blocks
    format = options.format or _binary_format(first) or SUFFIXES.get(suffix)
    if format in ("parquet", "xlsx"):
        file = _seekable(source, first, blocks, stack)
        if format == "xlsx":
            return read_workbook(file, name, wanted, options.sheet, limits)
        return name, read_parquet(file, name, limits)
    pieces = decode(limits.metered(blocks), options.encoding, name)
    head = next(pieces)
    pieces = chain([head], pieces)
    if format == "document" or (format is None and source.found_as is not None):
        return name, "".join(pieces)
    if format in ("json", "jsonl") or (format is None and looks_like_json(head)):
        return name, read_json(pieces, name, wanted)
    if format != "text" and (format or looks_like_table(head, wanted, is_txt=suffix == ".txt")):
        return name, read_delimited(pieces, name, wanted, is_tsv=format == "tsv")
    if wanted and format is None and wanted != ("text",):
        raise ValueError(
            f"{name} reads as plain text, with no column {listed(wanted)}; leave out {OPTION}, "
            "or name the format with format= (--format)"
        )
    lines = enumerate(split_lines(pieces), 1)
    return name, ((f"line {n}", line) for n, line in lines if line and not line.isspace())


def _suffix(source: Source) -> str:
    suffixes = [suffix.lower() for suffix in source.path.suffixes] if source.path else []
    return next((suffix for suffix in reversed(suffixes) if suffix not in COMPRESSED_SUFFIXES), "")


def _binary_format(first: bytes) -> str | None:
    if first.startswith(b"PAR1\x15"):
        return "parquet"
    return "xlsx" if first.startswith(b"PK\x03\x04") and b"xl/worksheets/" in first else None


def _seekable(source: Source, first: bytes, blocks: Iterable[bytes], stack: ExitStack) -> IO[bytes]:
    """The file itself if it can be, or a temporary copy of what a pipe or an archive gives."""
    if source.path is not None and source.path.is_file():
        file: IO[bytes] = stack.enter_context(source.path.open("rb"))
        if file.read(len(first)) == first:
            file.seek(0)
            return file
    from plsasim._base.scratch import ScratchFile

    copy = ScratchFile()
    for block in blocks:
        copy.append(block)
    return stack.enter_context(copy.detach())
