"""What a text's own words say for each topic, by naive Bayes over words and pairs of words.

A sum of meanings blurs "has arrived" into "has not arrived", and one product's name into another's.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer, check_number
from plsasim._base.runtime.threads import worth_threads
from plsasim._base.storage.file_format import State, Storable, expect, stored_array
from plsasim._kernels.features import add_votes
from plsasim.semantics.space import Cues, rarities_of, summed
from plsasim.semantics.table import THREAD_TOKENS

PRIOR = 0.3  # for each cue, the uses at the collection's rates that are added to a topic's
MOST_CELLS = 2**18


@dataclass(frozen=True, eq=False, repr=False)
class Votes(Storable):
    cells: NDArray[np.uint64]  # sorted: a cue's hash, and in the lower half a topic
    counts: NDArray[np.float32]
    n_texts: float
    n_topics: int

    @classmethod
    def empty(cls, n_topics: int) -> "Votes":
        return cls(np.zeros(0, np.uint64), np.zeros(0, np.float32), 0.0, n_topics)

    def plus(self, cues: Cues, topics: NDArray[np.integer], kept: float) -> "Votes":
        """With more texts. A cue that still has only one use is forgotten."""
        own = topics.astype(np.uint64).repeat(np.diff(cues[1])) | cues[0].astype(np.uint64) << 32
        cells: NDArray[Any]
        counts: NDArray[Any]
        cells, counts = np.unique(own, return_counts=True)
        if len(self.cells):
            cells, counts = summed(
                np.append(self.cells, cells), np.append(kept * self.counts, counts)
            )
        sizes, totals = _by_cue(cells, counts)
        rows = np.flatnonzero(totals.repeat(sizes) > 1)
        if len(rows) > MOST_CELLS:
            rows = np.sort(rows[np.argsort(-counts[rows], kind="stable")[:MOST_CELLS]])
        n_texts = kept * self.n_texts + len(topics)
        return Votes(cells[rows], counts[rows].astype(np.float32), n_texts, self.n_topics)

    def renumbered(self, numbers: NDArray[np.intp]) -> "Votes":
        cells: NDArray[Any] = self.cells >> 32 << 32 | numbers.astype(np.uint64)[self._topics]
        order = cells.argsort(kind="stable")
        return Votes(cells[order], self.counts[order], self.n_texts, self.n_topics)

    def scores(self, cues: Cues, n_threads: int) -> NDArray[np.float64]:
        scores = np.zeros((len(cues[1]) - 1, self.n_topics))
        n_threads = worth_threads(n_threads, len(cues[0]), THREAD_TOKENS)
        arguments: tuple[Any, ...] = *cues, *self._table, scores, n_threads
        add_votes(*arguments)
        return scores

    @cached_property
    def _topics(self) -> NDArray[np.int32]:
        return self.cells.astype(np.int32)

    @cached_property
    def _table(self) -> tuple[Any, ...]:
        """A vote is ln(p(cue | topic) / p(cue)), which is a level where the topic lacks the cue."""
        sizes, totals = _by_cue(self.cells, self.counts)
        starts, prior = np.append(np.int64(0), sizes.cumsum()), PRIOR * max(len(sizes), 1)
        expected = prior * totals.repeat(sizes) / (totals.sum() or 1)
        by_topic = np.bincount(self._topics, self.counts, self.n_topics)
        return (
            (self.cells[starts[:-1]] >> 32).astype(np.uint32),
            rarities_of(totals, self.n_texts),
            starts,
            self._topics,
            np.log1p(self.counts / (expected + 1e-30)).astype(np.float32),
            -np.log1p(by_topic / prior).astype(np.float32),
        )

    @classmethod
    def _restore(cls, state: State) -> "Votes":
        cells = stored_array(state, "cells", np.uint64)
        n_topics = check_integer("n_topics", state["n_topics"], 1, 2**31)
        expect(
            (cells[1:] > cells[:-1]).all() and (cells.astype(np.uint32) < n_topics).all(), "cues"
        )
        counts = stored_array(state, "counts", np.float32, cells.shape, below=1e15)
        return cls(cells, counts, check_number("n_texts", state["n_texts"], 0), n_topics)


def _by_cue(
    cells: NDArray[np.uint64], counts: NDArray[Any]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Each cue's cells, and its uses."""
    cues = (cells >> 32).astype(np.int64)
    places = (np.diff(cues, prepend=cues[:1]) > 0).cumsum()
    return np.bincount(places), np.bincount(places, counts).astype(float)
