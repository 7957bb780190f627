"""The ids, labels and other values that came with the documents."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from plsasim._base.pages import give_back, slices
from plsasim._base.scratch import Spool
from plsasim.text.budget import Budget

BLOCK_ROWS = 512
BLOCK_BYTES = 1 << 20
VALUE_BYTES = 64  # what Python takes for a value, besides its text
LEAST_SELECTED_BYTES = 16 << 20  # `select` reads the blocks once for this much of its result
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


if TYPE_CHECKING:
    _Dict = object
else:
    _Dict = dict


class _Block(NamedTuple):
    n_rows: int
    spans: dict[str, tuple[int, int]]  # where each column's values are in the data


class Columns(Mapping[str, list[Any]], _Dict):
    """A read-only mapping from a column's name to its values, one a document, None if missing.

    Values are held as packed text, on disk if they come to more than `limit` bytes, so each
    look-up builds a new list: keep it while you need it. It is a dict, whose own entries hold only
    the names, because pandas takes no other mapping for a table.
    """

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("columns are read-only: change a copy, such as dict(columns)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse
    __ne__ = object.__ne__

    def copy(self) -> dict[str, list[Any]]:
        return dict(self)

    def __or__(self, other: Any) -> Any:
        return dict(self) | other

    def __init__(self, limit: int | None = None) -> None:
        self._limit = Budget.of(None).columns if limit is None else limit
        # Blocks of rows. Each is a line with their number and the names of their columns, then
        # for each column a line of JSON values, each followed by a comma.
        self._data: Spool | NDArray[np.uint8] = Spool(self._limit)
        self._blocks: list[_Block] = []
        self._names: dict[str, None] = {}
        self._n_packed = 0
        self._pending: list[dict[str, Any]] = []
        self._pending_bytes = 0

    @property
    def n_rows(self) -> int:
        return self._n_packed + len(self._pending)

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self:
            raise KeyError(name)
        return list(chain.from_iterable(self._values(block, name) for block in self._blocks))

    def __contains__(self, name: object) -> bool:
        return name in self._flushed()

    def __iter__(self) -> Iterator[str]:
        return iter(self._flushed())

    def __len__(self) -> int:
        return len(self._flushed())

    def __repr__(self) -> str:
        return f"Columns({list(self)}, n_rows={self.n_rows})"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_array().tobytes(),)

    def parts(self) -> Iterator[tuple[int, dict[str, list[Any]]]]:
        """A few rows at a time: their number, and every column's values."""
        names = self._flushed()
        for block in self._blocks:
            yield block.n_rows, {name: self._values(block, name) for name in names}

    def select(self, rows: Sequence[int] | NDArray[np.integer]) -> "Columns":
        chosen, names = Columns(self._limit), self._flushed()
        if not self.n_rows:
            return chosen
        row_bytes = 1 + self._data.size // self.n_rows + VALUE_BYTES * len(names)
        n_at_once = 1 + max(self._limit, LEAST_SELECTED_BYTES) // row_bytes
        n_in_block = min(BLOCK_ROWS, 1 + BLOCK_BYTES // row_bytes)
        for first in range(0, len(rows), n_at_once):
            some = np.asarray(rows[first : first + n_at_once], np.int64)
            table = self._gather(some)
            for start in range(0, len(some), n_in_block):
                part = slice(start, start + n_in_block)
                chosen._pack(len(some[part]), {name: table[name][part] for name in names})
        return chosen

    def to_array(self) -> NDArray[np.uint8]:
        self._flushed()
        if not self._blocks:
            return np.frombuffer(_dump([0]), np.uint8)
        return self._data.array(np.uint8) if isinstance(self._data, Spool) else self._data

    @classmethod
    def from_bytes(cls, data: bytes | NDArray[np.uint8]) -> "Columns":
        """What `to_array` gave. It is checked, and not copied."""
        columns = cls()
        columns._data = np.frombuffer(data, np.uint8) if isinstance(data, bytes) else data
        try:
            columns._index(_lines(columns._data))
        except (ValueError, TypeError, KeyError, ArithmeticError, RecursionError) as error:
            raise ValueError(f"the saved columns are damaged: {error}") from error
        return columns

    def _index(self, lines: Iterator[tuple[int, int]]) -> None:
        for header in lines:
            n_rows, *names = _parse(self._read(*header))
            block = _Block(n_rows, dict(zip(names, lines, strict=False)))
            if type(n_rows) is not int or n_rows < 0 or len(block.spans) != len(names):
                raise ValueError("bad header")
            for name in names:
                if type(name) is not str or len(self._values(block, name)) != n_rows:
                    raise ValueError(f"column {name!r} is incomplete")
            self._note(block)

    def _gather(self, rows: NDArray[np.int64]) -> dict[str, list[Any]]:
        """Reads each block that is needed once, whatever the order of the rows."""
        table: dict[str, list[Any]] = {name: [None] * len(rows) for name in self._names}
        order = rows.argsort()
        firsts = np.cumsum([0, *(block.n_rows for block in self._blocks)])
        bounds = rows[order].searchsorted(firsts)
        for number in np.flatnonzero(np.diff(bounds)).tolist():
            block, places = self._blocks[number], order[bounds[number] : bounds[number + 1]]
            moves = list(
                zip(places.tolist(), (rows[places] - firsts[number]).tolist(), strict=True)
            )
            for name in block.spans:
                column, values = table[name], self._values(block, name)
                for place, row in moves:
                    column[place] = values[row]
        return table

    def _values(self, block: _Block, name: str) -> list[Any]:
        if name not in block.spans:
            return [None] * block.n_rows
        line = self._read(*block.spans[name])
        if line[-1:] != b",":
            raise ValueError(f"column {name!r} is incomplete")
        return _parse(b"[" + line[:-1] + b"]")

    def _read(self, start: int, end: int) -> bytes:
        if isinstance(self._data, Spool):
            return bytes(self._data.view(start, end))
        data = self._data[start:end].tobytes()
        if self._data.size > BLOCK_BYTES:
            give_back(self._data)
        return data

    def _append(self, row: dict[str, Any]) -> None:
        self._pending.append(row)
        self._pending_bytes += row_size(row)
        if len(self._pending) >= BLOCK_ROWS or self._pending_bytes >= BLOCK_BYTES:
            self._flushed()

    def _flushed(self) -> dict[str, None]:
        if rows := self._pending:
            self._pending, self._pending_bytes = [], 0
            names = dict.fromkeys(chain.from_iterable(rows))
            self._pack(len(rows), {name: [row.get(name) for row in rows] for name in names})
        return self._names

    def _pack(self, n_rows: int, table: dict[str, list[Any]]) -> None:
        assert isinstance(self._data, Spool)
        text = bytearray(b"\n" * bool(self._blocks) + _dump([n_rows, *table]))
        spans = {}
        for name, values in table.items():
            start = self._data.size + len(text) + 1
            text += b"\n" + _dump(_tag(values))[1:-1] + b","
            spans[name] = start, self._data.size + len(text)
        self._data.append(text)
        self._note(_Block(n_rows, spans))

    def _note(self, block: _Block) -> None:
        self._blocks.append(block)
        self._names.update(dict.fromkeys(block.spans))
        # Or json, for one, would take it to be empty.
        dict.update(cast(Any, self), dict.fromkeys(block.spans))
        self._n_packed += block.n_rows


def row_size(row: dict[str, Any]) -> int:
    """About how many bytes a row's values take."""
    size = 0
    for value in row.values():  # twice as fast as `sum` on a few values
        size += len(value) if type(value) is str else _size(value)
    return size


def _size(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):  # judged by a few items, as it may be an embedding
        return len(value) * sum(map(_size, value[:8])) // max(len(value[:8]), 1)
    return len(value) if isinstance(value, str | bytes) else VALUE_BYTES


def _lines(data: NDArray[np.uint8]) -> Iterator[tuple[int, int]]:
    breaks, start = [-1], 0
    for part in slices(data):
        breaks += (np.flatnonzero(part == ord("\n")) + start).tolist()
        start += len(part)
    return ((before + 1, end) for before, end in pairwise([*breaks, len(data)]))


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
