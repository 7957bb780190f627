"""Counting and ranking the bigrams that match part-of-speech patterns."""

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.bigrams import group_partners
from plsasim._kernels.counting import count_rows, tally
from plsasim.phrases.measures import PairCounts
from plsasim.phrases.patterns import Patterns, window_roles
from plsasim.phrases.written import barred_phrases
from plsasim.text.corpus import Corpus

TOKENS_PER_THREAD = 100_000


class Candidates:
    """The pairs of different terms that occur at least `min_count` times.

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
        lexicon, totals = corpus.lexicon, corpus.term_counts
        self.terms = lexicon.terms
        n_terms = len(self.terms)
        n_threads = min(n_threads, 1 + len(corpus.tokens) // TOKENS_PER_THREAD)
        blocks = np.searchsorted(corpus.offsets, np.linspace(0, len(corpus.tokens), n_threads + 1))
        roles = window_roles(lexicon, lexicon.term_ids, patterns, window)
        blocks, reach = blocks.astype(np.int64), max(window, 2)
        partners, starts = group_partners(
            corpus.tokens, corpus.offsets, blocks, roles, n_terms, n_threads, reach
        )
        identity = np.arange(n_terms, dtype=np.int32)
        counts, seconds, indptr = count_rows(partners, starts, identity, n_terms, n_threads)
        frequent = np.flatnonzero(counts >= min_count)
        firsts = np.searchsorted(indptr, frequent, "right") - 1
        if barred := _barred_pairs(corpus):
            allowed = ~np.isin(firsts * n_terms + seconds[frequent], barred)
            frequent, firsts = frequent[allowed], firsts[allowed]
        self.firsts, self.seconds = firsts, seconds[frequent]
        self.counts = counts[frequent]
        self.table = PairCounts(
            self.counts.astype(float),
            totals[self.firsts].astype(float),
            totals[self.seconds].astype(float),
            float(totals.sum()),
            np.diff(indptr)[self.firsts].astype(float),
            tally(seconds, n_terms)[self.seconds].astype(float),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def ranking(self, scores: NDArray[np.float64], top: int | None = None) -> NDArray[np.intp]:
        """The best pairs, best first. Ties go to the higher count, then to code-point order."""
        chosen = np.arange(len(self))
        if top is not None and 0 < top < len(self):
            chosen = np.flatnonzero(scores >= np.partition(scores, -top)[-top])
        firsts, seconds = self.firsts[chosen], self.seconds[chosen]
        words = sorted(np.union1d(firsts, seconds).tolist(), key=self.terms.__getitem__)
        place = np.zeros(len(self.terms), np.int64)
        place[words] = np.arange(len(words))
        order = np.lexsort((place[seconds], place[firsts], -self.counts[chosen], -scores[chosen]))
        return chosen[order[:top]]

    def pairs(self, chosen: NDArray[np.intp]) -> list[tuple[str, ...]]:
        firsts, seconds = self.firsts[chosen].tolist(), self.seconds[chosen].tolist()
        return [(self.terms[x], self.terms[y]) for x, y in zip(firsts, seconds, strict=True)]


def _barred_pairs(corpus: Corpus) -> list[int]:
    """The user's stop phrases, as first * n_terms + second."""
    phrases = barred_phrases(corpus)
    numbers = corpus.lexicon.term_numbers if phrases else {}
    return [
        numbers[phrase[0]] * len(numbers) + numbers[phrase[1]]
        for phrase in phrases
        if len(phrase) == 2 and all(term in numbers for term in phrase)
    ]
