"""The part of TopicModel that applies trained topics to documents."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.threads import resolve_threads
from plsasim._kernels.cells import count_sorted
from plsasim.phrases.spans import merged_terms
from plsasim.text.corpus import Corpus, apply_mergers, as_corpus
from plsasim.text.inputs import is_dask
from plsasim.text.vocabulary import count_terms
from plsasim.topics.assignment import NO_TOPIC, Assignment, runs_of
from plsasim.topics.counts import check_counts, is_matrix
from plsasim.topics.inference import Cells, complete_documents
from plsasim.topics.reading import ReadableTopics

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

FEW_TOKENS = 20_000  # up to which counts go without SciPy, which is slow to import and to set up


class AppliedTopics(ReadableTopics):
    n_threads: int | None

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each document's topic shares. One with no known term gets 1 / n_topics of each.

        With the shares of any hidden topics, a row sums to 1. Dask gives a Dask array.
        """
        self = self._snapshot()
        if is_dask(X):
            from plsasim.topics.on_cluster import transform_lazily

            return transform_lazily(self, X)
        if is_matrix(X):
            counts = self._counts(X)[0]
        elif len((corpus := self._analysed(X)).tokens) > FEW_TOKENS:
            counts = self._count_terms(corpus)[0]
        else:
            arrays = count_sorted(*merged_terms(corpus, self.mergers_), self.trained_.columns)
            counts = Cells(*arrays, (len(corpus), len(self.terms_)))
        return self.curation_.shown_shares(self._trained_shares(counts))

    def predict(self, X: Any) -> NDArray[np.int64]:
        """The number of each document's largest topic.

        It is -1, no topic, if the document has no known term or that topic is hidden.
        """
        self = self._snapshot()
        ids = np.array([*self.topic_ids_, NO_TOPIC], np.int64)
        return np.concatenate([ids[run.top] for run in self._assign(self._counts(X)[0])])

    def known_share(self, X: Any) -> NDArray[np.float64]:
        """The share of each document's terms that the model knows; 0 if it has none.

        Even topic shares mean "a bit of everything" when this is high, and "no idea" when low.
        A term that no topic has, and what goes to hidden topics, do not count as known.
        """
        self = self._snapshot()
        if self.curation_.hidden:
            return self.transform_with_known_share(X)[1]
        counts, lengths = self._counts(X)
        return self._known_share(counts @ self.trained_.known_terms, lengths)

    def transform_with_known_share(self, X: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`transform` and `known_share`, reading and analysing X once."""
        self = self._snapshot()
        counts, lengths = self._counts(X)
        shares, n_known = self._trained_shares(counts), counts @ self.trained_.known_terms
        known = self._known_share(n_known, lengths, self.curation_.summed(shares))
        return self.curation_.shown_shares(shares), known

    def perplexity(self, X: Any) -> float:
        """Held-out perplexity by document completion; lower is better.

        It is per term, so it compares only models with the same vocabulary.
        """
        self = self._snapshot()
        counts, topics = self._counts(X)[0], self.curation_.all_topics
        n_threads = resolve_threads(self.n_threads)
        return complete_documents(counts, topics.phi, topics.n_topics, n_threads).perplexity

    def score(self, X: Any, y: None = None) -> float:
        """The mean held-out log-probability of a term, for scikit-learn's model selection."""
        return -float(np.log(self.perplexity(X)))

    def _assign(self, counts: "csr_matrix") -> Iterator[Assignment]:
        """Some documents at a time."""
        for run in runs_of(counts, self.curation_.trained.n_topics):
            yield self.curation_.assign(self._trained_shares(run), run @ self.trained_.known_terms)

    def _trained_shares(self, counts: "csr_matrix | Cells") -> NDArray[np.float64]:
        topics, n_threads = self.curation_.all_topics, resolve_threads(self.n_threads)
        return self.trained_.inference.shares(counts, topics.phi, topics.n_topics, n_threads)

    def _counts(self, X: Any) -> tuple["csr_matrix", NDArray[Any] | None]:
        """Counts in the model's columns, and for text, how many terms each document has."""
        topics = self.topics_
        if is_matrix(X):
            counts = check_counts(X)
            if counts.shape[1] != len(topics.terms):
                raise ValueError(
                    f"X has {counts.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{len(topics.terms)} features as input: a column for each of its terms_"
                )
            return counts, None
        return self._count_terms(self._analysed(X))

    def _count_terms(self, corpus: Corpus) -> tuple["csr_matrix", NDArray[Any]]:
        n_threads = resolve_threads(self.n_threads)
        corpus = apply_mergers(corpus, self.mergers_, n_threads)
        return count_terms(
            corpus, self.trained_.columns, len(self.terms_), n_threads
        ), corpus.lengths()

    def _analysed(self, X: Any) -> Corpus:
        if self.analyzer_ is None:
            raise TypeError(
                "this model was trained on counts with unnamed columns, so it cannot read text: "
                "pass counts, or train with fit(counts, terms=...)"
            )
        corpus = as_corpus(X, self.analyzer_, resolve_threads(self.n_threads))
        if corpus.analyzer.term_options != self.analyzer_.term_options:
            raise ValueError(
                "this Corpus is lemmatised or stemmed otherwise than the training text: "
                "make it with analyzer=model.analyzer_"
            )
        return corpus

    def _known_share(
        self, n_known: NDArray[np.float64], lengths: NDArray[Any] | None, shares: Any = None
    ) -> NDArray[np.float64]:
        """`shares` are those of the topics on show, and are needed if others are hidden."""
        known = (n_known > 0).astype(float) if lengths is None else n_known / np.maximum(lengths, 1)
        return known * shares.sum(axis=1).clip(max=1) if self.curation_.hidden else known
