"""Cleaning mail and tickets: the lines that many documents share."""

import re
from array import array
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain, compress, islice

import numpy as np

from plsasim.io.columns import Columns
from plsasim.text.budget import Budget
from plsasim.text.grouping import HashGroups, first_of_kind
from plsasim.text.mail import MARKER_CHARS, WORD

HELD_BYTES = 4 << 20

# Lines are counted as rows of two hashes: the line's, made signed, and its document's, made odd.
_SIGN = 2**63
_ALONE = 0  # in place of a document that has only this line
_ITSELF = 2  # in a row that stands for a whole document
SUBJECT = re.compile(r"(re|fwd?|subject|тема):", re.IGNORECASE)
GREETING = re.compile(
    r"(hi|hello|hey|dear|good|здравствуйте|привет|добр\w+|уважаем\w+)\W*(\s\S+){0,2}$",
    re.IGNORECASE,
)


class RepeatedLines:
    """The lines, such as disclaimers and greetings, that many documents of a collection share."""

    MIN_DOCUMENTS = 5
    MIN_SHARE = 0.001
    MIN_WORDS_LEFT = 4

    def __init__(self, hashes: Iterable[int] | np.ndarray = ()) -> None:
        self.hashes = np.unique(np.fromiter(hashes, np.uint64))
        self._known = frozenset(self.hashes.tolist())

    @classmethod
    def learn(
        cls, texts: Iterable[str], budget: Budget | None = None
    ) -> tuple["RepeatedLines", Iterator[str]]:
        """Read `texts` once. Also gives the same texts back, from a temporary file."""
        budget = budget or Budget.of(None)
        spool, pairs = Columns(min(budget.columns, HELD_BYTES)), array("q")
        groups = HashGroups(2, min(budget.vocabulary, 16 * HELD_BYTES))
        for text in texts:
            spool._append({"text": text})
            hashes = frozenset(filter(None, map(_hash, text.split("\n"))))
            document = _ALONE if len(hashes) == 1 else hash(hashes) | 1
            for line in hashes:
                pairs.extend((line - _SIGN, document))
            if document != _ALONE:
                pairs.extend((hash(hashes), _ITSELF))
            if 8 * len(pairs) >= HELD_BYTES:
                groups.add(np.array(pairs, np.int64).reshape(-1, 2))
                pairs = array("q")
        groups.add(np.array(pairs, np.int64).reshape(-1, 2))
        n_documents, found = 0, [np.zeros((0, 2), np.int64)]
        for rows in groups:
            lines, documents = rows.T
            is_new = first_of_kind(lines, documents)  # copies of a document count once
            n_documents += int((is_new & (documents == _ITSELF)).sum())
            starts = np.flatnonzero(first_of_kind(lines))
            counts = np.add.reduceat(is_new * (documents & 1), starts)
            # A line that is often a whole document ("I forgot my password") is a message in itself.
            n_alone = np.add.reduceat(documents == _ALONE, starts, dtype=np.int64)
            common = (counts >= cls.MIN_DOCUMENTS) & (10 * n_alone < counts)
            found.append(np.column_stack([lines[starts], counts])[common])
        lines, counts = np.concatenate(found).T
        lines = lines[counts >= cls.MIN_SHARE * n_documents]
        replay = (text for _, part in spool.parts() for text in part["text"])
        return cls(line + _SIGN for line in lines.tolist()), replay

    def remove(self, text: str) -> str:
        """Drop the repeated lines. If hardly anything else is there, the opening line stays."""
        lines = text.split("\n")
        keep = [_hash(line) not in self._known for line in lines]
        if all(keep):
            return text
        left = WORD.finditer("\n".join(compress(lines, keep)))
        if len(list(islice(left, self.MIN_WORDS_LEFT))) < self.MIN_WORDS_LEFT:
            worded = [at for at, line in enumerate(lines) if WORD.search(line)]
            opening = (at for at in worded if not GREETING.match(lines[at].strip()[:MARKER_CHARS]))
            for at in islice(chain(opening, worded), 1):
                keep[at] = True
        return "\n".join(compress(lines, keep))


def _hash(line: str) -> int:
    """0 for a line that is never removed: one with no words, or a subject, which threads repeat."""
    line = " ".join(line.casefold().split())
    if not WORD.search(line) or SUBJECT.match(line):
        return 0
    digest = blake2b(line.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")
