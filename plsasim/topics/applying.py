"""The part of TopicModel that applies trained topics to documents."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.threads import resolve_threads
from plsasim._kernels.cells import count_sorted
from plsasim.phrases.spans import merged_terms
from plsasim.text.corpus import Corpus, apply_mergers, as_corpus
from plsasim.text.inputs import is_dask
from plsasim.text.vocabulary import count_terms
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

        A Dask bag or column gives a Dask array.
        """
        self = self._snapshot()
        if is_dask(X):
            from plsasim.topics.on_cluster import transform_lazily

            return transform_lazily(self, X)
        if is_matrix(X):
            return self._shares(self._counts(X)[0])[0]
        corpus, columns = self._analysed(X), self.topics_.columns
        if len(corpus.tokens) > FEW_TOKENS:
            return self._shares(self._count_terms(corpus)[0])[0]
        arrays = count_sorted(*merged_terms(corpus, self.mergers_), columns)
        return self._shares(Cells(*arrays, (len(corpus), len(columns))))[0]

    def known_share(self, X: Any) -> NDArray[np.float64]:
        """The share of each document's terms that the model knows; 0 if it has none.

        Even topic shares mean "a bit of everything" when this is high, and "no idea" when low.
        A term that no topic has, and what goes to hidden topics, do not count as known.
        """
        self = self._snapshot()
        if self.curation_.hidden:
            return self.transform_with_known_share(X)[1]
        return self._known_share(*self._counts(X))

    def transform_with_known_share(self, X: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`transform` and `known_share`, reading and analysing X once."""
        self = self._snapshot()
        counts, lengths = self._counts(X)
        shares, shown = self._shares(counts)
        return shares, self._known_share(counts, lengths) * shown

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

    def _shares(
        self, counts: "csr_matrix | Cells"
    ) -> tuple[NDArray[np.float64], NDArray[np.float64] | float]:
        topics, n_threads = self.curation_.all_topics, resolve_threads(self.n_threads)
        shares = self.trained_.inference.shares(counts, topics.phi, topics.n_topics, n_threads)
        return self.curation_.shown_shares(shares)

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
        return count_terms(corpus, self.topics_.columns, n_threads), corpus.lengths()

    def _analysed(self, X: Any) -> Corpus:
        if self.analyzer_ is None:
            raise TypeError(
                "this model was trained on counts with unnamed columns, so it cannot read text: "
                "pass counts, or train with fit(counts, terms=...)"
            )
        corpus = as_corpus(X, self.analyzer_, resolve_threads(self.n_threads))
        if corpus.analyzer.term_options != self.analyzer_.term_options:
            warnings.warn(
                "this Corpus is lemmatised or stemmed otherwise than the training text, so terms "
                "will be missed: make it with analyzer=model.analyzer_",
                stacklevel=4,
            )
        return corpus

    def _known_share(
        self, counts: "csr_matrix", lengths: NDArray[Any] | None
    ) -> NDArray[np.float64]:
        known = counts @ self.trained_.known_terms
        return (known > 0).astype(float) if lengths is None else known / np.maximum(lengths, 1)
