"""Vectors of character n-grams, which give a vector to any word, seen or not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer
from plsasim._base.storage.file_format import State, Storable, expect, stored_array, stored_weights
from plsasim._kernels.subwords import add_rows, hash_ngrams

MAX_BUCKETS = 2**31 - 1
WORDS_AT_ONCE = 20_000
LONGEST_NGRAM = 100
LARGEST_WEIGHT = 1e25  # so that no sum of n-grams overflows


@dataclass(frozen=True, eq=False, repr=False)
class Subwords(Storable):
    """The n-grams of `min_n` to `max_n` characters, hashed into `n_buckets` as fastText does.

    Without `buckets`, `rows` has one row for every bucket. With them, bucket `buckets[i]` (they
    are sorted) has the row `row_ids[i]`, which others may share, and any other bucket is zero.
    """

    min_n: int
    max_n: int
    n_buckets: int
    rows: NDArray[np.float32]
    buckets: NDArray[np.int32] | None = None
    row_ids: NDArray[np.int32] | None = None

    def __post_init__(self) -> None:
        check_integer("min_n", self.min_n, 0, MAX_BUCKETS)
        check_integer("max_n", self.max_n, 0, MAX_BUCKETS)
        check_integer("n_buckets", self.n_buckets, 1, MAX_BUCKETS)
        arrays = vars(self)
        if self.buckets is None:
            stored_array(arrays, "rows", np.float32, (self.n_buckets, None))
        else:
            rows = stored_array(arrays, "rows", np.float32, (None, None))
            buckets = stored_array(arrays, "buckets", np.int32, below=self.n_buckets)
            stored_array(arrays, "row_ids", np.int32, buckets.shape, below=len(rows))
            expect((buckets[1:] > buckets[:-1]).all(), "order of buckets")

    @property
    def dim(self) -> int:
        return self.rows.shape[1]

    def vectors(
        self, words: Sequence[str], own_rows: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """The mean of each word's n-gram rows, and of its own row if `own_rows` is given.

        A word with nothing to average gets zeros.
        """
        means = np.zeros((len(words), self.dim), np.float32)
        if own_rows is not None:
            means[:] = own_rows
        for start in range(0, len(words), WORDS_AT_ONCE):
            part = slice(start, start + WORDS_AT_ONCE)
            indptr, buckets = hash_ngrams(list(words[part]), self.min_n, self.max_n, self.n_buckets)
            add_rows(indptr, self._row_ids_of(buckets), self.rows, means[part])
            sizes = np.maximum(np.diff(indptr) + (own_rows is not None), 1)
            means[part] /= sizes.astype(np.float32)[:, None]
        return means

    def _row_ids_of(self, buckets: NDArray[np.int32]) -> NDArray[np.int32]:
        if self.buckets is None or self.row_ids is None:
            return buckets
        if not len(self.buckets):
            return np.full_like(buckets, -1)
        places = np.searchsorted(self.buckets[:-1], buckets)
        return np.where(self.buckets[places] == buckets, self.row_ids[places], np.int32(-1))

    @classmethod
    def _restore(cls, state: State) -> "Subwords":
        check_integer("max_n", state["max_n"], 0, LONGEST_NGRAM)
        stored_weights(state, "rows", (None, None), LARGEST_WEIGHT)
        return cls(**state)
