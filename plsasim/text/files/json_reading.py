"""JSON Lines and JSON. One reader takes both, as people use either extension for either."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from plsasim.text.files.limits import TOO_DEEP
from plsasim.text.files.records import Record
from plsasim.text.files.text_column import count_words, fold, listed, naming

SPACE = re.compile(r"[\s\ufeff]*")  # files joined by `cat` keep their byte-order marks
ENVELOPE_KEYS = {"comment", "description", "message", "query"}  # an export says this of itself
LONGEST_TOKEN = 16  # an error this close to the end of the buffer may be a token cut in two


def looks_like_json(head: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*"', head) is not None


def read_json(pieces: Iterable[str], name: str, wanted: Sequence[str]) -> Iterator[Record]:
    scanner = _Scanner(pieces, name)
    values = scanner.items() if scanner.peek() == "[" else scanner.values()
    head = list(islice(values, 2))
    if len(head) == 1 and isinstance(head[0][1], dict):
        rows = _unwrap(head[0][1], name, wanted)
        if rows is not None:
            head = [(f"record {number}", row) for number, row in enumerate(rows, 1)]
    for place, value in chain(head, values):
        if isinstance(value, dict):
            yield place, value
        elif value is None or isinstance(value, str):
            yield place, value or ""
        else:
            raise ValueError(
                f'{name}, {place}: expected an object such as {{"text": "..."}} or a string, '
                f"not {_start_of(value)}"
            )


def _start_of(value: Any) -> str:
    """Without going to the bottom of it."""
    return "".join(islice(json.JSONEncoder(ensure_ascii=False).iterencode(value), 40))[:40]


def _unwrap(whole: dict[str, Any], name: str, wanted: Sequence[str]) -> list[Any] | None:
    """The rows inside a file's only object, or None if that object is itself a row."""
    parts = list(whole.values())
    lists = {key: part for key, part in whole.items() if isinstance(part, list)}
    tables = {key: part for key, part in lists.items() if part and isinstance(part[0], dict)}
    try:
        if {"columns", "data"} <= lists.keys() and "data" not in tables:  # pandas' "split"
            names = list(map(str, whole["columns"]))
            return [dict(zip(names, row, strict=True)) for row in whole["data"]]
        if len(lists) == len(parts) > 1 and not tables:  # {column: [values]}
            return [dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True)]
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name}: its rows or columns differ in length") from error
    if parts and all(isinstance(part, dict) for part in parts):
        by_column = any(naming(key, wanted) for key in whole)
        if by_column or all(key.isdecimal() for key in parts[0]):  # {column: {row: value}}
            labels = dict.fromkeys(chain.from_iterable(parts))
            return [{key: part.get(label) for key, part in whole.items()} for label in labels]
        return [{"id": key, **part} for key, part in whole.items()]  # {row: {column: value}}
    texts = [key for key, part in whole.items() if isinstance(part, str) and naming(key, wanted)]
    if texts and (wanted or not lists or not ENVELOPE_KEYS.issuperset(map(fold, texts))):
        return None
    if len(tables) > 1:
        raise ValueError(f"{name} holds several arrays ({listed(tables)}); save one to a file")
    if tables:
        return next(iter(tables.values()))
    if len(lists) == 1:
        ((key, values),) = lists.items()
        if count_words(values) == max(map(count_words, parts)):  # and so not a document's tags
            return [{key: value} for value in values]
    return None


class _Scanner:
    """Parses one value at a time from pieces of text, and knows the line that it is on."""

    def __init__(self, pieces: Iterable[str], name: str) -> None:
        self._pieces = iter(pieces)
        self._name = name
        self._decode = json.JSONDecoder().raw_decode
        self._buffer = ""
        self._at = 0
        self._line = 1

    def peek(self) -> str:
        """Skip white space and give the next character, or "" at the end."""
        while True:
            self._advance(SPACE.match(self._buffer, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._extend():
                return self._buffer[self._at : self._at + 1]

    def values(self) -> Iterator[tuple[str, Any]]:
        while self.peek():
            yield self._value()

    def items(self) -> Iterator[tuple[str, Any]]:
        """The items of the array that starts here."""
        self._at += 1
        while self.peek() != "]":
            yield self._value()
            if self.peek() == ",":
                self._at += 1
            elif self.peek() != "]":
                raise self._error("expected ',' or ']'")
        self._at += 1
        if self.peek():
            raise self._error("more follows the array; a line should hold an object or a string")

    def _value(self) -> tuple[str, Any]:
        while True:
            try:
                value, end = self._decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos > len(self._buffer) - LONGEST_TOKEN
                later = self._buffer.count("\n", self._at, error.pos)
                if (near_end or error.msg.startswith("Unterminated")) and self._extend():
                    continue
                where = f", noticed on line {self._line + later}" if later else ""
                raise self._error(error.msg.removesuffix(" at") + where) from None
            except RecursionError:
                raise ValueError(f"{self._name}, line {self._line}: {TOO_DEEP}") from None
            except ValueError as error:
                raise self._error(str(error)) from None
            place = f"line {self._line}"
            self._advance(end)
            return place, value

    def _advance(self, end: int) -> None:
        self._line += self._buffer.count("\n", self._at, end)
        self._at = end

    def _extend(self) -> bool:
        """At least double what is unread, so that a huge value costs linear time."""
        parts = [self._buffer[self._at :]]
        added = 0
        while added <= len(parts[0]) and (piece := next(self._pieces, None)) is not None:
            parts.append(piece)
            added += len(piece)
        self._buffer, self._at = "".join(parts), 0
        return added > 0

    def _error(self, cause: str) -> ValueError:
        return ValueError(f"{self._name}, line {self._line}: this is not valid JSON ({cause})")
