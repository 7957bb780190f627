"""Result tables as Excel workbooks."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from plsasim.text.files.text_writing import formatted_rows
from plsasim.text.files.values import Column, Parts, Table, as_text, count_rows
from plsasim.text.files.xlsx_package import Sheet, Styles, write_workbook

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL = 32_767  # in UTF-16 code units
MAX_EXACT = 10**15  # Excel keeps 15 digits
FIRST_EXACT_YEAR = 1901  # Excel has no earlier dates, and a 29 February 1900
DAY_ZERO = datetime(1899, 12, 30)
SAMPLE_ROWS = 1000  # that set the widths
# Excel spells what XML cannot hold as _x001F_, and so the underscore of text that looks like that.
UNSPELLABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}[_\x00-\x1f\ufffe\uffff])"
)


def write_xlsx(path: Path, tables: dict[str, Parts]) -> None:
    sheets = {}
    for title, parts in tables.items():
        layout = _Layout(parts)
        rows = partial(_rows, parts, layout)
        sheets[title] = Sheet(list(layout.widths.values()), layout.n_rows, rows)
    write_workbook(path, sheets)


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
                head[name] += _listed(cells[:SAMPLE_ROWS])
            if count_rows(head) >= SAMPLE_ROWS:
                break
        self.widths = {name: _width(name, cells[:SAMPLE_ROWS]) for name, cells in head.items()}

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
        exact = type(value) in (datetime, date, time) and getattr(value, "tzinfo", None) is None
        exact = exact and getattr(value, "year", FIRST_EXACT_YEAR) >= FIRST_EXACT_YEAR
    return value if exact else as_text(value) or None


def _parts(text: str) -> list[str]:
    has_pairs = len(text.encode("utf-16-le")) > 2 * len(text)
    size = MAX_CELL // 2 if has_pairs else MAX_CELL
    return [text[start : start + size] for start in range(0, len(text), size)]


def _rows(parts: Parts, layout: _Layout, styles: Styles) -> Iterator[str]:
    number_styles = {
        name: styles["share"] * layout.shares.get(name, False) for name in layout.widths
    }

    def cells(name: str, values: list[Any]) -> list[str]:
        return [_cell_xml(value, number_styles[name], styles) for value in values]

    def numbers(names: list[str], rows: list[bytes]) -> list[str]:
        template = "".join(f"<c{number_styles[name]}><v>%s</v></c>" for name in names)
        filled = (template % tuple(row.decode().split(",")) for row in rows)
        return [row.replace("<v>null</v>", "") for row in filled]

    yield "".join(_text_xml(name, styles["header"]) for name in layout.widths)
    for table in map(layout.fitted, parts):
        yield from map("".join, chain.from_iterable(formatted_rows(table, cells, numbers)))


def _cell_xml(value: Any, number_style: str, styles: Styles) -> str:
    if value is None:
        return "<c/>"
    if isinstance(value, str):
        return _text_xml(value)
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if isinstance(value, float | int):
        return f"<c{number_style}><v>{value:.16G}</v></c>"
    return f"<c{styles[type(value)]}><v>{_days(value):.16G}</v></c>"


def _text_xml(text: str, style: str = "") -> str:
    text = UNSPELLABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))
    return f'<c{style} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _days(value: date | time) -> float:
    if isinstance(value, time):
        value = datetime.combine(DAY_ZERO, value)
    elif not isinstance(value, datetime):
        value = datetime.combine(value, time())
    return (value - DAY_ZERO) / timedelta(days=1)


def _listed(values: Column) -> list[Any]:
    if isinstance(values, list):
        return values
    return np.where(np.isfinite(values), values, np.array(None)).tolist()


def _holds_shares(name: str, values: Column) -> bool:
    if isinstance(values, np.ndarray):
        return not ((values < 0) | (values > 1.001)).any()
    return "share" in name.lower() and all(isinstance(v, float) and 0 <= v <= 1 for v in values)


def _width(name: str, sample: Column) -> int:
    lengths = [6 if isinstance(value, float) else len(as_text(value)) for value in sample]
    return min(max(len(name) + 4, 9, 2 + max(lengths, default=0)), 70)
