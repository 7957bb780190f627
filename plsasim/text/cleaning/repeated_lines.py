"""Removing the lines that release 0.3.0 learnt with `mail=True`, for the files that it saved."""

import re
from hashlib import blake2b
from itertools import chain, compress, islice

from plsasim.text.cleaning.mail import MARKER_CHARS, WORD

MIN_WORDS_LEFT = 4
GREETING = re.compile(
    r"(hi|hello|hey|dear|good|здравствуйте|привет|добр\w+|уважаем\w+)\W*(\s\S+){0,2}$",
    re.IGNORECASE,
)


def remove_lines(hashes: frozenset[int], text: str) -> str:
    """If hardly anything else is there, the opening line stays."""
    lines = text.split("\n")
    keep = [_hash(line) not in hashes for line in lines]
    if all(keep):
        return text
    left = WORD.finditer("\n".join(compress(lines, keep)))
    if len(list(islice(left, MIN_WORDS_LEFT))) < MIN_WORDS_LEFT:
        worded = [at for at, line in enumerate(lines) if WORD.search(line)]
        opening = (at for at in worded if not GREETING.match(lines[at].strip()[:MARKER_CHARS]))
        for at in islice(chain(opening, worded), 1):
            keep[at] = True
    return "\n".join(compress(lines, keep))


def _hash(line: str) -> int:
    spelt = " ".join(line.casefold().split()).encode("utf-8", "surrogatepass")
    return int.from_bytes(blake2b(spelt, digest_size=8).digest(), "little")
