"""A collection as a model sees it."""

from typing import Any

import numpy as np

from plsasim._base.threads import resolve_threads
from plsasim.text.corpus import Corpus, apply_mergers, as_corpus
from plsasim.topics.counts import is_matrix
from plsasim.topics.model import TopicModel

_SHARES_AT_ONCE = 2**20


class Documents:
    """Counts and topic shares. `corpus` has phrases merged; it is None if X was counts."""

    def __init__(self, model: TopicModel, X: Any) -> None:
        self.given: Corpus | None = None
        self.corpus: Corpus | None = None
        if not is_matrix(X) and model.analyzer_ is not None:
            n_threads = resolve_threads(model.n_threads)
            self.given = as_corpus(X, model.analyzer_, n_threads)
            X = self.corpus = apply_mergers(self.given, model.mergers_, n_threads)
        self.counts = model._counts(X)[0]
        n_topics = len(model.topic_ids_)
        self.shares = np.empty((len(self), n_topics), np.float32)
        self.on_show = np.empty(len(self), np.float32)  # what hidden topics leave of a document
        step = max(1, _SHARES_AT_ONCE // n_topics)
        for start in range(0, len(self), step):
            part = slice(start, start + step)
            self.shares[part], self.on_show[part] = model.transform_with_known_share(
                self.counts[part]
            )
        self.lengths = np.ravel(self.counts.sum(axis=1)).astype(float) * (self.on_show > 0)
        if not self.lengths.any():
            raise ValueError(
                "none of these documents has a term that the model knows: "
                "give documents like those that it was trained on"
            )

    def __len__(self) -> int:
        return self.counts.shape[0]
