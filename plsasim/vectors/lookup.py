"""From a word as someone types it to its row."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._kernels.numbering import shared
from plsasim._kernels.spellings import WordRows, maybe_not_plain
from plsasim._kernels.tokenizer import normalize_form
from plsasim.text.languages.interface import fold

LONGEST_MISSPELLING = 40
_JOINT = re.compile(r"[\s_]")


class UnknownWordError(KeyError, ValueError):
    """The word has no vector."""

    def __str__(self) -> str:
        return str(self.args[0])


def plain(word: str) -> str:
    """As words of raw text are stored: normalised, in lower case, with single spaces."""
    return fold([" ".join(normalize_form(str(word)).split())])[0]


class WordIndex:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words if type(words) is list else list(map(str, words))  # for the kernels
        self.rows = WordRows(words)

    @cached_property
    def folded_rows(self) -> WordRows:
        """For each folded spelling, the first word that has it."""
        keys = fold(self.words)
        return self.rows if keys == self.words else WordRows(shared(keys, self.words))

    def find(self, word: str) -> int:
        """The row of the word as given; else ignoring case, ё, and "_" against " "; else -1."""
        if (row := self.rows.find(word)) >= 0:
            return row
        for key in (word, plain(word)):
            for spelling in (key, key.replace("_", " "), key.replace(" ", "_")):
                if (row := self.rows.find(spelling)) >= 0:
                    return row
        row = self.folded_rows.find(key)
        return row if row >= 0 else self.folded_rows.find(key.replace(" ", "_"))

    def find_all(self, words: Sequence[str | None]) -> NDArray[np.int32]:
        """`find` for each, and -1 for None. Most words of a text have no other spelling to try."""
        rows = self.rows.find_all(words)
        if rows.min(initial=0) >= 0:
            return rows
        places = maybe_not_plain(words, rows)
        rows = np.where(rows < 0, self.folded_rows.find_all(words), rows)
        doubtful = [str(words[i]) for i in places]
        keys = fold(list(map(normalize_form, doubtful)))
        for i, word, key in zip(places, doubtful, keys, strict=True):
            if key != word or _JOINT.search(key):
                rows[i] = self.find(word)
        return rows

    def suggest(self, word: str) -> list[str]:
        """The three commonest words that are one slip of the finger away."""
        slips = self._slips(plain(word)) if len(word) <= LONGEST_MISSPELLING else ()
        rows = sorted(set(map(self.rows.find, slips)) - {-1})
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
