"""Texts on their principal axes, where neighbours are quicker to find and less often chance."""

import numpy as np
from scipy.sparse import csr_matrix

from plsasim._base.runtime.aligned import zero_rows
from plsasim.semantics.space import Vectors
from plsasim.semantics.spheres import by_blocks
from plsasim.topics.inputs.training_set import narrowed
from plsasim.topics.kernel.rows import Rows
from plsasim.topics.training.spectral import orthonormal

POWER_STEPS, SURPLUS = 4, 16


def of_vectors(vectors: Vectors, moments: Vectors, n_axes: int, n_threads: int) -> Vectors:
    mean = vectors.mean(axis=0)
    axes = np.linalg.eigh(moments / len(vectors) - np.outer(mean, mean))[1]
    axes = axes[:, ::-1][:, :n_axes].copy()
    centre = mean @ axes
    return np.concatenate(by_blocks(lambda block: block @ axes - centre, vectors, n_threads))


def of_words(tf_idf: csr_matrix, n_axes: int, rng: np.random.Generator, n_threads: int) -> Vectors:
    """Latent semantic analysis. With no meanings, a sketch's noise would hide the axes."""
    tf_idf, width = narrowed(tf_idf)[0], n_axes + SURPLUS
    by_text, by_feature = (Rows(each, width, n_threads) for each in (tf_idf, tf_idf.tocsc()))
    basis = zero_rows(tf_idf.shape[0], width)
    basis[:] = rng.random(basis.shape, np.float32) - 0.5
    for _ in range(POWER_STEPS):
        basis = by_text.times(by_feature.times(basis))
        basis[:] = orthonormal(basis)
    loadings = by_feature.times(basis)
    squares, turn = np.linalg.eigh(loadings.T @ loadings)
    chosen = slice(-2, -n_axes - 2, -1)  # the first is what all texts share
    points = basis @ (turn[:, chosen] * np.sqrt(squares[chosen].clip(min=0)))
    return points - points.mean(axis=0)
