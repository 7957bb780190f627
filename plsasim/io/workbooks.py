"""Excel and OpenDocument workbooks."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from plsasim.io.grids import best_name, read_grid
from plsasim.io.limits import check_unpacked
from plsasim.io.records import Input, NotTextError, take_sample
from plsasim.io.text_column import Naming, NoTextColumnError, choose_text_columns, listed, naming
from plsasim.io.values import Parts, as_text, count_rows, rows_of

OPTION = "sheet= (--sheet)"
MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL = 32_767  # in UTF-16 code units
MAX_DIGITS = 15
FIRST_EXACT_YEAR = 1901  # Excel has no earlier dates, and a 29 February 1900
TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"
}  # fmt: skip


def read_workbook(file: IO[bytes], source: Input, sheet: str | int | None) -> Input:
    from inspect import signature

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    name, wanted = source.name, source.wanted
    check_unpacked(_unpacked_size(file), source.longest, f"{name}: the workbook")
    try:
        book = CalamineWorkbook.from_filelike(file)
        titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            titles = [_find_sheet(sheet, book.sheet_names, titles, name)]
        elif titles == ["Documents", "Topics"]:  # what `plsasim infer` wrote
            titles.pop()
        # Recent versions warn unless told, and the last for Python 3.10 has no such option.
        skip = {"load_merged_cells"} & signature(book.get_sheet_by_name).parameters.keys()
        options: dict[str, Any] = dict.fromkeys(skip, False)
        sheets = {title: book.get_sheet_by_name(title, **options) for title in titles}
    except CalamineError as error:
        raise ValueError(f"cannot read {name} as a workbook: {error}") from error
    if not (sheets := {title: cells for title, cells in sheets.items() if cells.height}):
        raise NotTextError(f"{name} is empty: there are no cells in {listed(titles)}")

    # A sheet of notes loses to a table, and a table to one that names its text column.
    ranked: dict[tuple[bool, bool], dict[str, Input]] = {}
    errors: dict[int, NoTextColumnError] = {}
    for title, cells in sheets.items():
        own = replace(source, name=f"{name}, sheet {title!r}", unit="row", questions={})
        records = read_grid(enumerate((list(map(_value, r)) for r in cells.iter_rows()), 1), own)
        try:
            if sample := take_sample(records):
                rows: list[Any] = [row for _, row in sample]
                is_named = best_name(list(rows[0]), own) == Naming.SURE and not wanted
                if not is_named:
                    text = choose_text_columns(rows, wanted, own.name, own.questions)[0]
                    is_named = bool(wanted or naming(text))
                own.records = chain(sample, records)
                ranked.setdefault((is_named, len(rows[0]) > 1), {})[title] = own
            else:
                source.header = own.header
        except NoTextColumnError as error:
            errors[cells.height * cells.width] = error
    if errors and max(ranked, default=(False, False)) == (False, False):
        others = f". Or choose from the sheets {listed(sheets)} with {OPTION}"
        raise NoTextColumnError(f"{errors[max(errors)]}{others * (len(sheets) > 1)}")
    best = ranked[max(ranked)] if ranked else {"": source}
    if len(best) > 1:
        raise ValueError(f"{name} has text in the sheets {listed(best)}; choose one with {OPTION}")
    return best.popitem()[1]


def _unpacked_size(file: IO[bytes]) -> int:
    """Without pictures and the like, which are not read."""
    size = file.seek(0, os.SEEK_END)
    # It may be .xls, or damaged in a way that the reader will name.
    with suppress(BadZipFile, NotImplementedError, ValueError), ZipFile(file) as archive:
        is_read = re.compile(r"sheets/|(?i:strings)|^content").search
        size = sum(part.file_size for part in archive.infolist() if is_read(part.filename))
    file.seek(0)
    return size


def _find_sheet(sheet: str | int, titles: list[str], visible: list[str], name: str) -> str:
    for title in titles:
        if isinstance(sheet, str) and title.strip().casefold() == sheet.strip().casefold():
            return title
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(visible):
        return visible[int(sheet) - 1]
    raise ValueError(
        f"{name} has no sheet {sheet!r}; give {OPTION} one of {listed(titles)}, "
        "or a number counted from 1"
    )


def _value(cell: Any) -> Any:
    """A workbook holds every number as a float, but the id 7 should not become 7.0."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return int(cell)
    return None if cell == "" else cell


def write_workbook(path: Path, sheets: dict[str, Parts]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(str(path), {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        for title, parts in sheets.items():
            _write_sheet(book, book.add_worksheet(title), parts)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _write_sheet(book: Any, sheet: Any, parts: Parts) -> None:
    """Rows go to disk in order, so the header must first know of every text that overflows."""
    n_rows, sizes, shares = 0, dict[str, int](), dict[str, bool]()
    for table in parts:
        n_rows += count_rows(table)
        for name, values in table.items():
            is_list = isinstance(values, list)
            lengths = (len(as_text(v).encode("utf-16-le")) // 2 for v in values) if is_list else [6]
            sizes[name] = max(chain([sizes.get(name, 0)], lengths))
            shares[name] = shares.get(name, True) and _holds_shares(name, values)
    more = [
        (column, part)
        for column, size in enumerate(sizes.values())
        for part in range(1, -(-size // (MAX_CELL - 1)) if size > MAX_CELL else 0)
    ]
    header = list(sizes)
    header += [f"{header[column]} (part {part + 1})" for column, part in more]
    for size, limit, unit in (n_rows, MAX_ROWS, "rows"), (len(header), MAX_COLUMNS, "columns"):
        if size > limit:
            raise ValueError(
                f"an xlsx sheet holds {limit:,} {unit} and this table needs {size:,}; "
                "write .csv or .parquet instead"
            )
    times = {kind: book.add_format({"num_format": text}) for kind, text in TIME_FORMATS.items()}
    percent = book.add_format({"num_format": "0.0%"})
    bold = book.add_format({"bold": True, "bottom": 1, "bg_color": "#F2F2F2"})
    for column, name in enumerate(header):
        width = min(max(len(name) + 4, 9, 2 + sizes.get(name, MAX_CELL)), 70)
        sheet.set_column(column, column, width, percent if shares.get(name) else None)
        _write_text(sheet, 0, column, name, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, n_rows, len(header) - 1)
    for number, row in enumerate((row for table in parts for row in rows_of(table, _cell)), 1):
        cells, pieces = list(row), {column: list(_pieces(row[column])) for column, _ in more}
        for column, part in more:
            cells[column] = pieces[column][0]
            cells.append(pieces[column][part] if part < len(pieces[column]) else None)
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                _write_text(sheet, number, column, cell)
            elif cell is not None:
                sheet.write(number, column, cell, times.get(type(cell)))


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _cell(value: Any) -> Any:
    """The value if a cell holds it exactly, and otherwise its text."""
    if isinstance(value, float):
        exact = math.isfinite(value)
    elif isinstance(value, int | Decimal):
        exact = Decimal(value).is_finite() and len(Decimal(value).as_tuple().digits) <= MAX_DIGITS
    else:
        exact = type(value) in TIME_FORMATS and getattr(value, "tzinfo", None) is None
        exact = exact and getattr(value, "year", FIRST_EXACT_YEAR) >= FIRST_EXACT_YEAR
        exact = exact and getattr(value, "days", 0) >= 0
    return value if exact else as_text(value) or None


def _pieces(cell: Any) -> Iterator[Any]:
    while (
        isinstance(cell, str)
        and len(units := cell[: MAX_CELL + 1].encode("utf-16-le")) > 2 * MAX_CELL
    ):
        yield (piece := units[: 2 * MAX_CELL].decode("utf-16-le", "ignore"))
        cell = cell[len(piece) :]
    yield cell


def _holds_shares(name: str, values: Any) -> bool:
    if not isinstance(values, list):
        return not ((values < 0) | (values > 1.001)).any()
    return "share" in name.lower() and all(isinstance(v, float) and 0 <= v <= 1 for v in values)
