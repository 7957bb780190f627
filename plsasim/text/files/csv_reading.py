"""CSV and TSV."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, module_from_spec
from itertools import chain, islice
from typing import Any, NamedTuple

from plsasim.text.files.decoding import split_lines
from plsasim.text.files.grids import (
    HEAD_ROWS,
    Row,
    best_name,
    find_header,
    is_filled,
    looks_like_names,
    read_grid,
)
from plsasim.text.files.records import Record, take_few
from plsasim.text.files.text_column import Naming

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\uffff"  # for a table of one column, whose commas are part of the text
SAMPLE_CHARS = 1 << 18
QUOTING_SAMPLE_LINES = 1000
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
WELL_QUOTED_TSV = re.compile(r'(?:(?:"[^"]*(?:""[^"]*)*"|[^"\t\n]*)[\t\n])*')


class _Layout(NamedTuple):
    """How the start of a file reads with one separator."""

    named: Naming
    regular: float  # the share of rows that are as wide as the header
    header: list[str]
    separator: str


def looks_like_table(head: str, wanted: Sequence[str], *, is_txt: bool) -> bool:
    """For a file whose name does not say. Lines of prose have commas too, so this asks a lot."""
    named, regular, header, _ = _layout(head, wanted)
    if SEPARATOR_LINE.match(head) or (wanted and named):
        return True
    if not looks_like_names(header) or (_is_spaced(header) and named < Naming.SURE):
        return False
    if len(header) == 1:
        return not is_txt and named == Naming.SURE and head.lstrip('"').startswith(header[0])
    return (bool(named) and regular > 0.5) or (regular == 1 and not is_txt and head.count("\n") > 2)


def read_delimited(
    pieces: Iterable[str], name: str, wanted: Sequence[str], *, is_tsv: bool
) -> Iterator[Record]:
    pieces = iter(pieces)
    head = next(pieces, "")
    if declared := SEPARATOR_LINE.match(head):
        head = head[declared.end() - 1 :]  # an empty line keeps the numbering
    layout = _layout(head, wanted, declared[1] if declared else SEPARATORS)
    if is_tsv and layout.separator == NO_SEPARATOR:
        layout = layout._replace(separator="\t")
    rows = _parse(split_lines(chain([head], pieces)), layout, name)
    return read_grid(rows, name, "line", wanted)


@cache
def _csv() -> Any:
    """A private copy of the csv module's parser, whose limit on a cell's size is ours to lift."""
    spec = find_spec("_csv")
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


def _layout(head: str, wanted: Sequence[str], separators: str = SEPARATORS) -> _Layout:
    """The separator that gives the most convincing table, or none if the file has one column."""
    lines = head[:SAMPLE_CHARS].lstrip("\n").split("\n")
    layouts = []
    for separator in NO_SEPARATOR + separators:
        rows: list[list[str]] = []
        with suppress(_csv().Error):
            rows += islice(_csv().reader(lines, delimiter=separator), 2 * HEAD_ROWS)
        header, *body = rows[find_header(rows, wanted) :] or [[]]
        widths = [len(row) for row in body if any(map(is_filled, row))] or [len(header)]
        regular = widths.count(len(header)) / len(widths)
        layout = _Layout(best_name(header, wanted), regular, header, separator)
        if separator == NO_SEPARATOR:
            single = layout
        elif len(header) > 1:
            # Below the first line, "Hello, world" may be a text and not two names.
            convincing = layout.named >= Naming.USUAL or (regular > 0.5 and not _is_spaced(header))
            if convincing or (header == rows[0] and not (wanted and single.named)):
                layouts.append(layout)
    return max(layouts, key=lambda it: (it.named, it.regular, len(it.header)), default=single)


def _is_spaced(header: list[str]) -> bool:
    return len(header) > 1 and all(name.startswith(" ") for name in header[1:])


def _parse(lines: Iterator[str], layout: _Layout, name: str) -> Iterator[Row]:
    done = 0
    if layout.separator == "\t":
        # TSV comes with and without quoting, and nothing shows which until the first quote.
        for line in lines:
            if '"' in line:
                sample = [line, *take_few(lines, QUOTING_SAMPLE_LINES, lambda line: [line])]
                lines = chain(sample, lines)
                if _is_unquoted(sample, len(layout.header)):
                    yield from enumerate((line.split("\t") for line in lines), done + 1)
                break
            done += 1
            yield done, line.split("\t")
    reader = _csv().reader(
        (line + "\n" for line in lines),
        delimiter=layout.separator,
        skipinitialspace=_is_spaced(layout.header),
        strict=True,
    )
    number = done + 1
    try:
        for cells in reader:
            yield number, cells
            number = done + reader.line_num + 1
    except _csv().Error as error:
        raise ValueError(
            f"{name}, line {number}: a cell that opens with a double quote must close with one, "
            "and any inside it must be doubled"
        ) from error


def _is_unquoted(lines: list[str], width: int) -> bool:
    """Each line is a whole row, and some quote is where no quoting writer would leave it."""
    whole_rows = all(line.count("\t") == width - 1 for line in lines if line.strip())
    text = "\n".join([*lines, ""])
    # With one column any line is a whole row, even where the sample stops inside a cell.
    endings = ("", '"\n') if width == 1 else ("",)
    return whole_rows and not any(WELL_QUOTED_TSV.fullmatch(text + end) for end in endings)
