import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim.vectors.sampling import huffman_tree, noise_table, random_rows
from plsasim.vectors.settings import VectorSettings
from plsasim.vectors.word2vec import split_words
from tests.vectors.test_subwords import gensim_hashes
from tests.vectors.word2vec_reference import train_piece

WORDS = ["nation", "national", "nations", "a", "banana", "station", "нация", "нации", "on"]
COUNTS = 2 ** np.arange(len(WORDS))[::-1].astype(np.int64)
RATE = 0.005


@pytest.mark.parametrize("instruction_set", instruction_sets())
@pytest.mark.parametrize("method", ["skipgram", "cbow", "fasttext"])
@pytest.mark.parametrize("is_sampled", [True, False])
@settings(max_examples=12)
@given(
    lengths=st.lists(st.sampled_from([0, 1, 2, 7, 30]), min_size=1, max_size=5).filter(any),
    dim=st.sampled_from([3, 16, 37]),
    window=st.sampled_from([1, 5, 13]),
    n_noise=st.sampled_from([1, 10, 27]),
    n_hot=st.sampled_from([0, 3]),
    seed=st.integers(0, 2**64 - 1),
)
def test_the_kernel_matches_the_reference(
    instruction_set, method, is_sampled, lengths, dim, window, n_noise, n_hot, seed
):
    random, n_words = np.random.default_rng(seed), len(WORDS)
    tokens = random.integers(n_words, size=sum(lengths), dtype=np.int32)
    start = min(3, len(tokens) - 1)
    keep = random.choice(np.array([0, 2**30, 2**31, 2**31], np.uint32), n_words)
    parts = split_words(WORDS, VectorSettings())[0] if method == "fasttext" else None
    mixture = csr_matrix(parts[::-1]).toarray() if parts else np.eye(n_words)
    inputs = random_rows(mixture.shape[1], dim, 0.5, random)
    outputs = random_rows(n_words, dim, 0.5, random)
    other_loads = random.choice(np.array([0, 300], np.float32), len(inputs))
    options = {
        "noise": noise_table(COUNTS) if is_sampled else None,
        "tree": None if is_sampled else huffman_tree(COUNTS),
        "is_cbow": method == "cbow",
        "window": window,
        "negative": 3,
        "n_noise": n_noise,
        "n_fresh": 1 + n_noise // 5,
    }

    text = list(zip(tokens, np.repeat(range(len(lengths)), lengths), strict=True))[start:]
    vectors, expected_outputs = mixture @ inputs, outputs.astype(float)
    words = train_piece(text, keep, vectors, expected_outputs, RATE, seed, options)
    changes = (mixture > 0).T @ (vectors - mixture @ inputs)
    if parts:
        limit = 2 / (RATE * (window + 1))
        loads = np.minimum(np.bincount(words, minlength=n_words), limit) @ mixture + other_loads
        changes *= np.minimum(limit / np.maximum(loads, 1e-9), 1)[:, None]
    expected_inputs = inputs + changes

    trainer = load_kernel("word2vec", instruction_set).Trainer(
        *(tokens, np.cumsum([0, *lengths]), np.arange(n_words, dtype=np.int32), keep),
        *(inputs, outputs),
        parts=parts,
        other_loads=other_loads,
        input_gains=np.ones(0 if parts else n_hot, np.float32),
        output_gains=np.ones(n_hot, np.float32),
        longest_piece=len(tokens) - start,
        n_threads=1,
        **options,
    )
    piece = [start], [len(tokens)], [RATE], [seed]
    trainer.train(*map(np.array, piece, (np.int64, np.int64, np.float32, np.uint64)))
    np.testing.assert_allclose(inputs, expected_inputs, atol=2e-5)
    np.testing.assert_allclose(outputs, expected_outputs, atol=2e-5)


@given(
    st.lists(st.text("abя", max_size=7), min_size=1, unique=True), st.sampled_from([1, 9, 10**6])
)
def test_shared_rows_keep_fasttexts_means(words, n_buckets):
    parts, buckets, row_ids = split_words(words, VectorSettings(buckets=n_buckets))
    row_of = dict(zip(buckets.tolist(), row_ids.tolist(), strict=True))
    holders = {bucket: [] for bucket in row_of}
    for word, weights in zip(words, csr_matrix(parts[::-1]).toarray(), strict=True):
        hashed = gensim_hashes(word, 3, 6, n_buckets)
        counts = np.bincount([row_of[bucket] for bucket in hashed], minlength=len(weights))
        own_row = weights * (len(hashed) + 1) - counts
        np.testing.assert_allclose(np.sort(own_row), np.eye(len(weights))[-1], atol=1e-5)
        for bucket in hashed:
            holders[bucket].append(word)
    assert len({(row_of[bucket], *holders[bucket]) for bucket in row_of}) == len(set(row_ids))
