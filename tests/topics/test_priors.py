import numpy as np

from plsasim.topics.training import priors


def test_an_uneven_prior_is_recovered_from_drawn_counts():
    rng = np.random.default_rng(0)
    true = np.array([0.4, 0.2, 0.05, 0.02, 0.02])
    counts = rng.multinomial(30_000, rng.dirichlet(true, 4000))
    alpha = np.full(5, 0.02)
    for _ in range(7):
        alpha = priors.learn_alpha(counts, counts.sum(axis=1), alpha)
    np.testing.assert_allclose(alpha, true, rtol=0.15)


def test_overshot_counters_do_not_inflate_alpha():
    counts = np.random.default_rng(0).gamma(0.2, 10, (300, 8))
    learnt = (priors.learn_alpha(k * counts, counts.sum(axis=1), np.full(8, 0.1)) for k in (1, 1.5))
    np.testing.assert_allclose(*learnt)


def test_empty_documents_do_not_crowd_the_sample():
    rows = priors.sampled_documents(np.tile([0.0, 50.0], 200), 5)
    assert rows.tolist() == list(range(1, 400, 2))


def test_subjects_that_take_turns_get_equal_alphas():
    counts = 50 * np.tile(np.eye(20), (1000, 1))
    alpha = priors.learn_alpha(counts, counts.sum(axis=1), np.full(20, 0.02))
    assert alpha.max() < 1.5 * alpha.min()
