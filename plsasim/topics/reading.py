"""The part of TopicModel that shows trained topics and lets people edit them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer
from plsasim._base.estimator import Transformer
from plsasim.phrases.phrase import Phrase
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Merger
from plsasim.topics.curation import Curation
from plsasim.topics.fitted import Topics
from plsasim.topics.ranking import top_names
from plsasim.topics.trained import ModalityTopics, Trained

M = TypeVar("M", bound="ReadableTopics")


class ReadableTopics(Transformer):
    trained_: Trained

    def top_terms(self, n: int = 10, *, distinct: bool = True) -> list[list[str]]:
        """The terms that describe each topic, as people write them.

        They are likelier in the topic than elsewhere, and a phrase stands in for the words in it.
        Without `distinct`, they are simply the most probable ones.
        """
        topics, n = self.topics_, check_integer("n", n, 1)
        if not distinct:
            return top_names(topics.phi[:, : topics.n_topics], n, topics.written)
        return [[topics.written[column] for column in row] for row in self.top_columns(n)]

    def top_columns(self, n: int = 10, *, distinct: bool = True) -> list[list[int]]:
        """The columns of `components_` that `top_terms` lists."""
        topics, n = self.topics_, check_integer("n", n, 1)
        return (
            self.curation_.lists.readable(n)[: topics.n_topics] if distinct else topics.rankings(n)
        )

    def top_weights(self, n: int = 10) -> list[list[float]]:
        """For each of `top_terms`, its share of the topic's tokens in the training text."""
        lists, rows = self.curation_.lists, self.top_columns(n)
        return [lists.weights(topic, columns).tolist() for topic, columns in enumerate(rows)]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array([f"topic_{t}" for t in self.topic_ids_], object)

    @property
    def components_(self) -> NDArray[np.float64]:
        return self.topics_.components

    @property
    def terms_(self) -> list[str]:
        return self.topics_.terms

    @property
    def written_terms_(self) -> list[str]:
        return self.topics_.written

    @property
    def topic_sizes_(self) -> NDArray[np.float64]:
        return self.topics_.sizes

    @property
    def topic_names_(self) -> list[str]:
        rows = zip(self.topic_ids_, self.top_terms(), strict=True)
        return [self.custom_names_.get(topic) or ", ".join(terms[:3]) for topic, terms in rows]

    @property
    def topic_ids_(self) -> list[int]:
        return list(self.curation_.groups)

    @property
    def custom_names_(self) -> dict[int, str]:
        return self.curation_.names

    @property
    def topics_(self) -> Topics:
        return self.curation_.shown_topics

    @property
    def curation_(self) -> Curation:
        return self._trained().curation

    @property
    def analyzer_(self) -> Analyzer | None:
        return self._trained().analyzer

    @property
    def mergers_(self) -> tuple[Merger, ...]:
        return self._trained().mergers

    @property
    def phrase_rounds_(self) -> list[list[Phrase]]:
        return self._trained().rounds

    @property
    def n_iter_(self) -> int:
        return self._trained().n_iter

    @property
    def history_(self) -> list[tuple[int, float]]:
        return self._trained().history

    @property
    def alpha_(self) -> NDArray[np.float64]:
        alpha = np.full((1, self.curation_.trained.n_topics), self.trained_.inference.prior, float)
        return self.curation_.summed(alpha)[0]

    @property
    def n_features_in_(self) -> int:
        return len(self.terms_)

    @property
    def modalities_(self) -> dict[str, ModalityTopics]:
        return {
            name: ModalityTopics(values, self.curation_.mixed(components.T).T)
            for name, (values, components) in self._trained().modalities.items()
        }

    def rename_topic(self: M, topic: int, name: str) -> M:
        """Give a topic a name; "" brings back the automatic one."""
        return self._curated(self.curation_.renamed(topic, name))

    def merge_topics(self: M, topics: Iterable[int]) -> M:
        """Make one topic of several, under the number of the first."""
        return self._curated(self.curation_.merged(topics))

    def hide_topics(self: M, topics: Iterable[int]) -> M:
        """Leave topics out of every output. Their documents get no topic, and no other changes."""
        return self._curated(self.curation_.without(topics))

    def bar_term(self: M, topic: int, term: str) -> M:
        """Give a term, spelt as in `top_terms` or `terms_`, no probability in a topic."""
        return self._curated(self.curation_.with_barred(topic, term))

    def reset_topics(self: M) -> M:
        """Undo all renaming, merging, hiding and barring."""
        return self._curated(Curation(self.curation_.trained, self._trained().names))

    def _curated(self: M, curation: Curation) -> M:
        self.trained_ = replace(self.trained_, curation=curation)
        return self

    def _snapshot(self: M) -> M:
        """A twin that keeps these topics while another thread trains or curates the model."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def _trained(self) -> Trained:
        self._check_fitted("trained_")
        return self.trained_
