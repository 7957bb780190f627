"""From blocks of bytes to text and lines."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

ENCODINGS = ["utf_16", "utf_32", "cp1252", "cp1251"]
OVERRIDE = "name its encoding with encoding= (--encoding)"
SAMPLE_CHARS = 4096
CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")


class NotTextError(ValueError):
    """The file is a picture, a PDF, an archive or the like."""


def decode(blocks: Iterable[bytes], encoding: str | None, name: str) -> Iterator[str]:
    """Pieces of text with no byte-order mark, in which every line ends with "\\n"."""
    pieces = filter(None, _decode(blocks, encoding, name))
    first = next(pieces, "").lstrip("\ufeff")
    head = first[:SAMPLE_CHARS]
    if head.startswith(("%PDF-", "{\\rtf")) or len(CONTROL.findall(head)) > 2 + len(head) // 50:
        raise _not_text(name)
    yield first
    yield from pieces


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
    text = codecs.utf_8_decode(block, "replace", False)[0]
    n_invalid = text.count("\ufffd")
    if 2 * n_invalid <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    from charset_normalizer import from_bytes

    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        sample = block[:4]
    else:  # the words that tell the code pages apart, which the rest would drown
        sample = b" ".join([word for word in block.split() if not word.isascii()][:SAMPLE_CHARS])
    match = from_bytes(sample, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    if (best := match.best()) is None:
        raise _not_text(name)
    return best.encoding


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
