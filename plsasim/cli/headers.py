"""The names of the columns in a table that plsasim may have written."""

import csv
import json
import re
from contextlib import suppress
from pathlib import Path

LONGEST_HEADER = 4 << 20
LONGEST_ROW = 256 << 20
_FIRST_ROW = re.compile(rb'[^"\n]*(?:"[^"]*"[^"\n]*)*')


def read_header(path: Path) -> list[str] | None:
    """Its format is told by the content. None if it is not laid out as plsasim lays out tables."""
    with path.open("rb") as file, suppress(ValueError, RecursionError, csv.Error):
        start = file.read(4)
        file.seek(0)
        if start == b"PAR1":
            return _parquet_header(path)
        if start == b"[]\n":
            return []
        if start.startswith((b'[\n{"', b'{"')):
            file.seek(start.index(b"{"))
            return list(json.loads(file.readline(LONGEST_ROW).rstrip(b",\n")))
        found = _FIRST_ROW.match(file.read(LONGEST_HEADER))
        if found and not (line := found[0]).endswith(b"\r"):  # as a spreadsheet saves it
            separator = "\t" if b"\t" in re.sub(b'"[^"]*"', b"", line) else ","
            return next(csv.reader([line.decode("utf-8-sig")], delimiter=separator)) or None
    return None


def _parquet_header(path: Path) -> list[str] | None:
    from pyarrow import ArrowException
    from pyarrow.parquet import read_schema

    with path.open("rb") as file, suppress(ArrowException, OSError):
        return read_schema(file).names
    return None
