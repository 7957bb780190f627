"""An Excel workbook around rows that are already XML.

XlsxWriter makes every part but the cells, for it takes several microseconds over each.
"""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range

FORMATS: dict[Any, dict[str, Any]] = {
    "header": {"bold": True, "bottom": 1, "bg_color": "#F2F2F2"},
    "share": {"num_format": "0.0%"},
    datetime: {"num_format": "yyyy-mm-dd hh:mm:ss"},
    date: {"num_format": "yyyy-mm-dd"},
    time: {"num_format": "hh:mm:ss"},
}
Styles = dict[Any, str]  # for each of FORMATS, the attribute that gives it to a cell


class Sheet(NamedTuple):
    widths: list[int]
    n_rows: int  # below the header
    rows: Callable[[Styles], Iterable[str]]  # the cells of each row, from the header on


def write_workbook(path: Path, sheets: dict[str, Sheet]) -> None:
    parts = {f"xl/worksheets/sheet{n}.xml": sheet for n, sheet in enumerate(sheets.values(), 1)}
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        ZipFile(_empty_workbook(sheets)) as empty,
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as book,
    ):
        for name in empty.namelist():
            if name in parts:
                # From a file, whose size is known: some readers refuse a needless Zip64 header.
                _fill(Path(scratch, "sheet"), empty.read(name).decode(), parts[name])
                book.write(Path(scratch, "sheet"), name)
            else:
                book.writestr(name, empty.read(name))


def _empty_workbook(sheets: dict[str, Sheet]) -> BytesIO:
    """Each sheet has one row, with a blank cell in each of the formats."""
    with Workbook(file := BytesIO(), {"in_memory": True}) as book:
        formats = list(map(book.add_format, FORMATS.values()))
        for title, (widths, n_rows, _) in sheets.items():
            sheet = book.add_worksheet(title)
            for column, width in enumerate(widths):
                sheet.set_column(column, column, width)
            for column, format in enumerate(formats):
                sheet.write_blank(0, column, None, format)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, n_rows, len(widths) - 1)
    return file


def _fill(path: Path, empty: str, sheet: Sheet) -> None:
    head, blanks, tail = re.split("</?sheetData>", empty)
    styles = dict(zip(FORMATS, re.findall(r' s="\d+"', blanks), strict=True))
    extent = xl_range(0, 0, sheet.n_rows, len(sheet.widths) - 1)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(re.sub('(?<=<dimension ref=")[^"]*', extent, head) + "<sheetData>")
        rows = enumerate(sheet.rows(styles), 1)
        file.writelines(f'<row r="{number}">{cells}</row>' for number, cells in rows)
        file.write("</sheetData>" + tail)
