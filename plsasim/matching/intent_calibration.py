"""What held-out messages tell about a classifier's scores: how sure to be, and what is usual."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_number
from plsasim._base.storage import State, expect, stored_array

FEWEST_HELD_OUT, MOST_HELD_OUT = 300, 3000
FOLDS = 5
USUAL_SCALE = 1.5  # for want of held-out messages; a few of them move it only a little


@dataclass(frozen=True)
class Calibration:
    scale: float  # the inverse temperature
    usual: NDArray[np.float32]  # the held-out messages' strengths, sorted

    @classmethod
    def fit(cls, scores: NDArray[np.float32], labels: NDArray[np.int32]) -> "Calibration":
        """Minimise the log loss plus (ln scale - ln USUAL_SCALE)^2, by bisection."""
        behind = (scores - scores.max(axis=1, keepdims=True)).astype(np.float64)
        right = behind[np.arange(len(labels)), labels].sum()
        low, high = -8.0, 4.0
        for _ in range(13):
            scale = USUAL_SCALE * np.exp(middle := (low + high) / 2)
            slope = scale * ((_softmax(scale * behind) * behind).sum() - right) + 2 * middle
            low, high = (low, middle) if slope > 0 else (middle, high)
        return cls(float(scale), np.sort(_strength(scores)))

    def probabilities(self, scores: NDArray[np.float32]) -> NDArray[np.float64]:
        behind = scores - scores.max(axis=1, keepdims=True)
        return _softmax(np.multiply(behind, self.scale, dtype=np.float64))

    def familiarity(self, scores: NDArray[np.float32]) -> NDArray[np.float64]:
        """The share of held-out messages whose strength is no higher; 0 without evidence."""
        strength = _strength(scores)
        if not len(self.usual):
            return (strength > 0).astype(np.float64)
        return (strength > 0) * np.searchsorted(self.usual, strength, "right") / len(self.usual)

    def state(self) -> State:
        return {"scale": self.scale, "usual": self.usual}

    @classmethod
    def restore(cls, state: State) -> "Calibration":
        usual = stored_array(state, "usual", np.float32)
        expect(np.all(usual[:-1] <= usual[1:]), "order of usual")
        return cls(check_number("scale", state["scale"], 1e-6, 1e6), usual)


def held_out_folds(
    labels: NDArray[np.int32], random: np.random.Generator
) -> list[NDArray[np.intp]]:
    """As few stratified folds as give enough messages. None takes all of a class."""
    order = random.permutation(np.flatnonzero(np.bincount(labels)[labels] > 1))
    order = order[np.argsort(labels[order], kind="stable")]
    stride = max(FOLDS, len(order) // MOST_HELD_OUT)
    folds: list[NDArray[np.intp]] = []
    while sum(map(len, folds)) < min(FEWEST_HELD_OUT, len(order)):
        folds.append(order[len(folds) :: stride])
    return folds


def _strength(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """The best score, which is low for unrelated text, plus its lead, low for an unknown intent."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return 2 * best - second


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    """In place, for rows whose largest value is 0."""
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=1, keepdims=True)
    return logits
