"""Which of a batch's words and phrases the model has, or now gets."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.phrases.candidates import Candidates, contenders
from plsasim.phrases.measures import PairCounts, score_pairs
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.text.corpus import Corpus, Merger, apply_mergers
from plsasim.text.vocabulary import (
    FEWEST_DOCUMENTS,
    all_term_counts,
    in_documents,
    n_originals,
    select_vocabulary,
    too_common,
)
from plsasim.topics.inputs.iter_phrases import Pair, pairs_within, top_words
from plsasim.topics.inputs.term_matrix import TermMatrix, term_matrix
from plsasim.topics.inputs.weighting import Similar, similar_terms
from plsasim.topics.results.state import ModelState
from plsasim.topics.results.waiting import Keys, WaitingCounts, pair_keys, word_keys
from plsasim.topics.settings import Settings

NEVER = 2**62  # a min_count that only the analyzer's `keep_terms` pass


class CountedText(NamedTuple):
    matrix: TermMatrix  # of the batch's own terms, with all of the model's mergers
    similar: Similar | None
    tally: WaitingCounts
    too_common: list[str]


class TextBatch:
    def __init__(
        self,
        corpus: Corpus,
        trained: ModelState,
        tally: WaitingCounts,
        settings: Settings,
    ) -> None:
        phrases = settings.phrases
        self.trained, self.settings, self.phrases = trained, settings, phrases
        self.topics = trained.curation.trained
        n_given = max(trained.n_given_mergers, len(corpus.mergers))
        self.corpus = apply_mergers(corpus, trained.mergers[:n_given], settings.n_threads)
        self.mergers = trained.mergers[n_given:]
        self.finds_phrases = bool(phrases.mode) and phrases.phraser is None and not n_given
        self.own = PhraseSet([], patterns=phrases.patterns)
        last = self.mergers[-1] if self.mergers else None
        if self.finds_phrases and isinstance(last, PhraseSet) and last.by_pattern:
            self.mergers, self.own = self.mergers[:-1], last
        self.tally = tally if len(tally.keys) else self._tally_of_fit()
        self.term_ids = np.flatnonzero(self.corpus.term_counts)
        self.words = [self.corpus.lexicon.terms[term] for term in self.term_ids.tolist()]
        self.keys = word_keys(self.words)

    def count(self, seed_terms: Collection[str]) -> CountedText:
        corpus, phrases, common = self.corpus, self.phrases, self._too_common()
        joined = self._count_words(seed_terms, frozenset(common))
        words = [self.words[i] for i in np.flatnonzero(joined).tolist()]
        is_iter = phrases.mode == "iter"
        word_lists = top_words(self.topics) if is_iter and phrases.n_rounds else []
        pairs = [*self.own.phrases, *(self._new_pairs(word_lists) if self.finds_phrases else ())]
        own = self.own if len(pairs) == len(self.own.phrases) else replace(self.own, phrases=pairs)
        mergers: tuple[Merger, ...] = (*self.mergers, own) if pairs else self.mergers
        matrix = term_matrix(corpus, words, mergers, self.settings, bigrams=bool(pairs))
        similar = None
        if phrases.mode == "sim" or (is_iter and pairs):
            among = set(own.terms).union(*word_lists) if is_iter else None
            similar = similar_terms(matrix.terms, phrases, corpus.language, among)
        tally = self.tally.pruned(
            np.append(self.keys[joined], _keys_of(pairs)), self.settings.max_waiting
        )
        return CountedText(matrix, similar, tally, common)

    def _tally_of_fit(self) -> WaitingCounts:
        """`fit` keeps the counts of its terms only. A word's include those inside phrases."""
        topics = self.topics
        pairs = [pair for pair in self.own.phrases if " ".join(pair) in topics.columns]
        uses = topics.term_counts[[topics.columns[" ".join(pair)] for pair in pairs]]
        words = word_keys([*topics.terms, *(p[0] for p in pairs), *(p[1] for p in pairs)])
        keys = np.append(words, _keys_of(pairs))
        counts = np.concatenate([topics.term_counts, uses, uses, uses])
        tally = WaitingCounts.empty().plus(
            keys, counts, 0 * counts, topics.term_counts.sum() + uses.sum()
        )
        return tally.pruned(keys, 0)

    def _too_common(self) -> list[str]:
        """Judged once, as by `fit`: later on, a word that is everywhere is more likely news."""
        corpus, min_count = self.corpus, self.phrases.min_count
        if self.trained.n_documents or len(corpus) < FEWEST_DOCUMENTS:
            return self.trained.too_common
        chosen = select_vocabulary(corpus, min_count, self.settings.n_threads)
        return too_common(corpus, chosen, min_count)

    def _count_words(
        self, seed_terms: Collection[str], common: Collection[str]
    ) -> NDArray[np.bool_]:
        """Add the words to the tally, and mark those that are terms."""
        corpus, n_threads = self.corpus, self.settings.n_threads
        analyzer, counts = (
            self.trained.analyzer or corpus.analyzer,
            corpus.term_counts[self.term_ids],
        )
        n_documents = self.trained.n_documents + n_originals(corpus)
        fewest, most = in_documents(analyzer.min_df, n_documents), float(n_documents)
        if not isinstance(analyzer.max_df, str):
            most = in_documents(analyzer.max_df, n_documents)
        documents = np.ones(len(counts))  # all that need be known, where no limit can apply
        if analyzer.min_df != 1 or isinstance(analyzer.min_df, float) or most != n_documents:
            documents = corpus.to_matrix(terms=self.words, n_threads=n_threads)[0].getnnz(axis=0)
        self.tally = self.tally.plus(self.keys, counts, documents, counts.sum())
        documents = self.tally.get("documents", self.keys)
        in_copies = all_term_counts(corpus)[self.term_ids] - counts
        joins = self.tally.get("counts", self.keys) + in_copies >= self.phrases.min_count
        joins &= (fewest <= documents) & (documents <= most) & ~self._among(common)
        protected = select_vocabulary(corpus, NEVER, n_threads) if analyzer.protected else ()
        return joins | self._among(self.topics.columns) | self._among({*seed_terms, *protected})

    def _among(self, words: Collection[str]) -> NDArray[np.bool_]:
        return np.fromiter(map(words.__contains__, self.words), bool, len(self.words))

    def _new_pairs(self, word_lists: list[list[str]]) -> list[Pair]:
        """Add the pairs to the tally, and rank those at `min_count` with the model's own."""
        phrases, old, n_threads = self.phrases, self.own.phrases, self.settings.n_threads
        found = Candidates(self.corpus, 1, self.own.patterns, n_threads)
        sides = self.keys[self.term_ids.searchsorted([found.firsts, found.seconds])]
        keys, old_sides = pair_keys(*sides), _sides_of(old)
        self.tally = tally = self.tally.plus(keys, found.counts, 0 * found.counts, 0)
        ready = np.flatnonzero(tally.get("counts", keys) >= phrases.min_count)
        ready = ready[~np.isin(keys[ready], pair_keys(*old_sides))]
        if not len(ready):
            return []
        partners = np.array([found.table.right_partners, found.table.left_partners])
        table = _recent_counts(tally, np.hstack([old_sides, sides[:, ready]]), sides, partners)
        is_iter = phrases.mode == "iter"
        top = None if is_iter else phrases.n_phrases
        scores = table.count if is_iter else score_pairs(table, phrases.measure, n_threads)
        chosen = contenders(scores, top)
        new = chosen >= len(old)
        pairs = [old[i] for i in chosen[~new].tolist()] + found.pairs(ready[chosen[new] - len(old)])
        rows = zip(
            *(c.tolist() for c in (-scores[chosen], -table.count[chosen], new)), pairs, strict=True
        )
        ranking = [pair for *_, pair in sorted(rows)[:top]]
        wanted = set(ranking)
        if is_iter:
            wanted = pairs_within(word_lists, {pair: place for place, pair in enumerate(ranking)})
        wanted.difference_update(old)
        return [pair for pair in ranking if pair in wanted]


def _recent_counts(
    tally: WaitingCounts, sides: Keys, batch_sides: Keys, batch_partners: NDArray[np.float64]
) -> PairCounts:
    """Faded and pruned counts, made consistent. Only the batch can tell a word's partners."""
    count = np.maximum(tally.get("recent", pair_keys(*sides)), 1)
    first, second = (np.maximum(tally.get("recent", side), count) for side in sides)
    partners = []
    for side, keys, values in zip(sides, batch_sides, batch_partners, strict=True):
        keys, firsts = np.unique(keys, return_index=True)
        places = keys.searchsorted(side).clip(max=len(keys) - 1)
        partners.append(np.where(keys[places] == side, values[firsts[places]], 1))
    total = max(tally.n_recent_tokens, float((first + second).max()))
    return PairCounts(count, first, second, total, *partners)


def _sides_of(pairs: Collection[Pair]) -> Keys:
    return word_keys(word for pair in pairs for word in pair[:2]).reshape(-1, 2).T


def _keys_of(pairs: Collection[Pair]) -> Keys:
    return pair_keys(*_sides_of(pairs))
