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
USUAL_WEIGHT, WEIGHT_STEPS = 2.0, range(-4, 3)  # of added scores; each step doubles it
USUAL_SCALE = 1.5  # for want of held-out messages; a few of them move it only a little


@dataclass(frozen=True)
class Calibration:
    """A row's scores are multiplied by scale / (1 + damping * their spread) before the softmax."""

    scale: float
    damping: float  # a message full of familiar words can still fall between two intents
    usual: NDArray[np.float32]  # the held-out messages' strengths, sorted
    least: float = 0.0  # of their strengths by the networks alone

    @classmethod
    def fit(
        cls, scores: NDArray[np.float32], labels: NDArray[np.int32], weight: float = 0
    ) -> "Calibration":
        """Minimise the log loss, with penalties that keep a few messages from deciding much.

        `weight` is that of the scores that were added to the networks'.
        """
        behind, spreads = scores - scores.max(axis=1, keepdims=True), _spread(scores)
        typical = float(spreads.mean()) if spreads.any() else 1.0
        trials = []
        for bend in BENDS:
            bent = behind * (1 + bend) / (1 + bend / typical * spreads)
            loss, scale = _fit_scale(bent, labels, weight)
            trials.append((loss + bend, scale * (1 + bend), bend / typical))
        return cls(*min(trials)[1:], np.sort(_strength(scores))).with_least_of(scores)

    def with_least_of(self, scores: NDArray[np.float32]) -> "Calibration":
        return replace(self, least=float(_strength(scores).min()) if len(scores) else 0.0)

    def fits(self, scores: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Whether the networks' scores are as strong as those of some held-out message."""
        strength = _strength(scores)
        return (strength > 0) & (strength >= self.least)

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
        return dict(vars(self))

    @classmethod
    def restore(cls, state: State) -> "Calibration":
        usual = stored_array(state, "usual", np.float32)
        expect(np.all(usual[:-1] <= usual[1:]), "order of usual")
        scale, damping = (check_number(name, state[name], 0, 1e30) for name in ("scale", "damping"))
        least = state.get("least", float(usual[0]) if len(usual) else 0.0)
        return cls(scale, damping, usual, check_number("least", least, -1e30, 1e30))


def weight_for(
    added: NDArray[np.float32], scores: NDArray[np.float32], labels: NDArray[np.int32]
) -> float:
    """How much of `added` gives `scores` the least log loss. A few messages move it little."""

    def loss(step: int) -> float:
        weight = USUAL_WEIGHT * 2.0**step
        both = scores + np.float32(weight) * added
        return _fit_scale(both - both.max(axis=1, keepdims=True), labels, weight)[0] + step**2

    return USUAL_WEIGHT * 2.0 ** min(WEIGHT_STEPS, key=loss)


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


def _fit_scale(
    behind: NDArray[np.float32], labels: NDArray[np.int32], weight: float
) -> tuple[float, float]:
    """The least log loss + (ln scale - ln usual)^2, and its scale, by bisection."""
    usual = USUAL_SCALE / math.hypot(1, weight)  # added scores widen the spread
    right = float(behind[np.arange(len(labels)), labels].sum())
    low, high = -8.0, 4.0
    for _ in range(12):
        scale = usual * math.exp(middle := (low + high) / 2)
        odds = np.exp(np.maximum(scale * behind, -50))  # above the denormals, which are slow
        totals = odds.sum(axis=1)
        slope = scale * (((odds * behind).sum(axis=1) / totals).sum() - right) + 2 * middle
        low, high = (low, middle) if slope > 0 else (middle, high)
    return float(np.log(totals).sum()) - scale * right + middle**2, scale
