"""GloVe: vectors whose products fit the logarithms of co-occurrence counts."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.sums import sum_sparse
from plsasim._base.progress import progress
from plsasim._base.runtime.pages import give_back, slices
from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.threads import resolve_threads, worth_threads
from plsasim.vectors.epochs import cut, run_epochs
from plsasim.vectors.sampling import (
    NOISE_POWER,
    keep_chances,
    mean_vector,
    noise_table,
    random_rows,
)
from plsasim.vectors.settings import VectorSettings
from plsasim.vectors.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

FULL_COUNT = 10  # a cell with this count has its whole weight; the paper's 100 suits huge corpora
UNSEEN_COUNT = 0.05  # the most that a pair which never occurred may be predicted to have
UNSEEN_WEIGHT = 0.1
PAIRS_AT_ONCE = 2**23
PIECE_CELLS = 4096


def train_glove(vocabulary: Vocabulary, settings: VectorSettings) -> NDArray[np.float32]:
    random, dim = np.random.default_rng(settings.seed), settings.dim
    kernel, counts = load_kernel("glove"), vocabulary.counts
    chances = keep_chances(counts, settings.sample_for(int(counts.sum())))
    cells = shuffled(count_neighbours(vocabulary, settings, chances, random), random)
    seen, noise = np.zeros(1 << len(cells).bit_length(), np.uint8), noise_table(counts)
    for part in slices(cells):
        kernel.mark_seen(part, seen)
    rows = random_rows(2 * len(vocabulary), dim, 0.5 / dim, random)
    sides = np.zeros((len(rows), 3), np.float32)
    n_threads = worth_threads(resolve_threads(settings.n_threads), len(cells), PIECE_CELLS)
    for pieces in run_epochs(
        cut(np.array([0, len(cells)]), PIECE_CELLS),
        [rows],
        epochs=settings.epochs,
        learning_rate=settings.rate,
        random=random,
        n_threads=n_threads,
    ):
        kernel.train(
            cells,
            rows,
            sides,
            *pieces,
            seen=seen,
            noise=noise,
            dim=dim,
            full_count=FULL_COUNT,
            unseen_count=UNSEEN_COUNT,
            unseen_weight=UNSEEN_WEIGHT,
            n_threads=n_threads,
        )
    vectors = rows[::2, :dim] + rows[1::2, :dim]
    if len(vectors) > 2:  # what the common words share would make them all look alike
        vectors -= mean_vector(vectors, (counts * chances) ** NOISE_POWER)
    return vectors


def count_neighbours(
    vocabulary: Vocabulary,
    settings: VectorSettings,
    chances: NDArray[np.float64],
    random: np.random.Generator,
) -> "csr_matrix":
    """The upper triangle of X, to which two words at distance k <= window add 1 / k each way.

    First each token is kept with its word's chance.
    """
    return sum_sparse(_counts_by_run(vocabulary, settings.window, chances, random))


def _counts_by_run(
    vocabulary: Vocabulary, window: int, chances: NDArray[np.float64], random: np.random.Generator
) -> Iterator["csr_matrix"]:
    from scipy.sparse import csr_matrix

    corpus, n_words = vocabulary.corpus, len(vocabulary)
    n_tokens, step = len(corpus.tokens), PAIRS_AT_ONCE // window
    words = documents = np.zeros(0, np.int32)
    with progress("Counting neighbours", n_tokens) as report:
        for start in range(0, n_tokens, step):
            new_words = vocabulary.word_of[corpus.tokens[start : start + step]]
            give_back(corpus.tokens)
            is_drawn = random.random(len(new_words)) < chances[new_words]
            kept = np.flatnonzero((new_words >= 0) & is_drawn)
            owners = np.searchsorted(corpus.offsets, start + kept, "right").astype(np.int32)
            words, documents = np.append(words, new_words[kept]), np.append(documents, owners)
            # The last few words wait for their right-hand neighbours.
            n_new = len(words) if start + step >= n_tokens else max(len(words) - window, 0)
            arrays = load_kernel("glove").count_pairs(words, documents, n_new, n_words, window)
            words, documents = words[n_new:], documents[n_new:]
            yield csr_matrix(arrays, shape=(n_words, n_words))
            report(start)


def shuffled(counts: "csr_matrix", random: np.random.Generator) -> NDArray[Any]:
    kernel, indptr = load_kernel("glove"), counts.indptr.astype(np.int64)
    cells, columns = np.zeros(counts.nnz, kernel.CELL), counts.indices.astype(np.int32, copy=False)
    ends = np.searchsorted(indptr, np.append(np.arange(0, counts.nnz, PAIRS_AT_ONCE), counts.nnz))
    for first, end in pairwise(ends):
        kernel.shuffle_in(counts.data, columns, indptr, first, end, cells, random.integers(2**63))
    return cells
