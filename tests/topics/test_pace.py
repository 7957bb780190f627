"""The brisk pace and active topics, which these small collections get only when pressed."""

import numpy as np
import pytest

import plsasim as ps
from plsasim.topics import active, pace, rows
from tests.samples import planted, worst_match
from tests.topics.test_checkpoints import run
from tests.topics.test_shards import squeeze  # noqa: F401

TOPICS, COUNTS = planted(n_documents=400)
SHORT = {"max_iter": 14, "tol": 0}


@pytest.fixture(autouse=True)
def pressed(monkeypatch):
    """From 32 topics up, documents have 16 slots."""
    monkeypatch.setattr(pace, "LEAST_BRISK_WORK", 0)
    monkeypatch.setattr(rows, "THREAD_WORK", 1)
    for name, value in {"TOPICS_A_SLOT": 2, "FEW_SLOTS": 16, "MANY_SLOTS": 16}.items():
        monkeypatch.setattr(active, name, value)


def test_a_short_fit_finds_planted_topics():
    assert worst_match(TOPICS, ps.TopicModel(5, **SHORT).fit(COUNTS).components_) > 0.95


@pytest.mark.parametrize("options", [SHORT, {}], ids=["short", "default"])
def test_active_topics_predict_about_as_well_as_all(monkeypatch, options):
    def perplexity():
        return ps.TopicModel(40, **options).fit(COUNTS[:300]).perplexity(COUNTS[300:])

    with_slots = perplexity()
    monkeypatch.setattr(active, "MOST_TOPICS", 0)
    assert with_slots != (with_all := perplexity())
    assert with_slots < 1.05 * with_all


@pytest.mark.parametrize("n_topics", [5, 40])
def test_threads_and_the_budget_change_nothing(n_topics, squeeze, monkeypatch):  # noqa: F811
    def fit(**options):
        return ps.TopicModel(n_topics, max_iter=14, **options).fit(COUNTS).components_

    expected = fit(n_threads=1)
    monkeypatch.setattr(active, "CALL_WORK", COUNTS.nnz)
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


def test_no_checkpoint_is_taken_before_a_move_that_needs_the_slots(tmp_path, monkeypatch):
    from plsasim.topics.checkpoints import Checkpoint

    saved = []
    monkeypatch.setattr(Checkpoint, "save", lambda c, _: saved.append(c.progress["iteration"]))
    ps.TopicModel(40, **SHORT).fit(COUNTS, checkpoint=tmp_path / "c", checkpoint_every=0)
    assert saved == [1, 2, 4, 9]
