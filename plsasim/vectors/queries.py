"""Looking words up, and asking what is near them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_strings
from plsasim._base.estimator import Transformer
from plsasim._base.threads import resolve_threads
from plsasim.vectors.lookup import UnknownWordError, WordIndex, plain
from plsasim.vectors.neighbours import NeighbourIndex, unit_rows
from plsasim.vectors.subwords import Subwords
from plsasim.vectors.text_estimator import TextEstimator

Query = str | NDArray[np.floating]
Similar = list[tuple[str, float]]


class VectorQueries(Transformer, TextEstimator):
    """The part of `WordVectors` that needs only its words and their vectors."""

    words_: list[str]
    vectors_: NDArray[np.float32]
    subwords_: Subwords | None
    _CACHES = ("_word_index", "_neighbour_index")

    def __getitem__(self, words: str | Iterable[str]) -> NDArray[np.float32]:
        """A word's vector, or a row for each of several words."""
        if isinstance(words, str):
            return self._resolve([words])[1][0]
        return self._resolve(check_strings("a key other than one word", words))[1]

    def __contains__(self, word: object) -> bool:
        """Whether the word is in the vocabulary. With subwords, others have vectors too."""
        return isinstance(word, str) and self._find(word) >= 0

    def __len__(self) -> int:
        return len(self._word_index.words)

    def __bool__(self) -> bool:
        return True

    __iter__ = None  # or scikit-learn and `save` would take a model for a list

    def index(self, word: str) -> int:
        """The word's place in `words_` and `vectors_`."""
        if (row := self._find(*check_strings("word", [word]))) < 0:
            raise self._unknown(word)
        return row

    def similarity(self, first: Query, second: Query) -> float:
        """The cosine between two words, or vectors; 0 if either vector is zero."""
        a, b = unit_rows(self._resolve([first, second])[1])
        return max(-1.0, min(float(a @ b), 1.0))

    def most_similar(
        self,
        positive: Query | Sequence[Query],
        n: int = 10,
        *,
        negative: Query | Sequence[Query] = (),
        among: int | None = None,
    ) -> Similar:
        """The `n` nearest words with their cosines, best first, without the words given.

        Several words, or vectors, are scaled to length 1 and added; `negative` ones are
        subtracted. `among` limits the search to that many of the commonest words.
        """
        added, subtracted = _as_list(positive), _as_list(negative)
        if not added and not subtracted:
            raise ValueError("most_similar needs at least one word or vector")
        rows, vectors = self._resolve(added + subtracted)
        if len(rows) > 1 or subtracted:
            signs = np.repeat(np.array([1, -1], np.float32), [len(added), len(subtracted)])
            vectors = signs[None] @ unit_rows(vectors)
        return self._search(vectors, rows[None], n, among)[0]

    def neighbours(
        self, queries: Iterable[Query], n: int = 10, *, among: int | None = None
    ) -> list[Similar]:
        """`most_similar` for each of many words or vectors: the same lists, much sooner."""
        if isinstance(queries, str):
            raise TypeError(f"neighbours takes a list: for one word, use most_similar({queries!r})")
        if not isinstance(queries, Iterable):
            raise TypeError(f"neighbours takes a list of words or vectors, not {queries!r}")
        rows, vectors = self._resolve(list(queries))
        return self._search(vectors, rows[:, None], n, among)

    def analogy(
        self, a: Query, b: Query, c: Query, n: int = 10, *, among: int | None = None
    ) -> Similar:
        """What is to `c` as `b` is to `a`: analogy("man", "king", "woman") should give "queen"."""
        return self.most_similar([b, c], n, negative=[a], among=among)

    def _search(
        self, vectors: NDArray[np.float32], exclude: NDArray[np.int32], n: int, among: int | None
    ) -> list[Similar]:
        rows, cosines = self._neighbour_index.search(
            vectors, n, exclude=exclude, among=among, n_threads=resolve_threads(self.n_threads)
        )
        words = self.words_
        return [
            [(words[row], cosine) for row, cosine in zip(*found, strict=True) if row >= 0]
            for found in zip(rows.tolist(), cosines.tolist(), strict=True)
        ]

    def _resolve(self, queries: Sequence[Query]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Each query's row, or -1, and its vector."""
        self._check_fitted("vectors_")
        found = [self._find(query) if isinstance(query, str) else -1 for query in queries]
        rows = np.array(found, np.int32)
        vectors = self.vectors_[rows]
        for i, (query, row) in enumerate(zip(queries, found, strict=True)):
            if not isinstance(query, str):
                vectors[i] = self._checked_vector(query)
            elif row < 0:
                if self.subwords_ is None:
                    raise self._unknown(query)
                vectors[i] = self.subwords_.vectors([plain(query) if self._is_plain else query])[0]
        return rows, vectors

    def _checked_vector(self, query: Any) -> NDArray[Any]:
        vector, dim = np.asarray(query), self.vectors_.shape[1]
        if vector.dtype.kind not in "fiu" or vector.ndim != 1:
            raise TypeError(f"a query must be a word or a vector of {dim} numbers, not {query!r}")
        if len(vector) != dim:
            raise ValueError(f"a query vector must have {dim} numbers, not {len(vector)}")
        if not (np.abs(vector) <= np.finfo(np.float32).max).all():
            raise ValueError("a query vector holds NaN or infinity")
        return vector

    def _find(self, word: str) -> int:
        """The row of a word as people type it, or -1."""
        if (row := self._word_index.rows.get(word, -1)) < 0:
            (row,) = self._find_stored([word])
        return row if row >= 0 else self._word_index.rows.get(self._as_trained(word), -1)

    def _find_stored(self, words: list[str]) -> list[int]:
        index = self._word_index
        if self.subwords_ is not None and not self._is_plain:  # then as fastText has it
            return [index.rows.get(word, -1) for word in words]
        return index.find_all(words)

    @property
    def _is_plain(self) -> bool:
        """Whether the words came from raw text, and so are all in lower case."""
        raise NotImplementedError

    def _why_unknown(self, word: str) -> str:
        raise NotImplementedError

    def _unknown(self, word: str) -> UnknownWordError:
        close = " or ".join(map(repr, self._word_index.suggest(word)))
        hint = f"did you mean {close}?" if close else self._why_unknown(word)
        return UnknownWordError(f"{word!r} is not among the {len(self):,} words: {hint}")

    @cached_property
    def _word_index(self) -> WordIndex:
        self._check_fitted("vectors_")
        return WordIndex(self.words_)

    @cached_property
    def _neighbour_index(self) -> NeighbourIndex:
        self._check_fitted("vectors_")
        return NeighbourIndex(self.vectors_, resolve_threads(self.n_threads))

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("words_", "vectors_"):
            for cache in self._CACHES:
                self.__dict__.pop(cache, None)
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self._CACHES}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "vectors_" in state:
            self.vectors_.flags.writeable = False


def _as_list(queries: Any) -> list[Any]:
    if isinstance(queries, str | bytes) or not isinstance(queries, Iterable):
        return [queries]
    items = list(queries)
    is_one_vector = bool(items) and isinstance(items[0], int | float | np.number)
    return [np.asarray(items)] if is_one_vector else items
