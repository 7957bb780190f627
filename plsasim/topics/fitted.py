"""What training produces: the topics, their terms, and the lists that people read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from plsasim._base.aligned import padded
from plsasim._base.caching import cached_property
from plsasim._base.storage import State, Storable, expect, stored_array, stored_strings
from plsasim.topics.inference import normalized
from plsasim.topics.ranking import top_rows
from plsasim.topics.rows import Counters

MOST_TERMS_WITH_ONE_WORD = 2
# SIM lifts a phrase such as "United Nations" to the top of nearly every topic. It is listed for
# the few topics where it is likeliest, and wherever it is well above its usual rate.
TOPICS_FOR_ANY_PHRASE = 3
DISTINCTIVE_LIFT = 2.5


@dataclass(frozen=True, eq=False, repr=False)
class Topics(Storable):
    phi: Counters  # terms x topics, in the kernel's layout
    sizes: NDArray[np.float64]  # each topic's share of the training tokens
    terms: list[str]
    written: list[str]
    term_counts: NDArray[np.float64]
    endings: Sequence[tuple[int, str]] = ()  # (column, the terms that `written` adds to it)

    @property
    def n_topics(self) -> int:
        return len(self.sizes)

    @cached_property
    def components(self) -> NDArray[np.float64]:
        return normalized(self.phi[:, : self.n_topics].T)

    @cached_property
    def columns(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    @cached_property
    def whole_terms(self) -> list[str]:
        """Each term with those that its written name adds, up to any link: see endings.py."""
        terms = list(self.terms)
        for column, ending in self.endings:
            terms[column] += f" {ending}"
        return terms

    def check_has_terms(self) -> None:
        if not self.terms:
            raise ValueError("this model has no terms yet: give partial_fit more text")

    def ranking(self, topic: int, n: int, among: NDArray[np.intp] | None = None) -> list[int]:
        """The columns of a topic's `n` most probable terms, among those that it can produce."""
        columns = np.arange(len(self.terms)) if among is None else among
        weights = self.phi[columns, topic]
        columns, weights = columns[weights > 0], weights[weights > 0]
        if n < len(columns):
            best = weights >= np.partition(weights, -n)[-n]
            columns, weights = columns[best], weights[best]
        return columns[np.argsort(-weights, kind="stable")[:n]].tolist()

    def rankings(self, n: int) -> list[list[int]]:
        """Every topic's `ranking`, without a pass over `phi` for each."""
        best = top_rows(self.phi[:, : self.n_topics], n)
        lengths = np.count_nonzero(best >= 0, axis=1).tolist()
        return [row[:length] for row, length in zip(best.tolist(), lengths, strict=True)]

    def readable(self, n: int) -> list[list[int]]:
        """The top columns without near-repeats: of "bank, central bank, central", the phrase."""
        depth = 4 * n
        return [self._thinned(*ranked, n, depth) for ranked in enumerate(self.rankings(depth))]

    def _thinned(self, topic: int, ranking: list[int], n: int, depth: int) -> list[int]:
        while True:
            chosen = without_repeats(self.telling(topic, ranking), self.whole_terms, n)
            if len(chosen) == n:
                return chosen
            if depth >= len(self.terms):
                return chosen or ranking[:1]
            depth *= 4
            ranking = self.ranking(topic, depth)

    def telling(self, topic: int, columns: list[int]) -> list[int]:
        """`columns` less repeated spellings, and the phrases that say little about this topic."""
        by_spelling: dict[str, int] = {}  # "supervised" may stand for a verb and for an adjective
        for column in columns:
            by_spelling.setdefault(self.written[column], column)
        columns = list(by_spelling.values())
        phrases = [column for column in columns if " " in self.terms[column]]
        if not phrases:
            return columns
        rows = self.phi[phrases, : self.n_topics]
        own = rows[:, topic]
        telling = (rows > own[:, None]).sum(axis=1) < TOPICS_FOR_ANY_PHRASE
        telling |= own >= DISTINCTIVE_LIFT * np.einsum("wt,t->w", rows, self.sizes)
        mute = set(compress(phrases, (~telling).tolist()))
        return [column for column in columns if column not in mute]

    @classmethod
    def _restore(cls, state: State) -> "Topics":
        n_terms = len(stored_strings(state, "terms"))
        stored_strings(state, "written", n_terms)
        n_topics = len(stored_array(state, "sizes", np.float64, below=1.01))
        expect(abs(state["sizes"].sum() - 1) < 0.01, "size")
        stored_array(state, "phi", np.float32, (n_terms, padded(n_topics)), below=1.01)
        stored_array(state, "term_counts", np.float64, (n_terms,), below=np.inf)
        state["endings"] = [(int(column), str(term)) for column, term in state["endings"]]
        expect(all(0 <= column < n_terms for column, _ in state["endings"]), "endings")
        topics = cls(**state)
        expect(len(topics.columns) == n_terms, "terms: some are repeated")
        return topics


def without_repeats(ranking: list[int], terms: list[str], n: int) -> list[int]:
    """Go down a ranking. A phrase replaces its words; of nested phrases, the first stays."""
    chosen: dict[int, set[str]] = {}
    seen: set[str] = set()
    for column in ranking:
        if len(chosen) == n:
            break
        words = set(terms[column].split() or [terms[column]])
        is_new = seen.isdisjoint(words)
        seen |= words
        if is_new:
            chosen[column] = words
            continue
        if any(words <= other or (len(other) > 1 and other < words) for other in chosen.values()):
            continue
        parts = [place for place, other in chosen.items() if other < words]
        uses = Counter(word for c, other in chosen.items() if c not in parts for word in other)
        if all(uses[word] < MOST_TERMS_WITH_ONE_WORD for word in words):
            order = [column if c in parts else c for c in chosen] + [column]
            chosen = {c: words if c == column else chosen[c] for c in order}
    return list(chosen)
