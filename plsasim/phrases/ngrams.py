"""Counting the frequent word sequences of every length."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.pages import give_back
from plsasim._base.runtime.workers import map_ahead
from plsasim._kernels.bigrams import PairCounter
from plsasim._kernels.joining import PairJoiner
from plsasim._kernels.runs import drop_gaps, find_runs
from plsasim.phrases.batches import batches
from plsasim.phrases.patterns import Patterns, pattern_roles
from plsasim.text.corpus import Corpus
from plsasim.text.large.ragged import Batch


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
        self._corpus, self._roles, self._n_threads = corpus, roles, n_threads
        self._terms = lexicon.terms
        self._levels: list[PairJoiner] = []
        counts, parts = [totals], [np.full((len(totals), 2), -1, np.int32)]
        # A sequence is the pair of the two that are one word shorter, and both must be frequent.
        runs: list[Any] = list(batches(corpus))
        while len(counts[-1]) and len(counts) < max_words:
            counter = PairCounter()
            for i, grams in enumerate(map_ahead(self._advance, runs, n_threads)):
                runs[i] = grams
                counter.add(grams[:-1], grams[1:], len(counts[-1]))
            lefts, rights, found = counter.take_frequent(min_count)
            parts.append(np.column_stack([lefts, rights]) + sum(map(len, counts[:-1])))
            counts.append(found)
            self._levels.append(PairJoiner(lefts, rights))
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
        """Where the sequences of two or more words are, nested ones too, a batch at a time."""
        firsts = self.lengths.searchsorted(range(2, len(self._levels) + 2)).astype(np.int32)

        def find(batch: Batch) -> list[Occurrences]:
            positions, grams = find_runs(batch.tokens, batch.offsets, self._roles)
            positions += batch.start
            found = []
            for extra, (level, first) in enumerate(zip(self._levels, firsts, strict=True), 1):
                grams = level.join_all(grams)
                at = np.flatnonzero(grams >= 0)
                found.append(Occurrences(grams[at] + first, positions[at], positions[at + extra]))
            return found

        return chain.from_iterable(map_ahead(find, batches(self._corpus), self._n_threads))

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

    def _advance(self, runs: Any) -> NDArray[np.int32]:
        """From a batch, its runs of words; from runs of sequences, those a word longer."""
        if self._levels:
            return drop_gaps(self._levels[-1].join_all(runs))
        words = find_runs(runs.tokens, runs.offsets, self._roles)[1].copy()
        give_back(runs.tokens)
        return words
