import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim.semantics import graph
from plsasim.semantics.spheres import k_means, unit


def clumps(n, dim=24, n_clumps=30):
    rng = np.random.default_rng(n)
    centres = rng.normal(size=(n_clumps, dim))
    return unit(centres[np.arange(n) % n_clumps] + 0.5 * rng.normal(size=(n, dim)))


def neighbours(vectors, n, n_candidates, n_threads=1):
    return graph.find_neighbours(vectors, n, n_candidates, np.random.default_rng(0), n_threads)


@given(st.integers(1, 400), st.integers(1, 9), st.sampled_from(instruction_sets()))
def test_few_texts_get_their_exact_neighbours(n_texts, n, variant):
    vectors = clumps(n_texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graph, "kernel", load_kernel("text_vectors", variant))
        found = neighbours(vectors, n, 500)
    cosines = vectors @ vectors.T
    assert (found[:, n_texts:] == -1).all()
    found_cosines = np.take_along_axis(cosines, found[:, :n_texts], axis=1)
    np.testing.assert_allclose(found_cosines, -np.sort(-cosines)[:, :n], atol=1e-5)


def test_many_texts_get_nearly_scikit_learns_neighbours_on_any_threads():
    found = neighbours(vectors := clumps(5000), 10, 800)
    exact = NearestNeighbors(n_neighbors=10).fit(vectors).kneighbors(vectors)[1]
    assert (found[:, :, None] == exact[:, None]).any(axis=1).mean() > 0.95
    assert np.array_equal(found, neighbours(vectors, 10, 800, n_threads=3))


def test_a_link_that_is_not_returned_weighs_less():
    links = graph.link(np.array([[0, 1], [1, 0], [2, 0]], np.int32)).toarray()
    weak = np.float32(graph.ONE_SIDED)
    assert links.tolist() == [[1, 1, weak], [1, 1, 0], [weak, 0, 1]]


def test_k_means_finds_clumps_and_leaves_known_vectors_where_they_are():
    vectors, known = clumps(300, n_clumps=3), np.full(300, -1)
    known[3] = 2
    groups = k_means(vectors, vectors[:3], 5, 1, known=known)
    assert groups.tolist() == [0, 1, 2, 2, 1, 2] + [0, 1, 2] * 98
