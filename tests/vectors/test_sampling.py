import heapq
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.vectors.sampling import huffman_tree, keep_table, noise_table, random_rows
from plsasim.vectors.vocabulary import build_vocabulary

counts = st.lists(st.integers(1, 9) | st.integers(1, 2**40), min_size=1, max_size=40).map(
    lambda values: np.array(sorted(values, reverse=True), np.int64)
)


@given(counts)
def test_noise_follows_the_counts_power(counts):
    limits, aliases = noise_table(counts).T
    own = limits / 2**32
    chances = (own + np.bincount(aliases, 1 - own, len(counts))) / len(counts)
    np.testing.assert_allclose(chances, counts**0.75 / (counts**0.75).sum(), atol=1e-8)


@given(counts)
def test_the_tree_is_as_short_as_huffmans(counts):
    heap, least = sorted(counts.tolist()), 0
    while len(heap) > 1:
        total = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, total)
        least += total
    assert np.diff(huffman_tree(counts).indptr) @ counts == least


@given(counts)
def test_the_tree_gives_a_distribution(counts):
    indptr, nodes, labels = huffman_tree(counts)
    turns = np.random.default_rng(0).random(len(counts) - 1)[nodes]
    steps = np.where(labels, turns, 1 - turns)
    assert sum(steps[start:end].prod() for start, end in pairwise(indptr)) == pytest.approx(1)


@pytest.mark.parametrize(("sample", "chance"), [(0.01, (1 / 99) ** 0.5 + 1 / 99), (0, 1)])
def test_subsampling(sample, chance):
    corpus = ps.Corpus.from_tokens([["common"] * 198 + ["rare"] * 2 + ["dropped"]])
    chances = keep_table(build_vocabulary(corpus, 2), sample) / 2**31
    np.testing.assert_allclose(chances, [chance, 1, 0], 1e-6)


def test_random_rows_are_padded_with_zeros():
    rows = random_rows(5000, 20, 0.25, np.random.default_rng(0))
    assert rows.shape == (5000, 32) and not rows[:, 20:].any()
    assert -0.25 <= rows.min() < -0.24 and 0.24 < rows.max() <= 0.25
    assert len(np.unique(rows, axis=0)) == 5000
