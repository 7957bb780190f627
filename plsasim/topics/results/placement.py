"""How a semantic model gives a text its shares: from the text's own vector and words alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.runtime.aligned import padded
from plsasim._base.runtime.threads import worth_threads
from plsasim._base.softmax import softmax
from plsasim._base.storage.file_format import (
    State,
    Storable,
    expect,
    stored,
    stored_array,
    stored_weights,
)
from plsasim.semantics.neighbours import unit_rows
from plsasim.semantics.space import Cues, Reader, Space, Vectors
from plsasim.semantics.table import kernel
from plsasim.semantics.texts import Texts
from plsasim.semantics.wording import Wording
from plsasim.topics.results.votes import Votes

VOTE_WEIGHT = 4.0
TEMPERATURE = 8.0  # both parts count their evidence several times over
LEAST_COSINE = 0.25
THREAD_PRODUCTS = 2**21
LIMIT = 1e15  # of any stored number, so that no score overflows


@dataclass(frozen=True, eq=False, repr=False)
class Placement(Storable):
    space: Space
    weights: Vectors  # the space's width x padded topics
    biases: NDArray[np.float32]
    votes: Votes
    # Of the texts that it was learnt from, which is all that `partial_fit` needs of them.
    n_texts: NDArray[np.float64]  # of each topic
    sums: Vectors  # topics x width
    moments: Vectors  # width x width

    def shares(
        self, texts: Texts, n_threads: int
    ) -> Iterator[tuple[NDArray[np.float64], NDArray[np.float64]]]:
        """Some documents at a time, with their lengths. One with nothing known has 0."""
        corpus, embeddings = texts
        reader = Reader(self.space, wording := Wording(corpus), n_threads)
        for rows, run in wording.runs():
            vectors = reader.vectors(run, None if embeddings is None else embeddings[rows])
            scores, is_known = self.scores(vectors, reader.cues(run), n_threads)
            lengths = wording.lengths(run) * is_known
            scores *= (lengths > 0)[:, None] / TEMPERATURE
            yield softmax(scores), lengths.astype(float)

    def scores(
        self, vectors: Vectors, cues: Cues, n_threads: int
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """And whether a text has a word that training had, or else a meaning near a topic's."""
        votes = self.votes.scores(cues, n_threads)
        if np.count_nonzero(is_known := np.logical_or.reduce(votes, axis=1)) < len(votes):
            meanings = vectors[~is_known, : self.space.dim] / self.space.scale
            cosines = np.einsum("dw,tw->dt", meanings, self._centres)
            is_known[~is_known] = cosines.max(axis=1) >= LEAST_COSINE
        scores = np.empty((len(vectors), self.weights.shape[1]), np.float32)
        n_threads = worth_threads(n_threads, scores.size * self.space.width, THREAD_PRODUCTS)
        kernel.multiply(vectors, self.weights, scores, n_threads)
        votes *= VOTE_WEIGHT
        votes += scores[:, : len(self.biases)] + self.biases
        return votes, is_known

    @cached_property
    def _centres(self) -> Vectors:
        return unit_rows(self.sums[:, : self.space.dim])

    @classmethod
    def _restore(cls, state: State) -> "Placement":
        width = stored(state, "space", Space).width
        n_topics = len(stored_weights(state, "biases", (None,), LIMIT))
        expect(stored(state, "votes", Votes).n_topics == n_topics, "size")
        stored_weights(state, "weights", (width, padded(n_topics)), LIMIT)
        stored_array(state, "n_texts", np.float64, (n_topics,), below=LIMIT)
        stored_weights(state, "sums", (n_topics, width), LIMIT)
        stored_weights(state, "moments", (width, width), LIMIT)
        return cls(**state)
