"""A collection as a model sees it."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.scratch import Spool
from plsasim._base.runtime.pages import give_back
from plsasim.text.corpus import Corpus, apply_mergers
from plsasim.topics.model import TopicModel
from plsasim.topics.results.assignment import Totals
from plsasim.topics.results.counts import is_matrix

_HELD_BYTES = 16 << 20  # of shares; more wait on disk


class Documents:
    """Counts and topic shares. `corpus` has phrases merged; it is None if X was counts."""

    def __init__(self, model: TopicModel, X: Any, embeddings: Any = None) -> None:
        self.given: Corpus | None = None
        self.corpus: Corpus | None = None
        applier, texts = model._applier(), None
        if not is_matrix(X) and model.analyzer_ is not None:
            self.given = (texts := applier.texts(X, embeddings)).corpus
            X = self.corpus = apply_mergers(self.given, model._fitted.mergers, applier.n_threads)
        is_semantic = texts and model._fitted.placement
        counted = applier.count(X)._replace(texts=texts) if is_semantic else applier.read(X)
        self.counts = counted.counts
        n_topics = len(model.topic_ids_)
        self.totals, spool = Totals.empty(n_topics), Spool(_HELD_BYTES)
        lengths: list[NDArray[np.floating]] = [np.zeros(0)]
        for assigned in applier.assign(counted.evidence):
            self.totals += Totals.of(assigned)
            spool.append(assigned.shares.astype(np.float32))
            lengths.append(assigned.n_known)
        self.shares = spool.array(np.float32).reshape(len(self), n_topics)
        self.lengths = np.concatenate(lengths)  # in known tokens
        self._runs = list(starmap(slice, pairwise(np.cumsum(list(map(len, lengths))).tolist())))
        if not self.lengths.any():
            raise ValueError(
                "none of these documents has a term that the model knows: "
                "give documents like those that it was trained on"
            )

    def __len__(self) -> int:
        return self.counts.shape[0]

    def runs(self) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        """Some documents at a time with their `shares`, so that few of those are in memory."""
        for run in self._runs:
            yield run, self.shares[run]
            give_back(self.shares)
