"""Looking words up, and asking what is near them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_strings
from plsasim._base.estimator import Transformer
from plsasim._base.runtime.threads import resolve_threads
from plsasim.semantics.neighbours import NeighbourIndex, Similar, Term
from plsasim.vectors.lookup import UnknownWordError, WordIndex, plain
from plsasim.vectors.subwords import Subwords
from plsasim.vectors.text_estimator import TextEstimator

Query = str | NDArray[np.floating]


class VectorQueries(Transformer, TextEstimator):
    """The part of `WordVectors` that needs only its words and their vectors."""

    words_: list[str]
    vectors_: NDArray[np.float32]
    subwords_: Subwords | None
    _CACHES = ("_word_index", "_neighbour_index")

    def __getitem__(self, words: str | Iterable[str]) -> NDArray[np.float32]:
        """A word's vector, or a row for each of several words."""
        if not isinstance(words, str):
            return self._resolve(check_strings("a key other than one word", words))[1]
        row = self._find(words)
        return self.vectors_[row].copy() if row >= 0 else self._from_subwords(words)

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
        if not isinstance(word, str):
            raise TypeError(f"word must be one string, not {word!r:.80}")
        if (row := self._find(word)) < 0:
            raise self._unknown(word)
        return row

    def similarity(self, first: Query, second: Query) -> float:
        """The cosine between two words, or vectors; 0 if either vector is zero."""
        return self._neighbour_index.cosine(self._term(first), self._term(second))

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
        added = _as_list(positive)
        return self._nearest(added + _as_list(negative), len(added), n, among)

    def neighbours(
        self, queries: Iterable[Query], n: int = 10, *, among: int | None = None
    ) -> list[Similar]:
        """`most_similar` for each of many words or vectors: the same lists, much sooner."""
        if isinstance(queries, str):
            raise TypeError(f"neighbours takes a list: for one word, use most_similar({queries!r})")
        if not isinstance(queries, Iterable):
            raise TypeError(f"neighbours takes a list of words or vectors, not {queries!r}")
        rows, vectors = self._resolve(queries)
        found = self._neighbour_index.search(
            vectors,
            n,
            exclude=rows[:, None],
            among=among,
            n_threads=resolve_threads(self.n_threads),
        )
        return found.named(self._word_index.words)

    def analogy(
        self, a: Query, b: Query, c: Query, n: int = 10, *, among: int | None = None
    ) -> Similar:
        """What is to `c` as `b` is to `a`: analogy("man", "king", "woman") should give "queen"."""
        return self._nearest([b, c, a], 2, n, among)

    def _nearest(self, queries: list[Query], n_added: int, n: int, among: int | None) -> Similar:
        if not queries:
            raise ValueError("most_similar needs at least one word or vector")
        terms, words = list(map(self._term, queries)), self._word_index.words
        return self._neighbour_index.nearest(terms, n_added, words, n, among, self.n_threads)

    def _resolve(self, queries: Iterable[Query]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Each query's row, or -1, and its vector."""
        self._check_fitted("vectors_")
        terms = list(map(self._term, queries))
        rows = np.array([term if isinstance(term, int) else -1 for term in terms], np.int32)
        vectors = self.vectors_[rows]
        for i in np.flatnonzero(rows < 0).tolist():
            vectors[i] = terms[i]
        return rows, vectors

    def _term(self, query: Query) -> Term:
        """The query's row, or its vector if it has no row."""
        if not isinstance(query, str):
            return self._checked_vector(query)
        row = self._find(query)
        return row if row >= 0 else self._checked_vector(self._from_subwords(query))

    def _from_subwords(self, word: str) -> NDArray[np.float32]:
        if self.subwords_ is None:
            raise self._unknown(word)
        return self.subwords_.vectors([plain(word) if self._is_plain else word])[0]

    def _checked_vector(self, query: Any) -> NDArray[np.float32]:
        self._check_fitted("vectors_")
        vector, dim = np.asarray(query), self.vectors_.shape[1]
        if vector.dtype.kind not in "fiu" or vector.ndim != 1:
            raise TypeError(f"a query must be a word or a vector of {dim} numbers, not {query!r}")
        if len(vector) != dim:
            raise ValueError(f"a query vector must have {dim} numbers, not {len(vector)}")
        if not (np.abs(vector) <= np.finfo(np.float32).max).all():
            raise ValueError("a query vector holds NaN or infinity")
        return np.array(vector, np.float32)

    def _find(self, word: str) -> int:
        """The row of a word as people type it, or -1."""
        if (row := self._word_index.rows.find(word)) >= 0:
            return row
        if not self._is_exact:
            row = self._word_index.find(word)
        return row if row >= 0 else self._word_index.rows.find(self._as_trained(word))

    @property
    def _is_exact(self) -> bool:
        """Whether a word is found only as it is spelt, as fastText has it."""
        return self.subwords_ is not None and not self._is_plain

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
        return NeighbourIndex(self.vectors_)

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
    if isinstance(queries, (str, bytes)) or not hasattr(queries, "__iter__"):
        return [queries]
    items = list(queries)
    is_one_vector = items and isinstance(items[0], (int, float, np.number))
    return [np.asarray(items)] if is_one_vector else items
