"""What all of Phraser's methods share: their settings, their result and the final choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from plsasim._base.idf import idf
from plsasim._kernels.counting import count_rows, tally
from plsasim.phrases.candidates import Candidates
from plsasim.phrases.measures import Measure, score_pairs
from plsasim.phrases.patterns import Patterns
from plsasim.phrases.phrase import Phrase
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.phrases.written import barred_phrases, parse_phrases
from plsasim.text.corpus import Corpus, Merger

DEFAULT_TOP = 1000


@dataclass(frozen=True)
class MiningSettings:
    method: Measure
    phrases: tuple[str, ...] | None
    threshold: float | None
    top: int | None
    min_count: int
    max_words: int
    patterns: Patterns | None
    idf: bool
    window: int
    negations: tuple[str, ...]
    min_letters: int
    n_threads: int

    def ranked_top(self) -> int | None:
        """For a method that has no natural threshold, and would otherwise take every candidate."""
        return DEFAULT_TOP if self.top is None and self.threshold is None else self.top


class Mined(NamedTuple):
    mergers: tuple[Merger, ...]
    phrases: list[Phrase]


class Scored(NamedTuple):
    lemmas: tuple[str, ...]
    frequency: int
    score: float


def choose(
    corpus: Corpus,
    phrases: Sequence[tuple[str, ...]],
    counts: ArrayLike,
    scores: ArrayLike,
    settings: MiningSettings,
    top: int | None = None,
) -> list[Scored]:
    """The `top` phrases that are not barred, weighted if asked, best first."""
    weighted = np.asarray(scores, float)
    if settings.idf:
        weighted = weighted * _mean_idf(corpus, phrases, settings.n_threads)
    barred = set(barred_phrases(corpus))
    keys = zip((-weighted).tolist(), np.negative(counts).tolist(), phrases, strict=True)
    ranking = sorted(key for key in keys if key[2] not in barred)
    return [Scored(lemmas, -count, -score) for score, count, lemmas in ranking[:top]]


def as_phrase_set(
    corpus: Corpus, chosen: list[Scored], patterns: Patterns | None, n_threads: int
) -> Mined:
    merger = PhraseSet([phrase.lemmas for phrase in chosen], patterns=patterns)
    return Mined((merger,), with_texts(merger.written(corpus, n_threads), chosen))


def with_texts(texts: Sequence[str], chosen: Sequence[Scored]) -> list[Phrase]:
    return [Phrase(text, *phrase) for text, phrase in zip(texts, chosen, strict=True)]


def mine_bigrams(corpus: Corpus, settings: MiningSettings) -> Mined:
    """The pairs that an association measure ranks highest."""
    n_threads, top = settings.n_threads, settings.ranked_top()
    candidates = Candidates(corpus, settings.min_count, settings.patterns, n_threads)
    scores = score_pairs(candidates.table, settings.method, n_threads)
    rows = candidates.ranking(scores, None if settings.idf else top)
    if settings.threshold is not None:
        rows = rows[scores[rows] >= settings.threshold]
    pairs = candidates.pairs(rows)
    chosen = choose(corpus, pairs, candidates.counts[rows], scores[rows], settings, top)
    return as_phrase_set(corpus, chosen, settings.patterns, n_threads)


def take_list(corpus: Corpus, settings: MiningSettings) -> Mined:
    """The user's own phrases, whatever their parts of speech and however rare they are."""
    texts: dict[tuple[str, ...], str] = {}
    given = settings.phrases or ()
    for lemmas, text in zip(parse_phrases(given, corpus), given, strict=True):
        texts.setdefault(lemmas, " ".join(text.split()))
    merger = PhraseSet(list(texts), by_pattern=False)
    counts = merger.usage(corpus, settings.n_threads).counts()
    chosen = choose(corpus, list(texts), counts, counts, settings, settings.top)
    merger = PhraseSet([phrase.lemmas for phrase in chosen], by_pattern=False)
    return Mined((merger,), with_texts([texts[phrase.lemmas] for phrase in chosen], chosen))


def _mean_idf(corpus: Corpus, phrases: Sequence[tuple[str, ...]], n_threads: int) -> np.ndarray:
    lexicon, n_terms = corpus.lexicon, len(corpus.lexicon.terms)
    _, present, _ = count_rows(corpus.tokens, corpus.offsets, lexicon.term_ids, n_terms, n_threads)
    # The extra cell is for a word that the corpus lacks, which counts as in one document.
    weights = idf(tally(present, n_terms + 1), len(corpus))
    words = [lexicon.term_numbers.get(word, n_terms) for word in chain.from_iterable(phrases)]
    lengths = np.fromiter(map(len, phrases), np.intp, len(phrases))
    owners = np.repeat(np.arange(len(phrases)), lengths)
    return np.bincount(owners, weights[words], len(phrases)) / lengths
