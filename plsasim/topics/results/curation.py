"""A person's edits to trained topics. They lie over the trained ones, so they can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer
from plsasim._base.storage.file_format import State, Storable, stored
from plsasim.text.languages.interface import fold
from plsasim.topics.kernel.rows import copied, new_counters
from plsasim.topics.results.assignment import Assignment
from plsasim.topics.results.inference import normalized
from plsasim.topics.results.term_lists import TermLists
from plsasim.topics.results.topics import Topics


@dataclass(frozen=True, eq=False, repr=False)
class Curation(Storable):
    trained: Topics
    names: dict[int, str] = field(default_factory=dict)
    merged_into: dict[int, int] = field(default_factory=dict)
    hidden: frozenset[int] = frozenset()
    barred: frozenset[tuple[int, int]] = frozenset()  # (topic, column)
    # In a file of format 1 or 2, the topics on show divide the hidden ones' shares between them.
    rescales: bool = False

    @cached_property
    def groups(self) -> dict[int, list[int]]:
        """For the number of each topic on show, the trained topics that it consists of."""
        return {t: group for t, group in self._all_groups.items() if t not in self.hidden}

    @cached_property
    def _all_groups(self) -> dict[int, list[int]]:
        """The hidden ones come last."""
        topics = sorted(range(self.trained.n_topics), key=self.hidden.__contains__)
        groups = {topic: [topic] for topic in topics if topic not in self.merged_into}
        for topic, host in sorted(self.merged_into.items()):
            groups.get(host, []).append(topic)
        return groups

    @cached_property
    def all_topics(self) -> Topics:
        """What inference uses: every trained topic, less its barred terms."""
        if not self.barred:
            return self.trained
        phi, sizes = copied(self.trained.phi), self.trained.sizes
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
        # In EM, the other topics that have a term share its tokens.
        if self.trained.strays is not None and self.trained.term_sizes is None:
            columns = sorted({column for _, column in self.barred})
            before, after = (
                each[columns, : len(sizes)] * sizes for each in (self.trained.phi, phi)
            )
            moved = normalized(after) * before.sum(axis=1, keepdims=True) - before
            sizes = np.maximum(sizes + moved.sum(axis=0), 1e-20)
        return replace(self.trained, phi=phi, sizes=sizes)

    @cached_property
    def shown_topics(self) -> Topics:
        """Their sizes leave room for the hidden ones."""
        return self._grouped(self.all_topics, self.groups)

    @cached_property
    def lists(self) -> TermLists:
        groups = self._all_groups if self.hidden and not self.rescales else self.groups
        topics = (
            self.shown_topics if groups is self.groups else self._grouped(self.all_topics, groups)
        )
        unbarred = self._grouped(self.trained, groups) if self.barred else topics
        return TermLists(topics, unbarred, list(groups.values()))

    def topic_names(self) -> list[str]:
        rows = zip(self.groups, self.lists.readable(10), strict=False)
        first_terms = ((t, [self.trained.written[column] for column in row[:3]]) for t, row in rows)
        return [
            self.names.get(topic) or ", ".join(terms) or f"topic {topic}"
            for topic, terms in first_terms
        ]

    def mixed(self, distributions: NDArray[np.floating]) -> NDArray[np.float64]:
        """A column for each topic on show, from one for each trained topic."""
        return self._mixed(distributions, self.groups)

    def summed(self, by_topic: NDArray[np.float64]) -> NDArray[np.float64]:
        """The same for quantities that add up when topics merge."""
        return self._summed(by_topic, self.groups)

    def shown_shares(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """Documents' shares of the topics on show, from those of the trained ones."""
        return normalized(self.summed(shares)) if self.rescales else self.summed(shares)

    def assign(self, shares: NDArray[np.float64], n_known: NDArray[np.float64]) -> Assignment:
        """Among the topics on show, from shares of the trained ones."""
        assigned = Assignment.of(self._summed(shares, self._all_groups), n_known)
        return assigned.among_first(len(self.groups))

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
        hidden = self.hidden.union(self._check_all(topics))
        return replace(self, hidden=hidden, rescales=False)._usable()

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

    def _grouped(self, topics: Topics, groups: dict[int, list[int]]) -> Topics:
        if not (self.merged_into or self.hidden):
            return topics
        phi = new_counters(len(topics.terms), len(groups))
        phi[:, : len(groups)] = self._mixed(topics.phi[:, : topics.n_topics], groups)
        sizes = self._summed(topics.sizes[None], groups)[0]
        if topics.term_sizes is not None:
            topics = replace(topics, term_sizes=self._summed(topics.term_sizes[None], groups)[0])
        return replace(topics, phi=phi, sizes=sizes / sizes.sum() if self.rescales else sizes)

    def _mixed(
        self, distributions: NDArray[np.floating], groups: dict[int, list[int]]
    ) -> NDArray[np.float64]:
        sizes = self.trained.mixing
        return self._summed(distributions * sizes, groups) / self._summed(sizes[None], groups)

    def _summed(
        self, by_topic: NDArray[np.float64], groups: dict[int, list[int]]
    ) -> NDArray[np.float64]:
        if not (self.merged_into or self.hidden):
            return by_topic
        members = list(groups.values())
        starts = np.cumsum([0, *map(len, members[:-1])])
        return np.add.reduceat(by_topic[:, np.concatenate(members)], starts, 1, np.float64)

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
            "rescales": self.rescales,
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
            bool(state.get("rescales", state["hidden"])),
        )._usable()
