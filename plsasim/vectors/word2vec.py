"""Skip-gram, CBOW and fastText: the tables, and the calls into their one kernel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.aligned import zero_rows
from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.threads import resolve_threads, worth_threads
from plsasim._kernels.subwords import hash_ngrams
from plsasim.vectors.epochs import cut, run_epochs
from plsasim.vectors.sampling import (
    Rows,
    huffman_tree,
    keep_chances,
    keep_table,
    noise_table,
    random_rows,
)
from plsasim.vectors.settings import VectorSettings
from plsasim.vectors.subwords import Subwords
from plsasim.vectors.vocabulary import Vocabulary

PIECE_TOKENS = 4096  # on one or two threads; less on more, which do not see each other's pieces
PIECE_WORK = 2**28  # tokens x predictions x dimensions, so that Ctrl-C is seen soon
SHORTEST_PIECE = 512
THREAD_TOKENS = 10_000  # that make one more thread worthwhile
HOT_USES = 3  # in a piece, that make a thread's own copy of a row worthwhile
HOT_STEPS = 1000  # in all, that a row needs from each thread to afford being scaled down
USE_GAIN = 3  # at most the share of its way that one prediction at rate 1 takes a row
MOST_PASSES = 10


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
    vocabulary: Vocabulary, settings: VectorSettings
) -> tuple[NDArray[np.float32], Subwords | None]:
    random, dim = np.random.default_rng(settings.seed), settings.dim
    # A mean of rows is shorter than they are, and would be slow to leave zero.
    limit = 1 / dim if settings.method == "skipgram" else 0.4 / math.sqrt(dim)
    if settings.method != "fasttext":
        inputs = random_rows(len(vocabulary), dim, limit, random)
        _fit(vocabulary, settings, inputs, None, random)
        return np.ascontiguousarray(inputs[:, :dim]), None
    parts, buckets, row_ids = split_words(vocabulary.words, settings)
    inputs = random_rows(int(parts.rows.max()) + 1, dim, limit, random)
    _fit(vocabulary, settings, inputs, parts, random)
    vectors = zero_rows(len(vocabulary), dim)
    load_kernel("word2vec").compose_all(*parts, inputs, vectors)
    rows = np.ascontiguousarray(inputs[:, :dim])
    subwords = Subwords(settings.min_n, settings.max_n, settings.buckets, rows, buckets, row_ids)
    return np.ascontiguousarray(vectors[:, :dim]), subwords


def split_words(
    words: list[str], settings: VectorSettings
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
    # Rows go in the order of their commonest words, which keeps those used together close by.
    first_owners = np.full(len(signatures), n_words)
    np.minimum.at(first_owners, features, owners)
    _, examples, row_ids = np.unique(signatures, return_index=True, return_inverse=True)
    row_ids = first_owners[examples].argsort(kind="stable").argsort()[row_ids]
    cells, repeats = np.unique(owners * len(examples) + row_ids[features], return_counts=True)
    owners, rows = np.divmod(cells, len(examples))
    parts = Parts(
        np.searchsorted(owners, np.arange(n_words + 1)).astype(np.int64),
        rows.astype(np.int32),
        (repeats / (sizes[owners] + 1)).astype(np.float32),
    )
    return parts, buckets, row_ids[: len(buckets)].astype(np.int32)


def _fit(
    vocabulary: Vocabulary,
    settings: VectorSettings,
    inputs: Rows,
    parts: Parts | None,
    random: np.random.Generator,
) -> None:
    corpus, counts = vocabulary.corpus, vocabulary.counts
    sample = settings.sample_for(int(counts.sum()))
    n_threads = worth_threads(resolve_threads(settings.n_threads), int(counts.sum()), THREAD_TOKENS)
    work = (settings.window + 1) * (settings.negative + 10) * inputs.shape[1]
    size = min(max(2 * PIECE_TOKENS // n_threads, SHORTEST_PIECE), PIECE_TOKENS, PIECE_WORK // work)
    bounds = cut(corpus.offsets, max(size, 2 * settings.window))
    outputs = zero_rows(len(vocabulary), settings.dim)
    tree = huffman_tree(counts) if settings.loss == "hierarchical" else None
    # How often a piece is expected to use each word, and each output row.
    uses = counts * keep_chances(counts, sample) / (len(bounds) - 1)
    output_uses = np.bincount(tree.nodes, np.repeat(uses, np.diff(tree.indptr))) if tree else uses
    n_pieces_each = settings.epochs * (len(bounds) - 1) / n_threads
    hot = max(HOT_USES, HOT_STEPS / n_pieces_each) if n_threads > 1 else math.inf
    gain = USE_GAIN * (1 if settings.method == "cbow" else settings.window + 1)
    n_noise, n_fresh = count_noise(settings)
    trainer = load_kernel("word2vec").Trainer(
        corpus.tokens,
        corpus.offsets,
        vocabulary.word_of,
        keep_table(vocabulary, sample),
        inputs,
        outputs,
        noise=None if tree else noise_table(counts),
        tree=tree,
        parts=parts,
        other_loads=parts.loads(uses * (n_threads - 1)) if parts else None,
        is_cbow=settings.method == "cbow",
        window=settings.window,
        negative=settings.negative,
        n_noise=n_noise,
        n_fresh=n_fresh,
        input_gains=(gain * uses[: 0 if parts else np.sum(uses >= hot)]).astype(np.float32),
        output_gains=(gain * output_uses[: np.sum(output_uses >= hot)]).astype(np.float32),
        longest_piece=np.diff(bounds).max(),
        n_threads=n_threads,
    )
    for pieces in run_epochs(
        bounds,
        [inputs, outputs],
        epochs=settings.epochs,
        learning_rate=settings.rate,
        random=random,
        n_threads=n_threads,
        passes=count_passes(settings, float(np.square(uses / uses.sum()).sum())),
        tokens=corpus.tokens,
    ):
        trainer.train(*pieces)


def count_noise(settings: VectorSettings) -> tuple[int, int]:
    """A block's noise words, in a number that fills the kernel's tiles, and how many are new."""
    if settings.method == "cbow":
        n_noise = 4 * math.ceil(settings.negative / 4)
        return n_noise, n_noise // 2
    n_noise = math.ceil(settings.negative * (settings.window + 1) / 3)
    n_noise += -(2 * settings.window + n_noise) % 4
    return n_noise, math.ceil(n_noise / 5)


def count_passes(settings: VectorSettings, sameness: float) -> int:
    """The passes that share an epoch's learning rate: 1, unless a block's step could overshoot.

    A block adds up the steps of its repeated words; `sameness` is the chance that two are equal.
    The safe rates are about half of those at which vocabularies of 1 to 200 words diverge.
    """
    crowd, safe_rate = (2 * settings.window + 4, 0.15) if settings.method == "cbow" else (6, 0.08)
    return min(math.ceil(settings.rate * (1 + crowd * sameness) / safe_rate), MOST_PASSES)
