"""What decides how a fit runs, and what must not."""

import numpy as np
import pytest

import plsasim as ps
from tests.samples import planted, themed_texts, worst_match

TOPICS, COUNTS = planted(n_documents=400)
TERMS = [f"term{column}" for column in range(COUNTS.shape[1])]
EFFORTS = "fast", "balanced", "thorough"


@pytest.fixture(scope="module")
def plain():
    return ps.TopicModel(5).fit(COUNTS)


@pytest.mark.parametrize(
    "options",
    [
        {"max_iter": 199},
        {"max_iter": 20},
        {"max_iter": 10_000},
        {"regularizers": [ps.Smooth(0.0)]},
        {"regularizers": [ps.Sparse(0.0), ps.Decorrelate(0.0)]},
        {"regularizers": [ps.Smooth(topics=[]), ps.Decorrelate(topics=[3])]},
        {"seeds": {}, "modalities": {}},
        {"modalities": {"tag": 0}},
    ],
    ids=str,
)
def test_a_limit_that_is_not_reached_and_idle_steering_change_nothing(plain, options):
    model = ps.TopicModel(5, **options).fit(COUNTS, columns={"tag": np.arange(400) % 3})
    assert model.plan_ == plain.plan_
    np.testing.assert_array_equal(model.components_, plain.components_)


@pytest.mark.parametrize(
    ("options", "given"),
    [
        ({"seeds": {"first": TERMS[:2]}}, {"terms": TERMS}),
        ({}, {"labels": ["a", None, None, "b"] * 100}),
        ({"modalities": {"tag": 2}}, {"columns": {"tag": np.arange(400) % 3}}),
        ({"regularizers": [ps.Decorrelate(), ps.Sparse()], "n_background": 1}, {}),
    ],
)
def test_steering_runs_the_plain_plan(plain, options, given):
    assert ps.TopicModel(5, **options).fit(COUNTS, **given).plan_ == plain.plan_


def test_longer_documents_get_more_iterations_whatever_the_scale_of_their_counts():
    def n_iter(counts):
        return ps.TopicModel(5).fit(counts).n_iter_

    short, long = (np.random.default_rng(0).poisson(mean, (300, 400)) for mean in (0.02, 1))
    assert n_iter(short) < n_iter(long) == n_iter(long / 100)


@pytest.mark.parametrize(
    "options", [{"algorithm": "plsa"}, {"tol": 1e-3}, {"document_passes": 3}], ids=str
)
def test_a_limit_does_not_move_the_point_at_which_a_fit_converges(options):
    free = ps.TopicModel(5, **options).fit(COUNTS)
    for limit in free.n_iter_, free.n_iter_ + 9:
        limited = ps.TopicModel(5, max_iter=limit, **options).fit(COUNTS)
        np.testing.assert_array_equal(limited.components_, free.components_)


@pytest.mark.parametrize("effort", EFFORTS)
def test_the_history_leaves_out_the_swings_of_overshooting(effort):
    model = ps.TopicModel(30, effort=effort).fit(planted(n_topics=20, n_terms=600)[1])
    iterations, perplexities = np.array(model.history_).T
    assert (iterations[0], iterations[-1]) == (1, model.n_iter_)
    assert (perplexities[1:] < 1.01 * perplexities[:-1]).all()


def test_max_iter_cuts_the_plan_short():
    model = ps.TopicModel(5, max_iter=7).fit(COUNTS)
    assert model.n_iter_ == model.plan_.n_iter == 7


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
def test_every_effort_finds_planted_topics_and_more_of_it_runs_longer(algorithm):
    models = [ps.TopicModel(5, algorithm=algorithm, effort=each).fit(COUNTS) for each in EFFORTS]
    assert min(worst_match(TOPICS, model.components_) for model in models) > 0.95
    assert models[0].n_iter_ <= models[1].n_iter_ < models[2].n_iter_


@pytest.mark.parametrize(("n_topics", "algorithm"), [(5, "lda"), (120, "lda"), (120, "plsa")])
def test_a_fast_fit_has_sizes_within_a_tenth_of_transforms(n_topics, algorithm):
    model = ps.TopicModel(n_topics, algorithm=algorithm, effort="fast").fit(COUNTS)
    tokens = model.transform(COUNTS).T @ COUNTS.sum(axis=1).A1
    np.testing.assert_allclose(model.topic_sizes_, tokens / tokens.sum(), rtol=0.1)


def test_another_seed_finds_the_same_topics():
    counts = planted(n_topics=20, n_documents=1000, n_terms=600)[1]
    first, *others = (ps.TopicModel(20, random_state=s).fit(counts).components_ for s in range(3))
    assert min(worst_match(first, other) for other in others) > 0.99


def test_active_topics_predict_about_as_well_as_all():
    counts = planted(n_topics=150, n_documents=3300, n_terms=2000)[1]
    dense, active = (ps.TopicModel(n).fit(counts[:3000]) for n in (199, 200))
    assert active.plan_.n_active_topics and not dense.plan_.n_active_topics
    assert active.perplexity(counts[3000:]) < 1.05 * dense.perplexity(counts[3000:])


@pytest.mark.parametrize("n_topics", [100, 200])
def test_threads_change_nothing(n_topics):
    counts = planted(n_topics=50, n_documents=2000, n_terms=1500)[1]
    one, three = (ps.TopicModel(n_topics, n_threads=n).fit(counts) for n in (1, 3))
    np.testing.assert_array_equal(one.components_, three.components_)


def test_empty_documents_do_not_decide_whether_alpha_is_learnt():
    def learns(n_filled):
        counts = COUNTS[:n_filled]
        counts.resize(3000, counts.shape[1])
        return ps.TopicModel(3).fit(counts).plan_.learns_alpha

    assert learns(300) and not learns(30)


def test_the_plan_does_not_promise_to_learn_alpha_in_too_few_iterations(plain):
    assert plain.plan_.learns_alpha
    assert not ps.TopicModel(5, max_iter=5).fit(COUNTS).plan_.learns_alpha


def test_the_plan_says_what_ran_and_is_saved(tmp_path):
    model = ps.TopicModel(3, algorithm="lda", effort="thorough").fit(themed_texts(per_theme=30))
    lines = str(model.plan_).splitlines()
    assert lines[0] == "LDA with 3 topics, effort 'thorough'"
    assert "phrases with SIM" in lines[1] and f"{model.n_iter_} iterations" in lines[4]
    model.save(tmp_path / "model")
    assert str(ps.load(tmp_path / "model").plan_) == str(model.plan_)
    assert model.partial_fit(themed_texts()).plan_.schedule == "online"


def test_an_unknown_effort_is_refused():
    with pytest.raises(ValueError, match=r"effort.*'thorough'"):
        ps.TopicModel(effort="best").fit(COUNTS)
