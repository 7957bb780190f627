"""What held-out messages tell about a classifier's scores: how sure to be, and what is usual."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_number
from plsasim._base.storage.file_format import State, expect, stored_array

FEWEST_HELD_OUT, MOST_HELD_OUT = 300, 3000
FOLDS = 5
BENDS = (0, 1, 3)  # the dampings to try, times the typical spread
USUAL_SCALE = 1.5  # for want of held-out messages; a few of them move it only a little


@dataclass(frozen=True)
class Calibration:
    """A row's scores are multiplied by scale / (1 + damping * their spread) before the softmax."""

    scale: float
    damping: float  # a message full of familiar words can still fall between two intents
    usual: NDArray[np.float32]  # the held-out messages' strengths, sorted

    @classmethod
    def fit(cls, scores: NDArray[np.float32], labels: NDArray[np.int32]) -> "Calibration":
        """Minimise the log loss, with penalties that keep a few messages from deciding much."""
        behind, spreads = scores - scores.max(axis=1, keepdims=True), _spread(scores)
        typical = float(spreads.mean()) if spreads.any() else 1.0
        trials = []
        for bend in BENDS:
            loss, scale = _fit_scale(behind * (1 + bend) / (1 + bend / typical * spreads), labels)
            trials.append((loss + bend, scale * (1 + bend), bend / typical))
        return cls(*min(trials)[1:], np.sort(_strength(scores)))

    def for_more_members(
        self, fewer: NDArray[np.float32], more: NDArray[np.float32]
    ) -> "Calibration":
        """Averaging narrows the spread, as these scores of the same rows show. Damp as before."""
        before, after = float(_spread(fewer).sum()), float(_spread(more).sum())
        return replace(self, damping=self.damping * before / after) if after else self

    def factors(self, scores: NDArray[np.float32]) -> NDArray[np.floating]:
        return self.scale / (1 + self.damping * _spread(scores))

    def probabilities(self, scores: NDArray[np.float32]) -> NDArray[np.float64]:
        behind = scores - scores.max(axis=1, keepdims=True)
        chances = np.exp(np.multiply(behind, self.factors(scores), dtype=np.float64))
        chances /= chances.sum(axis=1, keepdims=True)
        return chances

    def familiarity(self, scores: NDArray[np.float32]) -> NDArray[np.float64]:
        """The share of held-out messages whose strength is no higher; 0 without evidence."""
        strength = _strength(scores)
        if not len(self.usual):
            return (strength > 0).astype(np.float64)
        return (strength > 0) * np.searchsorted(self.usual, strength, "right") / len(self.usual)

    def state(self) -> State:
        return {"scale": self.scale, "damping": self.damping, "usual": self.usual}

    @classmethod
    def restore(cls, state: State) -> "Calibration":
        usual = stored_array(state, "usual", np.float32)
        expect(np.all(usual[:-1] <= usual[1:]), "order of usual")
        scale, damping = (check_number(name, state[name], 0, 1e30) for name in ("scale", "damping"))
        return cls(scale, damping, usual)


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


def _spread(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.sqrt(np.square(scores).sum(axis=1, keepdims=True) / scores.shape[1])


def _fit_scale(behind: NDArray[np.float32], labels: NDArray[np.int32]) -> tuple[float, float]:
    """The least log loss + (ln scale - ln USUAL_SCALE)^2, and its scale, by bisection."""
    right = float(behind[np.arange(len(labels)), labels].sum())
    low, high = -8.0, 4.0
    for _ in range(12):
        scale = USUAL_SCALE * math.exp(middle := (low + high) / 2)
        odds = np.exp(np.maximum(scale * behind, -50))  # above the denormals, which are slow
        totals = odds.sum(axis=1)
        slope = scale * (((odds * behind).sum(axis=1) / totals).sum() - right) + 2 * middle
        low, high = (low, middle) if slope > 0 else (middle, high)
    return float(np.log(totals).sum()) - scale * right + middle**2, scale
