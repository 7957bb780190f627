"""A file's bytes in large blocks, decompressed if need be."""

import io
import re
import select
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib import import_module
from typing import Any

from plsasim.io.sources import Source

BLOCK_BYTES = 1 << 20
SIGNATURE = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<lzma>\xfd7zXZ\x00)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
PATIENCE_SECONDS = 0.1
# The format is told from the first block, so that one waits longer, and for more than a header.
FIRST_PATIENCE_SECONDS, FIRST_LINES = 1.0, 3


def read_blocks(
    source: Source, before_waiting: Callable[[], None] | None = None
) -> Generator[bytes, None, None]:
    """Non-empty blocks. Compression is known by its signature, so it works in a pipe too.

    With `before_waiting`, a slow pipe gives shorter blocks, and that is called when it runs dry.
    """
    if source.path is None and not hasattr(sys.stdin, "buffer"):
        raise ValueError("standard input is not available: give a file")
    file: Any
    with (
        unpacking(source) if source.is_packed() else nullcontext(),
        source.path.open("rb") if source.path else nullcontext(sys.stdin.buffer) as file,
    ):
        file = file if hasattr(file, "peek") else io.BufferedReader(file)
        if packing := SIGNATURE.match(file.peek(10)):
            with unpacking(source), _decompressed(file, str(packing.lastgroup)) as unpacked:
                yield from iter(partial(unpacked.read, BLOCK_BYTES), b"")
                if file.read(1):  # bz2 and lzma stop in silence at a stream that begins badly
                    raise OSError("a later stream is invalid")
        elif before_waiting and source.is_pipe():
            yield from _arriving(file, before_waiting)
        else:
            yield from iter(partial(file.read, BLOCK_BYTES), b"")


@contextmanager
def unpacking(source: Source) -> Iterator[None]:
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except RuntimeError as error:  # a password, or a method that zipfile lacks
        raise ValueError(f"cannot unpack {source} ({error}): unpack it first") from error
    except Exception as error:  # each library has classes of its own
        cause = "cut short; copy it again" if isinstance(error, EOFError) else f"damaged ({error})"
        raise ValueError(f"cannot decompress {source}: it is {cause}") from error


def _decompressed(file: Any, module: str) -> Any:
    if module != "zstd":
        return import_module(module).open(file)
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    return zstd.open(file, options={zstd.DecompressionParameter.window_log_max: 31})  # for --long


def _arriving(file: Any, before_waiting: Callable[[], None]) -> Iterator[bytes]:
    """Full blocks or, when the writer falls behind, the whole lines so far."""
    block, n_lines = bytearray(), FIRST_LINES
    deadline = time.monotonic() + FIRST_PATIENCE_SECONDS
    while data := file.read1(BLOCK_BYTES - len(block)):
        block += data
        is_late = not _is_ready(file, deadline - time.monotonic())
        end = len(block) if len(block) >= BLOCK_BYTES else 0
        if is_late and block.count(b"\n") >= n_lines:
            end = end or block.rfind(b"\n") + 1
        if end:
            yield bytes(block[:end])
            del block[:end]
            n_lines, deadline = 1, time.monotonic() + PATIENCE_SECONDS
        if is_late:
            before_waiting()
    if block:
        yield bytes(block)


def _is_ready(file: Any, seconds: float) -> bool:
    try:
        return bool(select.select([file], [], [], max(seconds, 0))[0])
    except (OSError, ValueError):  # Windows cannot tell, so there the blocks are always full
        return True
