import numpy as np

from plsasim.topics import priors


def test_an_uneven_prior_is_recovered_from_drawn_counts(monkeypatch):
    monkeypatch.setattr(priors, "SHRINKAGE", 1)
    rng = np.random.default_rng(0)
    true = np.array([0.4, 0.2, 0.05, 0.02, 0.02])
    counts = rng.multinomial(30_000, rng.dirichlet(true, 4000))
    alpha = np.full(5, 0.02)
    for _ in range(7):
        alpha = priors.learn_alpha(counts + alpha, counts.sum(axis=1), alpha)
    np.testing.assert_allclose(alpha, true, rtol=0.15)


def test_beta_is_recovered_from_drawn_counts(monkeypatch):
    monkeypatch.setattr(priors, "SHRINKAGE", 1)
    rng = np.random.default_rng(0)
    counts = rng.multinomial(10**7, rng.dirichlet(np.full(400, 0.2), 20)).T
    beta = 0.02
    for _ in range(7):
        beta = priors.learn_beta(counts + beta, counts.sum(axis=0), beta)
    np.testing.assert_allclose(beta, 0.2, rtol=0.1)
