"""From blocks of bytes to text and lines."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from plsasim.text.files.blocks import BLOCK_BYTES

OVERRIDE = "name its encoding with encoding= (--encoding)"
SAMPLE_BYTES = 4096
TWO_LETTERS = re.compile(rb"[\xc0-\xff]{2}")
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")


class NotTextError(ValueError):
    """The file is a picture, a PDF, an archive or the like."""


def decode(blocks: Iterable[bytes], encoding: str | None, name: str) -> Iterator[str]:
    """Pieces of text with no byte-order mark, in which every line ends with "\\n"."""
    blocks = iter(blocks)
    first = next(blocks, b"")
    is_wide = encoding is not None and b"\0" in "a".encode(encoding)
    if not (is_wide or first.startswith(WIDE_MARKS)) and _is_binary(first[:SAMPLE_BYTES]):
        raise _not_text(name)
    pieces = filter(None, _decode(chain(filter(None, [first]), blocks), encoding, name))
    yield next(pieces, "").lstrip("\ufeff")
    yield from pieces


def _is_binary(head: bytes) -> bool:
    """A few control characters are allowed, as exports leave them in text."""
    return (
        head.startswith((b"%PDF-", b"{\\rtf")) or len(CONTROL.findall(head)) > 2 + len(head) // 50
    )


def _decode(blocks: Iterable[bytes], encoding: str | None, name: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    for block in chain(blocks, [b""]):
        # All the encodings agree on ASCII, so the choice waits for the first other byte.
        if encoding is None and not block.isascii():
            encoding = _encoding_of(block, name)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = newlines.decode(decoder.decode(block, not block), not block)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            raise ValueError(
                f"{name}, line {line}: this is not valid {encoding}; repair the file, or {OVERRIDE}"
            ) from error
        line += text.count("\n")
        yield text


def _encoding_of(block: bytes, name: str) -> str:
    """Bytes that are mostly well-formed UTF-8 are UTF-8; charset-normalizer chooses otherwise."""
    text = codecs.utf_8_decode(block, "replace", len(block) < BLOCK_BYTES)[0]
    n_invalid = text.count("\ufffd") - block.count("\ufffd".encode())
    is_utf8 = not n_invalid or 2 * n_invalid <= len(text) - len(text.encode("ascii", "ignore"))
    if is_utf8 and not block.startswith(WIDE_MARKS):
        return "utf-8"
    from charset_normalizer import from_bytes

    # A lone "£" or "à" is as tidy in either code page, but Russian letters come in words.
    possible = ["utf_16", "utf_32", "cp1252"] + ["cp1251"] * bool(TWO_LETTERS.search(block))
    sample = _sample(block)
    best = from_bytes(
        sample, cp_isolation=possible, threshold=100, preemptive_behaviour=False
    ).best()
    if best is None:
        raise _not_text(name)
    return best.encoding


def _sample(block: bytes) -> bytes:
    """The bytes that tell the encodings apart, which would drown in the rest of the block."""
    if block.startswith(WIDE_MARKS):
        return block[:4]
    runs = islice(re.finditer(rb"[\x80-\xff]{1,50}", block), 300)
    sample = b"".join(block[max(run.start() - 8, 0) : run.end() + 8] + b" " for run in runs)
    return sample * (1 + 400 // len(sample))  # the library gives up on a few words


def _not_text(name: str) -> NotTextError:
    return NotTextError(f"{name} is not plain text or a table; if it is text after all, {OVERRIDE}")


def split_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Lines without their ends. Only "\\n" ends one: a form feed or U+2028 is part of the text."""
    unfinished: list[str] = []
    for piece in pieces:
        *lines, tail = piece.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield from lines
        unfinished.append(tail)
    if last := "".join(unfinished):
        yield last
