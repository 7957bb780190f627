"""From whatever `TopicModel.fit` was given to trained topics."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from plsasim._base.checks import check_strings
from plsasim.text.analyzer import Analyzer
from plsasim.text.cleaning.boilerplate import without_learning
from plsasim.text.cleaning.copies import without_copies
from plsasim.text.cleaning.notice import log_set_aside
from plsasim.text.corpus import Corpus
from plsasim.text.inputs import is_dask
from plsasim.text.spread import Spooled, has_cluster, one_by_one
from plsasim.topics.checkpoints import Checkpoints
from plsasim.topics.counts import check_counts, check_start, is_matrix
from plsasim.topics.knowledge import (
    Knowledge,
    check_columns,
    check_modalities,
    check_seeds,
    read_labels,
    read_modalities,
)
from plsasim.topics.on_cluster import train_on_cluster
from plsasim.topics.problem import Settings
from plsasim.topics.trained import Trained
from plsasim.topics.training import train_on_corpus, train_on_counts

if TYPE_CHECKING:
    from plsasim.topics.model import TopicModel


@dataclass
class Fit:
    """One call of `fit`, with its arguments."""

    model: "TopicModel"
    labels: Any
    terms: Iterable[str] | None
    columns: Mapping[str, Any] | None
    start: ArrayLike | None
    checkpoints: Checkpoints

    def __post_init__(self) -> None:
        self.settings, self.phrases = self.model.check_parameters()
        check_columns(self.columns)

    def on(self, X: Any) -> Trained:
        if not is_dask(X) and not isinstance(X, Spooled) and is_matrix(X):
            return self._on_counts(X)
        if self.terms is not None:
            raise ValueError("terms names the columns of a matrix of counts, and X is not one")
        if isinstance(X, Spooled) or (is_dask(X) and has_cluster()):
            self.checkpoints.remember_stages()
            return train_on_cluster(self.model, X, self.settings, self._on_corpus)
        settings = self.settings
        corpus = self.model._read(one_by_one(X) if is_dask(X) else X, settings.n_threads)
        if self.model.memory is None and corpus.memory:
            settings = replace(settings, memory=corpus.memory)
        elif self.model.memory is not None and corpus.memory != settings.memory:
            corpus = replace(corpus, memory=settings.memory)
        return self._on_corpus(corpus, settings)

    def _on_counts(self, X: Any) -> Trained:
        counts, terms = check_counts(X), self.terms
        self.phrases.check_on_counts()
        if terms is None and set(map(type, getattr(X, "columns", ()))) == {str}:
            terms = X.columns
        knowledge = self._knowledge(counts.shape[0], {})
        names = None if terms is None else list(check_strings("terms", terms))
        settings = self._begin(self.settings)
        trained = train_on_counts(counts, names, settings, knowledge, self.checkpoints)
        analyzer = without_learning(self.model.analyzer or Analyzer())
        return replace(trained, analyzer=None if terms is None else analyzer)

    def _on_corpus(self, corpus: Corpus, settings: Settings) -> Trained:
        model, analyzer = self.model, corpus.analyzer
        if model.analyzer not in (None, replace(analyzer, given=None), analyzer):
            raise ValueError(
                "this Corpus was made with other text options than the model's analyzer: "
                "give the analyzer to Corpus, or pass the raw texts"
            )
        own = {name: corpus.columns[name] for name in corpus.columns if model.modalities}
        knowledge, settings = self._knowledge(len(corpus), own), self._begin(settings)
        log_set_aside(corpus := without_copies(corpus), settings.n_threads)
        trained = train_on_corpus(corpus, settings, self.phrases, knowledge, self.checkpoints)
        return replace(trained, analyzer=analyzer)

    def _begin(self, settings: Settings) -> Settings:
        seed = self.checkpoints.begin(settings.seed, is_random=self.model.random_state is None)
        return replace(settings, seed=seed)

    def _knowledge(self, n_documents: int, columns: dict[str, Any]) -> Knowledge:
        model, seeds = self.model, check_seeds(self.model.seeds)
        given = {} if self.columns is None else self.columns
        columns |= {name: _computed(given[name]) for name in given.keys()}  # noqa: SIM118
        return Knowledge(
            seeds,
            read_labels(
                _computed(self.labels), n_documents, seeds, model.n_topics - model.n_background
            ),
            read_modalities(check_modalities(model.modalities), columns, n_documents),
            None if self.start is None else check_start(self.start),
        )


def _computed(values: Any) -> Any:
    return values.compute() if is_dask(values) else values
