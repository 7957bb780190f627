import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random as random_matrix

import plsasim as ps
from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim.vectors import glove
from plsasim.vectors.sampling import noise_table, random_rows
from plsasim.vectors.settings import VectorSettings
from plsasim.vectors.vocabulary import build_vocabulary


def count(vocabulary, window, chances):
    settings, random = VectorSettings(window=window), np.random.default_rng(0)
    return glove.count_neighbours(vocabulary, settings, chances, random).toarray()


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
        found = count(vocabulary, window, np.ones(len(vocabulary)))
    np.testing.assert_allclose(found, np.triu(expected), 1e-5)


def test_thinning_brings_the_other_words_together():
    vocabulary = build_vocabulary(ps.Corpus.from_tokens([["b", "a", "c"]] * 4000))
    found = count(vocabulary, 1, np.array([0.25, 1, 1]))
    assert [found[0, 1], found[0, 2], found[1, 2]] == pytest.approx([1000, 1000, 3000], abs=100)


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
    cells = np.array([(0, 1, 3), (1, 1, 40), (0, 2, 0.2), (1, 3, 9), (3, 3, 1)] * 3, kernel.CELL)
    rows, sides = random_rows(8, dim, 0.5, random), np.zeros((8, 3), np.float32)
    expected, biases, squares = rows.astype(float), np.zeros(8), np.full((2, 8), 0.01)
    misses = []

    def step(pair, count, weight, least_error=-np.inf):
        u, v = expected[pair]
        error = weight * max(u @ v + biases[pair].sum() - np.log(count), least_error)
        gradients = error * np.array([v, u])
        squares[:, pair] += [[error**2] * 2, (gradients**2).sum(1) / dim]
        biases[pair] -= 3 * rate * error / np.sqrt(squares[0, pair])
        expected[pair] -= rate * gradients / np.sqrt(squares[1, pair, None])
        return error

    for place, (i, j, count) in enumerate(cells.tolist()):
        for pair in dict.fromkeys([(2 * i, 2 * j + 1), (2 * j, 2 * i + 1)]):
            step(list(pair), count, min(1, count / 10) ** 0.75)
        for word in i, j:
            if word != 0:  # the only one seen with the noise word, 2
                misses.append(step([2 * word + 1 - place % 2, 4 + place % 2], 1.2, 0.3, 0))
    assert min(misses) == 0 < max(misses)

    kernel.mark_seen(cells, seen := np.zeros(1024, np.uint8))
    piece = [0], [len(cells)], [rate], [0]
    kernel.train(
        *(cells, rows, sides),
        *map(np.array, piece, (np.int64, np.int64, np.float32, np.uint64)),
        seen=seen,
        noise=noise_table(np.array([0, 0, 1, 0])),
        dim=dim,
        full_count=10,
        unseen_count=1.2,
        unseen_weight=0.3,
        n_threads=1,
    )
    np.testing.assert_allclose(rows, expected, atol=1e-5)
    np.testing.assert_allclose(sides[:, 0], biases, atol=1e-5)
