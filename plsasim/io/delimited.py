"""CSV and TSV."""

import csv
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, product
from types import SimpleNamespace
from typing import Any, NamedTuple

from plsasim.io.grids import (
    HEAD_ROWS,
    best_name,
    find_header,
    is_filled,
    looks_like_names,
    read_grid,
)
from plsasim.io.records import Input, Record, in_runs, split_lines
from plsasim.io.text_column import Naming
from plsasim.io.values import Parts, as_text, rows_of

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\uffff"  # for a table of one column, whose commas are part of the text
SAMPLE_CHARS = 1 << 18
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
QUOTINGS = ("doubled", "escaped", "none", "bare")  # how a quote inside a cell is written
# A spreadsheet evaluates a cell that starts like this, unless it is only a number.
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?")
# The writer quotes a cell with any character of its line end, and Excel may split at any of these.
QUOTED = ",;\t\r\n"


class _Layout(NamedTuple):
    """How the start of a file reads with one separator."""

    named: Naming
    regular: float  # the share of rows that are as wide as the header
    header: list[str]
    separator: str
    quote: str


class _Rows(NamedTuple):
    """How some lines read with one way of quoting."""

    n_misread: int
    quoting: tuple[str, str]
    rows: list[tuple[int, list[str]]]
    n_lines: int  # that the rows take
    is_broken: bool  # at the next line, and not only unfinished


def looks_like_table(head: str, source: Input, *, is_txt: bool) -> bool:
    """For a file whose name does not say. Lines of prose have commas too, so this asks a lot."""
    named, regular, header, separator, _ = _layout(head, source)
    if SEPARATOR_LINE.match(head) or (source.wanted and named):
        return True
    if not looks_like_names(header) or (_is_spaced(header) and named < Naming.SURE):
        return separator == "\t" and regular == 1 and len(header) > 2 and head.count("\n") > 2
    if len(header) == 1:
        return not is_txt and named == Naming.SURE and head.lstrip('"').startswith(header[0])
    return (bool(named) and regular > 0.5) or (regular == 1 and not is_txt and head.count("\n") > 2)


def read_delimited(
    head: str, pieces: Iterable[str], source: Input, *, is_tsv: bool
) -> Iterator[Record]:
    csv.field_size_limit(2**31 - 1)
    if declared := SEPARATOR_LINE.match(head):
        head = head[declared.end() - 1 :]  # an empty line keeps the numbering
    layout = _layout(head, source, declared[1] if declared else SEPARATORS)
    if is_tsv and layout.separator == NO_SEPARATOR:
        layout = layout._replace(separator="\t")
    quoting = layout.quote, QUOTINGS[0]

    def parse(text: str, line: int, is_last: bool) -> Generator[Any, None, str]:
        """The quoting may show only late in a file, so it is chosen again when rows misread."""
        nonlocal quoting
        end = len(text) if is_last else text.rfind("\n") + 1
        best = _parse(text, end, layout, quoting, is_last)
        if best.n_misread:
            quotes = "\"'" if _favours_single(text, layout.separator) else '"'
            others = (_parse(text, end, layout, way, is_last) for way in product(quotes, QUOTINGS))
            best = min(chain([best], others), key=lambda rows: rows.n_misread)
        quoting = best.quoting
        yield from ((line + number, cells) for number, cells in best.rows)
        if best.is_broken:
            raise ValueError(
                f"{source.place(line + best.n_lines)}: a cell that opens with a quote must close "
                "with one, and any inside it must be doubled"
            )
        return text.split("\n", best.n_lines)[-1]

    # Python 3.10 refuses NUL.
    pieces = (piece.replace("\0", " ") for piece in chain([head], pieces))
    return read_grid(in_runs(pieces, parse), source)


def _layout(head: str, source: Input, separators: str = SEPARATORS) -> _Layout:
    """The separator that gives the most convincing table, or none if the file has one column."""
    lines = head[:SAMPLE_CHARS].replace("\0", " ").lstrip("\n").split("\n")[: 20 * HEAD_ROWS]
    layouts = []
    for separator in NO_SEPARATOR + separators:
        n_single = sum(map(bool, map(_quoted(separator, "'").search, lines)))
        is_single = 3 * n_single > len(lines) and _favours_single("\n".join(lines), separator)
        quote, rows = "'" if is_single else '"', list[Any]()
        with suppress(csv.Error):
            rows += islice(csv.reader(lines, delimiter=separator, quotechar=quote), 2 * HEAD_ROWS)
        header, *body = rows[find_header(rows, source) :] or [[]]
        body = [row for row in body if any(map(is_filled, row))] or [header]
        regular = sum(_fits(row, len(header)) for row in body) / len(body)
        layout = _Layout(best_name(header, source), regular, header, separator, quote)
        if separator == NO_SEPARATOR:
            single = layout
        elif len(header) > 1:
            # Below the first line, "Hello, world" may be a text and not two names.
            convincing = layout.named >= Naming.USUAL or (regular > 0.5 and not _is_spaced(header))
            if convincing or (header == rows[0] and not (source.wanted and single.named)):
                layouts.append(layout)
    return max(layouts, key=lambda it: (it.named, it.regular, len(it.header)), default=single)


def _is_spaced(header: list[str]) -> bool:
    return len(header) > 1 and all(name.startswith(" ") for name in header[1:])


def _fits(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not any(cells[width:])


def _quoted(separator: str, quote: str) -> re.Pattern[str]:
    """A cell in quotes, within one line."""
    edge = re.escape(separator)
    inside = f"(?:(?!{edge}{quote}[^{edge}]).)*?"  # not past where another opens
    return re.compile(f"(?<![^{edge}]){quote}({inside}){quote}(?![^{edge}])")


def _favours_single(text: str, separator: str) -> bool:
    """Whether far more cells open or close with a single quote than with a double one."""
    n_single, n_double = (text.count(separator + q) + text.count(q + separator) for q in "'\"")
    return n_single > 2 * n_double


def _parse(text: str, end: int, layout: _Layout, way: tuple[str, str], is_last: bool) -> _Rows:
    separator, (quote, quoting) = layout.separator, way
    lines = split_lines(
        text[at : min(at + SAMPLE_CHARS, end)] for at in range(0, end, SAMPLE_CHARS)
    )
    if quoting == "escaped":
        escape = re.compile(rf"\\(?:(\\)|({quote}))")
        lines = (escape.sub(r"\1\2\2", line) for line in lines)
    elif quoting == "bare":
        cell, inner = _quoted(separator, quote), partial(re.sub, f"{quote}{{1,2}}", 2 * quote)
        lines = (cell.sub(lambda found: quote + inner(found[1]) + quote, line) for line in lines)
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator,
        quotechar=quote,
        quoting=csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL,
        skipinitialspace=_is_spaced(layout.header),
        strict=True,
    )
    rows, n_lines, n_misread, is_broken, width = [], 0, 0, False, len(layout.header)
    try:
        for cells in reader:
            if len(cells) != width and not _fits(cells, width):
                n_misread += any(cells)
            # These two would take a cell that is cut off, or several rows, for one whole cell.
            if quoting == "bare":
                n_misread += reader.line_num - n_lines - 1
            elif quoting == "none" and separator != "\t":
                n_misread += end * (sum(cell.count(quote) for cell in cells) % 2)
            if not (len(cells) == 1 and cells[0].startswith("```")):  # as a chat shows a table
                rows.append((n_lines, cells))
            n_lines = reader.line_num
    except csv.Error as error:
        is_broken = is_last or "end of data" not in str(error)
        n_misread += is_broken * (1 + text.count("\n") - n_lines)
    return _Rows(n_misread, way, rows, n_lines, is_broken)


def delimited_lines(parts: Parts, separator: str = ",", *, header: bool = True) -> Iterator[str]:
    writer = csv.writer(SimpleNamespace(write=str), delimiter=separator, lineterminator=QUOTED)
    for number, table in enumerate(parts):
        names = [list(map(_cell, table))] if header and not number else []
        for row in chain(names, rows_of(table, _cell)):
            yield writer.writerow(row).removesuffix(QUOTED) + "\n"


def _cell(value: Any) -> str:
    text = as_text(value).replace("\0", " ")
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text
