"""Counting the frequent word sequences of every length."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.counting import tally
from plsasim._kernels.numbering import PairNumbers
from plsasim._kernels.runs import find_runs
from plsasim.phrases.patterns import Patterns, pattern_roles
from plsasim.text.corpus import Corpus


class Occurrences(NamedTuple):
    grams: NDArray[np.int32]
    firsts: NDArray[np.int64]  # the positions of the first and the last word
    lasts: NDArray[np.int64]


class Ngrams:
    """The sequences that occur `min_count` times, in runs whose neighbours fit `patterns`.

    Sequences are numbered by length, starting with all the lexicon's terms.
    """

    def __init__(
        self, corpus: Corpus, patterns: Patterns, min_count: int, max_words: int, n_threads: int
    ) -> None:
        lexicon, totals = corpus.lexicon, corpus.term_counts
        roles = pattern_roles(lexicon, lexicon.term_ids, patterns)
        for place in ("first", "second", "linked"):
            roles[place] *= totals[lexicon.term_ids] >= min_count
        self._positions, grams, goes_on = find_runs(corpus.tokens, corpus.offsets, roles, n_threads)
        self._terms = lexicon.terms
        self._levels: list[tuple[NDArray[np.int32], NDArray[np.intp]]] = []
        counts, parts, size = [totals], [np.full((len(totals), 2), -1, np.int32)], len(totals)
        # A sequence is the pair of the two that are one word shorter, and both must be frequent.
        starts = pairs = np.flatnonzero(goes_on)
        while len(pairs) and len(counts) < max_words:
            table = PairNumbers()
            numbers = table.number(grams[pairs], grams[1:][pairs])
            found = tally(numbers, len(table))
            frequent = found >= min_count
            counts.append(found[frequent])
            parts.append(table.pairs()[frequent])
            kept = frequent[numbers]
            grams = (frequent.cumsum(dtype=np.int32) + np.int32(size - 1))[numbers[kept]]
            starts = starts[kept]
            size += len(counts[-1])
            self._levels.append((grams, starts))
            pairs = np.flatnonzero(starts[1:] == starts[:-1] + 1)
            starts = starts[pairs]
        self.counts = np.concatenate(counts)
        self.lengths = np.repeat(np.arange(1, len(counts) + 1), list(map(len, counts)))
        self.without_last, self.without_first = np.concatenate(parts).T

    def __len__(self) -> int:
        return len(self.counts)

    def by_length(self) -> Iterator[tuple[int, NDArray[np.intp]]]:
        """Each length from 2 up, with its sequences."""
        for length in range(2, len(self._levels) + 2):
            yield length, np.flatnonzero(self.lengths == length)

    def occurrences(self) -> Iterator[Occurrences]:
        """Where the sequences of two or more words are, nested ones too, a length at a time."""
        for extra, (grams, starts) in enumerate(self._levels, 1):
            yield Occurrences(grams, self._positions[starts], self._positions[extra:][starts])

    def words(self, grams: NDArray[np.integer]) -> list[tuple[str, ...]]:
        """The terms of each sequence."""
        result: list[tuple[str, ...]] = [()] * len(grams)
        lengths = self.lengths[grams]
        for length in np.unique(lengths).tolist():
            rows = np.flatnonzero(lengths == length)
            parts = grams[rows, None]
            for _ in range(length - 1):
                parts = self.shorter(parts)
            columns = [map(self._terms.__getitem__, column) for column in parts.T.tolist()]
            for row, words in zip(rows.tolist(), zip(*columns, strict=True), strict=True):
                result[row] = words
        return result

    def shorter(self, parts: NDArray[np.integer]) -> NDArray[np.integer]:
        """From rows of a sequence's parts of one length, left to right, those one word shorter."""
        return np.hstack([self.without_last[parts], self.without_first[parts[:, -1:]]])
