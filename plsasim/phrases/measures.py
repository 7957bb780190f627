"""The association measures by name, and users' own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plsasim._kernels import association

_ALIASES = {
    "frequency": "tf",
    "pmi": "mi",
    "npmi": "normalized_mi",
    "normalised_mi": "normalized_mi",
    "symmetric_conditional_probability": "scp",
    "log_likelihood_ratio": "log_likelihood",
}


@dataclass(frozen=True)
class PairCounts:
    """What a measure gets: float64 arrays with one entry for each pair (x, y)."""

    count: NDArray[np.float64]
    first_count: NDArray[np.float64]  # of x
    second_count: NDArray[np.float64]  # of y
    total: float  # kept tokens in the corpus
    right_partners: NDArray[np.float64]  # distinct words that follow x
    left_partners: NDArray[np.float64]  # distinct words that precede y


Measure = str | Callable[[PairCounts], ArrayLike]


def _compiled(name: str, pairs: PairCounts, n_threads: int) -> ArrayLike:
    counts = pairs.count, pairs.first_count, pairs.second_count, pairs.total
    return association.score(name, *counts, pairs.right_partners, pairs.left_partners, n_threads)


# Each takes the pairs' counts and the number of threads that it may use.
FORMULAS: dict[str, Callable[[PairCounts, int], ArrayLike]] = {
    **{name: partial(_compiled, name) for name in association.NAMES},
}
MEASURES = tuple(FORMULAS)


def check_measure(measure: Measure) -> Measure:
    if callable(measure):
        return measure
    name = str(measure).lower().replace("-", "_").replace(" ", "_")
    name = _ALIASES.get(name, name)
    if name not in MEASURES:
        raise ValueError(f"unknown measure {measure!r}; the measures are {', '.join(MEASURES)}")
    return name


def score_pairs(pairs: PairCounts, measure: Measure, n_threads: int) -> NDArray[np.float64]:
    measure = check_measure(measure)
    found = FORMULAS[measure](pairs, n_threads) if isinstance(measure, str) else measure(pairs)
    scores = np.asarray(found, np.float64)
    if scores.shape != pairs.count.shape or not np.isfinite(scores).all():
        raise ValueError(
            f"the measure must return one finite number for each of the {len(pairs.count)} pairs,"
            f" but it returned shape {scores.shape} with {np.sum(~np.isfinite(scores))} not finite"
        )
    return scores
