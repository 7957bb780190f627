"""How many windows of a reference corpus hold each term, and each pair of terms."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.windows import count_shared, find_tokens, unite_ranges, window_ranges
from plsasim.phrases.phrase_set import MAX_PHRASE_WORDS, PhraseSet
from plsasim.phrases.written import word_runs
from plsasim.text.corpus import Corpus

Words = tuple[str, ...]  # terms of the corpus: one, or several that follow each other
Found = tuple[NDArray[np.int64], NDArray[np.int32]]  # positions, and which term is at each

WHOLE_DOCUMENT = 2**62
_PAIRS_AT_ONCE = 4096  # so that Ctrl-C is heard


class Occurrences:
    """Where some distinct terms are in a corpus. A word counts inside a phrase too."""

    def __init__(self, terms: Sequence[Words], corpus: Corpus, n_threads: int) -> None:
        self._corpus, self._n_threads = corpus, n_threads
        found = [_find_words(terms, corpus), *_find_phrases(terms, corpus, n_threads)]
        if corpus.mergers:
            found.append(_find_merged(terms, corpus))
        self._positions, self._terms = map(np.concatenate, zip(*found, strict=True))
        if len(found) > 1:
            order = np.argsort(self._positions, kind="stable")
            self._positions, self._terms = self._positions[order], self._terms[order]
        self.counts = np.bincount(self._terms, minlength=len(terms))

    def joint_counts(
        self, topics: Sequence[Sequence[int]], width: int, forgetful: bool
    ) -> tuple[list[NDArray[np.int64]], int]:
        """For each topic, the windows that hold its terms i and j; and the number of windows."""
        corpus, n_threads, n_terms = self._corpus, self._n_threads, len(self.counts)
        kept = corpus.lexicon.kept.view(np.uint8)
        ranges, n_windows = window_ranges(
            corpus.tokens, corpus.offsets, kept, self._positions, width, n_threads
        )
        united, bounds = unite_ranges(self._terms, ranges, n_terms, forgetful, n_threads)
        rows = [np.array(topic, np.int64) for topic in topics]
        grids = np.concatenate([row[:, None] * n_terms + row for row in rows], axis=None)
        keys = np.minimum(grids, grids % n_terms * n_terms + grids // n_terms)  # either order
        pairs, which = np.unique(keys, return_inverse=True)
        shared = np.concatenate(
            [
                count_shared(united, bounds, part // n_terms, part % n_terms, n_threads)
                for part in np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
            ]
        )
        joint, spans = shared[which], pairwise(accumulate((len(r) ** 2 for r in rows), initial=0))
        return [joint[a:b].reshape(isqrt(b - a), -1) for a, b in spans], n_windows


def _find_words(terms: Sequence[Words], corpus: Corpus) -> Found:
    lexicon = corpus.lexicon
    number_of = np.full(len(lexicon.terms), -1, np.int32)
    for number, words in enumerate(terms):
        if (term := lexicon.term_numbers.get(" ".join(words))) is not None:
            number_of[term] = number
    # Another library's topics may have words that the analyzer always drops.
    counted = lexicon.kept | (corpus.term_counts == 0).take(lexicon.term_ids)
    number_of = np.where(counted, number_of.take(lexicon.term_ids), np.int32(-1))
    return find_tokens(corpus.tokens, number_of)


def _find_phrases(terms: Sequence[Words], corpus: Corpus, n_threads: int) -> Iterator[Found]:
    sizes = sorted((len(w), i) for i, w in enumerate(terms) if 2 <= len(w) <= MAX_PHRASE_WORDS)
    # One length at a time, or "new york times" would hide "new york".
    for _, group in groupby(sizes, key=lambda pair: pair[0]):
        numbers = [number for _, number in group]
        phrases = PhraseSet([terms[number] for number in numbers], by_pattern=False)
        spans = phrases.find(corpus, n_threads, overlapping=True)
        yield spans.positions, np.array(numbers, np.int32)[spans.phrases]


def _find_merged(terms: Sequence[Words], corpus: Corpus) -> Found:
    """The terms that a Phraser has made parts of longer ones."""
    from scipy.sparse import coo_matrix

    lexicon = corpus.lexicon
    numbers = {" ".join(words): number for number, words in enumerate(terms)}
    cells = [
        (whole, numbers[part])
        for whole, term in enumerate(lexicon.terms)
        if " " in term
        for part in word_runs(term)
        if part != term and part in numbers
    ]
    wholes, parts = np.array(cells, np.int64).reshape(-1, 2).T
    inside = coo_matrix((np.ones(len(cells)), (wholes, parts)), (len(lexicon.terms), len(terms)))
    positions = np.flatnonzero(np.isin(lexicon.term_ids, wholes)[corpus.tokens])
    hits = inside.tocsr()[lexicon.term_ids[corpus.tokens[positions]]].tocoo()
    return positions[hits.row].astype(np.int64), hits.col.astype(np.int32)
