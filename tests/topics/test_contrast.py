import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from scipy.stats import entropy

import plsasim as ps
from plsasim.topics.kernel.rows import new_counters
from plsasim.topics.training.contrast import add_contrast


def with_general_terms(seed=0, n_topics=10):
    """Half of every topic is one Zipf distribution."""
    rng = np.random.default_rng(seed)
    general = 1 / np.arange(1, 501)
    return (rng.dirichlet(np.full(500, 0.05), n_topics) + general / general.sum()) / 2


def counts():
    rng = np.random.default_rng(0)
    return csr_matrix(rng.poisson(80 * rng.dirichlet([0.05] * 10, 400) @ with_general_terms()))


@given(st.integers(0, 10**6), st.sampled_from([5, 17, 40]), st.sampled_from([0.002, 0.0075, 0.02]))
def test_topics_move_by_the_amount_asked_for(seed, n_topics, contrast):
    topics = with_general_terms(seed, n_topics)
    phi = new_counters(500, n_topics)
    phi[:, :n_topics] = topics.T
    add_contrast(phi, np.full(n_topics, 1 / n_topics), contrast)
    np.testing.assert_allclose(phi[:, :n_topics].sum(axis=0), 1, rtol=1e-4)
    assert entropy(topics.T, phi[:, :n_topics]).mean() == pytest.approx(contrast, rel=0.1)
    assert (phi[:, n_topics:] == 0).all()


def test_it_buys_diversity_for_that_much_perplexity():
    plain, default = (ps.TopicModel(10, contrast=c).fit(counts()) for c in (0, None))
    assert ps.diversity(default, 10) > ps.diversity(plain, 10)
    assert 1 < default.perplexity(counts()) / plain.perplexity(counts()) < 1.015


@pytest.mark.parametrize("options", [{"algorithm": "plsa"}, {"effort": "fast"}])
def test_other_fits_get_it_only_when_asked(options):
    plain, default, asked = (
        ps.TopicModel(4, contrast=contrast, **options).fit(counts()).components_
        for contrast in (0, None, 0.01)
    )
    assert (plain == default).all()
    assert not np.allclose(plain, asked, rtol=0.01)


@pytest.mark.parametrize("contrast", [-0.1, 5, float("nan")])
def test_a_contrast_out_of_range_is_refused(contrast):
    with pytest.raises(ValueError, match="contrast"):
        ps.TopicModel(contrast=contrast).fit(counts())


def test_smooth_topics_are_shifted_in_little_memory_and_as_if_at_once(monkeypatch):
    phi, sizes = new_counters(500, 1024), np.full(1024, 1 / 1024)
    phi[:] = with_general_terms(n_topics=1024).T
    whole = phi.copy()
    tracemalloc.start()
    add_contrast(phi, sizes, 0.01)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < phi.nbytes
    monkeypatch.setattr("plsasim.topics.training.contrast.SHARE_AT_ONCE", 1)
    add_contrast(whole, sizes, 0.01)
    assert np.array_equal(phi, whole)


def test_an_emptied_topic_stays_flat():
    emptying = ps.Sparse(1e9, topics=[1], relative=False)
    with pytest.warns(UserWarning, match="same probability: 1"):
        model = ps.TopicModel(3, contrast=0.1, regularizers=[emptying]).fit(counts())
    np.testing.assert_allclose(model.components_[1], 1 / 500, rtol=1e-4)
