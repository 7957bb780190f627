"""Result tables as Excel workbooks."""

import math
from datetime import date, datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from plsasim.text.files.values import Column, Table, as_text, count_rows, rounded

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL = 32_767  # in UTF-16 code units
MAX_EXACT = 10**15  # Excel keeps 15 digits
FIRST_EXACT_YEAR = 1901  # Excel has no earlier dates, and a 29 February 1900
CHUNK_ROWS = 1000
DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def write_xlsx(path: Path, sheets: dict[str, Table]) -> None:
    sheets = {title: _fitted(table) for title, table in sheets.items()}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        for title, table in sheets.items():
            _write_sheet(book, title, table)
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(f"cannot write the workbook: {error}") from error


def _fitted(table: Table) -> Table:
    """The table in values that a cell holds exactly. Long texts go on in columns at the end."""
    _check_size(count_rows(table), MAX_ROWS, "rows")
    fitted: Table = {}
    overflow: Table = {}
    for name, values in table.items():
        _check_size(len(name), MAX_CELL // 2, "characters in a column's name")
        fitted[name] = cells = (
            values if isinstance(values, np.ndarray) else list(map(_cell, values))
        )
        for row, cell in enumerate(cells if isinstance(cells, list) else ()):
            if isinstance(cell, str) and len(cell) > MAX_CELL // 2:
                cells[row], *rest = _parts(cell)
                for number, part in enumerate(rest, 2):
                    more = f"{name} (part {number})"
                    while more in table:
                        more += "_"
                    if more not in overflow:
                        _check_size(len(table) + len(overflow) + 1, MAX_COLUMNS, "columns")
                        overflow[more] = [None] * len(cells)
                    overflow[more][row] = part
    _check_size(len(table), MAX_COLUMNS, "columns")
    return fitted | overflow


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


def _write_sheet(book: Workbook, title: str, table: Table) -> None:
    sheet = book.add_worksheet(title)
    header = book.add_format({"bold": True, "bottom": 1, "bg_color": "#F2F2F2"})
    share = book.add_format({"num_format": "0.0%"})
    dates = {kind: book.add_format({"num_format": code}) for kind, code in DATE_FORMATS.items()}
    styles = [share if _holds_shares(name, values) else None for name, values in table.items()]

    def write_text(row: int, column: int, text: str, *style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # the library takes this for XML
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *style)
        else:
            sheet.write_string(row, column, text, *style)

    for column, (name, values) in enumerate(table.items()):
        sheet.set_column(column, column, _width(name, values))
        write_text(0, column, name, header)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, count_rows(table), len(table) - 1)
    for start in range(0, count_rows(table), CHUNK_ROWS):
        chunk = [_listed(values[start : start + CHUNK_ROWS]) for values in table.values()]
        for row, cells in enumerate(zip(*chunk, strict=True), start + 1):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    write_text(row, column, cell)
                elif isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell)
                elif isinstance(cell, float | int):
                    sheet.write_number(row, column, cell, styles[column])
                elif cell is not None:
                    sheet.write_datetime(row, column, cell, dates[type(cell)])


def _listed(values: Column) -> list[Any]:
    if isinstance(values, list):
        return values
    return np.where(np.isfinite(values), rounded(values), np.array(None)).tolist()


def _holds_shares(name: str, values: Column) -> bool:
    if isinstance(values, np.ndarray):
        return not ((values < 0) | (values > 1.001)).any()
    return "share" in name.lower() and all(isinstance(v, float) and 0 <= v <= 1 for v in values)


def _width(name: str, values: Column) -> int:
    sample = [] if isinstance(values, np.ndarray) else values[:CHUNK_ROWS]
    lengths = [6 if isinstance(value, float) else len(as_text(value)) for value in sample]
    return min(max(len(name) + 4, 9, 2 + max(lengths, default=0)), 70)
