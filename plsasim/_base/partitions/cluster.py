"""Parts that stay on the workers of a Dask cluster. Dask does the scheduling and the moving."""

import asyncio
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from plsasim._base.partitions.parts import Hosts, Parts

try:
    import dask
    import distributed
except ImportError as error:
    raise ImportError("a cluster needs Dask: install plsasim with its extra, [dask]") from error

T = TypeVar("T")
R = TypeVar("R")

MOST_ATTEMPTS = 5
CONNECT_TIMEOUT = 10  # seconds
PROBE_TIMEOUT = 2
WAIT_FOR_A_WORKER = 120
_HEARTBEAT = 0.5  # seconds between looks at whether a busy host is still there
_LOOK_FOR_WORKERS = 10  # seconds between looks at whether any is left
_TIMEOUTS = TimeoutError, asyncio.TimeoutError  # two classes before Python 3.11


class HostLost(ConnectionError):
    def __str__(self) -> str:
        return "Dask workers keep being lost: see their logs, and whether they have enough memory"


@contextmanager
def connect(address: str) -> Iterator["distributed.Client"]:
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT)
    except OSError as error:
        raise ConnectionError(
            f"there is no Dask scheduler at {address}: start one with `dask scheduler`"
        ) from error
    except ValueError as error:
        raise ValueError(
            f"a scheduler's address is like tcp://10.0.0.1:8786, not {address!r} ({error})"
        ) from error
    with client, naming_losses(client):
        yield client


@contextmanager
def naming_losses(client: "distributed.Client") -> Iterator[None]:
    """Dask reports a loss in many ways, by whichever call meets it first."""
    try:
        yield
    except Exception as error:
        if client.status != "running":
            raise ConnectionError("lost the connection to the Dask scheduler") from error
        if isinstance(error, CancelledError | distributed.KilledWorker):
            raise HostLost from error
        raise


def current_client() -> "distributed.Client | None":
    try:
        return distributed.Client.current()
    except ValueError:
        return None


def worker_addresses(client: "distributed.Client") -> list[str]:
    while not (workers := sorted(client.nthreads())):
        warnings.warn(f"waiting up to {WAIT_FOR_A_WORKER} s for a Dask worker", stacklevel=2)
        try:
            # An adaptive cluster starts a worker only for a task that waits.
            distributed.wait(client.submit(int, pure=False), WAIT_FOR_A_WORKER)
        except _TIMEOUTS as error:
            raise ConnectionError(
                "the Dask cluster has no workers: start one with `dask worker`"
            ) from error
    return workers


def smallest_worker(client: "distributed.Client") -> tuple[int, int]:
    """The fewest threads that a worker has, and the least memory; 0 if there is no limit."""
    worker_addresses(client)
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    limits = [worker["memory_limit"] for worker in workers if worker["memory_limit"]]
    return min((worker["nthreads"] for worker in workers), default=1), min(limits, default=0)


@contextmanager
def talking_directly(client: "distributed.Client") -> Iterator[None]:
    """Unless the user has chosen, counters bypass the scheduler if the workers can be reached."""

    async def reach(worker: str) -> None:
        comm = await distributed.comm.connect(worker, PROBE_TIMEOUT, **client.connection_args)
        await comm.close()

    chosen, workers = client.direct_to_workers, worker_addresses(client)
    if chosen is None:
        with suppress(OSError):
            for worker in workers:
                client.sync(reach, worker)
            client.direct_to_workers = True
    try:
        yield
    finally:
        client.direct_to_workers = chosen


def persevere(job: Callable[[], R], loss: type[BaseException] = CancelledError) -> R:
    for _ in range(MOST_ATTEMPTS - 1):
        try:
            return job()
        except loss:
            time.sleep(_HEARTBEAT)  # for the scheduler to learn of the loss
    return job()


class WorkerParts(Parts[T]):
    """Dask makes a lost part again from its sources."""

    is_local = False

    def __init__(self, client: "distributed.Client", futures: list[Any], n_hosts: int) -> None:
        # The number of hosts stays as it began: it decides the order in which votes are summed.
        self.client, self.futures, self._n_hosts = client, futures, n_hosts

    @classmethod
    def spread(
        cls, client: "distributed.Client", partitions: Sequence[Any], n_hosts: int
    ) -> "WorkerParts[Any]":
        """Compute Dask's delayed partitions, with neighbours on one worker where that is free."""
        workers, futures = worker_addresses(client), list[Any]()
        for worker, chosen in zip(
            workers, np.array_split(range(len(partitions)), len(workers)), strict=True
        ):
            own = [partitions[number] for number in chosen]
            futures += (
                client.compute(own, workers=[worker], allow_other_workers=True) if own else []
            )
        return cls(client, futures, n_hosts)

    @classmethod
    def sent(
        cls, client: "distributed.Client", parts: Parts[Any], n_hosts: int
    ) -> "WorkerParts[Any]":
        """Copies of this machine's parts. If one is lost, all have to be sent again."""
        workers, futures = worker_addresses(client), []
        with _keeping(client, workers):
            for number, part in enumerate(parts):
                worker = workers[number * len(workers) // len(parts)]
                try:
                    futures += client.scatter([part], workers=[worker], hash=False, timeout=5)
                except (OSError, KeyError, *_TIMEOUTS) as error:
                    raise CancelledError(f"lost {worker}") from error
        return cls(client, futures, n_hosts)

    def __len__(self) -> int:
        return len(self.futures)

    def __iter__(self) -> Iterator[T]:
        return map(_result, self.futures)

    def only(self, number: int) -> "WorkerParts[T]":
        return WorkerParts(self.client, [self.futures[number]], 1)

    def map(self, work: Callable[..., R], *each: Iterable[Any]) -> Iterator[R]:
        waiting = deque(self.derive(work, *each).futures)
        while waiting:
            yield _result(waiting.popleft())

    def derive(
        self, work: Callable[..., R], *each: Iterable[Any], memory: int | None = None
    ) -> "WorkerParts[R]":
        shared = _share(self.client, work)
        futures = [  # ahead of the reading of later partitions, whose text would pile up
            self.client.submit(_apply, shared, part, _Opaque(own), pure=False, priority=1)
            for part, *own in zip(self.futures, *each, strict=True)
        ]
        return WorkerParts(self.client, futures, self._n_hosts)

    def hosted(self, make: Callable[[Iterable[T], int], Any], costs: Sequence[float]) -> Hosts:
        middles = (np.cumsum(costs) - np.divide(costs, 2)) / max(sum(costs), 1)
        firsts = middles.searchsorted(np.arange(self._n_hosts) / self._n_hosts).tolist()
        workers, shared, actors = worker_addresses(self.client), _share(self.client, make), {}
        bounds = sorted({*firsts, len(self)})
        kept = _keeping(self.client, workers[: len(bounds) - 1])
        for number, (first, end) in enumerate(pairwise(bounds)):
            actors[first] = self.client.submit(
                _Host,
                shared,
                self.futures[first:end],
                first,
                actor=True,
                pure=False,
                workers=[workers[number % len(workers)]],
                allow_other_workers=True,
            )
        return _WorkerHosts(actors, kept)

    def persevere(self, job: Callable[[], R]) -> R:
        return persevere(job, HostLost)


class WorkQueue(Generic[T, R]):
    """`work` on a stream of items, with enough of them out at once to keep all workers busy."""

    def __init__(self, client: "distributed.Client", work: Callable[[T], R]) -> None:
        self._client, self._work, self._waiting = client, _share(client, work), deque[Any]()
        self._depth = 2 * len(worker_addresses(client)) * smallest_worker(client)[0]

    def put(self, item: T) -> None:
        with _any_size():
            future = self._client.submit(_apply_to_item, self._work, _Opaque(item), pure=False)
        self._waiting.append(future)

    def results(self, *, all_of_them: bool) -> Iterator[R]:
        """In order: the oldest while too many are out."""
        while len(self._waiting) > (0 if all_of_them else self._depth):
            yield _result(self._waiting.popleft())


def _result(future: Any) -> Any:
    """Dask would wait for ever once the last worker has gone."""
    while not future.done():
        try:
            distributed.wait(future, _LOOK_FOR_WORKERS)
        except _TIMEOUTS:
            worker_addresses(future.client)
    return future.result()


def _keeping(client: "distributed.Client", workers: list[str]) -> ExitStack:
    """Until this is closed, an adaptive cluster does not retire these workers as idle."""
    stack = ExitStack()
    for worker in workers:
        stack.callback(client.submit(_stay, workers=[worker], pure=False, priority=2).release)
    return stack


def _stay() -> None:
    """A task that takes no thread, and lasts until its client drops it or goes."""
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    distributed.secede()
    while task.state != "cancelled" and worker.status.name in ("running", "paused"):
        time.sleep(_HEARTBEAT)


def _any_size() -> Any:
    return dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})


def _share(client: "distributed.Client", work: Callable[..., Any]) -> Any:
    """Send a function and its data once. As a task, it can be made again if it is lost."""
    with _any_size():
        return client.submit(partial(_Opaque, work), pure=False, priority=1)


class _Opaque:
    """Keeps Dask from searching a value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _apply(work: _Opaque, part: Any, own: _Opaque) -> Any:
    return work.value(part, *own.value)


def _apply_to_item(work: _Opaque, item: _Opaque) -> Any:
    return work.value(item.value)


class _Host:
    def __init__(self, make: _Opaque, parts: list[Any], first: int) -> None:
        self._host, self._n_calls = make.value(parts, first), 0

    def call(self, number: int, method: str, arguments: _Opaque) -> _Opaque:
        if number != self._n_calls:  # Dask has made the host again, without its state
            raise HostLost
        self._n_calls += 1
        try:
            return _Opaque((getattr(self._host, method)(*arguments.value), None))
        except Exception as error:
            return _Opaque((None, error))


class _WorkerHosts(Hosts):
    def __init__(self, futures: dict[int, Any], kept: ExitStack) -> None:
        self._kept = kept
        self.local, self.firsts, self._futures = None, list(futures), list(futures.values())
        self._actors = list(map(_result, self._futures))
        self._n_calls = [0] * len(futures)

    def call(self, method: str, *arguments: Any, only: int | None = None) -> Iterator[Any]:
        calls = deque[tuple[int, Any]]()
        for host in range(len(self._actors)) if only is None else [only]:
            try:
                remote = self._actors[host].call
            except RuntimeError as error:
                raise HostLost from error
            calls.append((host, remote(self._n_calls[host], method, _Opaque(arguments))))
            self._n_calls[host] += 1
        return (self._answer(*calls.popleft()) for _ in range(len(calls)))

    def close(self) -> None:
        # Dask's calls leave reference cycles, which would keep the hosts until the next collection.
        for future in self._futures:
            if future.client.status == "running":
                future.cancel()
        self._actors, self._futures = [], []
        self._kept.close()

    def _answer(self, host: int, call: Any) -> Any:
        while self._futures[host].status == "finished":
            try:
                value, error = call.result(timeout=_HEARTBEAT).value
            except _TIMEOUTS:
                continue
            except Exception as cause:  # Dask's own: the host's come back as values
                raise HostLost from cause
            if error is not None:
                raise error
            return value
        raise HostLost
