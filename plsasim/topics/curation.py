"""A person's edits to trained topics. They lie over the trained ones, so they can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer
from plsasim._base.storage import State, Storable, stored
from plsasim.text.language import fold
from plsasim.topics.fitted import Topics
from plsasim.topics.inference import normalized
from plsasim.topics.rows import copied, new_counters


@dataclass(frozen=True, eq=False, repr=False)
class Curation(Storable):
    trained: Topics
    names: dict[int, str] = field(default_factory=dict)
    merged_into: dict[int, int] = field(default_factory=dict)
    hidden: frozenset[int] = frozenset()
    barred: frozenset[tuple[int, int]] = frozenset()  # (topic, column)

    @cached_property
    def groups(self) -> dict[int, list[int]]:
        """For the number of each topic on show, the trained topics that it consists of."""
        topics = range(self.trained.n_topics)
        groups = {t: [t] for t in topics if t not in self.merged_into and t not in self.hidden}
        for topic, host in sorted(self.merged_into.items()):
            groups.get(host, []).append(topic)
        return groups

    @cached_property
    def all_topics(self) -> Topics:
        """What inference uses: every trained topic, less its barred terms."""
        if not self.barred:
            return self.trained
        phi = copied(self.trained.phi)
        columns_of: dict[int, list[int]] = {}
        for host, column in self.barred:
            columns_of.setdefault(host, []).append(column)
        for topic in range(self.trained.n_topics):
            host = self.merged_into.get(topic, topic)
            if columns := columns_of.get(host):
                phi[columns, topic] = 0
                if not (total := phi[:, topic].sum(dtype=np.float64)):
                    raise ValueError(f"that would leave topic {host} with no term")
                phi[:, topic] /= total
        return replace(self.trained, phi=phi)

    @cached_property
    def shown_topics(self) -> Topics:
        topics = self.all_topics
        if len(self.groups) == topics.n_topics:
            return topics
        sizes = self._summed(topics.sizes[None])[0]
        phi = new_counters(len(topics.terms), len(sizes))
        phi[:, : len(sizes)] = self.mixed(topics.phi[:, : topics.n_topics])
        return replace(topics, phi=phi, sizes=sizes / sizes.sum())

    def mixed(self, distributions: NDArray[np.floating]) -> NDArray[np.float64]:
        """A column for each topic on show, from one for each trained topic."""
        sizes = self.trained.sizes
        return self._summed(distributions * sizes) / self._summed(sizes[None])

    def shown_shares(
        self, shares: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64] | float]:
        """Shares of all topics as shares of those on show, and how much of each row that is."""
        if len(self.groups) == self.trained.n_topics:
            return shares, 1.0
        summed = self._summed(shares)
        return normalized(summed), summed.sum(axis=1).clip(max=1) if self.hidden else 1.0

    def renamed(self, topic: int, name: str) -> "Curation":
        if not isinstance(name, str):
            raise TypeError(f"a topic's name must be a string, not {name!r}")
        names = self.names | {self._check(topic): " ".join(name.split())}
        return replace(self, names={topic: name for topic, name in names.items() if name})

    def merged(self, topics: Iterable[int]) -> "Curation":
        numbers = self._check_all(topics)
        if len(numbers) < 2:
            raise ValueError("merging needs at least two different topics")
        host, *guests = numbers
        name = next((self.names[topic] for topic in numbers if topic in self.names), None)
        names = {topic: name for topic, name in self.names.items() if topic not in guests}
        return replace(
            self,
            names=names | ({host: name} if name else {}),
            merged_into=self.merged_into | {t: host for g in guests for t in self.groups[g]},
            barred=frozenset((host if t in guests else t, column) for t, column in self.barred),
        )._usable()

    def without(self, topics: Iterable[int]) -> "Curation":
        return replace(self, hidden=self.hidden.union(self._check_all(topics)))._usable()

    def with_barred(self, topic: int, term: str) -> "Curation":
        topic, wanted = self._check(topic), " ".join(str(term).split())
        topics = self.trained
        for spellings, target in (
            (topics.written, wanted),
            (topics.terms, wanted),
            (fold(topics.written), fold([wanted])[0]),
        ):
            # Two lemmas may share a spelling, as those of "left" do.
            if found := {(topic, c) for c, spelling in enumerate(spellings) if spelling == target}:
                return replace(self, barred=self.barred | found)._usable()
        raise ValueError(f"the model has no term {term!r}; spell it as the topic's list does")

    def _usable(self) -> "Curation":
        if not self.groups:
            raise ValueError("at least one topic must stay on show")
        _ = self.all_topics  # raises now, while the model is still as it was
        return self

    def _summed(self, by_topic: NDArray[np.floating]) -> NDArray[np.float64]:
        groups = list(self.groups.values())
        starts = np.cumsum([0, *map(len, groups[:-1])])
        return np.add.reduceat(by_topic[:, np.concatenate(groups)], starts, 1, np.float64)

    def _check_all(self, topics: Iterable[int]) -> list[int]:
        if not isinstance(topics, Iterable):
            topics = [topics]
        return list(dict.fromkeys(map(self._check, topics)))

    def _check(self, topic: int) -> int:
        topic = check_integer("a topic's number", topic, 0, self.trained.n_topics - 1)
        if topic in self.merged_into:
            raise ValueError(f"topic {topic} was merged into topic {self.merged_into[topic]}")
        if topic in self.hidden:
            raise ValueError(f"topic {topic} is hidden")
        return topic

    def _state(self) -> State:
        return {
            "trained": self.trained,
            "names": sorted(self.names.items()),
            "merged_into": sorted(self.merged_into.items()),
            "hidden": sorted(self.hidden),
            "barred": sorted(self.barred),
        }

    @classmethod
    def _restore(cls, state: State) -> "Curation":
        plain = cls(stored(state, "trained", Topics))
        topic, last_column = plain._check, len(plain.trained.terms) - 1
        return cls(
            plain.trained,
            {topic(t): str(name) for t, name in state["names"]},
            {topic(t): topic(host) for t, host in state["merged_into"]},
            frozenset(map(topic, state["hidden"])),
            frozenset(
                (topic(t), check_integer("a column", c, 0, last_column)) for t, c in state["barred"]
            ),
        )._usable()
