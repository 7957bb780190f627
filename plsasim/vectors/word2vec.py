"""Skip-gram, CBOW and fastText: the tables, and the calls into their one kernel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.simd import load_kernel
from plsasim._base.threads import resolve_threads, worth_threads
from plsasim._kernels.subwords import hash_ngrams
from plsasim.topics.rows import new_counters as zero_rows
from plsasim.vectors.epochs import cut, run_epochs
from plsasim.vectors.sampling import Rows, huffman_tree, keep_chances, keep_table, noise_table, random_rows
from plsasim.vectors.settings import Settings
from plsasim.vectors.subwords import Subwords
from plsasim.vectors.vocabulary import Vocabulary

PIECE_TOKENS = 2048
PIECE_WORK = 2**28  # tokens x predictions x dimensions, so that Ctrl-C is seen soon
SHORTEST_PIECE = 64
NOISE_LIFE = 5  # the blocks that a noise word serves
SPAN = 256  # the positions for which a word's n-grams are summed once
SAFE_RATE = 0.06
MOST_PASSES = 10
import os
T = lambda k, d: type(d)(os.environ.get(k, d))


class Parts(NamedTuple):
    """Word w is the sum of `weights[c] * table[rows[c]]` for c from indptr[w] to indptr[w + 1]."""

    indptr: NDArray[np.int64]
    rows: NDArray[np.int32]
    weights: NDArray[np.float32]

    def loads(self, counts: NDArray[np.float64]) -> NDArray[np.float32]:
        """Each row's weight, summed over a text with these counts of the words."""
        weights = np.repeat(counts, np.diff(self.indptr)) * self.weights
        return np.bincount(self.rows, weights).astype(np.float32)


def train_word2vec(
    vocabulary: Vocabulary, settings: Settings
) -> tuple[NDArray[np.float32], Subwords | None]:
    random, dim = np.random.default_rng(settings.seed), settings.dim
    if settings.method != "fasttext":
        inputs = random_rows(len(vocabulary), dim, 1 / dim, random)
        _fit(vocabulary, settings, inputs, None, random)
        return np.ascontiguousarray(inputs[:, :dim]), None
    parts, buckets, row_ids = split_words(vocabulary.words, settings)
    inputs = random_rows(int(parts.rows.max()) + 1, dim, 1 / dim, random)
    _fit(vocabulary, settings, inputs, parts, random)
    vectors = zero_rows(len(vocabulary), dim)
    load_kernel("word2vec").compose_all(*parts, inputs, vectors)
    rows = np.ascontiguousarray(inputs[:, :dim])
    subwords = Subwords(settings.min_n, settings.max_n, settings.buckets, rows, buckets, row_ids)
    return np.ascontiguousarray(vectors[:, :dim]), subwords


def split_words(
    words: list[str], settings: Settings
) -> tuple[Parts, NDArray[np.int32], NDArray[np.int32]]:
    """Each word's parts, the buckets in use, and the row of each.

    Buckets that occur in just the same words would get the same updates, so they share a row.
    So does a word's own row with the buckets that no other word has.
    """
    indptr, hashed = hash_ngrams(words, settings.min_n, settings.max_n, settings.buckets)
    n_words, sizes = len(words), np.diff(indptr)
    buckets, features = np.unique(hashed, return_inverse=True)
    features = np.append(features, len(buckets) + np.arange(n_words))
    owners = np.append(np.repeat(np.arange(n_words), sizes), np.arange(n_words))
    # A sum of random 64-bit numbers stands for the set of words.
    marks = np.random.default_rng(0).integers(2**64, size=n_words, dtype=np.uint64)
    signatures = np.zeros(len(buckets) + n_words, np.uint64)
    np.add.at(signatures, features, marks[owners])
    distinct, row_ids = np.unique(signatures, return_inverse=True)
    cells, repeats = np.unique(owners * len(distinct) + row_ids[features], return_counts=True)
    owners, rows = np.divmod(cells, len(distinct))
    parts = Parts(
        np.searchsorted(owners, np.arange(n_words + 1)).astype(np.int64),
        rows.astype(np.int32),
        (repeats / (sizes[owners] + 1)).astype(np.float32),
    )
    return parts, buckets, row_ids[: len(buckets)].astype(np.int32)


def _fit(
    vocabulary: Vocabulary,
    settings: Settings,
    inputs: Rows,
    parts: Parts | None,
    random: np.random.Generator,
) -> None:
    corpus, is_sampled = vocabulary.corpus, settings.loss == "negative"
    outputs = zero_rows(len(vocabulary), settings.dim)
    work = (settings.window + 1) * (settings.negative + 10) * inputs.shape[1]
    bounds = cut(corpus.offsets, max(min(PIECE_TOKENS, PIECE_WORK // work), SHORTEST_PIECE))
    n_threads = worth_threads(resolve_threads(settings.n_threads), len(corpus.tokens), 10_000)
    shares = vocabulary.counts * keep_chances(vocabulary.counts, settings.sample)
    shares /= shares.sum()
    n_noise = T("NN", count_noise(settings))
    trainer = load_kernel("word2vec").Trainer(
        corpus.tokens,
        corpus.offsets,
        vocabulary.word_of,
        keep_table(vocabulary, settings.sample),
        inputs,
        outputs,
        noise=noise_table(vocabulary.counts) if is_sampled else None,
        tree=None if is_sampled else huffman_tree(vocabulary.counts),
        parts=parts,
        other_loads=parts and parts.loads(shares * (n_threads - 1) * T("SPAN", SPAN)),
        is_cbow=settings.method == "cbow",
        window=settings.window,
        negative=settings.negative,
        n_noise=n_noise,
        n_fresh=T("NF", math.ceil(n_noise / NOISE_LIFE)),
        span=T("SPAN", SPAN),
        longest_piece=int(np.diff(bounds).max()),
        n_threads=n_threads,
    )
    for pieces in run_epochs(
        bounds,
        [inputs, outputs],
        epochs=settings.epochs,
        learning_rate=settings.rate,
        random=random,
        n_threads=n_threads,
        show=settings.progress,
        passes=count_passes(settings, float(shares @ shares)),
    ):
        trainer.train(*pieces)


def count_noise(settings: Settings) -> int:
    """The noise words that a block shares, in numbers that fill the kernel's tiles."""
    if settings.method == "cbow":
        return 4 * math.ceil(settings.negative / 4)
    n_neighbours = 2 * settings.window + 4
    n_noise = math.ceil(settings.negative * (settings.window + 1) / 3)
    return n_noise + -(n_neighbours + n_noise) % 4


def count_passes(settings: Settings, sameness: float) -> int:
    """The passes that share an epoch's learning rate: 1, unless a block's step could overshoot.

    A block adds up the steps of its repeated words. `sameness` is the chance that two are equal.
    """
    n_inputs = 2 * settings.window + 4 if settings.method == "cbow" else 6
    crowding = 1 + n_inputs * sameness
    return min(math.ceil(settings.rate * crowding / SAFE_RATE), MOST_PASSES)
