"""From held-out scores to probabilities, and from those to a threshold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def fit_logistic(scores: NDArray[Any], labels: NDArray[Any]) -> NDArray[np.float64]:
    """Platt's scaling: a weight of 0 or more for each column of scores, then the intercept.

    His softened labels keep the weights finite when the scores separate the classes.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    n_positive = float(labels.sum(dtype=np.float64))
    targets = np.where(labels, 1 - 1 / (n_positive + 2), 1 / (len(labels) - n_positive + 2))
    means, spreads = scores.mean(axis=0, dtype=float), scores.std(axis=0, dtype=float) + 1e-6
    inputs = np.vstack([((scores - means) / spreads).T, np.ones(len(scores))])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = (weights[:, None] * inputs).sum(axis=0)  # BLAS would round by its thread count
        errors = np.logaddexp(0, logits) - targets * logits
        return errors.mean(), (inputs * (expit(logits) - targets)).mean(axis=1)

    bounds = [(0, None)] * len(means) + [(None, None)]
    best = minimize(loss, np.zeros(len(inputs)), jac=True, bounds=bounds, method="L-BFGS-B").x
    weights = best[:-1] / spreads
    return np.append(weights, best[-1] - (weights * means).sum())


def precision_curve(
    scores: NDArray[Any], labels: NDArray[np.bool_]
) -> tuple[NDArray[Any], NDArray[np.float64], NDArray[np.float64]]:
    """Each distinct score, highest first, with the precision and recall of accepting from it up."""
    order = np.argsort(-scores, kind="stable")
    ranked, hits = scores[order], labels[order].cumsum()
    ends = np.flatnonzero(np.append(ranked[:-1] > ranked[1:], True))
    return ranked[ends], hits[ends] / (ends + 1), hits[ends] / max(hits[-1], 1)


def threshold_for(precision: float, scores: NDArray[Any], labels: NDArray[np.bool_]) -> float:
    """The threshold with the most recall at this precision or more."""
    thresholds, precisions, recalls = precision_curve(scores, labels)
    if precisions.max() < precision:
        raise ValueError(
            f"no threshold reaches a precision of {precision:g} on the held-out pairs: "
            f"ask for {np.floor(precisions.max() * 1000) / 1000:g} or less, or label more pairs"
        )
    best = int(np.argmax(np.where(precisions >= precision, recalls, -1)))
    return float(thresholds[best : best + 2].mean(dtype=np.float64))  # halfway to the next
