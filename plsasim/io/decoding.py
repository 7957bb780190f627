"""From blocks of bytes to text."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

from plsasim.io.blocks import BLOCK_BYTES
from plsasim.io.records import Input, NotTextError

OVERRIDE = "name its encoding with encoding= (--encoding)"


def decode(blocks: Iterable[bytes], encoding: str | None, source: Input) -> Iterator[str]:
    """Pieces of text with no byte-order mark, in which every line ends with "\\n"."""
    source.encoding = encoding or "utf-8"
    decoder = codecs.getincrementaldecoder(source.encoding)()
    newlines, line = io.IncrementalNewlineDecoder(None, translate=True), 1
    blocks = iter(blocks)
    for number, block in enumerate(chain(blocks, [b""])):
        # ASCII reads alike in all of them, so the choice waits for the first other byte.
        if encoding is None and (not block.isascii() or (b"\0" in block and not number)):
            if len(block) >= BLOCK_BYTES:  # that byte may be its last, and too little to judge by
                block += next(blocks, b"")
            encoding = source.encoding = _encoding_of(block, source.name)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = newlines.decode(decoder.decode(block, not block), not block)
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].count(b"\n")
            raise ValueError(
                f"{source.name}, line {line}: this is not valid {encoding}; repair the file, "
                f"or {OVERRIDE}"
            ) from error
        line += text.count("\n")
        yield text if number else text.lstrip("\ufeff")


def _encoding_of(block: bytes, name: str) -> str:
    text = codecs.utf_8_decode(block, "surrogateescape", len(block) < BLOCK_BYTES)[0]
    # chardet rules UTF-8 out for one damaged byte, and all the rest would then be misread.
    is_utf8 = _is_mostly_utf8(text)
    if b"\0" not in block:  # UTF-16 can pass for UTF-8, and cannot be cut into lines
        if is_utf8:
            return "utf-8"
        lines = block.splitlines(keepends=True)
        block = b"".join(line for line in lines if line.decode(errors="ignore").encode() != line)
    import chardet

    found = chardet.detect(block, max_bytes=len(block), prefer_superset=True, compat_names=False)
    if found["encoding"] is None:
        kind = f"not plain text or a table ({found['mime_type']})"
        raise NotTextError(f"{name} is {kind}; if it is text after all, {OVERRIDE}")
    is_wide = found["encoding"].startswith(("utf-16", "utf-32"))
    return "utf-8" if is_utf8 and not is_wide else found["encoding"]


def _is_mostly_utf8(text: str) -> bool:
    valid = text.encode(errors="ignore").decode()
    n_beyond_ascii = len(valid) - len(valid.encode("ascii", "ignore"))
    return text.startswith("\ufeff") or n_beyond_ascii >= len(text) - len(valid)
