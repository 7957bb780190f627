from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim._kernels.subwords import hash_ngrams
from plsasim.vectors.subwords import Subwords

ROWS = np.random.default_rng(0).random((50, 3), np.float32)


@pytest.mark.parametrize(("word", "value"), [("wh", 1048167652), ("ба", 1824518720)])
def test_known_hashes(word, value):
    assert hash_ngrams([word], 3, 3, 2**31 - 1)[1][0] == value


@given(st.lists(st.text(max_size=9)), st.integers(0, 4), st.integers(0, 7), st.integers(1, 2**21))
def test_buckets_are_gensims(words, shortest, longest, n_buckets):
    indptr, buckets = hash_ngrams(words, shortest, longest, n_buckets)
    found = [buckets[start:end].tolist() for start, end in pairwise(indptr)]
    assert found == [gensim_hashes(word, shortest, longest, n_buckets) for word in words]


def gensim_hashes(*arguments):
    return pytest.importorskip("gensim.models.fasttext").ft_ngram_hashes(*arguments)


def test_a_vector_is_the_mean_of_its_rows():
    subwords, picked = Subwords(3, 6, 50, ROWS), ROWS[gensim_hashes("банан", 3, 6, 50)]
    np.testing.assert_allclose(subwords.vectors(["банан", ""]), [picked.mean(0), [0] * 3], 1e-5)
    with_own = np.vstack([picked, ROWS[:1]]).mean(0)
    np.testing.assert_allclose(subwords.vectors(["банан"], ROWS[:1])[0], with_own, 1e-5)


@given(st.sets(st.integers(0, 49)), st.lists(st.text(max_size=6)))
def test_unused_buckets_are_zero_rows(used, words):
    buckets = np.array(sorted(used), np.int32)
    full = np.zeros_like(ROWS)
    full[buckets] = ROWS[buckets % 7]
    found = Subwords(2, 4, 50, ROWS[:7], buckets, buckets % 7).vectors(words)
    np.testing.assert_array_equal(found, Subwords(2, 4, 50, full).vectors(words))


@pytest.mark.parametrize("sparse", [(), (np.arange(9, 49, dtype=np.int32),) * 2])
def test_saving(tmp_path, sparse):
    subwords = Subwords(3, 6, 50, ROWS, *sparse)
    subwords.save(tmp_path / "file")
    found = ps.load(tmp_path / "file").vectors(["unseen"])
    np.testing.assert_array_equal(found, subwords.vectors(["unseen"]))


@pytest.mark.parametrize(
    ("buckets", "row_ids"),
    [([1, 60], [0, 1]), ([2, 1], [0, 1]), ([1, 2], [0, 50]), ([1, 2], [0]), ([1, 2], [-1, 0])],
)
def test_indices_are_checked(buckets, row_ids):
    with pytest.raises(ValueError, match="invalid"):
        Subwords(3, 6, 60, ROWS, np.array(buckets, np.int32), np.array(row_ids, np.int32))


def test_a_full_table_must_be_full():
    with pytest.raises(ValueError, match="size of rows"):
        Subwords(3, 6, 51, ROWS)
