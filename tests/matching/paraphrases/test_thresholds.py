import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from plsasim.matching.paraphrases.pairs import disjoint_folds
from plsasim.matching.paraphrases.thresholds import fit_logistic, precision_curve, threshold_for

scored = st.lists(st.tuples(st.integers(0, 8), st.booleans()), max_size=30).map(
    lambda rows: tuple(map(np.array, zip((3, True), *rows, strict=True)))
)


def test_scaling_agrees_with_logistic_regression():
    random = np.random.default_rng(0)
    scores = random.normal(1, 2, (5000, 2))
    labels = scores @ [0.5, 1] - 1 + random.logistic(size=5000) > 0
    peer = LogisticRegression().fit(scores, labels)  # so many rows outweigh its penalty
    wanted = [*peer.coef_[0], *peer.intercept_]
    assert fit_logistic(scores, labels) == pytest.approx(wanted, abs=0.02)


@pytest.mark.parametrize("scores", [[0, 0, 1, 1], [1, 1, 0, 0], [1, 1, 1, 1]])
def test_scaling_is_finite_and_never_reverses(scores):
    slope, intercept = fit_logistic(np.c_[scores], np.array([False, False, True, True]))
    assert 0 <= slope < 5
    assert abs(intercept) < 5


@given(scored)
def test_the_curve_is_scikit_learns(data):
    precision, recall, thresholds = precision_recall_curve(data[1], data[0])
    for own, peer in zip(precision_curve(*data), [thresholds, precision, recall], strict=True):
        assert own[::-1] == pytest.approx(peer[: len(thresholds)])


@given(scored, st.floats(0, 1))
def test_a_threshold_has_the_precision_and_the_most_recall(data, precision):
    scores, labels = data
    hits = [labels[scores >= s].sum() for s in scores if labels[scores >= s].mean() >= precision]
    if not hits:
        with pytest.raises(ValueError, match="no threshold reaches"):
            threshold_for(precision, scores, labels)
        return
    accepted = labels[scores >= threshold_for(precision, scores, labels)]
    assert accepted.mean() >= precision
    assert accepted.sum() == max(hits)


def test_folds_are_even_and_share_almost_no_text():
    left = np.arange(300) // 3 * 4  # chains of three pairs
    folds = disjoint_folds(left, left + 1 + np.arange(300) % 3, 5, np.random.default_rng(0))
    assert np.bincount(folds).tolist() == [60] * 5
    assert (folds.reshape(-1, 3) == folds[::3, None]).all()
    one_chain = disjoint_folds(left * 0, left + 1, 5, np.random.default_rng(0))
    assert np.bincount(one_chain).tolist() == [60] * 5
