"""Applying trained topics to documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.cells import count_sorted
from plsasim.phrases.spans import merged_terms
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Corpus, apply_mergers, as_corpus
from plsasim.text.vocabulary import count_terms
from plsasim.topics.results.assignment import NO_TOPIC, Assignment, runs_of
from plsasim.topics.results.counts import check_counts, is_matrix
from plsasim.topics.results.inference import Cells
from plsasim.topics.results.perplexity import Completion, complete_documents
from plsasim.topics.results.state import ModelState

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Up to this many, text is counted without SciPy, whose import would double a cold start and
# whose checks would double the time of one document.
FEW_TOKENS = 20_000


class Counted(NamedTuple):
    counts: "csr_matrix"  # in the model's columns
    lengths: NDArray[Any] | None  # of texts, in terms, known or not


@dataclass(frozen=True)
class Applier:
    """It keeps to one state, even while another thread trains or curates the model."""

    state: ModelState
    n_threads: int

    def corpus(self, X: Any) -> Corpus:
        return analysed(X, self.state.analyzer, self.n_threads)

    def count(self, X: Any) -> Counted:
        n_terms = len(self.state.topics.terms)
        if not is_matrix(X):
            corpus = apply_mergers(self.corpus(X), self.state.mergers, self.n_threads)
            return Counted(
                count_terms(corpus, self.state.columns, n_terms, self.n_threads), corpus.lengths()
            )
        if (counts := check_counts(X)).shape[1] != n_terms:
            raise ValueError(
                f"X has {counts.shape[1]} features, but TopicModel is expecting "
                f"{n_terms} features as input: a column for each of its terms_"
            )
        return Counted(counts, None)

    def transform(self, X: Any) -> NDArray[np.float64]:
        return self.state.curation.shown_shares(self._shares(self._counts(X)))

    def predict(self, X: Any) -> NDArray[np.int64]:
        ids = np.array([*self.state.curation.groups, NO_TOPIC], np.int64)
        return np.concatenate([ids[run.top] for run in self.assign(self._counts(X))])

    def assign(self, counts: "csr_matrix | Cells") -> Iterator[Assignment]:
        """Some documents at a time."""
        curation, n_topics = self.state.curation, self.state.curation.trained.n_topics
        for run in [counts] if isinstance(counts, Cells) else runs_of(counts, n_topics):
            yield curation.assign(self._shares(run), run @ self.state.known_terms)

    def known_share(
        self, counted: Counted, assigned: Assignment | None = None
    ) -> NDArray[np.float64]:
        """With hidden topics this needs the documents' shares, which `assigned` may supply."""
        n_known, lengths = counted.counts @ self.state.known_terms, counted.lengths
        known = (n_known > 0).astype(float) if lengths is None else n_known / np.maximum(lengths, 1)
        if not self.state.curation.hidden:
            return known
        runs = [assigned] if assigned else self.assign(counted.counts)
        return known * np.concatenate([run.shares.sum(axis=1) for run in runs]).clip(max=1)

    def complete(self, counts: "csr_matrix") -> Completion:
        topics = self.state.curation.all_topics
        return complete_documents(counts, topics.phi, topics.n_topics, self.n_threads)

    def _counts(self, X: Any) -> "csr_matrix | Cells":
        state = self.state
        if is_matrix(X) or len((X := self.corpus(X)).tokens) + len(X) > FEW_TOKENS:
            return self.count(X).counts
        arrays = count_sorted(*merged_terms(X, state.mergers), state.columns)
        return Cells(*arrays, (len(X), len(state.topics.terms)))

    def _shares(self, counts: "csr_matrix | Cells") -> NDArray[np.float64]:
        """Of the trained topics."""
        topics = self.state.curation.all_topics
        return self.state.inference.shares(counts, topics.phi, topics.n_topics, self.n_threads)


def analysed(
    X: Any, analyzer: Analyzer | None, n_threads: int, memory: int | None = None
) -> Corpus:
    """New text, with the terms that a model's training text had."""
    if analyzer is None:
        raise TypeError(
            "this model was trained on counts with unnamed columns, so it cannot read text: "
            "pass counts, or train on them with terms=..."
        )
    corpus = as_corpus(X, analyzer, n_threads, memory)
    if corpus.analyzer.term_options != analyzer.term_options:
        raise ValueError(
            "this Corpus is lemmatised or stemmed otherwise than the training text: "
            "make it with analyzer=model.analyzer_"
        )
    return corpus
