import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from plsasim.matching.metrics import auc, binary_scores, macro_scores


@given(st.integers(0, 10**6), st.integers(2, 5))
def test_scores_are_those_of_scikit_learn(seed, n_classes):
    random = np.random.default_rng(seed)
    truth = np.append(random.integers(n_classes, size=12), range(n_classes))
    chances = random.integers(1, 4, (len(truth), n_classes)) / 4  # with ties
    predicted = chances.argmax(axis=1)
    if n_classes == 2:
        average, area = "binary", roc_auc_score(truth, chances[:, 1])
        scores = binary_scores(truth, predicted, chances[:, 1])
    else:
        average, area = "macro", roc_auc_score(np.eye(n_classes)[truth], chances)
        scores = macro_scores(truth, predicted, chances)
    expected = precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)
    assert scores == pytest.approx((np.mean(truth == predicted), *expected[:3], area))


def test_one_class_has_no_auc():
    assert auc([1, 1], [0.2, 0.3]) is None
    assert binary_scores([0, 0], [0, 0], [0.1, 0.2]) == (1, 0, 0, 0, None)
    assert macro_scores(np.array([1]), np.array([1]), np.array([[0.1, 0.9]])) == (1, 1, 1, 1, None)


def test_nothing_cannot_be_scored():
    with pytest.raises(ValueError, match="nothing to evaluate"):
        binary_scores([], [], [])
