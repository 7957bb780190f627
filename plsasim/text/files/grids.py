"""From the cells of a CSV file or a sheet to records: the header, the title, the empty rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from plsasim.text.files.records import Record, take_few
from plsasim.text.files.text_column import OPTION, Naming, NoTextColumnError, count_words, naming

Row = tuple[int, list[Any]]  # its number in the file, and its cells

HEAD_ROWS = 30  # the header is among these
NAME_WORDS = 4  # a cell with more reads as a sentence
NAME_CHARS = 250
NUMBER_OR_DATE = re.compile(r"[\s+-]*\d[\d\s.,:/TZ+-]*")


def is_filled(cell: Any) -> bool:
    return cell is not None and not (isinstance(cell, str) and (not cell or cell.isspace()))


def best_name(cells: list[Any], wanted: Sequence[str]) -> Naming:
    return max((naming(c, wanted) for c in cells if isinstance(c, str)), default=Naming.NONE)


def looks_like_names(cells: list[Any]) -> bool:
    return not any(_is_value(cell) or count_words(cell) > NAME_WORDS for cell in cells)


def _is_value(cell: Any) -> bool:
    if isinstance(cell, str):
        return len(cell) > NAME_CHARS or NUMBER_OR_DATE.fullmatch(cell) is not None
    return cell is not None


def find_header(head: list[list[Any]], wanted: Sequence[str]) -> int | None:
    """The first filled row, unless it is a title or a note above the row that names the columns."""
    # The first column counts even if blank, as it is above a data frame's index.
    widths = [1 + sum(map(is_filled, cells[1:])) for cells in head]
    filled = [index for index, cells in enumerate(head) if any(map(is_filled, cells))]
    header = filled[0] if filled else None
    for rank, index in enumerate(filled[1:HEAD_ROWS], 1):
        cells, above, below = head[index], filled[:rank], filled[rank + 1 :]
        if any(map(_is_value, cells)):
            continue
        if not ((name := best_name(cells, wanted)) or looks_like_names(cells)):
            continue
        old_name = best_name(head[header or 0], wanted)
        widest, after_gap = max(widths[row] for row in above), above[-1] < index - 1
        if widths[index] <= widest:
            lone = widest == 1 and rank == 1
            found = (
                name > old_name
                and (after_gap or lone)
                and name >= (Naming.USUAL if lone else Naming.SURE)
            )
        elif name > old_name or name == Naming.SURE:
            found = True
        else:
            heads_a_table = 2 * sum(widths[row] > 1 for row in below) > len(below)
            found = (after_gap or widest == 1) and heads_a_table and old_name < Naming.SURE
        header = index if found else header
    return header


def read_grid(rows: Iterable[Row], name: str, unit: str, wanted: Sequence[str]) -> Iterator[Record]:
    """Records for the rows below the header. `unit` is what the file calls a row."""
    rows = iter(rows)
    first = next((row for row in rows if any(map(is_filled, row[1]))), None)
    if first is None:
        return
    head = [first, *take_few(rows, HEAD_ROWS, lambda row: row[1])]
    (number, header), *below = head[find_header([cells for _, cells in head], wanted) :]
    body = [cells for _, cells in below]
    if best_name(header, wanted) <= (Naming.PARTLY if _is_value(header[0]) else Naming.NONE):
        if _is_data(header, body):
            below, body = [(number, header), *below], [header, *body]
            header = [f"column_{index + 1}" for index in range(len(header))]
        elif not wanted and _reads_as_document(header, body):
            raise NoTextColumnError(
                f"{name}, {unit} {number}: cannot tell whether {max(header, key=count_words)!r} is "
                f"a column's name or a document. If a name, give it as {OPTION}; if a document, "
                "add a header row"
            )
    names, width = _distinct_names(header), len(header)
    needed = max(index + 1 for index, cell in enumerate(header) if is_filled(cell))
    # A column with neither a name nor values is left out, until it has a value.
    unused = [
        names[index]
        for index in range(width)
        if not any(index < len(cells) and is_filled(cells[index]) for cells in [header, *body])
    ]
    for number, cells in chain(below, rows):
        # A lone "" in a file of one column is how programs write a missing text.
        if not any(map(is_filled, cells)) and not (cells == [""] and width == 1):
            continue
        if len(cells) < needed or (len(cells) > width and any(map(is_filled, cells[width:]))):
            raise ValueError(
                f"{name}, {unit} {number}: the row has {len(cells)} cell{'s' * (len(cells) > 1)} "
                f"where the header has {width}; a text that holds a separator or a line "
                "break must be in double quotes"
            )
        values = [None if cell == "" else cell for cell in cells] if "" in cells else cells
        row = dict(zip(names, values, strict=False))
        for key in unused:
            if not is_filled(row.get(key)):
                row.pop(key, None)
        yield f"{unit} {number}", row


def _is_data(first: list[Any], body: list[list[Any]]) -> bool:
    """A sentence beside a number, or beside a label that comes again below, is not a header."""
    others = [row for row in body if row != first]
    repeats = (is_filled(a) and a == b for row in others for a, b in zip(first, row, strict=False))
    return max(map(count_words, first)) > 1 and (any(map(_is_value, first)) or any(repeats))


def _reads_as_document(first: list[Any], body: list[list[Any]]) -> bool:
    """Whether the wordiest column starts with a sentence."""
    totals = [sum(count_words(row[i]) for row in body if i < len(row)) for i in range(len(first))]
    return count_words(first[totals.index(max(totals))]) > NAME_WORDS


def _distinct_names(header: list[Any]) -> list[str]:
    given = [str(c).strip() if is_filled(c) else f"column_{i + 1}" for i, c in enumerate(header)]
    names: dict[str, None] = {}
    for name in given:
        unique, copy = name, 1
        while unique in names or (copy > 1 and unique in given):
            copy += 1
            unique = f"{name}_{copy}"
        names[unique] = None
    return list(names)
