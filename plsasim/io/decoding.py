"""From blocks of bytes to text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from plsasim.io.blocks import BLOCK_BYTES
from plsasim.io.records import Input, NotTextError

OVERRIDE = "name its encoding with encoding= (--encoding)"
# With rarer ones to choose from, chardet misreads one in ten English files with a few accents.
ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251
cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp850 cp866 koi8-r koi8-u iso8859-1
iso8859-2 iso8859-5 iso8859-7 mac-roman mac-cyrillic gb18030 big5hkscs cp932 euc_jis_2004
cp949"""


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
    """What chardet makes of it, unless it is UTF-8: one bad byte would get all of that misread."""
    text = codecs.utf_8_decode(block, "surrogateescape", len(block) < BLOCK_BYTES)[0]
    n_invalid = len(text) - len(text.encode(errors="ignore").decode())
    n_valid = len(text) - len(text.encode("ascii", "ignore")) - n_invalid
    is_utf8, has_nul = n_valid >= n_invalid, b"\0" in block
    if is_utf8 and not has_nul:
        return "utf-8"
    import chardet

    # Among many lines of ASCII, it would take a few of Russian for cp1252.
    lines = (line for line in block.splitlines(keepends=True) if not line.isascii())
    part = block if has_nul or block.startswith((b"\xff\xfe", b"\xfe\xff")) else b"".join(lines)
    found = chardet.detect(
        part, include_encodings=ENCODINGS.split(), prefer_superset=True, compat_names=False
    )
    # Exports leave NULs in text, for which chardet may call it binary.
    is_text = is_utf8 and block.strip(b"\0") and not re.search(rb"[\x01-\x08]", block)
    if is_text and "utf" not in str(found["encoding"]):
        return "utf-8"
    if found["encoding"] is None:
        kind = f"not plain text or a table ({found['mime_type']})"
        raise NotTextError(f"{name} is {kind}; if it is text after all, {OVERRIDE}")
    return found["encoding"]
