"""What the embedding kernels read: padded rows, subsampling, noise words and the Huffman tree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.aligned import zero_rows
from plsasim._kernels.sampling import alias_table, huffman_paths
from plsasim.vectors.vocabulary import Vocabulary

NOISE_POWER = 0.75
FLOATS_AT_ONCE = 2**16

Rows = NDArray[np.float32]  # each padded with zeros to a cache line


class Tree(NamedTuple):
    """Word w passes the inner nodes `nodes[indptr[w]:indptr[w + 1]]`, the root (0) first.

    p(w | h) is the product of sigmoid(h . node) where the label is 1, and 1 minus that where 0.
    """

    indptr: NDArray[np.int64]
    nodes: NDArray[np.int32]
    labels: NDArray[np.uint8]


def huffman_tree(counts: NDArray[np.int64]) -> Tree:
    """The tree, with one node fewer than there are words, for counts that never rise."""
    return Tree(*huffman_paths(counts))


def noise_table(counts: NDArray[np.int64]) -> NDArray[np.uint32]:
    """For `draw_noise` in embedding.pxd."""
    return alias_table(counts.astype(np.float64) ** NOISE_POWER)


def keep_chances(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """The chance that subsampling keeps a token of each word. A `sample` of 0 keeps all."""
    ratios = sample * counts.sum() / counts
    return np.minimum(np.sqrt(ratios) + ratios, 1) if sample else np.ones(len(counts))


def keep_table(vocabulary: Vocabulary, sample: float) -> NDArray[np.uint32]:
    """For each analysis, the chance out of 2^31 that subsampling keeps a token."""
    chances = keep_chances(vocabulary.counts, sample)
    return np.append(np.ceil(chances * 2**31), 0).astype(np.uint32)[vocabulary.word_of]


def random_rows(n_rows: int, dim: int, limit: float, random: np.random.Generator) -> Rows:
    """Uniform between -limit and limit."""
    rows = zero_rows(n_rows, dim)
    step = max(FLOATS_AT_ONCE // dim, 1)
    for start in range(0, n_rows, step):
        part = rows[start : start + step, :dim]
        part[:] = (random.random(part.shape, np.float32) - 0.5) * (2 * limit)
    return rows


def mean_vector(vectors: Rows, weights: NDArray[np.float64]) -> NDArray[np.float32]:
    return np.einsum("s,sd->d", weights / weights.sum(), vectors).astype(np.float32)
