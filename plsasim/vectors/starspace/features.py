"""A text as StarSpace sees it: weighted words, pairs of words and character n-grams."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack, vstack

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_choice
from plsasim._base.storage import State, Storable, expect, stored_array, stored_strings
from plsasim._kernels.subwords import hash_ngrams
from plsasim.text.corpus import Corpus
from plsasim.vectors.subwords import MAX_BUCKETS
from plsasim.vectors.vocabulary import UNITS, build_vocabulary, spell

SHORTEST_GRAM, LONGEST_GRAM = 2, 5
LONGEST_SPELT = 40  # characters; a longer word is a code, and its n-grams are noise
TOKENS_AT_ONCE = 2**18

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

    @classmethod
    def learn(
        cls, corpus: Corpus, unit: str, min_count: int, most: int, *, pairs: bool, grams: bool
    ) -> "Features":
        """Keep at most `most` features of each kind, the commonest."""
        vocabulary = build_vocabulary(corpus, min_count, unit)
        none = np.zeros(0, np.int64)
        features = cls(unit, vocabulary.words[:most], none, none, np.zeros(0, np.float32))
        reading = _Reading(corpus, features)
        if pairs:
            keys = np.concatenate([reading.pairs(*bounds)[1] for bounds in reading.runs()])
            keys, counts = np.unique(keys, return_counts=True)
            features = replace(features, pairs=_commonest(keys, counts, max(min_count, 2), most))
        if grams:
            sizes = np.diff(reading.grams[0])
            keys, places = np.unique(reading.grams[1], return_inverse=True)
            counts = np.bincount(places, np.repeat(reading.totals, sizes))
            features = replace(features, grams=_commonest(keys, counts, max(min_count, 2), most))
        holders = np.zeros(len(features), np.int64)
        for kinds in reading.counts(features):
            holders += np.concatenate([kind.getnnz(axis=0) for kind in kinds])
        idf = 1 + np.log((1 + len(corpus)) / (1 + holders))
        return replace(features, idf=idf.astype(np.float32))

    def __len__(self) -> int:
        return len(self.words) + len(self.pairs) + len(self.grams)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def runs(self, corpus: Corpus) -> Iterator[csr_matrix]:
        """The rows of the documents, some at a time."""
        idfs = np.split(self.idf, [len(self.words), len(self.words) + len(self.pairs)])
        for kinds in _Reading(corpus, self).counts(self):
            for counts, idf in zip(kinds, idfs, strict=True):
                counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
            yield _unit_rows(hstack(list(map(_unit_rows, kinds)), "csr"))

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
        idf = stored_array(state, "idf", np.float32, (size,), below=100)
        expect(idf.min() >= 1, "values in idf")
        return cls(state["unit"], words, pairs, grams, idf)


class _Reading:
    """One corpus's distinct words, known or not, and which of them each token is."""

    def __init__(self, corpus: Corpus, features: Features) -> None:
        spellings = spell(corpus, features.unit)
        self.corpus, self.n_known = corpus, len(features.words)
        self.words = [word for word in dict.fromkeys(spellings) if word is not None]
        places: dict[str | None, int] = dict(zip(self.words, range(len(self.words)), strict=True))
        self.place_of = np.fromiter(map(places.get, spellings, repeat(-1)), np.int64)
        self.numbers = np.fromiter(map(features.numbers.get, self.words, repeat(-1)), np.int64)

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

    def tokens(self, first: int, end: int) -> tuple[Keys, Keys]:
        """Each word's document, counted from `first`, and its place in `words`."""
        offsets = self.corpus.offsets[first : end + 1]
        places = self.place_of[self.corpus.tokens[offsets[0] : offsets[-1]]]
        documents = np.repeat(np.arange(end - first), np.diff(offsets))
        return documents[places >= 0], places[places >= 0]

    def pairs(self, first: int, end: int) -> tuple[Keys, Keys]:
        """The document and key of each two known words in a row."""
        documents, places = self.tokens(first, end)
        left, right = self.numbers[places[:-1]], self.numbers[places[1:]]
        found = (documents[:-1] == documents[1:]) & (left >= 0) & (right >= 0)
        return documents[1:][found], (left * self.n_known + right)[found]

    def counts(self, features: Features) -> Iterator[list[csr_matrix]]:
        """For each run of documents, the counts of the three kinds of feature."""
        n_words, n_grams = len(self.words), len(features.grams)
        spelt = csr_matrix((n_words, 0), dtype=np.float32)
        if n_grams:
            owners = np.repeat(np.arange(n_words), np.diff(self.grams[0]))
            spelt = _tally(owners, _find(self.grams[1], features.grams), (n_words, n_grams))
        for first, end in self.runs():
            n_rows = end - first
            documents, places = self.tokens(first, end)
            holders, keys = self.pairs(first, end)
            yield [
                _tally(documents, self.numbers[places], (n_rows, self.n_known)),
                _tally(holders, _find(keys, features.pairs), (n_rows, len(features.pairs))),
                (_tally(documents, places, (n_rows, n_words)) @ spelt).sorted_indices(),
            ]


def _commonest(keys: NDArray[Any], counts: NDArray[Any], least: int, most: int) -> Keys:
    order = np.argsort(-counts, kind="stable")[:most]
    return np.sort(keys[order[counts[order] >= least]]).astype(np.int64)


def _find(keys: NDArray[Any], known: Keys) -> Keys:
    """Each key's place in `known`, or -1."""
    places = np.searchsorted(known, keys)
    return np.where(np.append(known, -1)[places] == keys, places, -1)


def _tally(rows: Keys, columns: Keys, shape: tuple[int, int]) -> csr_matrix:
    found = columns >= 0
    return csr_matrix((np.ones(found.sum(), np.float32), (rows[found], columns[found])), shape)


def _unit_rows(matrix: csr_matrix) -> csr_matrix:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2)).astype(np.float32)[rows]
    return matrix
