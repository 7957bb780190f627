"""Counting and ranking the bigrams that match part-of-speech patterns."""

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.bigrams import count_pairs
from plsasim.phrases.measures import PairCounts
from plsasim.phrases.patterns import Patterns, window_roles
from plsasim.phrases.written import barred_phrases
from plsasim.text.corpus import Corpus

TOKENS_PER_THREAD = 100_000
# Each batch of pairs costs a pass over the corpus, and bounds the scratch memory.
MOST_BATCHES = 8
SMALLEST_BATCH = 500_000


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
        n_tokens = len(corpus.tokens)
        firsts, seconds, counts, n_after, n_before = count_pairs(
            corpus.tokens,
            corpus.offsets,
            window_roles(lexicon, lexicon.term_ids, patterns, window),
            n_terms,
            max(window, 2),
            min_count,
            max(SMALLEST_BATCH, n_tokens * window // MOST_BATCHES),
            min(n_threads, 1 + n_tokens // TOKENS_PER_THREAD),
        )
        if barred := _barred_pairs(corpus):
            allowed = ~np.isin(firsts.astype(np.int64) * n_terms + seconds, barred)
            firsts, seconds, counts = firsts[allowed], seconds[allowed], counts[allowed]
        self.firsts, self.seconds, self.counts = firsts, seconds, counts
        self.table = PairCounts(
            self.counts.astype(float),
            totals[self.firsts].astype(float),
            totals[self.seconds].astype(float),
            float(totals.sum()),
            n_after[self.firsts].astype(float),
            n_before[self.seconds].astype(float),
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
