"""TopMine (El-Kishky et al. 2014): join neighbours, the most significant first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_number, check_strings
from plsasim._base.storage import State, expect, stored_strings
from plsasim._kernels.counting import tally
from plsasim._kernels.joining import PairJoiner
from plsasim._kernels.numbering import PairNumbers
from plsasim._kernels.runs import find_runs
from plsasim.phrases.mining import Mined, Settings, choose, with_texts
from plsasim.phrases.ngrams import Ngrams
from plsasim.phrases.patterns import RUSSIAN_NOUN_RUNS, Patterns, check_patterns, pattern_roles
from plsasim.phrases.spans import MAX_PHRASE_WORDS, SpanMerger, Spans, find_in_batches, unit_numbers
from plsasim.text.corpus import Corpus

DEFAULT_THRESHOLD = 5.0
PATTERNS: Patterns = ("* *", "NOUN of NOUN|ADJ", *RUSSIAN_NOUN_RUNS)

Rule = tuple[str, str, float]  # two units, and the significance of their standing together


class _Tables:
    """Rules and phrases as numbers, for the kernel."""

    def __init__(self, rules: Sequence[Rule], phrases: list[str]) -> None:
        self.numbers: dict[str, int] = {}
        units = _number([unit for x, y, _ in rules for unit in (x, y, f"{x} {y}")], self.numbers)
        lefts, rights, self.results = units.reshape(-1, 3).T.copy()
        self.joiner = PairJoiner(lefts, rights)
        self.strengths = np.array([strength for *_, strength in rules], float)
        listed = _number(phrases, self.numbers)
        self.phrase_of = np.full(len(self.numbers), -1, np.int32)
        self.phrase_of[listed] = np.arange(len(phrases))
        # Most neighbours meet in no rule, and cutting runs there leaves little to do.
        names, words = [*self.numbers, ""], dict[str, int]()  # "" is any other term
        self.first_of = _number([name.partition(" ")[0] for name in names], words)
        self.last_of = _number([name.rpartition(" ")[2] for name in names], words)
        seams = PairNumbers()
        seams.number(self.last_of[lefts], self.first_of[rights])
        self.seams = PairJoiner(*seams.pairs().T.copy())

    def segment(
        self,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        roles: NDArray[np.void],
        n_threads: int,
    ) -> tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.int32]]:
        positions, words, goes_on = find_runs(tokens, offsets, roles, n_threads)
        self.seams.cut_runs(words, goes_on, self.first_of, self.last_of, n_threads)
        return self.joiner.join_strongest(
            positions, words, goes_on, self.results, self.strengths, self.phrase_of, n_threads
        )


@dataclass(frozen=True, repr=False)
class Segmenter(SpanMerger):
    """Applies `rules` in each run of words, and merges the largest units that are `phrases`."""

    rules: Sequence[Rule]
    phrases: Sequence[str]
    patterns: Patterns | None

    @cached_property
    def terms(self) -> list[str]:
        return list(self.phrases)

    def find(self, corpus: Corpus, n_threads: int) -> Spans:
        tables = self._tables
        units = unit_numbers(corpus.lexicon, tables.numbers)
        roles = pattern_roles(corpus.lexicon, units, self.patterns)
        return find_in_batches(
            corpus, lambda tokens, offsets: tables.segment(tokens, offsets, roles, n_threads)
        )

    @cached_property
    def _tables(self) -> _Tables:
        return _Tables(self.rules, self.terms)

    @classmethod
    def _restore(cls, state: State) -> "Segmenter":
        rules = [(x, y, check_number("a strength", z)) for x, y, z in state["rules"]]
        check_strings("rules", [unit for rule in rules for unit in rule[:2]])
        phrases = stored_strings(state, "phrases")
        expect(all(map(_fits_a_span, phrases)), "phrases")
        return cls(rules, phrases, check_patterns(state["patterns"]))


def mine_topmine(corpus: Corpus, settings: Settings) -> Mined:
    """A phrase's count and score are how often it is left as a unit of its own."""
    patterns, n_threads = settings.patterns or PATTERNS, settings.n_threads
    threshold = DEFAULT_THRESHOLD if settings.threshold is None else settings.threshold
    ngrams = Ngrams(corpus, patterns, settings.min_count, settings.max_words, n_threads)
    rules, words_of = _rules(ngrams, float(corpus.term_counts.sum()), threshold)
    phrases, top = list(filter(_fits_a_span, words_of)), settings.top
    # A phrase that is left out gives way to its parts, so what remains is counted again.
    while True:
        segmenter = Segmenter(rules, phrases, patterns)
        spans = segmenter.find(corpus, n_threads)
        counts = tally(spans.phrases, len(phrases))
        seen = np.flatnonzero(counts)
        lemmas = [words_of[phrases[i]] for i in seen.tolist()]
        chosen = choose(corpus, lemmas, counts[seen], counts[seen], settings, top)
        terms = [" ".join(phrase.lemmas) for phrase in chosen]
        if len(chosen) == len(seen):
            break
        phrases = terms
    texts = dict(zip(phrases, segmenter.spellings(corpus, spans), strict=True))
    listed = with_texts([texts[term] for term in terms], chosen)
    return Mined((Segmenter(rules, terms, patterns),), listed)


def _rules(
    ngrams: Ngrams, total: float, threshold: float
) -> tuple[list[Rule], dict[str, tuple[str, ...]]]:
    """Each significant split of a sequence into two that can be formed, and what they form."""
    counts, can_form = ngrams.counts.astype(float), ngrams.lengths == 1
    strengths: dict[tuple[str, str], float] = {}
    words_of: dict[str, tuple[str, ...]] = {}
    for length, grams in ngrams.by_length():
        heads, tails = [grams], [grams]  # entry k lacks k words
        for _ in range(length - 1):
            heads.append(ngrams.without_last[heads[-1]])
            tails.append(ngrams.without_first[tails[-1]])
        for cut in range(1, length):
            left, right, joint = heads[length - cut], tails[cut], counts[grams]
            significance = (joint - counts[left] * counts[right] / total) / np.sqrt(joint)
            passing = (significance >= threshold) & can_form[left] & can_form[right]
            can_form[grams[passing]] = True
            found = zip(ngrams.words(grams[passing]), significance[passing].tolist(), strict=True)
            for words, strength in found:
                strengths[" ".join(words[:cut]), " ".join(words[cut:])] = strength
                words_of[" ".join(words)] = words
    return sorted((*pair, strength) for pair, strength in strengths.items()), words_of


def _number(names: list[str], numbers: dict[str, int]) -> NDArray[np.int32]:
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)


def _fits_a_span(phrase: str) -> bool:
    return phrase.count(" ") < MAX_PHRASE_WORDS
