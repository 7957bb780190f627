"""Reading a pipe without holding back what has already come through it."""

import select
import time
from collections.abc import Callable, Iterator
from typing import Any

PATIENCE_SECONDS = 0.1
# The format is told from the first block, so that one waits longer, and for more than a header.
FIRST_PATIENCE_SECONDS = 1.0
FIRST_LINES = 3


def arriving_blocks(file: Any, size: int, before_waiting: Callable[[], None]) -> Iterator[bytes]:
    """Blocks of `size` bytes or, when the writer falls behind, of the whole lines so far."""
    block, patience, n_lines = bytearray(), FIRST_PATIENCE_SECONDS, FIRST_LINES
    deadline = time.monotonic() + patience
    while True:
        is_late = not _is_ready(file, deadline - time.monotonic())
        end = size if len(block) >= size else 0
        if is_late and block.count(b"\n") >= n_lines:
            end = end or block.rfind(b"\n") + 1
        if end:
            yield bytes(block[:end])
            del block[:end]
            patience, n_lines = PATIENCE_SECONDS, 1
            deadline = time.monotonic() + patience
        if is_late:
            before_waiting()
        if not (data := file.read1(size - len(block))):
            break
        block += data
        if is_late:
            deadline = time.monotonic() + patience
    if block:
        yield bytes(block)


def _is_ready(file: Any, seconds: float) -> bool:
    try:
        return bool(select.select([file], [], [], max(seconds, 0))[0])
    except (OSError, ValueError):  # Windows cannot tell, so there the blocks are always full
        return True
