"""A progress bar on standard error, drawn only on a terminal and only for work that lasts."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

DELAY_SECONDS = 0.25
_terminal = Lock()  # one bar at a time, whatever the nesting and the threads


def _leave_bar_to_parent() -> None:
    """A bar stands in for standard error, behind a lock that no thread of a child would release."""
    if _terminal.locked():  # and so it stays: children draw none
        sys.stderr = getattr(sys.stderr, "rich_proxied_file", sys.stderr)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_bar_to_parent)


@contextmanager
def progress(
    description: str, total: int | None = None, *, show: bool = True
) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number of steps done so far."""
    if not (show and sys.stderr is not None and sys.stderr.isatty()):
        yield lambda done: None
        return
    start = time.monotonic()
    draw: Callable[[int], None] | None = None
    with ExitStack() as stack:

        def report(done: int) -> None:
            nonlocal draw
            if time.monotonic() - start > DELAY_SECONDS and _terminal.acquire(blocking=False):
                stack.callback(_terminal.release)
                draw = stack.enter_context(_bar(description, total))
            if draw:
                draw(done)

        yield report


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    count = "{task.completed:,}" + (f" of {total:,}" if total else "")
    with Progress(
        description,
        BarColumn(),
        count,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)
