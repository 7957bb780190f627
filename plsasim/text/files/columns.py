"""The ids, labels and other values that came with the documents."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any

PENDING_ROWS = 512
PLAIN = {str, int, float, bool, type(None)}

# What JSON lacks is stored as {tag: plain value}. A datetime is also a date, so it comes first.
TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "duration": (timedelta, lambda t: (t.days, t.seconds, t.microseconds), lambda t: timedelta(*t)),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "object": (dict, lambda mapping: _tag(list(mapping.items())), dict),
}


class Columns(Mapping[str, list[Any]]):
    """A read-only mapping from a column's name to its values, one a document, None if missing.

    Values are held as packed text, so each look-up builds a new list: keep it while you need it.
    """

    def __init__(self) -> None:
        self._packed: dict[str, bytearray] = {}  # JSON values, each followed by a comma
        self._n_packed = 0
        self._pending: list[dict[str, Any]] = []

    @property
    def n_rows(self) -> int:
        return self._n_packed + len(self._pending)

    def __getitem__(self, name: str) -> list[Any]:
        return _parse(b"[" + self._flushed()[name][:-1] + b"]")

    def __contains__(self, name: object) -> bool:
        return name in self._flushed()

    def __iter__(self) -> Iterator[str]:
        return iter(self._flushed())

    def __len__(self) -> int:
        return len(self._flushed())

    def __repr__(self) -> str:
        return f"Columns({list(self)}, n_rows={self.n_rows})"

    def select(self, rows: list[int]) -> "Columns":
        chosen = Columns()
        chosen._n_packed = len(rows) if self.n_rows else 0
        for name, values in self.items() if rows else ():
            chosen._packed[name] = bytearray(_dump(_tag([values[i] for i in rows]))[1:-1] + b",")
        return chosen

    def to_bytes(self) -> bytes:
        """A line with the number of rows and the names, then a line of values for each column."""
        return b"\n".join([_dump([self.n_rows, *self]), *self._flushed().values()])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Columns":
        columns = cls()
        try:
            header, *lines = bytes(data).split(b"\n")
            n_rows, *names = _parse(header)
            columns._n_packed = n_rows
            columns._packed = dict(zip(names, map(bytearray, lines), strict=True))
            if type(n_rows) is not int or n_rows < 0 or len(columns) != len(names):
                raise ValueError("bad header")
            for name, line in zip(names, lines, strict=True):
                if type(name) is not str or line[-1:] != b"," or len(columns[name]) != n_rows:
                    raise ValueError(f"column {name!r} is incomplete")
        except (ValueError, TypeError, KeyError, ArithmeticError, RecursionError) as error:
            raise ValueError(f"the saved columns are damaged: {error}") from error
        return columns

    def _append(self, row: dict[str, Any]) -> None:
        self._pending.append(row)
        if len(self._pending) >= PENDING_ROWS:
            self._flushed()

    def _flushed(self) -> dict[str, bytearray]:
        if rows := self._pending:
            for name in dict.fromkeys(chain.from_iterable(rows)):
                if name not in self._packed:
                    self._packed[name] = bytearray(b"null,") * self._n_packed
            for name, packed in self._packed.items():
                packed += _dump(_tag([row.get(name) for row in rows]))[1:-1] + b","
            self._n_packed += len(rows)
            self._pending = []
        return self._packed


def _tag(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value if PLAIN.issuperset(map(type, value)) else list(map(_tag, value))
    if type(value) in PLAIN:
        return value
    for tag, (kind, encode, _) in TAGGED.items():
        if isinstance(value, kind):
            return {tag: encode(value)}
    return str(value)


def _untag(tagged: dict[str, Any]) -> Any:
    ((tag, value),) = tagged.items()
    return TAGGED[tag][2](value)


def _dump(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "surrogatepass")


def _parse(data: bytes) -> Any:
    return json.loads(data.decode("utf-8", "surrogatepass"), object_hook=_untag)
