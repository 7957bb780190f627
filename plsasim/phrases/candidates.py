"""Counting and ranking the bigrams that match part-of-speech patterns."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from plsasim.phrases.measures import PairCounts
from plsasim.phrases.pair_counts import CountedPairs, count_pairs
from plsasim.phrases.patterns import Patterns
from plsasim.phrases.written import barred_phrases
from plsasim.text.corpus import Corpus


class FrequentPairs:
    """Pairs of `terms`, with all that the association measures need."""

    def __init__(
        self,
        pairs: CountedPairs,
        terms: list[str],
        totals: NDArray[np.int64],
        barred: Collection[int] = (),
    ) -> None:
        firsts, seconds, counts, n_after, n_before = pairs
        if barred:
            allowed = ~np.isin(firsts.astype(np.int64) * len(terms) + seconds, list(barred))
            firsts, seconds, counts = firsts[allowed], seconds[allowed], counts[allowed]
        self.terms, self.firsts, self.seconds, self.counts = terms, firsts, seconds, counts
        self.table = PairCounts(
            counts.astype(float),
            totals[firsts].astype(float),
            totals[seconds].astype(float),
            float(totals.sum()),
            n_after[firsts].astype(float),
            n_before[seconds].astype(float),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def ranking(self, scores: NDArray[np.float64], top: int | None = None) -> NDArray[np.intp]:
        """The best pairs, best first. Ties go to the higher count, then to code-point order."""
        chosen = contenders(scores, top)
        firsts, seconds = self.firsts[chosen], self.seconds[chosen]
        words = sorted(np.union1d(firsts, seconds).tolist(), key=self.terms.__getitem__)
        place = np.zeros(len(self.terms), np.int64)
        place[words] = np.arange(len(words))
        order = np.lexsort((place[seconds], place[firsts], -self.counts[chosen], -scores[chosen]))
        return chosen[order[:top]]

    def pairs(self, chosen: NDArray[np.intp]) -> list[tuple[str, ...]]:
        firsts, seconds = self.firsts[chosen].tolist(), self.seconds[chosen].tolist()
        return [(self.terms[x], self.terms[y]) for x, y in zip(firsts, seconds, strict=True)]


class Candidates(FrequentPairs):
    """A corpus's pairs of different terms that occur at least `min_count` times.

    With a `window` of 2 or more, the words of a pair may be that many tokens apart.
    """

    def __init__(
        self,
        corpus: Corpus,
        min_count: int,
        patterns: Patterns | None,
        n_threads: int,
        window: int = 1,
    ) -> None:
        pairs = count_pairs(corpus, min_count, patterns, window, n_threads)
        super().__init__(pairs, corpus.lexicon.terms, corpus.term_counts, _barred_pairs(corpus))


def contenders(scores: NDArray[np.float64], top: int | None) -> NDArray[np.intp]:
    """The places of the `top` best scores, and of those that tie with them."""
    if top and top < len(scores):
        return np.flatnonzero(scores >= np.partition(scores, -top)[-top])
    return np.arange(len(scores))


def _barred_pairs(corpus: Corpus) -> list[int]:
    """The user's stop phrases, as first * n_terms + second."""
    phrases = barred_phrases(corpus)
    numbers = corpus.lexicon.term_numbers if phrases else {}
    return [
        numbers[phrase[0]] * len(numbers) + numbers[phrase[1]]
        for phrase in phrases
        if len(phrase) == 2 and all(term in numbers for term in phrase)
    ]
