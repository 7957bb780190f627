"""The ids, labels and other values that came with the documents."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.scratch import Spool
from plsasim.io.records import Row, size_of

Part = tuple[int, dict[str, list[Any]]]  # some rows: their number, and each column's values
_Block = tuple[int, dict[str, tuple[int, int]]]  # the same, with where each is in the spool

BLOCK_ROWS = 512
BLOCK_BYTES = 1 << 20
HELD_BYTES = 64 << 20
LEAST_SELECTED_BYTES = 16 << 20  # `select` reads the blocks once for this much of its result

if TYPE_CHECKING:
    _Dict = object
else:
    _Dict = dict


class Columns(Mapping[str, list[Any]], _Dict):
    """A read-only mapping from a column's name to its values, one a document, None if missing.

    Values wait in a spool, on disk if they come to more than `limit` bytes, so each look-up builds
    a new list: keep it while you need it. It is a dict, whose own entries hold only the names,
    because pandas takes no other mapping for a table.
    """

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("columns are read-only: change a copy, such as dict(columns)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse
    __ne__ = object.__ne__

    def copy(self) -> dict[str, list[Any]]:
        return dict(self)

    def __or__(self, other: Any) -> Any:
        return dict(self) | other

    def __init__(self, limit: int = HELD_BYTES, parts: Iterable[Part] = ()) -> None:
        self.limit, self.n_rows = limit, 0
        self._spool = Spool(limit)  # which only this process ever sees
        self._blocks: list[_Block] = []
        self._pending: list[Row] = []
        self._pending_bytes = 0
        for n_rows, table in parts:
            self.n_rows += n_rows
            self._store(n_rows, table)

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self:
            raise KeyError(name)
        return [value for block in self._blocks for value in self._values(block, name)]

    def __contains__(self, name: object) -> bool:
        return name in self._flushed()

    def __iter__(self) -> Iterator[str]:
        return iter(self._flushed())

    def __len__(self) -> int:
        return len(self._flushed())

    def __repr__(self) -> str:
        return f"Columns({list(self)}, n_rows={self.n_rows})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (self.limit, list(self.parts()))

    def parts(self) -> Iterator[Part]:
        names = self._flushed()
        for block in self._blocks:
            yield block[0], {name: self._values(block, name) for name in names}

    def select(self, rows: Sequence[int] | NDArray[np.integer]) -> "Columns":
        chosen, names = Columns(self.limit), self._flushed()
        firsts = np.cumsum([0, *(n_rows for n_rows, _ in self._blocks)])
        row_bytes = 200 + self._spool.size // max(self.n_rows, 1) + 64 * len(names)
        n_at_once = 1 + max(self.limit, LEAST_SELECTED_BYTES) // row_bytes
        for start in range(0, len(rows) if names else 0, n_at_once):
            some, found = np.asarray(rows[start : start + n_at_once], np.int64), {}
            owners = firsts.searchsorted(some, "right") - 1
            for owner in np.unique(owners).tolist():
                table = {name: self._values(self._blocks[owner], name) for name in names}
                for row in some[owners == owner].tolist():
                    at = row - int(firsts[owner])
                    found[row] = {name: values[at] for name, values in table.items()}
            for row in some.tolist():
                chosen._append(found[row])
        chosen._flushed()
        return chosen

    def _values(self, block: _Block, name: str) -> list[Any]:
        n_rows, spans = block
        return pickle.loads(self._spool.view(*spans[name])) if name in spans else [None] * n_rows

    def _append(self, row: Row) -> None:
        self.n_rows += 1
        self._pending.append(row)
        self._pending_bytes += size_of(row)
        if len(self._pending) >= BLOCK_ROWS or self._pending_bytes >= BLOCK_BYTES:
            self._flushed()

    def _flushed(self) -> Any:
        """The names."""
        if rows := self._pending:
            self._pending, self._pending_bytes = [], 0
            names = dict.fromkeys(name for row in rows for name in row)
            self._store(len(rows), {name: [row.get(name) for row in rows] for name in names})
        return dict.keys(cast(Any, self))

    def _store(self, n_rows: int, table: dict[str, list[Any]]) -> None:
        spans = {}
        for name, values in table.items():
            start = self._spool.size
            self._spool.append(pickle.dumps(values))
            spans[name] = start, self._spool.size
        self._blocks.append((n_rows, spans))
        dict.update(cast(Any, self), dict.fromkeys(table))
