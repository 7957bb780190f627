import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random as random_matrix

import plsasim as ps
from plsasim._base.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim.vectors import glove
from plsasim.vectors.sampling import random_rows
from plsasim.vectors.vocabulary import build_vocabulary


@given(st.lists(st.text("abcdefg", max_size=12)), st.integers(1, 6), st.sampled_from([12, 1000]))
def test_counts_do_not_depend_on_the_batches(texts, window, pairs_at_once):
    documents = [list(text) for text in [*texts, "aa"]]
    vocabulary = build_vocabulary(ps.Corpus.from_tokens(documents), 2)
    expected = np.zeros((len(vocabulary),) * 2)
    for document in documents:
        words = [vocabulary.words.index(word) for word in document if word in vocabulary.words]
        for i, j in np.ndindex(len(words), len(words)):
            if 0 < abs(i - j) <= window:
                expected[words[i], words[j]] += 1 / abs(i - j)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(glove, "PAIRS_AT_ONCE", pairs_at_once)
        found = glove.count_neighbours(vocabulary, window)
    np.testing.assert_allclose(found.toarray(), np.triu(expected), 1e-5)


def test_shuffling_keeps_every_cell(monkeypatch):
    monkeypatch.setattr(glove, "PAIRS_AT_ONCE", 50)
    counts = random_matrix(60, 60, 0.1, "csr", np.float32, 0)
    cells = glove.shuffled(counts, np.random.default_rng(0))
    listed = counts.tocoo()
    assert sorted(cells.tolist()) == sorted(zip(listed.row, listed.col, listed.data, strict=True))
    assert abs(np.corrcoef(cells["first"], range(len(cells)))[0, 1]) < 0.2


@pytest.mark.parametrize("instruction_set", instruction_sets())
@pytest.mark.parametrize("dim", [1, 20])
def test_the_kernel_is_adagrad(instruction_set, dim):
    kernel, random, rate = load_kernel("glove", instruction_set), np.random.default_rng(0), 0.1
    cells = np.array([(0, 1, 3), (1, 1, 40), (0, 2, 0.2), (1, 2, 9)] * 3, kernel.CELL)
    rows, sides = random_rows(6, dim, 0.5, random), np.zeros((6, 3), np.float32)
    expected, biases, squares = rows.astype(float), np.zeros(6), np.full((2, 6), 0.01)
    for i, j, count in cells.tolist():
        for pair in map(list, dict.fromkeys([(2 * i, 2 * j + 1), (2 * j, 2 * i + 1)])):
            u, v = expected[pair]
            error = min(1, count / 10) ** 0.75 * (u @ v + biases[pair].sum() - np.log(count))
            gradients = error * np.array([v, u])
            squares[:, pair] += [[error**2] * 2, (gradients**2).sum(1) / dim]
            biases[pair] -= 3 * rate * error / np.sqrt(squares[0, pair])
            expected[pair] -= rate * gradients / np.sqrt(squares[1, pair, None])
    piece = np.array([0]), np.array([len(cells)]), np.array([rate], np.float32)
    kernel.train(cells, rows, sides, *piece, dim=dim, full_count=10, n_threads=1)
    np.testing.assert_allclose(rows, expected, atol=1e-5)
    np.testing.assert_allclose(sides[:, 0], biases, atol=1e-5)
