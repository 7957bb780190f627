"""From whatever `partial_fit` was given to counts of the batch's own terms."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_strings
from plsasim._base.parts import Parts
from plsasim.text.analyzer import Analyzer
from plsasim.text.cleaning.boilerplate import without_learning
from plsasim.text.cleaning.copies import without_copies
from plsasim.text.cleaning.learning import with_more_boilerplate
from plsasim.text.cleaning.notice import log_set_aside
from plsasim.text.corpus import Corpus, as_corpus
from plsasim.text.inputs import is_dask
from plsasim.text.spread import one_by_one
from plsasim.topics.counts import check_counts, is_matrix
from plsasim.topics.knowledge import check_seeds
from plsasim.topics.matrices import TermMatrix
from plsasim.topics.network import network_of_counts
from plsasim.topics.online.em import narrowed
from plsasim.topics.online.guidance import SeedTerms
from plsasim.topics.online.text import TextBatch
from plsasim.topics.online.vocabulary import Vocabulary
from plsasim.topics.posing import Similar
from plsasim.topics.problem import Settings
from plsasim.topics.stream import Stream
from plsasim.topics.trained import Trained
from plsasim.topics.training import PhraseSettings, check_column_names, parse_seeds

if TYPE_CHECKING:
    from plsasim.topics.model import TopicModel


class Batch(NamedTuple):
    trained: Trained  # with the analyzer and the phrases that it has from now on
    stream: Stream  # with the batch in its tally
    vocabulary: Vocabulary
    matrix: TermMatrix
    columns: NDArray[np.intp]  # of the matrix's terms, in the vocabulary
    seeds: SeedTerms
    similar: Similar | None = None
    other_columns: Mapping[str, Any] = {}


class BatchReader(NamedTuple):
    model: "TopicModel"
    trained: Trained
    stream: Stream
    settings: Settings
    phrases: PhraseSettings
    max_waiting: int
    is_first: bool

    def read(self, X: Any, terms: Iterable[str] | None) -> Batch:
        if not is_dask(X) and is_matrix(X):
            return self._of_counts(X, terms)
        if terms is not None:
            raise ValueError("terms names the columns of a matrix of counts, and X is not one")
        return self._of_corpus(self._analysed(one_by_one(X) if is_dask(X) else X))

    def _analysed(self, X: Any) -> Corpus:
        model, analyzer, n_threads = self.model, self.trained.analyzer, self.settings.n_threads
        if self.is_first:
            return model._read(X, n_threads)
        if analyzer is None:
            raise TypeError(
                "this model was trained on counts with unnamed columns, so it cannot read text: "
                "pass counts, or name the columns with terms= from the first batch on"
            )
        corpus = as_corpus(X, analyzer, n_threads, model.memory)
        if corpus.analyzer.term_options != analyzer.term_options:
            raise ValueError(
                "this Corpus is lemmatised or stemmed otherwise than the training text: "
                "make it with analyzer=model.analyzer_"
            )
        return corpus

    def _of_corpus(self, corpus: Corpus) -> Batch:
        trained, phrases, seeds = self.trained, self.phrases, check_seeds(self.model.seeds)
        n_threads = self.settings.n_threads
        if self.model.memory is not None:
            corpus = replace(corpus, memory=self.settings.memory)
        if trained.analyzer:
            corpus, analyzer = with_more_boilerplate(corpus, trained.analyzer, n_threads)
            trained = replace(trained, analyzer=analyzer)
        log_set_aside(corpus := without_copies(corpus), n_threads)
        term_of, mergers = parse_seeds(seeds, corpus)
        if self.is_first:
            if phrases.mode and phrases.phraser is not None and len(corpus):
                from plsasim.phrases.phraser import mergers_from

                mergers += mergers_from(phrases.phraser, corpus, n_threads)
            given = {"mergers": corpus.mergers + mergers, "n_given_mergers": len(corpus.mergers)}
            trained = replace(trained, analyzer=corpus.analyzer, **given)  # type: ignore[arg-type]
        text = TextBatch(corpus, trained, self.stream.tally, self.settings, phrases)
        matrix, similar, tally, too_common = text.count(term_of.values(), self.max_waiting)
        vocabulary, columns = self._vocabulary().with_terms(matrix.terms)
        return Batch(
            replace(trained, mergers=matrix.mergers, too_common=too_common),
            replace(self.stream, tally=tally),
            vocabulary.with_spellings(matrix, columns).with_counts(matrix, columns),
            matrix,
            columns,
            {name: {seed: term_of[seed] for seed in own} for name, own in seeds.items()},
            similar,
            corpus.columns,
        )

    def _of_counts(self, X: Any, terms: Iterable[str] | None) -> Batch:
        trained, vocabulary, seeds = self.trained, self._vocabulary(), check_seeds(self.model.seeds)
        counts, is_named = check_counts(X), self.is_first or trained.analyzer is not None
        width = counts.shape[1]
        if self.is_first:
            self.phrases.check_on_counts()
        if terms is None and is_named and set(map(type, getattr(X, "columns", ()))) == {str}:
            terms = X.columns
        if terms is not None and not is_named:
            raise ValueError("this model was trained on unnamed columns, so leave out terms")
        if terms is not None:
            names = list(check_strings("terms", terms))
            check_column_names(names, width)
            vocabulary, places = vocabulary.with_terms(names)
            analyzer = trained.analyzer or without_learning(self.model.analyzer or Analyzer())
            trained = replace(trained, analyzer=analyzer)
        elif self.is_first:
            vocabulary, places = vocabulary.with_terms(list(map(str, range(width))))
        elif width == len(vocabulary.terms):
            places = np.arange(width)
        else:
            raise ValueError(
                f"X has {width} features, but TopicModel is expecting {len(vocabulary.terms)} "
                "features as input: a column for each of its terms_"
                + ", unless terms= names them"
                * is_named
            )
        if seeds and trained.analyzer is None:
            raise ValueError("seeds need named columns: pass partial_fit(counts, terms=...)")
        counts, used = narrowed(counts)
        columns = places[used]
        names = list(map(vocabulary.terms.__getitem__, columns.tolist()))
        totals = np.bincount(counts.indices, counts.data, len(used)).astype(float)
        network = network_of_counts(counts) if self.settings.algorithm == "wntm" else None
        parts = Parts([counts]), [counts.shape[0]]
        matrix = TermMatrix(*parts, names, names, totals, network=network)
        seed_terms = {
            name: {seed: seed if seed in vocabulary.columns else seed.lower() for seed in own}
            for name, own in seeds.items()
        }
        vocabulary = vocabulary.with_counts(matrix, columns)
        return Batch(trained, self.stream, vocabulary, matrix, columns, seed_terms)

    def _vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.trained.curation.trained, self.stream.spelling_leads)
