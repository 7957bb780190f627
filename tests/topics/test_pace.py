"""The brisk pace and active topics, which these small collections get only when pressed."""

import numpy as np
import pytest

import plsasim as ps
from plsasim.topics import active, pace, rows
from plsasim.topics.engine import Engine
from plsasim.topics.problem import Settings
from tests.samples import planted, problem_of, worst_match
from tests.topics.test_checkpoints import run
from tests.topics.test_shards import squeeze  # noqa: F401

TOPICS, COUNTS = planted(n_documents=400)
SHORT = {"max_iter": 14, "tol": 0}


@pytest.fixture(autouse=True)
def pressed(monkeypatch):
    monkeypatch.setattr(pace, "LEAST_BRISK_WORK", 0)
    for module in rows, active:
        monkeypatch.setattr(module, "THREAD_WORK", 1)
    for name in "SLOTS_FROM", "LONG_FIT_SLOTS_FROM":
        monkeypatch.setattr(pace, name, 32)


def test_a_short_fit_finds_planted_topics():
    assert worst_match(TOPICS, ps.TopicModel(5, **SHORT).fit(COUNTS).components_) > 0.95


def test_long_documents_predict_as_well_without_holding_out_at_first(monkeypatch):
    def perplexity(long_document):
        monkeypatch.setattr(pace, "LONG_DOCUMENT", long_document)
        return ps.TopicModel(5, **SHORT).fit(COUNTS[:300]).perplexity(COUNTS[300:])

    assert (as_long := perplexity(0)) != (as_short := perplexity(10**6))
    assert as_long < 1.02 * as_short


@pytest.mark.parametrize("options", [SHORT, {}], ids=["short", "default"])
def test_active_topics_predict_about_as_well_as_all(monkeypatch, options):
    def perplexity():
        return ps.TopicModel(40, **options).fit(COUNTS[:300]).perplexity(COUNTS[300:])

    with_slots = perplexity()
    monkeypatch.setattr(pace, "MOST_SLOT_TOPICS", 0)
    assert with_slots != (with_all := perplexity())
    assert with_slots < 1.05 * with_all


@pytest.mark.parametrize("n_topics", [5, 40])
def test_threads_and_the_budget_change_nothing(n_topics, squeeze, monkeypatch):  # noqa: F811
    def fit(**options):
        return ps.TopicModel(n_topics, max_iter=14, **options).fit(COUNTS).components_

    expected = fit(n_threads=1)
    monkeypatch.setattr(rows, "CALL_WORK", COUNTS.nnz)
    np.testing.assert_array_equal(fit(n_threads=3), expected)
    shelved = squeeze()
    np.testing.assert_array_equal(fit(memory="256MB"), expected)
    assert shelved


@pytest.mark.parametrize("n_topics", [5, 40])
def test_a_stopped_fit_resumes_and_ends_the_same(n_topics, tmp_path, monkeypatch):
    resumed, path = ps.TopicModel(n_topics, **SHORT), tmp_path / "c"
    run(resumed, COUNTS, path, monkeypatch, 9)
    assert run(resumed, COUNTS, path, monkeypatch) == 5
    whole = ps.TopicModel(n_topics, **SHORT).fit(COUNTS)
    np.testing.assert_array_equal(resumed.components_, whole.components_)


def test_overshot_counters_do_not_inflate_alpha():
    def learnt(overshoot):
        settings = Settings("lda", 40, 0.08, 0.02, 1, 0, 0, 1, brisk=True)
        engine = Engine(problem_of(COUNTS), settings)
        engine.iterate(pace.Move())
        [shard] = engine.hosts.local.shards
        shard.counters[:] = 0.08 + overshoot * (shard.counters - 0.08)
        engine.learn_alpha()
        return engine.alpha

    np.testing.assert_allclose(learnt(1.5), learnt(1), rtol=1e-3)
