"""From a word as someone types it to its row."""

import re
from collections.abc import Iterator
from itertools import repeat

from plsasim._base.caching import cached_property
from plsasim._kernels.tokenizer import normalize_form
from plsasim.text.language import fold

LONGEST_MISSPELLING = 40
_JOINT = re.compile(r"[\s_]")


class UnknownWordError(KeyError, ValueError):
    """The word has no vector."""

    def __str__(self) -> str:
        return str(self.args[0])


def plain(word: str) -> str:
    """As words of raw text are stored: normalised, in lower case, with single spaces."""
    return fold([" ".join(normalize_form(word).split())])[0]


class WordIndex:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.rows = dict(zip(words, range(len(words)), strict=True))

    def find(self, word: str) -> int:
        """The row of the word as given; else ignoring case, ё, and "_" against " "; else -1."""
        if (row := self.rows.get(word, -1)) >= 0:
            return row
        for key in (word, plain(word)):
            for spelling in (key, key.replace("_", " "), key.replace(" ", "_")):
                if (row := self.rows.get(spelling, -1)) >= 0:
                    return row
        return self._cased_rows.get(key, self._cased_rows.get(key.replace(" ", "_"), -1))

    def find_all(self, words: list[str]) -> list[int]:
        """`find` for each. Most words of a text have no other spelling to try."""
        rows = list(map(self.rows.get, words, repeat(-1)))
        missing = [i for i, row in enumerate(rows) if row < 0]
        for i, key in zip(missing, fold([normalize_form(words[i]) for i in missing]), strict=True):
            is_plain = key == words[i] and not _JOINT.search(key)
            rows[i] = self._cased_rows.get(key, -1) if is_plain else self.find(words[i])
        return rows

    def suggest(self, word: str) -> list[str]:
        """The three commonest words that are one slip of the finger away."""
        slips = self._slips(plain(word)) if len(word) <= LONGEST_MISSPELLING else ()
        rows = sorted(self.rows[slip] for slip in self.rows.keys() & slips)
        return [self.words[row] for row in rows[:3]]

    def _slips(self, word: str) -> Iterator[str]:
        for i in range(len(word) + 1):
            head, tail = word[:i], word[i:]
            yield head + tail[1:]
            yield head + tail[1:2] + tail[:1] + tail[2:]
            for letter in self._letters:
                yield head + letter + tail
                yield head + letter + tail[1:]

    @cached_property
    def _letters(self) -> list[str]:
        return sorted(filter(str.islower, set("".join(self.words[:2000]))))

    @cached_property
    def _cased_rows(self) -> dict[str, int]:
        """For each folded spelling, the first word that is written otherwise."""
        rows: dict[str, int] = {}
        for row, key in enumerate(fold(self.words)):
            if key != self.words[row]:
                rows.setdefault(key, row)
        return rows
