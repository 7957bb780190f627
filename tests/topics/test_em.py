import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.decomposition import NMF

import plsasim as ps
from plsasim.topics.engine import Engine
from plsasim.topics.pace import Move
from plsasim.topics.problem import Settings
from tests.samples import planted, problem_of, worst_match
from tests.topics import reference


def engine(algorithm, counts, alpha=0.0, beta=0.0):
    return Engine(problem_of(counts), Settings(algorithm, 6, alpha, beta, 1, 0, 0, 2))


def test_plsa_is_classic_em():
    _, counts = planted(n_documents=40, n_terms=50)
    state = engine("plsa", counts)
    phi = reference.norm(state.text.counters[:, :6].T.astype(float)).T
    theta = np.full((40, 6), 1 / 6)
    for _ in range(8):
        state.iterate(Move())
        phi, theta = reference.plsa_iteration(counts.toarray(), phi, theta)
    np.testing.assert_allclose(state.text.counters[:, :6] / state.text.totals, phi, atol=1e-5)
    np.testing.assert_allclose(reference.norm(state.documents()[:, :6]), theta, atol=1e-5)


def test_plsa_stops_where_scikit_learns_kl_factorisation_does():
    """PLSA and NMF under the Kullback-Leibler loss have the same fixed points."""
    _, counts = planted(n_documents=60, n_terms=40)
    state = engine("plsa", counts)
    for _ in range(2000):
        state.iterate(Move())
    ours = (
        state.documents()[:, :6].astype(float),
        (state.text.counters[:, :6] / state.text.totals).T,
    )
    peer = NMF(6, init="custom", solver="mu", beta_loss="kullback-leibler", max_iter=10, tol=0)
    theirs = peer.fit_transform(counts.astype(float), W=ours[0].copy(), H=ours[1].copy())
    np.testing.assert_allclose(theirs @ peer.components_, ours[0] @ ours[1], atol=0.01)


def test_lda_updates_documents_and_then_terms():
    _, counts = planted(n_documents=40, n_terms=50)
    state, dense = engine("lda", counts, 0.05, 0.02), counts.toarray()
    documents, terms = (
        state.documents()[:, :6].astype(float),
        state.text.counters[:, :6].astype(float),
    )
    for _ in range(3):
        state.iterate(Move(1.5, 1.5))
        r = 1 / terms.sum(axis=0)
        documents = reference.update(dense, documents, terms, r, 0.05, 0.02, 1, 1.5)
        terms = reference.update(dense.T, terms, documents, r, 0.02, 0.05, 2, 1.5)
    np.testing.assert_allclose(state.text.counters[:, :6], terms, rtol=1e-3, atol=1e-4)


def test_plsa_likelihood_never_falls():
    model = ps.TopicModel(8, algorithm="plsa", tol=1e-12, max_iter=100).fit(planted()[1])
    perplexities = [value for _, value in model.history_]
    assert len(perplexities) == 10
    assert perplexities == sorted(perplexities, reverse=True)


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_are_recovered(algorithm, seed):
    topics, counts = planted(seed=seed)
    model = ps.TopicModel(5, algorithm=algorithm).fit(counts)
    assert worst_match(topics, model.components_) > 0.95
    assert model.n_iter_ < model.max_iter


def test_learning_beta_tells_apart_topics_that_share_their_terms():
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(500, 0.5), 10)
    counts = csr_matrix(rng.poisson(60 * rng.dirichlet(np.full(10, 0.2), 600) @ topics))
    learnt, fixed = (ps.TopicModel(10, beta=beta).fit(counts) for beta in (None, 0.02))
    assert worst_match(topics, learnt.components_) > worst_match(topics, fixed.components_) + 0.01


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
    assert (model.topics_.term_counts == np.ravel(counts.sum(axis=0))).all()


def test_a_model_too_large_for_memory_is_refused():
    counts = csr_matrix(([1], ([0], [0])), (1, 10**7))
    with pytest.raises(ValueError, match="more than this machine has"):
        ps.TopicModel(100_000).fit(counts)
