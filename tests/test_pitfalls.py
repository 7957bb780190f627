"""Failures that users of similar libraries have reported, where no one part's tests cover them."""

import os
import signal

import numpy as np
import pytest
from scipy.sparse import csr_matrix

import plsasim as ps
from tests.estimators import CASES
from tests.scenarios import run


def test_another_hash_seed_and_eight_threads_give_the_same_files(tmp_path):
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    run("save_all", tmp_path, PYTHONHASHSEED=seed)
    for number, case in enumerate(CASES.values()):
        case.fit().save(tmp_path / "own")
        assert (tmp_path / "own").read_bytes() == (tmp_path / str(number)).read_bytes(), case.kind


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")
def test_an_interrupt_ends_an_endless_fit_and_leaves_the_earlier_one():
    run("interrupts")


def test_a_count_beyond_32_bits_stays_exact_in_a_topic_model():
    model = ps.TopicModel(1, algorithm="plsa").fit(csr_matrix([[2**31, 1], [5, 2**32]]))
    assert model._fitted.topics.term_counts.tolist() == [2**31 + 5, 2**32 + 1]
    assert model.components_[0] == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize("method", [*ps.MEASURES, "topmine", "c_value", "nc_value", "significance"])
def test_one_word_six_times_and_then_another_scores_finitely(method):
    phraser = ps.Phraser(method, min_count=1, threshold=-1e9).fit([["word"] * 6 + ["other"]])
    scores = [phrase.score for phrase in phraser.phrases_]
    assert scores and np.isfinite(scores).all()
