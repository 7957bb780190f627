"""Result tables as CSV, TSV, JSON Lines and JSON, in chunks of UTF-8."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, groupby
from typing import Any, AnyStr

import numpy as np

from plsasim.text.files.values import Parts, Table, as_json, as_text, count_rows, rounded

CHUNK_ROWS = 512  # so that a chunk of 100 columns stays in the cache
# A spreadsheet evaluates a cell that starts like this, unless it is only a number.
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?")
NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # any of the separators, as Excel's depends on the locale


def delimited_chunks(parts: Parts, separator: str, *, header: bool = True) -> Iterator[bytes]:
    """Rows stay bytes: in a string, one Russian letter would widen all the digits beside it."""
    between, null = separator.encode(), ord("n")  # one byte is found faster than the word

    def numbers(names: list[str], rows: list[bytes]) -> list[bytes]:
        rows = [row.replace(b"null", b"") if null in row else row for row in rows]
        return rows if between == b"," else [row.replace(b",", between) for row in rows]

    for number, table in enumerate(parts):
        if header and not number:
            yield between.join(_cells(list(table))) + b"\n"
        for rows in formatted_rows(table, lambda name, values: _cells(values), numbers):
            yield b"\n".join([*(between.join(row) or b'""' for row in rows), b""])


def json_chunks(parts: Parts, *, as_array: bool) -> Iterator[bytes]:
    def cells(name: str, values: list[Any]) -> list[str]:
        key = as_json(name)
        return [f"{key}: {as_json(value)}" for value in values]

    def numbers(names: list[str], rows: list[bytes]) -> list[str]:
        template = ", ".join(as_json(name).replace("%", "%%") + ": %s" for name in names)
        return [template % tuple(row.decode().split(",")) for row in rows]

    before = "[\n"
    for rows in chain.from_iterable(formatted_rows(table, cells, numbers) for table in parts):
        objects = ["{" + ", ".join(row) + "}" for row in rows]
        yield (before + ",\n".join(objects) if as_array else "\n".join(objects) + "\n").encode()
        before = ",\n"
    if as_array:
        yield b"[]\n" if before == "[\n" else b"\n]\n"


def formatted_rows(
    table: Table,
    format_cells: Callable[[str, list[Any]], list[AnyStr]],
    format_numbers: Callable[[list[str], list[bytes]], list[AnyStr]],
) -> Iterator[Iterator[tuple[AnyStr, ...]]]:
    """Chunks of formatted rows. Neighbouring arrays are formatted at once, as one piece a row."""
    runs = groupby(table, lambda name: isinstance(table[name], np.ndarray))
    groups = [(is_array, list(names)) for is_array, names in runs]
    for start in range(0, count_rows(table), CHUNK_ROWS):
        pieces = []
        for is_array, names in groups:
            parts: list[Any] = [table[name][start : start + CHUNK_ROWS] for name in names]
            if is_array:
                pieces.append(format_numbers(names, _number_lines(np.column_stack(parts))))
            else:
                pieces.extend(map(format_cells, names, parts))
        yield zip(*pieces, strict=True)


def _number_lines(block: np.ndarray) -> list[bytes]:
    """A line of comma-separated numbers for each row, with "null" for NaN."""
    import orjson  # prints floats several times faster than Python does

    short = np.ascontiguousarray(rounded(block), dtype=np.result_type(block, np.float32))
    text, lines, start = orjson.dumps(short, option=orjson.OPT_SERIALIZE_NUMPY), [], len("[[")
    while (end := text.find(b"]", start)) >= 0:  # several times faster than `split`
        lines.append(text[start:end])
        start = end + len("],[")
    return lines


def _cells(values: list[Any]) -> list[bytes]:
    texts = [str(value) if type(value) in (str, int) else as_text(value) for value in values]
    # Each once, as labels and names repeat. The errors are those of `encodable`.
    cells = {text: _cell(text).encode(errors="backslashreplace") for text in set(texts)}
    return [cells[text] for text in texts]


def _cell(text: str) -> str:
    if FORMULA.match(text) and not NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
