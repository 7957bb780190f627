"""Exact counts of a corpus's pairs of terms, within its memory budget."""

import warnings
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.memory import resolve_memory
from plsasim._base.runtime.threads import worth_threads
from plsasim._base.runtime.workers import map_ahead
from plsasim._kernels.bigrams import PairCounter, list_pairs
from plsasim.phrases.batches import batches
from plsasim.phrases.patterns import Patterns, window_roles
from plsasim.text.corpus import Corpus
from plsasim.text.parts import in_parts

TOKENS_PER_THREAD = 5_000_000  # on less, a thread's own memory buys next to no time
# Bytes of the budget for each pair being counted, and for each frequent one, which is scored too.
BUDGET_A_PAIR = 40
BUDGET_A_FREQUENT_PAIR = 400

Numbers = NDArray[np.int32]


class CountedPairs(NamedTuple):
    firsts: Numbers
    seconds: Numbers
    counts: NDArray[np.int64]
    n_after: Numbers  # each term's distinct partners, rare ones too
    n_before: Numbers

    @classmethod
    def take(cls, counter: PairCounter, min_count: int) -> "CountedPairs":
        """This empties the counter."""
        partners = counter.n_partners()
        return cls(*counter.take_frequent(min_count), *partners)

    def joined(self, other: "CountedPairs") -> "CountedPairs":
        """With the pairs of other first terms."""
        return CountedPairs(
            np.append(self.firsts, other.firsts),
            np.append(self.seconds, other.seconds),
            np.append(self.counts, other.counts),
            self.n_after + other.n_after,
            self.n_before + other.n_before,
        )

    def at_least(self, count: int) -> "CountedPairs":
        kept = self.counts >= count
        return CountedPairs(self.firsts[kept], self.seconds[kept], self.counts[kept], *self[3:])


def count_pairs(
    corpus: Corpus, min_count: int, patterns: Patterns | None, window: int, n_threads: int
) -> CountedPairs:
    """Pairs that could outgrow the budget are counted in several passes, by their first terms."""
    budget, n_terms = resolve_memory(corpus.memory), len(corpus.lexicon.terms)
    most_frequent, lowest = budget // BUDGET_A_FREQUENT_PAIR, min_count
    most_partners = np.minimum(corpus.term_counts * window, n_terms).cumsum()
    cuts = np.flatnonzero(np.diff(most_partners // (budget // BUDGET_A_PAIR))) + 1
    count = _on_workers if hasattr(corpus, "elsewhere") else _here
    total = None
    for first, end in pairwise([0, *cuts.tolist(), n_terms]):
        wanted = np.zeros(n_terms + 1, bool)  # the last is for -1
        wanted[first:end] = True
        found = count(corpus, wanted, lowest, patterns, window, n_threads)
        total = found if total is None else total.joined(found)
        if len(total.counts) > most_frequent:
            lowest = int(np.partition(total.counts, -most_frequent - 1)[-most_frequent - 1]) + 1
            total = total.at_least(lowest)
    if lowest > min_count:
        warnings.warn(
            f"to keep within the memory budget, pairs of words seen under {lowest} times were "
            "left out: raise memory to keep them",
            stacklevel=2,
        )
    assert total is not None
    return total


def _here(
    corpus: Corpus,
    wanted: NDArray[np.bool_],
    min_count: int,
    patterns: Patterns | None,
    window: int,
    n_threads: int,
) -> CountedPairs:
    lexicon, counter, n_terms = corpus.lexicon, PairCounter(), len(corpus.lexicon.terms)
    roles, all_wanted = window_roles(lexicon, lexicon.term_ids, patterns, window), wanted[:-1].all()
    counter.add(np.zeros(0, np.int32), np.zeros(0, np.int32), n_terms)
    for part in in_parts(corpus).parts:
        for firsts, seconds in map_ahead(
            lambda batch: list_pairs(batch.tokens, batch.offsets, roles, max(window, 2)),
            batches(part),
            worth_threads(n_threads, len(part.tokens), TOKENS_PER_THREAD),
        ):
            chosen = slice(None) if all_wanted else wanted[firsts]
            counter.add(firsts[chosen], seconds[chosen], n_terms)
    return CountedPairs.take(counter, min_count)


def _on_workers(
    corpus: Corpus,
    wanted: NDArray[np.bool_],
    min_count: int,
    patterns: Patterns | None,
    window: int,
    n_threads: int,
) -> CountedPairs:
    from scipy.sparse import csr_matrix

    from plsasim._base.partitions.sums import sum_sparse

    split, n_terms = in_parts(corpus), len(corpus.lexicon.terms)
    count = partial(_here, min_count=1, patterns=patterns, window=window, n_threads=1)
    found = split.parts.map(count, (np.append(wanted[:-1][n], False) for n in split.term_numbers))
    terms = np.arange(n_terms, dtype=np.int32)
    matrices = (
        csr_matrix((own.counts, (terms[n][own.firsts], terms[n][own.seconds])), (n_terms, n_terms))
        for own, n in zip(found, split.term_numbers, strict=True)
    )
    total = sum_sparse(matrices).tocoo()
    frequent = total.data >= min_count
    partners = (
        np.bincount(side, minlength=n_terms).astype(np.int32) for side in (total.row, total.col)
    )
    return CountedPairs(total.row[frequent], total.col[frequent], total.data[frequent], *partners)
