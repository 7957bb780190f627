"""Result tables as Excel workbooks."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from plsasim.text.files.values import Column, Parts, Table, as_text, count_rows, rounded

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL = 32_767  # in UTF-16 code units
MAX_EXACT = 10**15  # Excel keeps 15 digits
FIRST_EXACT_YEAR = 1901  # Excel has no earlier dates, and a 29 February 1900
CHUNK_ROWS = 1000
DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def write_xlsx(path: Path, sheets: dict[str, Parts]) -> None:
    layouts = {title: _Layout(parts) for title, parts in sheets.items()}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        for title, parts in sheets.items():
            _write_sheet(book, title, parts, layouts[title])
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps


class _Layout:
    """What a sheet must know of all its rows before it takes the first."""

    def __init__(self, parts: Parts) -> None:
        self.n_rows = 0
        self.shares: dict[str, bool] = {}
        n_cells: dict[str, int] = {}
        for table in parts:
            self.n_rows += count_rows(table)
            for name, values in table.items():
                cells = _cells(values)
                self.shares[name] = self.shares.get(name, True) and _holds_shares(name, cells)
                n_cells[name] = max([n_cells.get(name, 1), *map(len, _long_texts(cells).values())])
        _check_size(self.n_rows, MAX_ROWS, "rows")
        _check_size(max(map(len, n_cells)), MAX_CELL // 2, "characters in a column's name")
        _check_size(sum(n_cells.values()), MAX_COLUMNS, "columns")
        self._overflow: dict[str, list[str]] = {name: [] for name in n_cells}
        for name, size in n_cells.items():
            for number in range(2, size + 1):
                more = f"{name} (part {number})"
                while more in n_cells:
                    more += "_"
                self._overflow[name].append(more)
        head: dict[str, Any] = defaultdict(list)
        for table in parts:
            for name, cells in self.fitted(table).items():
                head[name] += _listed(cells[:CHUNK_ROWS])
            if count_rows(head) >= CHUNK_ROWS:
                break
        self.widths = {name: _width(name, cells[:CHUNK_ROWS]) for name, cells in head.items()}

    def fitted(self, table: Table) -> Table:
        """The table in values that a cell holds exactly. Long texts go on in columns at the end."""
        fitted = {name: _cells(values) for name, values in table.items()}
        for name, more in self._overflow.items():
            if more:
                fitted |= {column: [None] * count_rows(table) for column in more}
                for row, texts in _long_texts(fitted[name]).items():
                    for column, text in zip([name, *more], texts, strict=False):
                        fitted[column][row] = text
        return fitted


def _cells(values: Column) -> Column:
    return values if isinstance(values, np.ndarray) else list(map(_cell, values))


def _long_texts(cells: Column) -> dict[int, list[str]]:
    rows = enumerate(cells if isinstance(cells, list) else ())
    return {row: _parts(c) for row, c in rows if isinstance(c, str) and len(c) > MAX_CELL // 2}


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(
            f"an xlsx sheet holds {limit:,} {unit} and this table needs {size:,}; "
            "write .csv or .parquet instead"
        )


def _cell(value: Any) -> Any:
    if isinstance(value, int):
        exact = abs(value) < MAX_EXACT
    elif isinstance(value, float):
        exact = math.isfinite(value)
    else:
        exact = type(value) in DATE_FORMATS and getattr(value, "tzinfo", None) is None
        exact = exact and getattr(value, "year", FIRST_EXACT_YEAR) >= FIRST_EXACT_YEAR
    return value if exact else as_text(value) or None


def _parts(text: str) -> list[str]:
    has_pairs = len(text.encode("utf-16-le")) > 2 * len(text)
    size = MAX_CELL // 2 if has_pairs else MAX_CELL
    return [text[start : start + size] for start in range(0, len(text), size)]


def _write_sheet(book: Workbook, title: str, parts: Parts, layout: _Layout) -> None:
    sheet = book.add_worksheet(title)
    header = book.add_format({"bold": True, "bottom": 1, "bg_color": "#F2F2F2"})
    share = book.add_format({"num_format": "0.0%"})
    dates = {kind: book.add_format({"num_format": code}) for kind, code in DATE_FORMATS.items()}
    styles = [share if layout.shares.get(name) else None for name in layout.widths]

    def write_text(row: int, column: int, text: str, *style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # the library takes this for XML
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *style)
        else:
            sheet.write_string(row, column, text, *style)

    for column, (name, width) in enumerate(layout.widths.items()):
        sheet.set_column(column, column, width)
        write_text(0, column, name, header)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, layout.n_rows, len(styles) - 1)
    rows = chain.from_iterable(map(_rows, map(layout.fitted, parts)))
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                write_text(row, column, cell)
            elif isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, float | int):
                sheet.write_number(row, column, cell, styles[column])
            elif cell is not None:
                sheet.write_datetime(row, column, cell, dates[type(cell)])


def _rows(table: Table) -> Iterator[tuple[Any, ...]]:
    for start in range(0, count_rows(table), CHUNK_ROWS):
        chunk = [_listed(values[start : start + CHUNK_ROWS]) for values in table.values()]
        yield from zip(*chunk, strict=True)


def _listed(values: Column) -> list[Any]:
    if isinstance(values, list):
        return values
    return np.where(np.isfinite(values), rounded(values), np.array(None)).tolist()


def _holds_shares(name: str, values: Column) -> bool:
    if isinstance(values, np.ndarray):
        return not ((values < 0) | (values > 1.001)).any()
    return "share" in name.lower() and all(isinstance(v, float) and 0 <= v <= 1 for v in values)


def _width(name: str, sample: Column) -> int:
    lengths = [6 if isinstance(value, float) else len(as_text(value)) for value in sample]
    return min(max(len(name) + 4, 9, 2 + max(lengths, default=0)), 70)
