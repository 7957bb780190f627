"""scikit-learn's metrics, as the commands report them. A ratio of 0 / 0 is 0."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Scores(NamedTuple):
    accuracy: float
    precision: float
    recall: float
    f1: float
    auc: float | None  # None when the true labels are all the same


def auc(positive: ArrayLike, scores: ArrayLike) -> float | None:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(positive, scores)) if len(np.unique(positive)) > 1 else None


def binary_scores(truth: ArrayLike, predicted: ArrayLike, scores: ArrayLike) -> Scores:
    """Precision, recall and F1 are those of the positive class: True, or 1."""
    truth, predicted = np.asarray(truth, np.intp), np.asarray(predicted, np.intp)
    return _scores(truth, predicted, [1], auc(truth, scores))


def macro_scores(
    truth: NDArray[Any], predicted: NDArray[Any], probabilities: NDArray[Any]
) -> Scores:
    """Unweighted means over the classes that are true or predicted somewhere.

    AUC is each class's against the rest. A class beyond the columns of `probabilities` has none,
    and counts only if it is true somewhere.
    """
    areas = [auc(truth == number, column) for number, column in enumerate(probabilities.T)]
    known = [area for area in areas if area is not None]
    classes = np.union1d(truth, predicted[predicted < probabilities.shape[1]])
    return _scores(truth, predicted, classes, float(np.mean(known)) if known else None)


def class_scores(truth: NDArray[Any], predicted: NDArray[Any], classes: ArrayLike) -> Any:
    """Arrays of each class's precision, recall, F1 and examples."""
    from sklearn.metrics import precision_recall_fscore_support

    if not len(truth):
        raise ValueError("there is nothing to evaluate: give at least one labelled example")
    return precision_recall_fscore_support(truth, predicted, labels=classes, zero_division=0)


def _scores(
    truth: NDArray[Any], predicted: NDArray[Any], classes: ArrayLike, area: float | None
) -> Scores:
    precision, recall, f1, _ = (
        float(row.mean()) for row in class_scores(truth, predicted, classes)
    )
    return Scores(float(np.mean(truth == predicted)), precision, recall, f1, area)
