"""Kryazhova's (2019) collocations: negations, then two passes of f(x,y)/f(x) + f(x,y)/f(y)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer, check_strings
from plsasim._base.storage.file_format import State
from plsasim._kernels.joining import PairJoiner
from plsasim.phrases.candidates import Candidates
from plsasim.phrases.measures import score_pairs
from plsasim.phrases.mining import Mined, MiningSettings, Scored, choose, with_texts
from plsasim.phrases.patterns import ANY_KEPT_WORDS, Patterns, check_patterns, window_roles
from plsasim.phrases.spans import Finder, SpanMerger, Spans, number_units, unit_numbers
from plsasim.text.corpus import Corpus
from plsasim.text.languages.interface import TAG_IDS, fold
from plsasim.text.large.ragged import Batch
from plsasim.text.lexicon import Lexicon

DEFAULT_THRESHOLD = 0.5
NEGATIONS = ("not", "no", "never", "не")
N_PASSES = 2
MAX_WINDOW = 10

Pair = tuple[str, ...]


@dataclass(frozen=True, repr=False)
class NearestPairs(SpanMerger):
    """Joins each word to its nearest free partner within `window`. Words in between stay."""

    pairs: Sequence[Pair]
    window: int
    patterns: Patterns | None
    negating: bool = False  # the first word need not be a kept one

    @cached_property
    def terms(self) -> list[str]:
        return [" ".join(pair) for pair in self.pairs]

    def finder(self, lexicon: Lexicon) -> Finder:
        numbers, joiner = self._compiled
        units = unit_numbers(lexicon, numbers, -1)
        roles = window_roles(lexicon, units, self.patterns, self.window)
        if self.negating:
            roles["first"] = 1
        for place in ("first", "second", "linked"):
            roles[place] *= units >= 0

        def find(batch: Batch) -> Spans:
            reach = max(self.window, 2)
            tokens, pair_at = joiner.join_nearest(batch.tokens, batch.offsets, roles, reach)
            found = np.flatnonzero(pair_at >= 0).astype(np.int64, copy=False)
            return Spans(tokens, found, np.full(len(found), 2, np.uint8), pair_at[found])

        return find

    @cached_property
    def _compiled(self) -> tuple[dict[str, int], PairJoiner]:
        numbers: dict[str, int] = {}
        units = number_units(chain.from_iterable(self.pairs), numbers)
        return numbers, PairJoiner(*units.reshape(-1, 2).T.copy())

    @classmethod
    def _restore(cls, state: State) -> "NearestPairs":
        return cls(
            [check_strings("pairs", (x, y)) for x, y in state["pairs"]],
            check_integer("window", state["window"], 1, MAX_WINDOW),
            check_patterns(state["patterns"]),
            bool(state["negating"]),
        )


def mine_significance(corpus: Corpus, settings: MiningSettings) -> Mined:
    n_threads, patterns = settings.n_threads, settings.patterns or ANY_KEPT_WORDS
    mergers: list[NearestPairs] = []
    found: list[Scored] = []
    words_of: dict[str, tuple[str, ...]] = {}
    parts_of: dict[str, Pair] = {}
    texts: dict[str, str] = {}
    merged = corpus
    for step in range(1 + N_PASSES):
        if step:
            merged = mergers[-1].merge(merged, n_threads)
        pairs, counts, scores = (_significant if step else _negated)(merged, settings)
        lemmas = [words_of.get(x, (x,)) + words_of.get(y, (y,)) for x, y in pairs]
        ranking = choose(corpus, lemmas, counts, scores, settings)
        allowed = {phrase.lemmas for phrase in ranking if len(phrase.lemmas) <= settings.max_words}
        pairs = sorted(pair for pair, words in zip(pairs, lemmas, strict=True) if words in allowed)
        if step:
            merger = NearestPairs(pairs, settings.window, patterns)
        else:
            merger = NearestPairs(pairs, 1, ANY_KEPT_WORDS, negating=True)
        mergers.append(merger)
        found += [phrase for phrase in ranking if phrase.lemmas in allowed]
        words_of |= {" ".join(words): words for words in allowed}
        spellings = merger.usage(merged, n_threads).written(merger.terms)
        texts = dict(zip(merger.terms, spellings, strict=True)) | texts
        parts_of = dict(zip(merger.terms, pairs, strict=True)) | parts_of

    best: dict[str, Scored] = {}
    for phrase in sorted(found, key=lambda p: (-p.score, -p.frequency, p.lemmas)):
        best.setdefault(" ".join(phrase.lemmas), phrase)
    if settings.top is not None:
        taken = _take_with_parts(list(best), parts_of, settings.top)
        best = {term: phrase for term, phrase in best.items() if term in taken}
        mergers = [replace(m, pairs=[p for p in m.pairs if " ".join(p) in taken]) for m in mergers]
    listed = with_texts([texts[term] for term in best], list(best.values()))
    return Mined(tuple(merger for merger in mergers if merger.pairs), listed)


def _significant(
    corpus: Corpus, settings: MiningSettings
) -> tuple[list[Pair], NDArray[np.int64], NDArray[np.float64]]:
    patterns, n_threads = settings.patterns or ANY_KEPT_WORDS, settings.n_threads
    threshold = DEFAULT_THRESHOLD if settings.threshold is None else settings.threshold
    candidates = Candidates(corpus, settings.min_count, patterns, n_threads, settings.window)
    scores = 2 * score_pairs(candidates.table, "kulczynski", n_threads)
    is_long = np.fromiter(map(len, candidates.terms), np.intp) >= settings.min_letters
    passing = (scores > threshold) & is_long[candidates.firsts] & is_long[candidates.seconds]
    rows = np.flatnonzero(passing)
    return candidates.pairs(rows), candidates.counts[rows], scores[rows]


def _negated(
    corpus: Corpus, settings: MiningSettings
) -> tuple[list[Pair], NDArray[np.int64], NDArray[np.float64]]:
    """The frequent pairs of a negation and a kept word, whatever their scores."""
    lexicon, tokens, n_terms = corpus.lexicon, corpus.tokens, len(corpus.lexicon.terms)
    is_negation = np.fromiter(map(set(settings.negations).__contains__, fold(lexicon.terms)), bool)
    following = np.flatnonzero(is_negation[lexicon.term_ids][tokens]) + 1
    following = following[~np.isin(following, corpus.offsets)]
    is_word = lexicon.kept & (lexicon.tags != TAG_IDS["PUNCT"])
    following = following[is_word[tokens[following]]]
    keys = lexicon.term_ids[tokens[following - 1]].astype(np.int64) * n_terms
    keys, counts = np.unique(keys + lexicon.term_ids[tokens[following]], return_counts=True)
    frequent = counts >= settings.min_count
    firsts, seconds = np.divmod(keys[frequent], n_terms)
    totals = np.bincount(lexicon.term_ids, corpus.analysis_counts, n_terms)
    scores = counts[frequent] / totals[firsts] + counts[frequent] / corpus.term_counts[seconds]
    terms = lexicon.terms
    pairs: list[Pair] = [(terms[x], terms[y]) for x, y in zip(firsts, seconds, strict=True)]
    return pairs, counts[frequent], scores


def _take_with_parts(ranking: list[str], parts_of: dict[str, Pair], top: int) -> set[str]:
    """At most `top` of the best phrases. Each brings the phrases that it is made from."""

    def with_parts(term: str) -> set[str]:
        return {term}.union(*map(with_parts, parts_of[term])) if term in parts_of else set()

    taken: set[str] = set()
    for term in ranking:
        new = with_parts(term) - taken
        if len(taken) + len(new) <= top:
            taken |= new
    return taken
