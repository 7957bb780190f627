"""A fit gives the same topics whether its documents are in memory or in parts on disk."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random as random_matrix

import plsasim as ps
from plsasim._base.partitions import parts as base_parts
from plsasim.text import parts
from plsasim.topics import settings
from plsasim.topics.kernel.rows import Rows, copied, new_counters
from plsasim.topics.training import shards
from tests.samples import planted, themed_texts, worst_match

TEXTS = [*themed_texts(per_theme=60), "", "zzz"]
LABELS = [("a", "b", None)[number % 3] for number in range(len(TEXTS))]


@pytest.fixture(scope="module")
def corpus():
    return ps.Corpus.from_texts(TEXTS)


@pytest.fixture
def squeeze(monkeypatch):
    """Call it to make the smallest budget hold only a sliver of these few documents."""

    def apply():
        monkeypatch.setattr(parts, "BUDGET_A_TOKEN", 2**17)
        monkeypatch.setattr(settings, "COUNTS_SHARE", 0)
        for name in "RESIDENT_SHARE", "LONE_SHARD_SHARE", "SHARD_SHARE":
            monkeypatch.setattr(shards, name, 1e-4)
        shelved, put = [], base_parts._Shelved.put
        monkeypatch.setattr(base_parts._Shelved, "put", lambda *a: shelved.append(1) or put(*a))
        return shelved

    return apply


class ByPosition(ps.Regularizer):
    def document_offsets(self, state):
        return np.eye(state.n_topics)[np.arange(len(TEXTS)) % state.n_topics]

    def term_offsets(self, state):
        return state.theta.mean(axis=0)


@given(st.integers(0, 2**32 - 1), st.sampled_from([0.0, 1.5]), st.integers(0, 50))
def test_cells_in_two_calls_give_the_same_bits_as_in_one(seed, held_out, cut):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(7, 50, 0.8, "csr", np.float32, rng)
    own, others = new_counters(7, 20), new_counters(50, 20)
    own[:, :20], others[:, :20] = rng.random((7, 20)) + 0.1, rng.random((50, 20)) + 0.1
    options = {"own_prior": 0.1, "other_prior": 0.1, "held_out": held_out, "relaxation": 2}
    Rows(matrix, 20, 1).update(whole := copied(own), others, 0.5, **options)
    sums = new_counters(7, 20)
    first, second = (matrix.multiply((np.arange(50) < cut) == side).tocsr() for side in (1, 0))
    for half in first, second:
        half.eliminate_zeros()
    Rows(first, 20, 1).update(own, others, 0.5, out=sums, finish=False, **options)
    Rows(second, 20, 1).update(own, others, 0.5, carried=sums, **options)
    np.testing.assert_array_equal(own, whole)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "plsa", "phrases": "iter"},
        {"algorithm": "wntm", "modalities": {"tag": 2}},
        {"algorithm": "plsa", "document_passes": 3, "modalities": {"tag": 2}},
        {"regularizers": [ps.Sparse(0.3, "documents"), ps.Decorrelate()], "n_background": 1},
        {"regularizers": [ByPosition()], "phrases": None},
        {"seeds": {"money": ["bank"]}, "labels": LABELS},
        {"phraser": ps.Phraser("topmine")},
    ],
    ids=lambda options: " ".join(options),
)
def test_the_budget_does_not_change_the_model(corpus, squeeze, options):
    options = {"max_iter": 25} | options
    labels = options.pop("labels", None)

    def fit(**more):
        return ps.TopicModel(5, **options, **more).fit(
            corpus, labels=labels, columns={"tag": LABELS}
        )

    whole, shelved = fit(), squeeze()
    squeezed = fit(memory="256MB")
    assert len(shelved) > 5
    assert (squeezed.terms_, squeezed.written_terms_) == (whole.terms_, whole.written_terms_)
    assert squeezed.phrase_rounds_ == whole.phrase_rounds_
    np.testing.assert_array_equal(
        squeezed._fitted.topics.term_counts, whole._fitted.topics.term_counts
    )
    np.testing.assert_array_equal(squeezed.components_, whole.components_)
    np.testing.assert_allclose(squeezed.topic_sizes_, whole.topic_sizes_)
    np.testing.assert_allclose(squeezed.history_, whole.history_)


@pytest.mark.parametrize("n_topics", [5, 200])
def test_counts_go_to_disk_too(squeeze, n_topics):
    counts = planted(n_documents=800, n_terms=900)[1]
    whole, shelved = ps.TopicModel(n_topics).fit(counts), squeeze()
    squeezed = ps.TopicModel(n_topics, memory="256MB").fit(counts)
    assert shelved
    np.testing.assert_array_equal(squeezed.components_, whole.components_)


def test_a_large_collection_starts_from_a_sample_and_then_all_of_it_counts():
    topics, counts = planted(n_documents=100_000, length=10)
    counts = counts.tolil()
    counts.resize(100_000, counts.shape[1] + 20)
    counts[np.arange(20), -20 + np.arange(20)] = 30  # each in one document, so most are unsampled
    model = ps.TopicModel(5).fit(counts)
    assert worst_match(topics, model.components_[:, :-20]) > 0.9
    np.testing.assert_allclose(
        (model.topic_sizes_ @ model.components_)[-20:] * counts.sum(), 30, 0.2
    )
    assert model.n_iter_ <= model.max_iter


def test_terms_that_outgrow_the_budget_are_reported():
    with pytest.warns(UserWarning, match="over the memory budget"):
        ps.TopicModel(2000, max_iter=1, memory="256MB").fit(np.ones((2, 7000)))


@pytest.mark.parametrize("memory", ["lots", 5, "-1GB", True])
def test_a_budget_must_be_a_size(memory):
    with pytest.raises(ValueError, match="memory must be a size"):
        ps.TopicModel(memory=memory).fit(TEXTS)
