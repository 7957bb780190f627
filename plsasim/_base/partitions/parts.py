"""A collection in parts, worked on one at a time. `cluster.WorkerParts` is the same on Dask."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar

from plsasim._base.partitions.scratch import ScratchFile
from plsasim._base.runtime.aligned import LINE_BYTES

T = TypeVar("T")
R = TypeVar("R")


class Hosts:
    """Objects that keep state beside the parts that they were made from. Here there is one."""

    def __init__(self, host: Any) -> None:
        self.local = host
        self.firsts = [0]  # each host's first part

    def call(self, method: str, *arguments: Any, only: int | None = None) -> Iterator[Any]:
        """What the method returns on each host, in order, or on `only` that one."""
        return iter([getattr(self.local, method)(*arguments)])

    def close(self) -> None:
        self.local = None


class Parts(Generic[T]):
    """Parts stay in memory up to `memory` bytes, and the rest go to disk. A lone one stays.

    A part on disk keeps what is written into its arrays, and no other change.
    """

    is_local = True

    def __init__(self, parts: Iterable[T], memory: int | None = None) -> None:
        self._parts: list[T | _Shelved] = []
        parts = iter(parts)
        head = list(islice(parts, 2))
        if memory is None or len(head) < 2:
            self._parts += [*head, *parts]
            return
        file = ScratchFile()
        for part in chain((head.pop(0) for _ in range(2)), parts):
            buffers: list[pickle.PickleBuffer] = []
            skeleton = pickle.dumps(part, 5, buffer_callback=buffers.append)
            views = [memoryview(skeleton), *(buffer.raw() for buffer in buffers)]
            memory -= sum(view.nbytes for view in views)
            self._parts.append(part if memory >= 0 else _Shelved.put(file, views))
            del part, buffers, views  # before the next one is made

    def __len__(self) -> int:
        return len(self._parts)

    def __iter__(self) -> Iterator[T]:
        return (part.get() if isinstance(part, _Shelved) else part for part in self._parts)

    def map(self, work: Callable[..., R], *each: Iterable[Any]) -> Iterator[R]:
        """`work(part, ...)` for each part in order, with its own entry of each of `each`."""
        return map(work, self, *each)

    def derive(
        self, work: Callable[..., R], *each: Iterable[Any], memory: int | None = None
    ) -> "Parts[R]":
        """Like `map`, but the results stay where the parts are."""
        return Parts(self.map(work, *each), memory)

    def hosted(self, make: Callable[[Iterable[T], int], Any], costs: Sequence[float]) -> Hosts:
        """`make(some consecutive parts, the number of the first)` on each machine."""
        return Hosts(make(self, 0))

    def persevere(self, job: Callable[[], R]) -> R:
        """`job()`, begun again if it loses a host."""
        return job()


class _Shelved(NamedTuple):
    file: ScratchFile
    spans: list[tuple[int, int]]

    @classmethod
    def put(cls, file: ScratchFile, views: list[memoryview]) -> "_Shelved":
        return cls(file, [(file.append(view, LINE_BYTES), file.size) for view in views])

    def get(self) -> Any:
        """The part, with its arrays mapped. Only this process has ever seen the file."""
        first = self.spans[0][0]
        view = self.file.view(first, self.spans[-1][1], writable=True)
        skeleton, *buffers = (view[start - first : end - first] for start, end in self.spans)
        return pickle.loads(skeleton, buffers=buffers)
