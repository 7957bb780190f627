"""Commands that change one file take turns."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plsasim.cli.printing import remark


@contextmanager
def turn_to_change(target: Path) -> Iterator[None]:
    """The system frees the lock however its holder ends."""
    from filelock import FileLock, Timeout

    path = target.with_name(f".{target.name[:50]}.lock")
    lock = FileLock(path, mode=0o666)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        remark(f"Waiting for another command to finish with {target.name}.")
        lock.acquire()
    try:
        yield
    finally:
        # A waiter that then locks the deleted file starts again. Windows deletes it on release.
        with suppress(OSError):
            path.unlink()
        lock.release()
