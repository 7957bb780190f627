"""Telling a file's format, by its name or its content, and opening it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePath
from typing import IO

from plsasim.io.bibliography import LOOKS_LIKE_BIBTEX, read_bibtex, read_tagged, tag_pattern
from plsasim.io.blocks import read_blocks, unpacking
from plsasim.io.chats import chat_opening, read_chat
from plsasim.io.decoding import decode
from plsasim.io.delimited import looks_like_table, read_delimited
from plsasim.io.documents import Summary
from plsasim.io.grids import best_name
from plsasim.io.json_files import LOOKS_LIKE_JSON, read_json
from plsasim.io.records import Input, NotTextError, Record, Row, split_lines
from plsasim.io.sources import PARQUET_SUFFIXES, Source, wanted_files
from plsasim.io.text_column import OPTION, listed

# "text" is one document a line; "document" is one document a file.
FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "text", "document")
SUFFIXES = {
    **{f".{format}": format for format in FORMATS[:6]},
    **dict.fromkeys([".xlsm", ".xlsb", ".xls", ".ods"], "xlsx"),
    **dict.fromkeys([".html", ".htm", ".xhtml", ".eml"], "document"),
    **dict.fromkeys(PARQUET_SUFFIXES, "parquet"),
    **{".tab": "tsv", ".ndjson": "jsonl"},
}
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zstd", ".zip")
ZIP, OLD_OFFICE = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
# How other formats begin, which would otherwise be misread or get a vaguer message.
REFUSED = {
    rb"%PDF-": "a PDF: extract its text first",
    rb"\{\\rtf": "an RTF document: save it as plain text",
    rb"\$FL[23]": "an SPSS file: export it as CSV or Excel",
    rb"version https://git-lfs": "a Git LFS pointer: fetch the file with `git lfs pull`",
    rb"(?s).{257}ustar": "a tar archive: unpack it, and give the folder",
    rb'(?s).{8}\{"__metadata__":\{"plsasim"': "a file that plsasim saved",
    rb'(?s).{,999}<meta name="generator" content="plsasim ': "a report that plsasim wrote",
    rb'(?s).{,999}<title>Exported Data<.*"page_wrap"': "Telegram's HTML export: choose JSON there",
    rb"(?s).{,999}<(PubmedArticleSet|xml><records)>": "XML records: export as RIS or PubMed format",
    rb"(?s)\s*1\. .{,9999}\nPMID: \d": "PubMed's abstracts as text: save in the format PubMed",
    rb"\W*Scopus\s+EXPORT DATE:.*\n\s*[^@\s]": "Scopus's plain text: export as CSV or RIS",
}


@dataclass(frozen=True)
class ReadOptions:
    wanted: tuple[str, ...]  # the text columns
    encoding: str | None
    sheet: str | int | None
    format: str | None
    longest: int  # the characters of one document
    # If given, a pipe's rows come as early as they can, and this is called when it runs dry.
    before_waiting: Callable[[], None] | None = None
    marks: tuple[str, ...] = ()  # names of other columns, by which a header or a sheet is known
    summary: Summary = field(default_factory=Summary)


def open_source(
    source: Source, options: ReadOptions, partition: Row, stack: ExitStack
) -> Input | list[Source]:
    """Its records, or if it is an archive, the files in it."""
    name, suffix = str(source), _suffix(source)
    found = Input(name, source.found_as or name, options.wanted, options.longest, options.marks)
    blocks: Iterator[bytes] = stack.enter_context(
        closing(read_blocks(source, options.before_waiting))
    )
    first = next(blocks, b"")
    blocks, format = chain([first], blocks) if first else blocks, SUFFIXES.get(suffix)
    format = options.format or ("parquet" if first.startswith(b"PAR1\x15") else format)
    for start, what in REFUSED.items():
        if re.match(start, first[:20_000]) and options.format not in ("text", "document"):
            raise NotTextError(f"{name} is not plain text or a table, but {what}")
    if format in ("parquet", "xlsx") and not first:
        raise NotTextError(f"{name} is empty")
    if first.startswith(ZIP) or (format == "xlsx" and first.startswith(OLD_OFFICE)):
        from plsasim.io.workbooks import read_workbook

        file = _seekable(source, first, blocks, stack)
        if first.startswith(ZIP) and (members := _members(source, file, stack)):
            return members
        found = read_workbook(file, found, options.sheet)
    elif format == "parquet":
        from plsasim.io.parquet import read_parquet

        found.records = read_parquet(_seekable(source, first, blocks, stack), found, partition)
    else:
        if options.encoding and source.found_as and b"\0" in first:
            next(decode([first], None, found))  # a folder's pictures are not text in any encoding
        pieces = decode(found.metered(blocks), options.encoding, found)
        found.records = _read_text(pieces, found, format, source, options)
    found.records = found.checked(found.records)
    return found


def _read_text(
    pieces: Iterator[str], found: Input, format: str | None, source: Source, options: ReadOptions
) -> Iterable[Record]:
    head, wanted = next(pieces), found.wanted
    whole = chain([head], pieces)
    if format == "xlsx" and head.lstrip().startswith("<"):
        raise ValueError(f"{source} is HTML or XML, not a workbook: open it, and save it as .xlsx")
    if format in (None, "csv", "tsv", "xlsx") and not options.format:  # names given to anything
        if tag := tag_pattern(head):
            return read_tagged(whole, found, tag)
        if LOOKS_LIKE_JSON.match(head):
            format = "json"
    if format is None:
        if LOOKS_LIKE_BIBTEX.search(head, 0, 5000 if _suffix(source) == ".bib" else 300):
            return read_bibtex(whole, found)
        if opening := chat_opening(head):
            return read_chat(whole, found, opening)
        # One of many files must name its text on its first line, as most are not tables.
        names = re.split('[\t;,|"]', head[:9999].partition("\n")[0])
        may_be_table = not source.found_as or (len(names) > 1 and best_name(names, found))
        is_txt = bool(source.found_as) or _suffix(source) == ".txt"
        if may_be_table and looks_like_table(head, found, is_txt=is_txt):
            format = "csv"
        elif source.found_as:
            format = "document"
        elif wanted and wanted != ("text",):
            raise ValueError(
                f"{source} reads as plain text, with no column {listed(wanted)}; leave out "
                f"{OPTION}, or name the format with format= (--format)"
            )
    if format in ("json", "jsonl"):
        return read_json(head, pieces, found)
    if format in ("csv", "tsv", "xlsx"):
        return read_delimited(head, pieces, found, is_tsv=format == "tsv")
    if format == "document":
        found.unit = "file"
        return [(1, "".join(whole))]
    return (
        (n, line) for n, line in enumerate(split_lines(whole), 1) if line and not line.isspace()
    )


def _members(source: Source, file: IO[bytes], stack: ExitStack) -> list[Source]:
    """A zip archive reads as a folder, or as its only file. A workbook has none."""
    import zipfile

    with unpacking(source):
        archive = stack.enter_context(zipfile.ZipFile(file))
    names, archive.filename = archive.namelist(), str(source)
    if any(re.match(r"(?i)xl[/\\]w", name) for name in names) or _suffix(source) == ".ods":
        return []
    if {"[Content_Types].xml", "mimetype"}.intersection(names):
        raise NotTextError(f"{source} is a Word document or the like: save it as plain text")
    if source.is_packed():
        raise NotTextError(f"{source} is an archive in an archive: unpack the outer one")
    root = zipfile.Path(archive)
    if not (members := wanted_files((n, root / n) for n in names if not n.endswith("/"))):
        raise NotTextError(f"{source} is an empty archive")
    if source.found_as:
        return [Source(path, f"{source.found_as}/{name}") for path, name in members]
    return members if len(members) > 1 else [Source(members[0].path)]


def _suffix(source: Source) -> str:
    suffixes = PurePath(source.path.name.lower()).suffixes if source.path else []
    return next((suffix for suffix in reversed(suffixes) if suffix not in COMPRESSED_SUFFIXES), "")


def _seekable(source: Source, first: bytes, blocks: Iterable[bytes], stack: ExitStack) -> IO[bytes]:
    """The file itself if it can be, or a temporary copy of what a pipe or an archive gives."""
    if not (source.is_pipe() or source.is_packed()):
        file: IO[bytes] = stack.enter_context(source.path.open("rb"))
        if file.read(len(first)) == first:
            return file
    from plsasim._base.partitions.scratch import ScratchFile

    copy = ScratchFile()
    for block in blocks:
        copy.append(block)
    return stack.enter_context(copy.detach())
