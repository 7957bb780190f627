"""C-value and NC-value (Frantzi et al. 2000): noun phrases that stand on their own."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.bigrams import PairCounter
from plsasim.phrases.candidates import contenders
from plsasim.phrases.mining import Mined, MiningSettings, as_phrase_set, choose
from plsasim.phrases.ngrams import Ngrams, Occurrences
from plsasim.phrases.patterns import RUSSIAN_NOUN_RUNS, Patterns
from plsasim.text.corpus import Corpus
from plsasim.text.languages.interface import TAGS

PATTERNS: Patterns = ("ADJ|NOUN|X ADJ|NOUN|X", *RUSSIAN_NOUN_RUNS)  # X is an untagged word
N_CONTEXT_TERMS = 200

_CAN_END = np.isin(TAGS, ("NOUN", "PROPN", "X"))
_IS_CONTEXT = np.isin(TAGS, ("NOUN", "PROPN", "ADJ", "VERB", "X"))


def mine_c_value(corpus: Corpus, settings: MiningSettings) -> Mined:
    """The best terms by "c_value" or "nc_value"."""
    patterns, n_threads = settings.patterns or PATTERNS, settings.n_threads
    ngrams = Ngrams(corpus, patterns, settings.min_count, settings.max_words, n_threads)
    can_end = _CAN_END[corpus.lexicon.tags] | (settings.patterns is not None)

    def occurrences() -> Iterator[Occurrences]:
        for found in ngrams.occurrences():
            whole = can_end[corpus.tokens[found.lasts]]
            yield Occurrences._make(column[whole] for column in found)

    counts = np.zeros(len(ngrams), np.int64)
    for found in occurrences():
        np.add.at(counts, found.grams, 1)
    is_candidate = counts >= settings.min_count
    scores = _c_values(ngrams, counts, is_candidate)
    grams = np.flatnonzero(is_candidate)
    if settings.method == "nc_value" and len(grams):
        best = grams[contenders(scores[grams], N_CONTEXT_TERMS)]
        keys = zip(-scores[best], -counts[best], ngrams.words(best), best, strict=True)
        best = np.array([key[-1] for key in sorted(keys)[:N_CONTEXT_TERMS]])
        weights = _context_weights(corpus, occurrences(), best, len(ngrams))
        scores *= (1 + weights) / math.log(corpus.term_counts.sum())
    if settings.threshold is not None:
        grams = grams[scores[grams] >= settings.threshold]
    top = settings.ranked_top()
    if top and not settings.idf:  # any stop word of several words may bar one of them
        grams = grams[contenders(scores[grams], top + len(corpus.analyzer.stop_words))]
    chosen = choose(corpus, ngrams.words(grams), counts[grams], scores[grams], settings, top)
    return as_phrase_set(corpus, chosen, patterns, n_threads)


def _c_values(
    ngrams: Ngrams, counts: NDArray[np.int64], is_candidate: NDArray[np.bool_]
) -> NDArray[np.float64]:
    n_longer, longer_counts = np.zeros(len(ngrams)), np.zeros(len(ngrams))
    for length, grams in ngrams.by_length():
        grams = grams[is_candidate[grams]]
        parts: NDArray[np.integer] = grams[:, None]
        for _ in range(length - 2):
            parts = ngrams.shorter(parts)
            ordered = np.sort(parts, axis=1)
            is_new = np.diff(ordered, axis=1, prepend=-1) != 0  # "a b a b" holds "a b" once
            np.add.at(n_longer, ordered[is_new], 1)
            np.add.at(longer_counts, ordered[is_new], counts[grams[is_new.nonzero()[0]]])
    return np.log2(ngrams.lengths) * (counts - longer_counts / np.maximum(n_longer, 1))


def _context_weights(
    corpus: Corpus, occurrences: Iterator[Occurrences], best: NDArray[np.intp], n_grams: int
) -> NDArray[np.float64]:
    """For each sequence, the summed weights of the distinct words next to it."""
    lexicon, n_terms = corpus.lexicon, len(corpus.lexicon.terms)
    context_of = np.where(_IS_CONTEXT[lexicon.tags], lexicon.kept_term_ids, -1)
    is_edge = np.zeros(len(corpus.tokens) + 1, bool)
    is_edge[corpus.offsets] = True
    counter = PairCounter()
    for grams, firsts, lasts in occurrences:
        for neighbours, gaps in ((firsts - 1, firsts), (lasts + 1, lasts + 1)):
            inside = ~is_edge[gaps]
            words = context_of[corpus.tokens[neighbours[inside]]]
            counter.add(grams[inside], words, n_grams)
    owners, words, pair_counts = counter.take_frequent(1)
    of_best = np.isin(owners, best)
    n_terms_with = np.bincount(words[of_best], minlength=n_terms)
    n_times = np.bincount(words[of_best], pair_counts[of_best], n_terms)
    weights = (n_terms_with / len(best) + n_times / np.maximum(corpus.term_counts, 1)) / 2
    return np.bincount(owners, weights[words], n_grams).astype(float)
