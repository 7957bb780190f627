"""A file's bytes in large blocks, decompressed if need be."""

import bz2
import lzma
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import IO, Any

from plsasim.text.files.pipes import arriving_blocks
from plsasim.text.files.sources import Source

BLOCK_BYTES = 1 << 20
BLOCKS_AHEAD = 8
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    rb"\x1f\x8b": partial(zlib.decompressobj, 16 + zlib.MAX_WBITS),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.BZ2Decompressor,
    rb"\xfd7zXZ\x00": lzma.LZMADecompressor,
}


def read_blocks(
    source: Source, before_waiting: Callable[[], None] | None = None
) -> Generator[bytes, None, None]:
    """Non-empty blocks. Compression is known by its signature, so it works in a pipe too.

    With `before_waiting`, a slow pipe gives shorter blocks, and that is called when it runs dry.
    """
    if source.path is None and (sys.stdin is None or not hasattr(sys.stdin, "buffer")):
        raise ValueError("standard input is not available: give a file")
    with source.path.open("rb") if source.path else nullcontext(sys.stdin.buffer) as file:
        if before_waiting and source.is_pipe():
            blocks = arriving_blocks(file, BLOCK_BYTES, before_waiting)
        else:
            blocks = _full_blocks(file)
        first = next(blocks, b"")
        blocks = filter(None, chain([first], blocks))
        for signature, decompressor in DECOMPRESSORS.items():
            if re.match(signature, first):
                unpacked = _decompress(blocks, decompressor, source)
                # A thread that waited on a pipe could not be stopped.
                yield from unpacked if source.is_pipe() else _read_ahead(unpacked)
                return
        yield from blocks


def _full_blocks(file: IO[bytes]) -> Iterator[bytes]:
    while len(block := file.read(BLOCK_BYTES)) == BLOCK_BYTES:
        yield block
    yield block


def _decompress(blocks: Iterable[bytes], new: Callable[[], Any], source: Source) -> Iterator[bytes]:
    """The standard file classes take the GIL back every 8 kB, which stalls a background thread."""
    stream = None
    output = bytearray()
    for data in blocks:
        # Several streams may follow one another, with zeros between them.
        while stream is not None or (data := data.lstrip(b"\0")):
            stream = stream or new()
            try:
                part = stream.decompress(data, BLOCK_BYTES)
            except (OSError, lzma.LZMAError, zlib.error) as error:
                raise ValueError(f"cannot decompress {source}: it is damaged ({error})") from error
            output += part
            if len(output) >= BLOCK_BYTES:
                yield bytes(output)
                output.clear()
            if stream.eof:
                data, stream = stream.unused_data, None
            elif len(part) < BLOCK_BYTES:
                break
            else:
                data = getattr(stream, "unconsumed_tail", b"")
    if stream is not None:
        raise ValueError(f"cannot decompress {source}: it is cut short; copy it again")
    if output:
        yield bytes(output)


def _read_ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Compute the next few blocks on a thread, which never waits for the consumer."""
    from concurrent.futures import ThreadPoolExecutor

    first = next(blocks, b"")
    if len(first) < BLOCK_BYTES:  # that was all of it
        yield from filter(None, [first])
        return
    pool = ThreadPoolExecutor(1, "plsasim-read")
    try:
        ahead = deque(pool.submit(next, blocks, b"") for _ in range(BLOCKS_AHEAD))
        yield first
        while block := ahead.popleft().result():
            ahead.append(pool.submit(next, blocks, b""))
            yield block
    finally:
        pool.shutdown(cancel_futures=True)
