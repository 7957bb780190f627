"""The AdaGram kernel against the formulas, one word and one tree node at a time."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import digamma, expit, log_expit, softmax

from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim.vectors.sampling import huffman_tree, random_rows
from tests.vectors.splitmix import splitmix

pytestmark = pytest.mark.parametrize("variant", instruction_sets())


def make(n_words, dim):
    random = np.random.default_rng(n_words)
    tree = huffman_tree(10_000 // np.arange(1, n_words + 1))
    first = np.append(0, random.integers(1, 5, n_words).cumsum())
    senses, nodes = (random_rows(n, dim, 2 / dim**0.5, random) for n in (first[-1], n_words - 1))
    return random, tree, first, senses, nodes


def path(tree, word):
    steps = slice(tree.indptr[word], tree.indptr[word + 1])
    return tree.nodes[steps], tree.labels[steps].astype(float)


def log_probability(tree, nodes, senses, word):
    passed, labels = path(tree, word)
    return log_expit((2 * labels - 1) * (senses @ nodes[passed].T)).sum(axis=1)


def expected_log_priors(counts, alpha):
    logs = np.zeros(len(counts))
    for k in range(len(counts) - 1):
        a, b = 1 + counts[k], alpha + counts[k + 1 :].sum()
        logs[k] += digamma(a) - digamma(a + b)
        logs[k + 1 :] += digamma(b) - digamma(a + b)
    return logs


def slow_update(tree, senses, nodes, counts, context, rate, alpha, trust):
    evidence = sum(log_probability(tree, nodes, senses, word) for word in context)
    z = softmax(expected_log_priors(counts, alpha) + trust * evidence)
    counts += rate * (counts.sum() * z - counts)
    old_senses, old_nodes = senses.copy(), nodes.copy()
    for word in context:
        for node, label in zip(*path(tree, word), strict=True):
            steps = rate * z * (z >= 1e-3) * (label - expit(old_senses @ old_nodes[node]))
            senses += np.outer(steps, old_nodes[node])
            nodes[node] += steps @ old_senses


@pytest.mark.parametrize(("n_words", "dim", "window"), [(2, 1, 1), (9, 16, 2), (90, 37, 9)])
def test_training_follows_the_formulas(variant, n_words, dim, window):
    random, tree, first, senses, nodes = make(n_words, dim)
    tokens, offsets = random.integers(n_words, size=60, dtype=np.int32), np.array([0, 25, 26, 60])
    counts = random.uniform(0, 30, first[-1]) * random.integers(2, size=first[-1]) + 1e-9
    slow = [array.astype(float) for array in (senses, nodes, counts)]
    bits = splitmix(7)
    for _ in tokens:  # subsampling takes these
        next(bits)
    for start, end in pairwise(offsets):
        for i in range(start, end):
            radius = 1 + ((next(bits) >> 32) * window >> 32)
            near = [j for j in range(start, end) if 0 < abs(j - i) <= radius]
            own = slice(first[tokens[i]], first[tokens[i] + 1])
            if near:
                rate = 0.05 * min(1, 10 / len(near))
                slow_update(tree, slow[0][own], slow[1], slow[2][own], tokens[near], rate, 0.1, 0.6)
    load_kernel("adagram", variant).Senses(first, senses, nodes, tree, window, 1).train(
        *(np.array([0]), np.array([60]), np.float32([0.05]), np.uint64([7])),
        tokens=tokens,
        offsets=offsets,
        word_of=np.arange(n_words, dtype=np.int32),
        keep=np.full(n_words, 2**31, np.uint32),
        counts=counts,
        alpha=0.1,
        trust=0.6,
    )
    for fast, expected in zip((senses, nodes, counts), slow, strict=True):
        np.testing.assert_allclose(fast, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("n_threads", [1, 3])
@pytest.mark.parametrize("size", [1, 30])
def test_a_context_is_weighed_as_the_sum_of_its_words(variant, n_threads, size):
    random, tree, first, senses, nodes = make(70, 20)
    senses *= size  # large products must not overflow
    centres, contexts = np.arange(10, dtype=np.int32), random.integers(70, size=(10, 8))
    weights = random.random((10, 8), np.float32) * (random.random((10, 8)) > 0.2)
    out = np.zeros((10, 4))
    model = load_kernel("adagram", variant).Senses(first, senses, nodes, tree, 4, n_threads)
    model.weigh(centres, contexts.astype(np.int32), weights, out)
    for centre in centres:
        own = senses[first[centre] : first[centre + 1]]
        logs = [log_probability(tree, nodes, own, word) for word in contexts[centre]]
        assert out[centre, : len(own)] == pytest.approx(weights[centre] @ logs, abs=1e-3, rel=1e-5)


def test_the_words_probabilities_sum_to_one(variant):
    _, tree, first, senses, nodes = make(50, 10)
    out, words = np.zeros((50, 4)), np.arange(50, dtype=np.int32)
    model = load_kernel("adagram", variant).Senses(first, senses, nodes, tree, 1, 1)
    model.weigh(0 * words, words[:, None], np.ones((50, 1), np.float32), out)
    assert np.exp(out[:, 0]).sum() == pytest.approx(1, abs=1e-4)
