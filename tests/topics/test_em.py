import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.decomposition import NMF

import plsasim as ps
from tests.samples import planted, worst_match
from tests.topics import reference

START = reference.norm(np.random.default_rng(0).random((6, 40)))
COUNTS = planted(n_documents=60, n_terms=40)[1] + csr_matrix(np.eye(60, 40))


def test_plsa_is_classic_em():
    model = ps.TopicModel(6, algorithm="plsa", max_iter=8, tol=0).fit(COUNTS, start=START)
    phi, theta = START.T, np.full((60, 6), 1 / 6)
    for _ in range(8):
        phi, theta = reference.plsa_iteration(COUNTS.toarray(), phi, theta)
    np.testing.assert_allclose(model.components_, phi.T, atol=1e-5)


def test_plsa_stops_where_scikit_learns_kl_factorisation_does():
    """PLSA and NMF under the Kullback-Leibler loss have the same fixed points."""
    # From this start, no share underflows to 0 that the fold-in below would bring back.
    model = ps.TopicModel(6, algorithm="plsa", max_iter=2000, tol=0)
    phi = model.fit(COUNTS, start=START).components_
    n_td = reference.fold_in(COUNTS.toarray(), phi.T, 0, 2000) * COUNTS.sum(axis=1).A
    peer = NMF(6, init="custom", solver="mu", beta_loss="kullback-leibler", max_iter=10, tol=0)
    theirs = peer.fit_transform(COUNTS.astype(float), W=n_td.copy(), H=phi.copy())
    np.testing.assert_allclose(theirs @ peer.components_, n_td @ phi, rtol=0.01, atol=0.01)


def test_lda_updates_documents_and_then_terms():
    model = ps.TopicModel(6, alpha=0.05, beta=0.02, max_iter=1).fit(COUNTS, start=START)
    counts, held_out = COUNTS.toarray(), model.plan_.held_out
    terms = START.T * counts.sum() / 6 + 0.02
    documents, scales = counts.sum(axis=1)[:, None] / np.full(6, 6) + 0.05, 1 / terms.sum(axis=0)
    documents = reference.update(counts, documents, terms, scales, 0.05, 0.02, relaxation=1.45)
    terms = reference.update(
        counts.T, terms, documents, scales, 0.02, 0.05, held_out, other_held_out=1.5 * held_out
    )
    np.testing.assert_allclose(model.components_, reference.norm(terms.T), rtol=1e-3)


def test_plsa_likelihood_never_falls():
    model = ps.TopicModel(8, algorithm="plsa", tol=1e-12, max_iter=100).fit(planted()[1])
    perplexities = [value for _, value in model.history_]
    assert len(perplexities) == 11
    assert perplexities == sorted(perplexities, reverse=True)


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_are_recovered(algorithm, seed):
    topics, counts = planted(seed=seed)
    model = ps.TopicModel(5, algorithm=algorithm).fit(counts)
    assert worst_match(topics, model.components_) > 0.95
    assert model.n_iter_ < model.max_iter


def test_topics_that_share_their_terms_are_told_apart():
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(500, 0.5), 10)
    counts = csr_matrix(rng.poisson(60 * rng.dirichlet(np.full(10, 0.2), 600) @ topics))
    assert worst_match(topics, ps.TopicModel(10).fit(counts).components_) > 0.88


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
@pytest.mark.parametrize("max_iter", [1, 2, 11])
def test_max_iter_is_exact_without_a_tolerance(algorithm, max_iter):
    model = ps.TopicModel(3, algorithm=algorithm, max_iter=max_iter, tol=0).fit(planted()[1])
    assert model.n_iter_ == max_iter


@pytest.mark.parametrize(("algorithm", "beta"), [("plsa", 0), ("lda", 0.02)])
def test_one_topic_is_the_word_frequencies(algorithm, beta):
    _, counts = planted()
    expected = np.ravel(counts.sum(axis=0)) + beta
    model = ps.TopicModel(1, algorithm=algorithm, beta=beta).fit(counts)
    np.testing.assert_allclose(model.components_[0], expected / expected.sum(), rtol=1e-4)
    assert (model.transform(counts) == 1).all()


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
@pytest.mark.parametrize(
    "counts",
    [
        [[3]],
        [[1, 0, 0], [0, 0, 0]],
        [[2**31 + 5, 1], [1, 2**31 + 5]],
        [[1e-6, 0, 2e-6], [0, 1e-6, 0]],
        [[1e14, 1e-9], [1e-40, 1]],
    ],
)
def test_more_topics_than_the_data_can_hold(algorithm, counts):
    counts = csr_matrix(counts)
    model = ps.TopicModel(50, algorithm=algorithm).fit(counts)
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    np.testing.assert_allclose(model.transform(counts).sum(axis=1), 1)
    assert model.topic_sizes_.sum() == pytest.approx(1)
    assert (model._fitted.topics.term_counts == np.ravel(counts.sum(axis=0))).all()


def test_a_model_too_large_for_memory_is_refused():
    counts = csr_matrix(([1], ([0], [0])), (1, 10**7))
    with pytest.raises(ValueError, match="more than this machine has"):
        ps.TopicModel(100_000).fit(counts)
