"""From the cells of a CSV file or a sheet to records: the header, the title, the empty rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, zip_longest
from typing import Any

from plsasim.io.records import Input, Record, take_sample
from plsasim.io.text_column import (
    NAME_WORDS,
    OPTION,
    Naming,
    NoTextColumnError,
    count_words,
    named_column,
    naming,
)

Cells = list[Any]

HEAD_ROWS = 30  # the header is among these
NAME_CHARS = 250
NUMBER_OR_DATE = re.compile(r"[\s+-]*\d[\d\s.,:/TZ+-]*(?i:[ap]m)?\s?([A-Z]{3,4}[\d:+-]*)?")
QUALTRICS = re.compile(r"""\{["']ImportId["']:""")  # opens the third row of its header
SURVEYMONKEY = ("Response", "Open-Ended Response")  # in the second
TOTAL = re.compile(r"\s*((grand )?totals?|итого|всего):?\s*", re.IGNORECASE)


def is_filled(cell: Any) -> bool:
    return cell is not None and not (isinstance(cell, str) and (not cell or cell.isspace()))


def best_name(cells: Cells, source: Input) -> Naming:
    names = [cell for cell in cells if isinstance(cell, str)]
    if source.marks and not source.wanted and named_column(names, source.marks):
        return Naming.SURE
    return max((naming(name, source.wanted) for name in names), default=Naming.NONE)


def looks_like_names(cells: Cells) -> bool:
    return not any(_is_value(cell) or count_words(cell) > NAME_WORDS for cell in cells)


def _is_number(cell: Any) -> bool:
    return bool(NUMBER_OR_DATE.fullmatch(cell)) if isinstance(cell, str) else cell is not None


def _is_value(cell: Any) -> bool:
    return (isinstance(cell, str) and len(cell) > NAME_CHARS) or _is_number(cell)


def _is_marked(cells: Cells) -> bool:
    """Whether a survey's header ends with this row."""
    if cells and not is_filled(cells[0]):
        return any(cell in SURVEYMONKEY for cell in cells) and not any(map(_is_number, cells))
    return bool(cells and QUALTRICS.match(str(cells[0])))


def _above_numbers(cells: Cells, body: list[Cells]) -> Cells:
    """Its cells that head a column of numbers or dates; none, if it has such a value itself."""
    if not body or any(map(_is_number, cells)):
        return []
    columns = zip(cells, zip_longest(*body), strict=False)
    return [cell for cell, below in columns if sum(map(_is_number, below)) > 0.8 * len(body)]


def find_header(head: list[Cells], source: Input) -> int | None:
    """The first filled row, unless it is a title or a note above the row that names the columns."""
    # The first column counts even if blank, as it is above a data frame's index.
    widths = [1 + sum(map(is_filled, cells[1:])) for cells in head]
    filled = [index for index, cells in enumerate(head) if any(map(is_filled, cells))]
    header = filled[0] if filled else None
    for rank, index in enumerate(filled[1:HEAD_ROWS], 1):
        cells, above, below = head[index], filled[:rank], filled[rank + 1 :]
        if any(map(_is_value, cells)) and not _is_asking(cells):
            continue
        name, old_name = best_name(cells, source), best_name(head[header or 0], source)
        widest, after_gap = max(widths[row] for row in above), above[-1] < index - 1
        if _is_marked(cells) or (below and QUALTRICS.match(str(head[below[0]][0]))):
            break
        if not (name or looks_like_names(cells) or _is_asking(cells)):
            continue
        if widths[index] <= widest:
            lone = widest == 1 and rank == 1
            is_alone = name > best_name([cell for row in below for cell in head[row]], source)
            found = (
                name > old_name
                and (after_gap or lone or (rank == 1 and is_alone))
                and name >= (Naming.USUAL if lone else Naming.SURE)
            )
        elif name > old_name or name == Naming.SURE:
            found = True
        else:
            heads_a_table = 2 * sum(widths[row] > 1 for row in below) > len(below)
            is_title = after_gap or widest == 1 or _are_groups(head[above[-1]], cells)
            found = is_title and heads_a_table and old_name < Naming.SURE
        header = index if found else header
    return header


def _is_asking(cells: Cells) -> bool:
    """Whether it has several questions, and no number or date."""
    n_questions = sum("?" in cell for cell in cells if isinstance(cell, str))
    return n_questions > 1 and not any(map(_is_number, cells))


def _are_groups(above: Cells, cells: Cells) -> bool:
    """Whether the row above names groups of these columns, as merged cells do."""
    return all(map(is_filled, cells)) and 2 * sum(map(is_filled, above)) <= len(cells)


def read_grid(rows: Iterable[tuple[int, Cells]], source: Input) -> Iterator[Record]:
    """Records for the numbered rows below the header."""
    rows = iter(rows)
    first = next((row for row in rows if any(map(is_filled, row[1]))), None)
    if first is None:
        return
    head = [first, *take_sample(rows, HEAD_ROWS)]
    head = head[find_header([cells for _, cells in head], source) :]
    header, *body = (cells for _, cells in head)
    n_headers = _count_headers(header, body, source, head[0][0])
    names = _names(header if n_headers else [None] * len(header), body[: n_headers - 1], source)
    source.header = names
    width, needed = len(header), max(i + 1 for i, cell in enumerate(header) if is_filled(cell))
    # A column with neither a name nor values is left out, until it has a value.
    columns = zip(names, zip_longest(header, *body), strict=False)
    unused = [name for name, cells in columns if not any(map(is_filled, cells))]
    held = None  # a row of totals, which is not a document if it is the last
    for number, cells in chain(head[n_headers:], rows):
        # A lone "" in a file of one column is how programs write a missing text.
        if not any(map(is_filled, cells)) and not (cells == [""] and width == 1):
            continue
        if len(cells) < needed or (len(cells) > width and any(map(is_filled, cells[width:]))):
            raise ValueError(
                f"{source.place(number)}: the row has {len(cells)} cell{'s' * (len(cells) > 1)} "
                f"where the header has {width}; a text that holds a separator or a line "
                "break must be in double quotes"
            )
        if cells == header and n_headers and width > 1:  # files that were joined by `cat`
            continue
        values = [None if cell == "" else cell for cell in cells] if "" in cells else cells
        row = dict(zip(names, values, strict=False))
        for key in unused:
            if not is_filled(row.get(key)):
                row.pop(key, None)
        if held:
            yield held
        held = (number, row) if width > 1 and _is_total(values) else None
        if not held:
            yield number, row


def _is_total(cells: Cells) -> bool:
    is_named = isinstance(cells[0], str) and TOTAL.fullmatch(cells[0])
    return bool(is_named) and {_is_number(c) for c in cells[1:] if is_filled(c)} == {True}


def _count_headers(header: Cells, body: list[Cells], source: Input, number: int) -> int:
    """How many rows the header takes: none if its first is a document."""
    second, *rest = body or [[]]
    if rest and rest[0] and QUALTRICS.match(str(rest[0][0])):
        return 3
    # A second row of names or units stands above numbers, and has none.
    above = _above_numbers(second, rest)
    labels = set(filter(is_filled, above))
    are_units = labels and labels == set(filter(is_filled, second))
    has_no_ids = len(above) > 2 and not is_filled(second[0]) and not labels
    if _is_marked(second) or len(labels) > 1 or are_units or has_no_ids:
        return 2
    least = Naming.USUAL if _is_value(header[0]) else Naming.PARTLY
    heads = _above_numbers(header, body) + _above_numbers(header[:1], body)
    if best_name(header, source) >= least or any(map(is_filled, heads)):
        return 1
    # A sentence beside a number, or beside a label that comes again below, is not a header.
    others = [row for row in body if row != header]
    pairs = (pair for row in others for pair in zip(header, row, strict=False))
    repeats = any(is_filled(a) and a == b for a, b in pairs)
    if _is_asking(header) and not (repeats or any(map(_is_asking, body))):
        return 1
    if max(map(count_words, header)) > 1 and (any(map(_is_value, header)) or repeats):
        return 0
    words = [sum(map(count_words, cells[1:])) for cells in zip_longest(header, *body)]
    wordiest = header[words.index(max(words[: len(header)]))]
    if count_words(wordiest) > NAME_WORDS and not source.wanted:
        raise NoTextColumnError(
            f"{source.place(number)}: cannot tell whether {wordiest!r} is a column's name or a "
            f"document. If a name, give it as {OPTION}; if a document, add a header row"
        )
    return 1


def _names(header: Cells, more: list[Cells], source: Input) -> list[str]:
    """Distinct names. Under a question that spans columns, the second row names their parts."""
    tops = [str(cell).strip() if is_filled(cell) else "" for cell in header]
    parts = [str(c).strip() if is_filled(c) else "" for c in more[0]] if any(tops) and more else []
    spans: Iterator[str] = accumulate(tops, lambda before, top: top or before)
    names: dict[str, None] = {}
    for top, span, part in zip(tops, spans, [*parts, *[""] * len(tops)], strict=False):
        name = top or (f"{span} - {part}".strip("- ") if part else f"column_{len(names) + 1}")
        unique, copy = name, 1
        while unique in names or (copy > 1 and unique in tops):
            copy += 1
            unique = f"{name}_{copy}"
        names[unique] = None
        if top and part and part not in SURVEYMONKEY:
            source.questions[unique] = part
    return list(names)
