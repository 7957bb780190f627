"""How many of a model's topics held-out text can tell apart.

Given more topics than the text has, a fit finds them all and spends the rest on copies and
scraps. Merging those away is surer than looking for the bend in a curve of separate fits, any of
which may have fused two topics.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim.topics.results.inference import fold_in
from plsasim.topics.results.perplexity import SHARED_PRIOR, SMALLEST_PROBABILITY, split_halves
from plsasim.topics.results.topics import Topics

# A merge is harmless if it loses less than this part of what the average topic gains.
HARMLESS = 0.05


def count_distinct_topics(topics: Topics, held_out: csr_matrix, n_threads: int) -> int:
    """Merge topics into the ones most like them while held-out text is predicted as well."""
    first, second = split_halves(held_out, seed=0)
    shares = fold_in(first, topics.phi, topics.n_topics, SHARED_PRIOR, n_threads)
    mixture = _Mixture(topics, shares, second)
    gain = mixture.likelihood - mixture.score((topics.sizes @ topics.components)[second.indices])
    n_left = topics.n_topics
    while n_left > 1:
        n_before = n_left
        for topic in np.argsort(mixture.sizes, kind="stable")[-n_left:].tolist():
            if n_left > 1 and mixture.merge_away(topic, HARMLESS * max(gain, 0) / n_left):
                n_left -= 1
        if n_left == n_before:
            break
    return n_left


class _Mixture:
    """The probability of each held-out cell, kept up to date as topics merge."""

    def __init__(self, topics: Topics, shares: NDArray[np.float64], cells: csr_matrix) -> None:
        self.phi, self.theta = topics.components.copy(), shares.T.copy()
        self.sizes = np.maximum(topics.sizes, SMALLEST_PROBABILITY)
        self.roots = np.sqrt(self.phi, dtype=np.float32)
        self.cells = cells.tocoo()
        self.p = sum(map(self._part, self.phi, self.theta), np.zeros(cells.nnz))
        self.likelihood = self.score(self.p)

    def score(self, p: NDArray[np.float64]) -> float:
        return float((self.cells.data * np.log(np.maximum(p, SMALLEST_PROBABILITY))).sum())

    def merge_away(self, topic: int, largest_loss: float) -> bool:
        likeness = np.where(self.sizes > 0, np.einsum("tw,w->t", self.roots, self.roots[topic]), -1)
        likeness[topic] = -1
        pair = [partner := int(likeness.argmax()), topic]
        phi = np.average(self.phi[pair], axis=0, weights=self.sizes[pair])
        theta = self.theta[pair].sum(axis=0)
        p = self.p + self._part(phi, theta) - sum(map(self._part, self.phi[pair], self.theta[pair]))
        if self.likelihood - (likelihood := self.score(p)) > largest_loss:
            return False
        self.phi[partner], self.roots[partner], self.theta[partner] = phi, np.sqrt(phi), theta
        self.sizes[pair] = self.sizes[pair].sum(), 0
        self.p, self.likelihood = p, likelihood
        return True

    def _part(self, phi: NDArray[np.float64], theta: NDArray[np.float64]) -> NDArray[np.float64]:
        return phi[self.cells.col] * theta[self.cells.row]
