"""Accuracy, precision, recall, F1 and AUC, for two classes or many. A ratio of 0 / 0 is 0."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Scores(NamedTuple):
    accuracy: float
    precision: float
    recall: float
    f1: float
    auc: float | None  # None when the true labels are all the same


class ClassScores(NamedTuple):
    """One entry a class."""

    examples: NDArray[np.int64]
    answers: NDArray[np.int64]
    precision: NDArray[np.float64]
    recall: NDArray[np.float64]
    f1: NDArray[np.float64]


def auc(positive: ArrayLike, scores: ArrayLike) -> float | None:
    """The chance that a positive example scores above a negative one, with ties as halves."""
    positive, scores = np.asarray(positive, bool), np.asarray(scores)
    positives, negatives = scores[positive], np.sort(scores[~positive])
    if not (len(positives) and len(negatives)):
        return None
    below = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / (2 * len(negatives)))


def class_scores(truth: NDArray[Any], predicted: NDArray[Any], n_classes: int) -> ClassScores:
    """Both arrays hold class numbers."""
    examples = np.bincount(truth, minlength=n_classes)
    answers = np.bincount(predicted, minlength=n_classes)
    hits = np.bincount(truth[truth == predicted], minlength=n_classes)
    precision, recall = hits / np.maximum(answers, 1), hits / np.maximum(examples, 1)
    f1 = 2 * hits / np.maximum(examples + answers, 1)
    return ClassScores(examples, answers, precision, recall, f1)


def binary_scores(truth: ArrayLike, predicted: ArrayLike, scores: ArrayLike) -> Scores:
    """Precision, recall and F1 are those of the positive class: True, or 1."""
    truth, predicted = np.asarray(truth, np.intp), np.asarray(predicted, np.intp)
    *_, precision, recall, f1 = (float(row[1]) for row in class_scores(truth, predicted, 2))
    return Scores(_accuracy(truth, predicted), precision, recall, f1, auc(truth, scores))


def macro_scores(
    truth: NDArray[Any], predicted: NDArray[Any], probabilities: NDArray[Any]
) -> Scores:
    """Unweighted means over the classes that are true or predicted somewhere.

    AUC is each class's against the rest. A class beyond the columns of `probabilities` has none,
    and counts only if it is true somewhere.
    """
    accuracy = _accuracy(truth, predicted)
    each = class_scores(truth, predicted, max(truth.max(), predicted.max()) + 1)
    present = each.examples > 0
    present[: probabilities.shape[1]] |= each.answers[: probabilities.shape[1]] > 0
    precision, recall, f1 = (float(row[present].mean()) for row in each[2:])
    areas = [auc(truth == number, column) for number, column in enumerate(probabilities.T)]
    known = [area for area in areas if area is not None]
    return Scores(accuracy, precision, recall, f1, float(np.mean(known)) if known else None)


def _accuracy(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
    if not len(truth):
        raise ValueError("there is nothing to evaluate: give at least one labelled example")
    return float(np.mean(truth == predicted))
