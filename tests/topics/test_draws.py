"""The kernel against loops over the generator's own methods."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from plsasim._kernels.draws import choose_into_rows, shuffle_rows
from plsasim.topics.halves import split_halves

OFFSETS = np.array([0, 0, 1, 3, 7, 12, 12, 300], np.int64)


@pytest.mark.parametrize("most", [1, 3, 30, 10**3, 10**6])
def test_halves_are_hypergeometric_draws_place_by_place(most):
    setup = np.random.default_rng(0)
    sizes = setup.integers(0, 40, 30)
    counts = (np.arange(40) < sizes[:, None]) * (most ** setup.random((30, 40))).astype(np.int64)
    rng, expected, wanted = np.random.default_rng(7), np.zeros_like(counts), counts.sum(1) // 2
    rng.integers(2, size=sizes.sum())  # the coins for fractions
    for place, row in zip(*counts.T.nonzero(), strict=True):
        later = counts[row, place + 1 :].sum()
        expected[row, place] = rng.hypergeometric(counts[row, place], later, wanted[row])
        wanted[row] -= expected[row, place]
    np.testing.assert_array_equal(split_halves(csr_matrix(counts), 7)[0].toarray(), expected)


def test_rows_are_shuffled():
    items, rng = np.arange(300, dtype=np.int32), np.random.default_rng(3)
    expected = [rng.permutation(items[start:end]) for start, end in pairwise(OFFSETS)]
    shuffle_rows(np.random.default_rng(3), items, OFFSETS)
    np.testing.assert_array_equal(items, np.concatenate(expected))


@pytest.mark.parametrize("p", [[1], [0, 0.5, 0, 0.5, 0], [0.5, *[2**-7] * 32, 0.25]])
def test_choices_go_to_their_rows(p):
    items, places = np.full(310, -1, np.int32), OFFSETS[:-1] + np.arange(7)  # gaps between rows
    expected, sizes = items.copy(), np.diff(OFFSETS)
    rng, ends = np.random.default_rng(3), places + sizes
    for place, size in zip(places, sizes, strict=True):
        expected[place : place + size] = rng.choice(len(p), size, p=p)
    choose_into_rows(np.random.default_rng(3), np.cumsum(p, dtype=float), sizes, places, items)
    np.testing.assert_equal((items, places), (expected, ends))
