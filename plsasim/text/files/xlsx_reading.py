"""Excel and OpenDocument workbooks."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO, Any

from plsasim.text.files.grids import read_grid
from plsasim.text.files.limits import Limits
from plsasim.text.files.records import Record, take_sample
from plsasim.text.files.text_column import (
    NoTextColumnError,
    choose_text_columns,
    listed,
    naming,
)

OPTION = "sheet= (--sheet)"


def read_workbook(
    file: IO[bytes], name: str, wanted: Sequence[str], sheet: str | int | None, limits: Limits
) -> tuple[str, Iterator[Record]]:
    """The sheet's name for messages, and its records."""
    from inspect import signature

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    limits.check_unpacked(_unpacked_size(file), "the workbook")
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

    # A sheet of notes loses to a table, and a table to one that names its text column.
    ranked: dict[tuple[bool, bool], dict[str, tuple[str, Iterator[Record]]]] = {}
    errors: dict[int, NoTextColumnError] = {}
    for title, cells in sheets.items():
        where = f"{name}, sheet {title!r}"
        rows = (list(map(_value, row)) for row in (cells.iter_rows() if cells.height else ()))
        records = read_grid(enumerate(rows, 1), where, "row", wanted)
        try:
            if sample := take_sample(records):
                table = [row for _, row in sample if isinstance(row, dict)]
                named = bool(naming(choose_text_columns(table, wanted, where)[0], wanted))
                rank = (named, len(table[0]) > 1)
                ranked.setdefault(rank, {})[title] = where, chain(sample, records)
        except NoTextColumnError as error:
            errors[cells.height * cells.width] = error
    if errors and max(ranked, default=(False, False)) == (False, False):
        others = f". Or choose from the sheets {listed(titles)} with {OPTION}"
        raise NoTextColumnError(f"{errors[max(errors)]}{others * (len(titles) > 1)}")
    best = ranked[max(ranked)] if ranked else {"": (name, iter(()))}
    if len(best) > 1:
        raise ValueError(f"{name} has text in the sheets {listed(best)}; choose one with {OPTION}")
    return best.popitem()[1]


def _unpacked_size(file: IO[bytes]) -> int:
    """Without pictures and the like, which are not read."""
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(file) as archive:
            parts = archive.infolist()
    except (BadZipFile, NotImplementedError, ValueError):  # .xls, or damage for the reader to name
        return file.seek(0, os.SEEK_END)
    finally:
        file.seek(0)
    cells = (part for part in parts if re.search(r"sheets/|(?i:strings)|^content", part.filename))
    return sum(part.file_size for part in cells)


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
