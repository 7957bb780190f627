"""A text as StarSpace sees it: weighted words, pairs of words and character n-grams."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_choice
from plsasim._base.idf import idf
from plsasim._base.known import Shares, usual_share
from plsasim._base.storage.file_format import State, Storable, expect, stored_array, stored_strings
from plsasim._kernels.spellings import WordRows
from plsasim._kernels.subwords import hash_ngrams
from plsasim.text.corpus import Corpus
from plsasim.vectors.subwords import MAX_BUCKETS
from plsasim.vectors.vocabulary import UNITS, build_vocabulary, spell

SHORTEST_GRAM, LONGEST_GRAM = 2, 5
LONGEST_SPELT = 40  # characters; a longer word is a code, and its n-grams are noise
TOKENS_AT_ONCE = 2**12  # so that their features stay in the cache

Keys = NDArray[np.int64]


@dataclass(frozen=True, eq=False, repr=False)
class Features(Storable):
    """Columns are the words, then the pairs, then the n-grams.

    A value is (1 + ln count) idf, scaled so that each kind present has the same length in a row
    of length 1.
    """

    unit: str
    words: list[str]
    pairs: Keys  # sorted: the first word's number times len(words), plus the second's
    grams: Keys  # sorted hashes
    idf: NDArray[np.float32]
    usual: Shares  # how much is known of a text like those of training

    @classmethod
    def learn(
        cls, corpus: Corpus, unit: str, min_count: int, most: int, *, pairs: bool, grams: bool
    ) -> "Features":
        """Keep at most `most` features of each kind, the commonest."""
        vocabulary = build_vocabulary(corpus, min_count, unit)
        none = np.zeros(0, np.int64)
        usual = np.zeros(3, np.float32)
        features = cls(unit, vocabulary.words[:most], none, none, np.zeros(0, np.float32), usual)
        reading = _Reading(corpus, features)
        usual[0] = usual_share(reading.totals[reading.numbers >= 0], reading.totals.sum())
        if pairs:
            keys = np.concatenate(
                [reading.pairs(*reading.tokens(*run))[1] for run in reading.runs()]
            )
            keys, counts = np.unique(keys, return_counts=True)
            features = replace(features, pairs=_commonest(keys, counts, max(min_count, 2), most))
        if grams:
            sizes = np.diff(reading.grams[0])
            keys, places = np.unique(reading.grams[1], return_inverse=True)
            counts = np.bincount(places, np.repeat(reading.totals, sizes))
            features = replace(features, grams=_commonest(keys, counts, max(min_count, 2), most))
            usual[2] = usual_share(counts[keys.searchsorted(features.grams)], counts.sum())
        holders = np.zeros(len(features), np.int64)
        for _, _, columns, _ in reading.counts(features):
            np.add.at(holders, columns, 1)
        return replace(features, idf=1 + idf(holders + 1, len(corpus) + 1).astype(np.float32))

    def __len__(self) -> int:
        return self.first_gram + len(self.grams)

    @property
    def first_gram(self) -> int:
        return len(self.words) + len(self.pairs)

    @cached_property
    def numbers(self) -> WordRows:
        return WordRows(self.words)

    def runs(self, corpus: Corpus) -> Iterator[csr_matrix]:
        """The rows of the documents, some at a time."""
        for n_rows, rows, columns, counts in _Reading(corpus, self).counts(self):
            values = (1 + np.log(counts.astype(np.float32))) * self.idf[columns]
            parts = 3 * rows + (columns >= len(self.words)) + (columns >= self.first_gram)
            for groups in parts, rows:
                values /= np.sqrt(np.bincount(groups, values**2)).astype(np.float32)[groups]
            indptr = rows.searchsorted(np.arange(n_rows + 1)).astype(np.int32)
            yield csr_matrix((values, columns.astype(np.int32), indptr), (n_rows, len(self)))

    def known_shares(self, corpus: Corpus) -> Shares:
        return _Reading(corpus, self).known_shares(self)

    def transform(self, corpus: Corpus) -> csr_matrix:
        return vstack(list(self.runs(corpus)), "csr")

    @classmethod
    def _restore(cls, state: State) -> "Features":
        check_choice("unit", state["unit"], UNITS)
        words = stored_strings(state, "words")
        pairs = stored_array(state, "pairs", np.int64, below=len(words) ** 2)
        grams = stored_array(state, "grams", np.int64, below=MAX_BUCKETS)
        expect(words and len(set(words)) == len(words), "words")
        expect((np.diff(pairs) > 0).all() and (np.diff(grams) > 0).all(), "order of features")
        size = len(words) + len(pairs) + len(grams)
        weights = stored_array(state, "idf", np.float32, (size,), below=100)
        expect(weights.min() >= 1, "values in idf")
        usual = np.zeros(3, np.float32)
        if "usual" in state:
            usual = stored_array(state, "usual", np.float32, (3,), below=1.001)
        return cls(state["unit"], words, pairs, grams, weights, usual)


class _Reading:
    """One corpus's distinct words, known or not, and which of them each token is."""

    def __init__(self, corpus: Corpus, features: Features) -> None:
        spellings = spell(corpus, features.unit)
        self.corpus, self.n_known = corpus, len(features.words)
        self.words = [word for word in dict.fromkeys(spellings) if word is not None]
        self.place_of = WordRows(self.words).find_all(spellings)
        self.numbers = features.numbers.find_all(self.words).astype(np.int64)

    @property
    def totals(self) -> NDArray[Any]:
        return np.bincount(self.place_of + 1, self.corpus.analysis_counts)[1:]

    @cached_property
    def grams(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        words = [word[:LONGEST_SPELT] for word in self.words]
        return hash_ngrams(words, SHORTEST_GRAM, LONGEST_GRAM, MAX_BUCKETS)

    def runs(self) -> Iterator[tuple[int, int]]:
        """Bounds of runs of documents. There is always at least one."""
        starts = np.flatnonzero(np.diff(self.corpus.offsets[:-1] // TOKENS_AT_ONCE)) + 1
        return pairwise([0, *starts.tolist(), len(self.corpus)])

    def tokens(self, first: int, end: int) -> tuple[Keys, NDArray[np.int32]]:
        """Each word's document, counted from `first`, and its place in `words`."""
        offsets = self.corpus.offsets[first : end + 1]
        places = self.place_of[self.corpus.tokens[offsets[0] : offsets[-1]]]
        documents = np.repeat(np.arange(end - first), np.diff(offsets))
        return documents[places >= 0], places[places >= 0]

    def pairs(self, documents: Keys, places: NDArray[np.int32]) -> tuple[Keys, Keys]:
        """The document and key of each two known words in a row."""
        left, right = self.numbers[places[:-1]], self.numbers[places[1:]]
        found = (documents[:-1] == documents[1:]) & (left >= 0) & (right >= 0)
        return documents[1:][found], (left * self.n_known + right)[found]

    def known_shares(self, features: Features) -> Shares:
        """For each document: of its words, its pairs of words and its character n-grams."""
        sizes = np.diff(self.grams[0])
        is_found = _find(self.grams[1], features.grams) >= 0
        found = np.bincount(np.arange(len(sizes)).repeat(sizes), is_found, len(sizes))
        shares = np.empty((len(self.corpus), 3))
        for first, end in self.runs():
            documents, places = self.tokens(first, end)
            holders, keys = self.pairs(documents, places)
            kinds = [  # the documents of the known features, their number, and that of all
                (documents, self.numbers[places] >= 0, None),
                (holders, _find(keys, features.pairs) >= 0, None),
                (documents, found[places], sizes[places]),
            ]
            for kind, (owners, known, weights) in enumerate(kinds):
                totals = np.bincount(documents, weights, end - first).clip(1)
                shares[first:end, kind] = np.bincount(owners, known, end - first) / totals
        return shares

    def counts(self, features: Features) -> Iterator[tuple[int, Keys, Keys, Keys]]:
        """For each run of documents: their number, and the sorted rows, columns and counts."""
        n_words, n_columns = max(len(self.words), 1), len(features)
        grams = _find(self.grams[1], features.grams) if len(features.grams) else None
        for first, end in self.runs():
            documents, places = self.tokens(first, end)
            holders, keys = self.pairs(documents, places)
            held, times = np.unique(documents * n_words + places, return_counts=True)
            documents, words = np.divmod(held, n_words)
            kinds = [  # rows, the first column, columns from there or -1, and counts
                (documents, 0, self.numbers[words], times),
                (holders, self.n_known, _find(keys, features.pairs), np.ones_like(keys)),
            ]
            if grams is not None:
                owners, at = _expand(self.grams[0], words)
                kinds.append((documents[owners], features.first_gram, grams[at], times[owners]))
            cells = [(rows * n_columns + start + own)[own >= 0] for rows, start, own, _ in kinds]
            counts = [counts[own >= 0] for _, _, own, counts in kinds]
            distinct, totals = _add_up(np.concatenate(cells), np.concatenate(counts))
            rows = distinct // n_columns
            yield end - first, rows, distinct - rows * n_columns, totals


def _add_up(cells: Keys, counts: Keys) -> tuple[Keys, Keys]:
    """The distinct cells, sorted, and the sum of each one's counts."""
    distinct, totals = np.unique(cells, return_counts=True)
    many = np.flatnonzero(counts > 1)  # few, so this beats sorting the counts along
    np.add.at(totals, distinct.searchsorted(cells[many]), counts[many] - 1)
    return distinct, totals


def _commonest(keys: NDArray[Any], counts: NDArray[Any], least: int, most: int) -> Keys:
    order = np.argsort(-counts, kind="stable")[:most]
    return np.sort(keys[order[counts[order] >= least]]).astype(np.int64)


def _find(keys: NDArray[Any], known: Keys) -> Keys:
    """Each key's place in `known`, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    order, places = keys.argsort(), np.empty(len(keys), np.int64)
    places[order] = known[:-1].searchsorted(keys[order])  # several times sooner in order
    return np.where(known[places] == keys, places, -1)


def _expand(indptr: Keys, rows: Keys) -> tuple[Keys, Keys]:
    """For each entry in those rows of a ragged array: its place in `rows`, and its position."""
    ends = indptr[rows + 1]
    sizes = ends - indptr[rows]
    owners = np.repeat(np.arange(len(rows)), sizes)
    return owners, np.arange(len(owners)) + (ends - sizes.cumsum())[owners]
