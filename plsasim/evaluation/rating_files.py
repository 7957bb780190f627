"""Reading a rating sheet as a person has filled it in, and its key."""

import re
from collections.abc import Container, Sequence

from plsasim._base.storage.atomic import PathLike
from plsasim.io.columns import Columns
from plsasim.io.reading import read_documents
from plsasim.io.values import as_text

KEY_COLUMNS = ("item", "model", "topic", "terms")
NAME = "name (if the terms make a topic)"
MARK = "good topic? (yes or no)"
SHEET_COLUMNS = ("item", "terms", NAME, MARK)

# Not "x", which is a tick to some people and a cross to others.
_YES = {"yes", "y", "+", "1", "1.0", "true", "ok", "good", "✓", "✔", "да", "д", "истина"}
_NO = {"no", "n", "-", "–", "—", "−", "0", "0.0", "false", "bad", "✗", "нет", "н", "ложь"}
_NO_NAME = _NO | {"?", "--", "none", "n/a", "junk", "reject"}


def read_key(path: PathLike) -> dict[str, tuple[str, int]]:
    rows = _read_rows(path, KEY_COLUMNS[:3], "a rating key", None)
    if not all(topic.isdecimal() for *_, topic in rows) or len({r[0] for r in rows}) < len(rows):
        raise ValueError(f"the key {path} has been changed: each row needs a new item and a topic")
    return {item: (model, int(topic)) for item, model, topic in rows}


def read_sheet(
    path: PathLike, items: Container[str], encoding: str | None
) -> tuple[dict[str, bool], dict[str, str]]:
    """The verdicts and the names. Without a mark, a name accepts a topic and "-" rejects it."""
    marks, names, seen = {}, {}, set()
    for item, name, mark in _read_rows(path, ("item", "name", "good"), "a rating sheet", encoding):
        item = item.lower()
        if not (name or mark or item in items):
            continue  # a note below the table
        if item not in items:
            raise ValueError(f"{path} rates {item!r}, which the key lacks: is it this sheet's key?")
        if item in seen:
            raise ValueError(f"{path} has {item} twice: give each rater's sheet as its own file")
        seen.add(item)
        if mark and _word(mark) not in _YES | _NO:
            raise ValueError(f"{path} marks {item} as {mark!r}: write yes or no")
        if name and _word(name) not in _NO_NAME:
            names[item] = name
        if mark or name:
            marks[item] = _word(mark) in _YES if mark else item in names
    if not marks:
        raise ValueError(f"{path} has no ratings: give each topic a name, or yes or no, and save")
    return marks, names


def _word(answer: str) -> str:
    return answer.casefold().lstrip("'").rstrip(".!")


def _read_rows(
    path: PathLike, wanted: Sequence[str], what: str, encoding: str | None
) -> list[tuple[str, ...]]:
    """The cells of the columns whose headers start with the `wanted` words."""
    columns = Columns()
    list(read_documents(path, text_column="terms", encoding=encoding, columns=columns))
    cells = []
    for word in wanted:
        headers = [name for name in columns if re.match(rf"\W*{word}", name, re.IGNORECASE)]
        if len(headers) != 1:
            raise ValueError(
                f"{path} is not {what}: it needs one column whose header starts with {word!r}, "
                f"and has {len(headers)}"
            )
        cells.append([as_text(value).strip() for value in columns[headers[0]]])
    return list(zip(*cells, strict=True))
