"""Each step of a semantic fit, beside a slow and obvious version of it."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random as random_matrix
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from plsasim._kernels.ward import join_groups
from plsasim.semantics.spheres import moments_of, sums_of
from plsasim.topics.results import votes
from plsasim.topics.training.semantic import axes, learning
from tests.semantics.test_table import ragged


@given(st.integers(1, 12), st.data())
def test_each_join_loses_least_and_spares_the_groups_that_stay_apart(n, data):
    n_left = data.draw(st.integers(1, n))
    n_apart = data.draw(st.integers(0, n_left))
    sums = np.random.default_rng(data.draw(st.integers(0, 99))).normal(size=(n, 4))
    hosts = np.arange(n)

    def loss(pair):
        a, b = (sums[hosts == host].sum(axis=0) for host in pair)
        return np.linalg.norm(a) + np.linalg.norm(b) - np.linalg.norm(a + b)

    for _ in range(n - n_left):
        a, b = min((p for p in combinations(np.unique(hosts), 2) if p[1] >= n_apart), key=loss)
        hosts[hosts == b] = a
    assert join_groups(sums @ sums.T, n_apart, n_left).tolist() == hosts.tolist()


@given(st.lists(st.lists(st.integers(0, 7), max_size=6), max_size=12))
def test_votes_are_those_of_naive_bayes(texts):
    topics, uses = np.arange(len(texts)) % 3, np.zeros((len(texts), 8))
    for row, text in zip(uses, texts, strict=True):
        np.add.at(row, text, 1)
    cues = ragged([[cue * 500_000_000 for cue in text] for text in texts], np.uint32)
    learnt = votes.Votes.empty(3).plus(cues, topics, 1)
    uses = uses[:, uses.sum(axis=0) > 1]
    counts, totals = np.eye(3)[topics].T @ uses, uses.sum(axis=0)
    rates, prior = totals / totals.sum(), votes.PRIOR * len(totals)
    logs = np.log((counts + prior * rates) / (counts.sum(axis=1)[:, None] + prior) / rates)
    rarities = np.log(len(texts) / totals).clip(min=0.1)
    lengths = np.sqrt(uses @ rarities**2).clip(min=1e-9)
    expected = uses * rarities @ logs.T / lengths[:, None]
    np.testing.assert_allclose(learnt.scores(cues, 2), expected, atol=1e-5)
    turned = learnt.renumbered(np.array([2, 0, 1])).scores(cues, 1)
    np.testing.assert_allclose(turned[:, [2, 0, 1]], expected, atol=1e-5)


def test_the_discriminant_is_scikit_learns():
    rng, shrinkage = np.random.default_rng(0), learning.SHRINKAGE + 9 / 500
    topics = rng.choice(3, 500, p=[0.5, 0.3, 0.2])
    vectors = (rng.normal(size=(3, 9))[topics] + rng.normal(size=(500, 9))).astype(np.float32)
    sums = np.bincount(topics).astype(float), sums_of(vectors, topics, 3), moments_of(vectors, 1)
    ours = learning._discriminant(None, None, *sums)

    class Shrunk:
        def fit(self, own):
            covariance = np.cov(own.T, bias=True)
            self.covariance_ = covariance + shrinkage * covariance.trace() / 9 * np.eye(9)

    peer = LinearDiscriminantAnalysis("lsqr", covariance_estimator=Shrunk()).fit(vectors, topics)
    scores = vectors @ ours.weights[:, :3] + ours.biases
    np.testing.assert_allclose(scores, peer.decision_function(vectors), atol=1e-3)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_axes_are_those_of_a_singular_value_decomposition(is_sparse):
    rng = np.random.default_rng(0)
    matrix = random_matrix(60, 30, density=0.3, format="csr", dtype=np.float32, random_state=0)
    dense = matrix.toarray()
    left, values, _ = np.linalg.svd(dense if is_sparse else dense - dense.mean(axis=0))
    expected = (left[:, :30] * values)[:, is_sparse:][:, :16]
    expected -= expected.mean(axis=0)
    if is_sparse:
        found = axes.of_words(matrix, 16, rng, 1)
    else:
        found = axes.of_vectors(dense, moments_of(dense, 1), 16, 1)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=0.02)
