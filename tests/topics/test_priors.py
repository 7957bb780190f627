import numpy as np

from plsasim.topics import priors


def test_an_uneven_prior_is_recovered_from_drawn_counts(monkeypatch):
    monkeypatch.setattr(priors, "SHRINKAGE", 1)
    rng = np.random.default_rng(0)
    true = np.array([0.4, 0.2, 0.05, 0.02, 0.02])
    counts = rng.multinomial(30_000, rng.dirichlet(true, 4000))
    alpha = np.full(5, 0.02)
    for _ in range(7):
        alpha = priors.learn_alpha(counts, counts.sum(axis=1), alpha)
    np.testing.assert_allclose(alpha, true, rtol=0.15)


def test_beta_is_recovered_from_drawn_counts(monkeypatch):
    monkeypatch.setattr(priors, "SHRINKAGE", 1)
    rng = np.random.default_rng(0)
    counts = rng.multinomial(10**7, rng.dirichlet(np.full(400, 0.2), 20)).T
    beta = 0.02
    for _ in range(7):
        beta = priors.learn_beta(counts + beta, counts.sum(axis=0), beta)
    np.testing.assert_allclose(beta, 0.2, rtol=0.1)


def test_empty_documents_do_not_decide_whether_priors_are_learnt():
    assert priors.can_learn(np.repeat([40.0, 0], [200, 2000]), 5)
    assert not priors.can_learn(np.repeat([400.0, 0], [20, 200]), 5)


def test_empty_documents_do_not_crowd_the_sample():
    rows = priors.sampled_documents(np.tile([0.0, 50.0], 200), 5)
    assert rows.tolist() == list(range(1, 400, 2))


def test_subjects_that_take_turns_get_equal_alphas():
    counts = 50 * np.tile(np.eye(20), (1000, 1))
    alpha = priors.learn_alpha(counts, counts.sum(axis=1), np.full(20, 0.02))
    assert alpha.max() < 1.5 * alpha.min()
