"""TopMine (El-Kishky et al. 2014): join neighbours, the most significant first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_number, check_strings
from plsasim._base.storage.file_format import State, expect, stored_strings
from plsasim._kernels.joining import PairJoiner
from plsasim._kernels.numbering import PairNumbers
from plsasim._kernels.runs import find_runs
from plsasim.phrases.mining import Mined, MiningSettings, choose, with_texts
from plsasim.phrases.ngrams import Ngrams
from plsasim.phrases.patterns import RUSSIAN_NOUN_RUNS, Patterns, check_patterns, pattern_roles
from plsasim.phrases.spans import (
    MAX_PHRASE_WORDS,
    Finder,
    SpanMerger,
    Spans,
    marked,
    number_units,
    unit_numbers,
)
from plsasim.text.corpus import Corpus
from plsasim.text.large.ragged import Batch
from plsasim.text.lexicon import Lexicon

DEFAULT_THRESHOLD = 5.0
PATTERNS: Patterns = ("* *", "NOUN of NOUN|ADJ", *RUSSIAN_NOUN_RUNS)

Rule = tuple[str, str, float]  # two units, and the significance of their standing together


class _Tables:
    """Rules and phrases as numbers, for the kernel."""

    def __init__(self, rules: Sequence[Rule], phrases: list[str]) -> None:
        self.numbers: dict[str, int] = {}
        number = partial(number_units, numbers=self.numbers)
        xs, ys = [x for x, _, _ in rules], [y for _, y, _ in rules]
        number(unit for unit in chain(xs, ys) if " " not in unit)
        self.n_simple = len(self.numbers)
        listed = number(phrases)
        self.phrase_of = np.zeros(len(self.numbers), np.int32)
        self.phrase_of[listed] = np.arange(len(phrases))
        lefts, rights = number(xs), number(ys)
        units = list(self.numbers)
        results = number(map(" ".join, zip(xs, ys, strict=True)))
        ranks = 1 + np.unique([strength for _, _, strength in rules], return_inverse=True)[1]
        # The two words at each rule's seam get a rule of rank 0, if they have no other.
        # Runs are cut between any other two, which leaves little to do.
        last_of = number(unit.rpartition(" ")[2] for unit in units)
        first_of = number(unit.partition(" ")[0] for unit in units)
        seams = PairNumbers()
        seams.number(last_of[lefts], first_of[rights])
        lefts, rights = np.vstack([np.column_stack([lefts, rights]), seams.pairs()]).T.copy()
        padding = 0, len(seams)
        self.joiner = PairJoiner(lefts, rights, np.pad(results, padding), np.pad(ranks, padding))


@dataclass(frozen=True, repr=False)
class Segmenter(SpanMerger):
    """Applies `rules` in each run of words, and merges the largest units that are `phrases`."""

    rules: Sequence[Rule]
    phrases: Sequence[str]
    patterns: Patterns | None

    @cached_property
    def terms(self) -> list[str]:
        return list(self.phrases)

    def finder(self, lexicon: Lexicon) -> Finder:
        tables = self._tables
        roles = pattern_roles(lexicon, unit_numbers(lexicon, tables.numbers, -1), self.patterns)

        def find(batch: Batch) -> Spans:
            positions, words = find_runs(batch.tokens, batch.offsets, roles)
            length_at, unit_at = tables.joiner.join_strongest(
                positions, words, tables.n_simple, len(tables.phrase_of)
            )
            found = marked(length_at)
            phrases = tables.phrase_of[unit_at[found]]
            return Spans(batch.tokens, positions[found], length_at[found], phrases)

        return find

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


def mine_topmine(corpus: Corpus, settings: MiningSettings) -> Mined:
    """A phrase's count and score are how often it is left as a unit of its own."""
    patterns, n_threads = settings.patterns or PATTERNS, settings.n_threads
    threshold = DEFAULT_THRESHOLD if settings.threshold is None else settings.threshold
    ngrams = Ngrams(corpus, patterns, settings.min_count, settings.max_words, n_threads)
    rules, words_of = _rules(ngrams, float(corpus.term_counts.sum()), threshold)
    del ngrams
    phrases, top = list(filter(_fits_a_span, words_of)), settings.top
    # A phrase that is left out gives way to its parts, so what remains is counted again.
    while True:
        usage = Segmenter(rules, phrases, patterns).usage(corpus, n_threads)
        counts = usage.counts()
        seen = np.flatnonzero(counts)
        lemmas = [words_of[phrases[i]] for i in seen.tolist()]
        chosen = choose(corpus, lemmas, counts[seen], counts[seen], settings, top)
        terms = [" ".join(phrase.lemmas) for phrase in chosen]
        if len(chosen) == len(seen):
            break
        phrases = terms
    return Mined((Segmenter(rules, terms, patterns),), with_texts(usage.written(terms), chosen))


def _rules(
    ngrams: Ngrams, total: float, threshold: float
) -> tuple[list[Rule], dict[str, tuple[str, ...]]]:
    """Each significant split of a sequence into two that can be formed, and what they form."""
    counts, can_form = ngrams.counts.astype(float), ngrams.lengths == 1
    splits = [(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))]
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
            splits.append((left[passing], right[passing], significance[passing]))
    formed = np.flatnonzero(can_form)
    words, names = ngrams.words(formed), np.empty(len(ngrams), object)
    names[formed] = list(map(" ".join, words))
    words_of = {name: w for name, w in zip(names[formed], words, strict=True) if len(w) > 1}
    lefts, rights, strengths = map(np.concatenate, zip(*splits, strict=True))
    order = np.argsort(-strengths, kind="stable")  # the rules most used then share cache lines
    columns = names[lefts[order]], names[rights[order]], strengths[order].tolist()
    return list(zip(*columns, strict=True)), words_of


def _fits_a_span(phrase: str) -> bool:
    return phrase.count(" ") < MAX_PHRASE_WORDS
