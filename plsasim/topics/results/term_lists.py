"""The lists of terms that people read: which terms a topic lists, in what order, at what weight."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim.topics.results.ranking import top_of, top_rows
from plsasim.topics.results.topics import Topics

MOST_TERMS_WITH_ONE_WORD = 2
LEAST_LIFT = 2  # a listed term's probability in its topic, against that in the others
# A phrase says more than a word, and the more so if its words recur around it. It ranks as if it
# were this much commoner, times its boost under SIM, up to the limit.
PHRASE_EMPHASIS, MOST_EMPHASIS = 1.7, 9
EXCLUSIVITY = 0.3  # the power of p(topic | term) that puts a topic's own terms before general ones
# Boosted counts lift a phrase such as "United Nations" to the top of nearly every topic. It is
# listed for the few topics where it is likeliest, and wherever it is well above its usual rate.
TOPICS_FOR_ANY_PHRASE = 3
DISTINCTIVE_LIFT = 2.5
FITTING_STEPS = 10
SLIGHT = 0.15  # of the uses of one of a phrase's words
NO_TERMS = 1e-15  # a semantic topic with a smaller share of the terms' tokens has none


class TermLists:
    """Each of `topics` consists of one of the `groups` of trained topics.

    Hidden topics are among them, and come last, so that hiding one changes no other list.
    For the same reason, facts about terms are read from the topics before any term was barred.
    """

    def __init__(self, topics: Topics, unbarred: Topics, groups: Sequence[list[int]]) -> None:
        self.topics, self.groups, self._sizes = topics, groups, unbarred.mixing
        self._phi, self._unbarred = (each.phi[:, : each.n_topics] for each in (topics, unbarred))

    def readable(self, n: int) -> list[list[int]]:
        """The top columns without near-repeats: of "bank, central bank, central", the phrase."""
        depth, table = 4 * n, self._phi
        best = top_rows(table if self._emphasis is None else table * self._emphasis[:, None], depth)
        return [self._thinned(t, row[row >= 0].tolist(), n, depth) for t, row in enumerate(best)]

    def merits(self, topic: int, columns: Any = slice(None)) -> NDArray[np.float32]:
        """What a topic's list goes by."""
        merits = self._phi[columns, topic]
        return merits if self._emphasis is None else merits * self._emphasis[columns]

    def ranking(self, topic: int, n: int) -> list[int]:
        return top_of(self.merits(topic), n).tolist()

    def listable(self, topic: int, columns: list[int]) -> list[int]:
        """`columns` less repeated spellings, and the terms that say little about this topic."""
        by_spelling: dict[str, int] = {}  # "supervised" may stand for a verb and for an adjective
        for column in columns:
            by_spelling.setdefault(self.topics.written[column], column)
        columns = list(by_spelling.values())
        if self.topics.strays is not None:
            columns = list(compress(columns, self._belong(topic, np.array(columns, np.intp))))
        if self.topics.term_sizes is not None:
            return self._without_slight_phrases(topic, columns)
        return self._without_ubiquitous(topic, columns) if self.topics.boosts is None else columns

    def ownership(self, topic: Any, columns: Any) -> NDArray[np.float64]:
        """p(topic | term)."""
        return self._sizes[topic] * self._unbarred[columns, topic] / self._overall[columns]

    def weights(self, topic: int, columns: Any) -> NDArray[np.float64]:
        """Each term's share of the topic's real tokens, whatever has shaped the probabilities."""
        by_term, by_topic = self._real_scales
        weights = self._unbarred[columns, topic] * by_term[columns] * by_topic[topic]
        return weights * (self._phi[columns, topic] > 0)

    @cached_property
    def _overall(self) -> NDArray[np.float64]:
        return self._mixture(self._sizes)

    @cached_property
    def _real_scales(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Factors with which `phi` shares out each term's real count, in topics that sum to 1.

        This is iterative proportional fitting, which goes on until the topics also have their
        sizes. The sizes in a file of format 1 or 2 are not fit for that.
        """
        topics, mixing = self.topics, self._sizes
        for _ in range(1 if topics.strays is None else FITTING_STEPS):
            by_term = topics.term_counts / self._mixture(mixing)
            by_topic = 1 / np.maximum(np.einsum("w,wt->t", by_term, self._unbarred), 1e-100)
            mixing = self._sizes * by_topic
        return by_term, by_topic

    def _mixture(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.maximum(np.einsum("wt,t->w", self._unbarred, weights), 1e-100)

    @cached_property
    def _emphasis(self) -> NDArray[np.float32] | None:
        """Factors by which p(term | topic) ranks as it would times p(topic | term)^EXCLUSIVITY."""
        if (boosts := self.topics.boosts) is None:
            return None
        is_phrase = np.array([" " in term for term in self.topics.terms], bool)
        factors = np.where(is_phrase, np.minimum(PHRASE_EMPHASIS * boosts, MOST_EMPHASIS), 1)
        factors /= np.maximum(self._overall, 1e-30) ** EXCLUSIVITY
        return (factors ** (1 / (1 + EXCLUSIVITY))).astype(np.float32)

    def _belong(self, topic: int, columns: NDArray[np.intp]) -> NDArray[np.bool_]:
        own, size = self.ownership(topic, columns), self._sizes[topic]
        is_likelier = own * (1 - size) >= LEAST_LIFT * size * (1 - own) - 1e-9
        return is_likelier & ~self.topics.are_strays(self.groups[topic], columns)

    def _without_slight_phrases(self, topic: int, columns: list[int]) -> list[int]:
        """Or a few uses of "global economy" would stand in for a thousand answers of "economy"."""
        terms = [self.topics.terms[column] for column in columns]
        shares = dict(zip(terms, self._phi[columns, topic].tolist(), strict=True))
        return [
            column
            for column, term in zip(columns, terms, strict=True)
            if all(shares[term] >= SLIGHT * shares.get(word, 0) for word in term.split())
        ]

    def _without_ubiquitous(self, topic: int, columns: list[int]) -> list[int]:
        phrases = [column for column in columns if " " in self.topics.terms[column]]
        rows = self._phi[phrases]
        own = rows[:, topic]
        telling = (rows > own[:, None]).sum(axis=1) < TOPICS_FOR_ANY_PHRASE
        telling |= own >= DISTINCTIVE_LIFT * np.einsum("wt,t->w", rows, self._sizes)
        mute = set(compress(phrases, (~telling).tolist()))
        return [column for column in columns if column not in mute]

    def _thinned(self, topic: int, ranking: list[int], n: int, depth: int) -> list[int]:
        if self.topics.term_sizes is not None and self._sizes[topic] < NO_TERMS:
            return []
        while True:
            chosen = without_repeats(self.listable(topic, ranking), self.topics.whole_terms, n)
            if len(chosen) == n:
                return chosen
            if depth >= len(self.topics.terms):
                return chosen or ranking[:1]
            depth *= 4
            ranking = self.ranking(topic, depth)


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
