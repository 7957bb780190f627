"""Applying trained topics to documents."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.cells import count_sorted
from plsasim.phrases.spans import merged_terms
from plsasim.semantics.encoders import Encoder
from plsasim.semantics.texts import Texts, read_texts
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
NEEDS_TEXT = (
    "a semantic model goes by the whole text, and X is counts: pass the texts, "
    "or train with algorithm='lda'"
)


class Counted(NamedTuple):
    counts: "csr_matrix"  # in the model's columns
    lengths: NDArray[Any] | None  # of texts, in terms, known or not
    texts: Texts | None = None  # which a semantic model goes by

    @property
    def evidence(self) -> "csr_matrix | Texts":
        return self.texts or self.counts


@dataclass(frozen=True)
class Applier:
    """It keeps to one state, even while another thread trains or curates the model."""

    state: ModelState
    n_threads: int
    encoder: Encoder | None = None
    memory: int | None = None

    def corpus(self, X: Any) -> Corpus:
        """New text, with the terms that the training text had."""
        if (analyzer := self.state.analyzer) is None:
            raise TypeError(
                "this model was trained on counts with unnamed columns, so it cannot read text: "
                "pass counts, or train on them with terms=..."
            )
        corpus = as_corpus(X, analyzer, self.n_threads, self.memory)
        if corpus.analyzer.term_options != analyzer.term_options:
            raise ValueError(
                "this Corpus is lemmatised or stemmed otherwise than the training text: "
                "make it with analyzer=model.analyzer_"
            )
        if self.state.placement and corpus.analyzer.keep_repeats != analyzer.keep_repeats:
            own = replace(corpus.analyzer, keep_repeats=analyzer.keep_repeats)
            return replace(corpus, analyzer=own)  # to it, boilerplate is not just unknown words
        return corpus

    def texts(self, X: Any, embeddings: Any) -> Texts:
        """With a user's vectors, if and only if training had some."""
        space = self.state.placement and self.state.placement.space
        if not (space and space.is_given):
            if embeddings is not None or self.encoder is not None:
                raise ValueError(
                    "this model was trained without embeddings or an encoder: leave them out, "
                    "or call fit to use them"
                )
            return Texts(self.corpus(X))
        if embeddings is None and self.encoder is None:
            raise ValueError(
                "this model was trained on embeddings, so new texts need theirs: pass "
                "embeddings=..., or give the model the function with set_params(encoder=...)"
            )
        return read_texts(X, self.corpus, embeddings, self.encoder, space.dim)

    def read(self, X: Any, embeddings: Any = None) -> Counted:
        """`count`, with all that `assign` needs."""
        if not self.state.placement and embeddings is None:
            return self.count(X)
        texts = self._text_only(X, embeddings)
        return self.count(texts.corpus)._replace(texts=texts)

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

    def transform(self, X: Any, embeddings: Any = None) -> NDArray[np.float64]:
        return self.shares(self._evidence(X, embeddings))

    def shares(self, evidence: "csr_matrix | Cells | Texts") -> NDArray[np.float64]:
        curation, placement = self.state.curation, self.state.placement
        if not (placement and isinstance(evidence, Texts)):
            return curation.shown_shares(self._shares(evidence))
        shares, done = np.empty((len(evidence.corpus), len(curation.groups))), 0
        for own, _ in placement.shares(evidence, self.n_threads):
            shares[done : (done := done + len(own))] = curation.shown_shares(own)
        return shares

    def predict(self, X: Any, embeddings: Any = None) -> NDArray[np.int64]:
        ids = np.array([*self.state.curation.groups, NO_TOPIC], np.int64)
        return np.concatenate([ids[run.top] for run in self.assign(self._evidence(X, embeddings))])

    def assign(self, evidence: "csr_matrix | Cells | Texts") -> Iterator[Assignment]:
        """Some documents at a time."""
        curation, placement = self.state.curation, self.state.placement
        if placement and isinstance(evidence, Texts):
            yield from starmap(curation.assign, placement.shares(evidence, self.n_threads))
            return
        n_topics = curation.trained.n_topics
        for run in [evidence] if isinstance(evidence, Cells) else runs_of(evidence, n_topics):
            yield curation.assign(self._shares(run), run @ self.state.known_terms)

    def known_share(
        self, counted: Counted, assigned: Assignment | None = None
    ) -> NDArray[np.float64]:
        """With hidden topics this needs the documents' shares, which `assigned` may supply."""
        n_known, lengths = counted.counts @ self.state.known_terms, counted.lengths
        known = (n_known > 0).astype(float) if lengths is None else n_known / np.maximum(lengths, 1)
        if not self.state.curation.hidden:
            return known
        runs = [assigned] if assigned else self.assign(counted.evidence)
        return known * np.concatenate([run.shares.sum(axis=1) for run in runs]).clip(max=1)

    def complete(self, counts: "csr_matrix") -> Completion:
        topics = self.state.curation.all_topics
        return complete_documents(counts, topics.phi, topics.n_topics, self.n_threads)

    def _text_only(self, X: Any, embeddings: Any) -> Texts:
        if self.state.placement and is_matrix(X):
            raise TypeError(NEEDS_TEXT)
        return self.texts(X, embeddings)

    def _evidence(self, X: Any, embeddings: Any) -> "csr_matrix | Cells | Texts":
        state = self.state
        if state.placement or embeddings is not None:
            return self._text_only(X, embeddings)
        if is_matrix(X) or len((X := self.corpus(X)).tokens) + len(X) > FEW_TOKENS:
            return self.count(X).counts
        arrays = count_sorted(*merged_terms(X, state.mergers), state.columns)
        return Cells(*arrays, (len(X), len(state.topics.terms)))

    def _shares(self, counts: "csr_matrix | Cells") -> NDArray[np.float64]:
        """Of the trained topics."""
        topics = self.state.curation.all_topics
        return self.state.inference.shares(counts, topics.phi, topics.n_topics, self.n_threads)
