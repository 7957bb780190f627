"""Trading a little likelihood for topics that are easier to tell apart.

The likeliest topics all list the collection's general words. Near the optimum, a small shift
towards each topic's own terms changes the lists in proportion to its size, and the likelihood only
by its square.
"""

import math

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.kernel.rows import Counters

# A term this probable gets half of the shift. Rare ones get next to none: nobody reads them,
# and most of the cost would be theirs.
HALF_SHIFTED = 2.8e-3
LEAST_SHIFTED = HALF_SHIFTED / 50
# Where a shift costs less than this, topics are distinct already, and it is not scaled up further.
SMALLEST_VARIANCE = 0.16
# Shifting a cell takes 60 bytes, so only this share of them is shifted at a time.
SHARE_AT_ONCE = 1 / 32
FEWEST_AT_ONCE = 2**14


def add_contrast(phi: Counters, sizes: NDArray[np.float64], contrast: float) -> None:
    """Weight p(term | topic) by a power of p(topic | term), in place.

    The power is such that the topics move by about `contrast` nats a token, or less.
    """
    phi = phi[:, : len(sizes)]
    overall = np.einsum("wt,t->w", phi, sizes.astype(np.float32))
    at_once = max(SHARE_AT_ONCE * phi.size, FEWEST_AT_ONCE)
    n_parts = math.ceil(np.count_nonzero(phi > LEAST_SHIFTED) / at_once)
    parts = np.array_split(phi, min(max(n_parts, 1), len(sizes)), axis=1)
    variances = np.concatenate([_Shift(part, overall).variances() for part in parts])
    power = np.sqrt(2 * contrast / max((sizes * variances).sum(), SMALLEST_VARIANCE))
    for part in parts:
        _Shift(part, overall).apply(power)


class _Shift:
    """The direction in which the log-probabilities of some topics move."""

    def __init__(self, phi: Counters, overall: NDArray[np.float32]) -> None:
        self.phi = phi
        self.terms, self.topics = np.divmod(np.flatnonzero(phi > LEAST_SHIFTED), phi.shape[1])
        self.p = p = phi[self.terms, self.topics].astype(float)
        own = np.log(p / np.maximum(overall[self.terms], 1e-30))
        weight = p / (p + HALF_SHIFTED)
        masses = p * weight**2
        centres = self._by_topic(masses * own) / np.maximum(self._by_topic(masses), 1e-30)
        self.shift = weight * (own - centres[self.topics])

    def variances(self) -> NDArray[np.float64]:
        return self._by_topic(self.p * self.shift**2) - self._by_topic(self.p * self.shift) ** 2

    def apply(self, power: float) -> None:
        shifted = self.p * np.exp(power * self.shift)
        self.phi[self.terms, self.topics] = shifted
        self.phi /= (1 + self._by_topic(shifted - self.p)).astype(np.float32)

    def _by_topic(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(self.topics, values, self.phi.shape[1]).astype(float)
