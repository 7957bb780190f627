"""Scores as probabilities, without the time that scipy.special takes to import."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def softmax(scores: NDArray[Any]) -> NDArray[Any]:
    """Rows that sum to 1."""
    weights = np.exp(scores - np.maximum.reduce(scores, axis=1, keepdims=True))
    return weights / np.add.reduce(weights, axis=1, keepdims=True)
