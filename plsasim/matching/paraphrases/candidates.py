"""Which texts of a collection are worth comparing with another: by rare words, and by meaning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.idf import idf
from plsasim._base.progress import progress
from plsasim._base.runtime.threads import worth_threads
from plsasim._kernels import postings
from plsasim._kernels.pair_features import CONTENT, SYMBOL
from plsasim.matching.paraphrases.batch import Batch
from plsasim.matching.paraphrases.methods import Rows
from plsasim.matching.words import Tokens, look_up

POSTINGS_EACH = 256  # that a search may read for each candidate wanted
CANDIDATES_A_CALL = 200_000


class Candidates:
    """An inverted index of TF-IDF rows. A word counts by its lemma, and by its first letters.

    The texts with the nearest vectors are candidates too: an encoder's, or else the table's.
    """

    def __init__(self, batch: Batch, n_threads: int = 1) -> None:
        tokens, self._vectors = batch.tokens, batch.embeddings
        if self._vectors is not None:
            from plsasim.semantics.neighbours import NeighbourIndex

            self._by_vector = NeighbourIndex(self._vectors)
        self._meanings, self._by_meaning = batch.meanings, None
        if self._meanings is not None and self._meanings.any():
            from plsasim.matching.paraphrases.near_meanings import NearMeanings

            self._by_meaning = NearMeanings(self._meanings, n_threads)
        self.size = len(tokens.offsets) - 1
        keys = _keys(tokens)
        self._keys, places = np.unique(keys, return_inverse=True)
        uses = _uses(tokens, places.reshape(keys.shape), len(self._keys))
        holders = np.bincount(uses.indices, minlength=len(self._keys))
        order = np.argsort(holders, kind="stable")  # rarest first; column 0 is for unseen keys
        self._columns = np.argsort(order) + 1
        priors = np.zeros(len(self._keys))
        np.maximum.at(priors, places.ravel(), tokens.words["prior"].repeat(2))
        self._idf = np.append(0, (idf(holders, self.size + 10) * np.sqrt(priors))[order])
        self.rows = self._weigh(tokens)
        texts = np.arange(self.size, dtype=np.int32).repeat(np.diff(self.rows[0]))
        _, columns, values = self.rows
        order = np.lexsort([-values, columns])
        starts = columns[order].searchsorted(np.arange(len(self._idf) + 1)).astype(np.int64)
        self._postings = postings.Rows(starts, texts[order], values[order])

    def nearest(self, queries: Batch | Rows, k: int, n_threads: int = 1) -> NDArray[np.int32]:
        """`k` texts for each new text, or for each numbered one: nearest first, then -1.

        With vectors, `k` more follow, which may repeat some of those.
        """
        worded = queries.tokens if isinstance(queries, Batch) else queries
        found = self._by_words(worded, k, n_threads)
        if self._by_meaning is not None:
            own: Any = self._meanings
            meanings: Any = queries.meanings if isinstance(queries, Batch) else own[queries]
            return np.hstack([found, self._by_meaning.nearest(meanings, k, n_threads)])
        if self._vectors is None:
            return found
        vectors: Any = queries.embeddings if isinstance(queries, Batch) else self._vectors[queries]
        return np.hstack([found, self._by_vector.search(vectors, k, n_threads=n_threads).rows])

    def are_related(self, batch: Batch) -> NDArray[np.bool_]:
        """Whether each new text shares a word with the collection, or nearly a text's meaning."""
        related = self._share_a_word(batch.tokens)
        if self._by_meaning is not None and batch.meanings is not None and not related.all():
            related[~related] = self._by_meaning.nearest(batch.meanings[~related], 1)[:, 0] >= 0
        return related

    def _share_a_word(self, tokens: Tokens) -> NDArray[np.bool_]:
        keys = _keys(tokens)
        is_shared = look_up(self._keys, self._columns, keys.ravel()).reshape(keys.shape).any(axis=1)
        is_shared &= tokens.words["kind"] != SYMBOL
        return np.diff(np.append(0, is_shared[tokens.numbers].cumsum())[tokens.offsets]) > 0

    def _by_words(self, queries: Tokens | Rows, k: int, n_threads: int) -> NDArray[np.int32]:
        rows = postings.Rows(*self.rows)
        if isinstance(queries, Tokens):
            source = postings.Rows(*self._weigh(queries))
            queries = np.arange(len(queries.offsets) - 1, dtype=np.int64)
        else:
            source = rows
        found, step = np.empty((len(queries), k), np.int32), max(CANDIDATES_A_CALL // k, 1)
        n_threads = worth_threads(n_threads, found.size, 2000)
        with progress("Finding candidates", len(queries)) as report:
            for start in range(0, len(queries), step):
                found[start : start + step] = postings.nearest(
                    source, queries[start : start + step], rows, self._postings, k,
                    POSTINGS_EACH * k, n_threads,
                )  # fmt: skip
                report(start)
        return found

    def _weigh(self, tokens: Tokens) -> tuple[Rows, NDArray[np.int32], NDArray[np.float32]]:
        keys = _keys(tokens)
        columns = look_up(self._keys, self._columns, keys.ravel()).reshape(keys.shape)
        uses = _uses(tokens, columns, len(self._idf))
        uses.data = self._idf[uses.indices]
        uses.eliminate_zeros()
        texts = np.arange(uses.shape[0]).repeat(np.diff(uses.indptr))
        values = uses.data / np.sqrt(np.bincount(texts, uses.data**2)[texts])
        return uses.indptr.astype(np.int64), uses.indices.astype(np.int32), values.astype("f4")


def _keys(tokens: Tokens) -> NDArray[np.uint64]:
    """Two for each form, which are the same for a function word."""
    words = tokens.words
    lemmas = words["lemma"].astype(np.uint64)
    starts = np.ascontiguousarray(words["letters"][:, :4]).view(np.uint64)[:, 0] | np.uint64(2**63)
    return np.column_stack([lemmas, np.where(words["kind"] & CONTENT, starts, lemmas)])


def _uses(tokens: Tokens, columns: Rows, n_columns: int) -> Any:
    """A CSR array of texts x columns, with one sorted entry for each column that a text has."""
    from scipy.sparse import csr_array

    cells = columns[tokens.numbers].ravel()
    shape = len(tokens.offsets) - 1, n_columns
    uses = csr_array((np.ones(len(cells), bool), cells, 2 * tokens.offsets), shape)
    uses.sum_duplicates()
    return uses
