"""Scores from what a message means, by the shipped table: how near it is to each intent's mean."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.blas import one_blas_thread
from plsasim._base.storage.file_format import State, stored_weights
from plsasim.matching.meanings import Split, Vectors
from plsasim.semantics.neighbours import unit_rows
from plsasim.semantics.table import DIM, kernel

SHRINKAGE = 1.5  # added to each variance, where messages with nothing in common would have 1
NAME_WEIGHT = 3.0  # examples
MOST_JUDGED = 1000  # messages, for their language


def are_mostly_read(texts: list[str]) -> bool:
    """Whether the table knows the language of at least half the messages that have words."""
    worded = [text[:1000] for text in texts if any(map(str.isalpha, text))]
    are_read = Split.of(worded[:: 1 + len(worded) // MOST_JUDGED]).are_read()
    return bool(worded) and bool(are_read.mean() >= 0.5)


@dataclass(frozen=True)
class Centres:
    """A linear discriminant. Its scores sum to 0 over the intents, as the networks' do."""

    weights: Vectors  # DIM x intents, padded for the kernel
    n_classes: int

    @classmethod
    def of(cls, weights: NDArray[np.floating]) -> "Centres":
        n_classes = weights.shape[1]
        padded = np.pad(weights, [(0, 0), (0, -n_classes % kernel.COLUMNS)])
        return cls(np.ascontiguousarray(padded, np.float32), n_classes)

    @classmethod
    def fit(cls, vectors: Vectors, labels: NDArray[np.int32], names: Vectors) -> "Centres":
        """The training messages' scores have a spread of 1. `names` are those of the intents."""
        from plsasim.semantics.spheres import sums_of  # it imports SciPy

        n, n_classes = len(labels), len(names)
        sizes = np.bincount(labels, minlength=n_classes)[:, None]
        means = sums_of(vectors, labels.astype(np.intp), n_classes) / np.maximum(sizes, 1)
        with one_blas_thread():
            moments = (vectors.T @ vectors).astype(np.float64) / n
            within = moments - (means * sizes).T @ means / n
            # A name such as "card_arrival" is an example too, if names like it are any guide.
            nearest = (names @ unit_rows(means - means.mean(axis=0)).T).argmax(axis=1)
            trust = max(np.mean(nearest == np.arange(n_classes)) - 1 / n_classes, 0)
            weight = NAME_WEIGHT * trust * np.any(names, axis=1, keepdims=True)
            means = (sizes * means + weight * names) / np.maximum(sizes + weight, 1)
            # What all the intents share, such as being about a bank, tells none of them apart.
            shared = means.mean(axis=0)
            apart = np.eye(DIM) - np.outer(shared, shared) / max(shared @ shared, 1e-12)
            means = means @ apart
            # Nor does much that varies within an intent, such as its messages' politeness.
            spreads = DIM * apart @ within @ apart + SHRINKAGE * np.eye(DIM)
            weights = np.linalg.solve(spreads, means.T)
            weights /= np.sqrt(np.maximum((weights * means.T).sum(axis=0), 1e-6))
            weights -= weights.mean(axis=1, keepdims=True)
            variance = (moments @ weights * weights).sum() / n_classes
        return cls.of(weights / np.sqrt(max(variance, 1e-6)))

    def times(self, factor: float) -> "Centres":
        return Centres(self.weights * np.float32(factor), self.n_classes)

    def scores(self, vectors: Vectors) -> NDArray[np.float32]:
        scores = np.empty((len(vectors), self.weights.shape[1]), np.float32)
        kernel.multiply(vectors, self.weights, scores, 1)
        return scores[:, : self.n_classes]

    def word_totals(self, text: str, words: list[str], label: int) -> dict[str, float]:
        """Share the text's score for an intent among its words. A pair's row is halved."""
        texts = [text, *words, *map(" ".join, pairwise(words))]
        products, length = Split.of(texts).products(self.weights[:, label])
        own, both = products[1 : len(words) + 1], products[len(words) + 1 :]
        halves = np.pad(both - own[1:] - own[:-1], 1) / 2
        own = own + halves[1:] + halves[:-1]
        own += (products[0] - own.sum()) / len(words)  # where the table cuts the text otherwise
        totals = dict.fromkeys(words, 0.0)
        for word, amount in zip(words, (own / length if length else 0 * own).tolist(), strict=True):
            totals[word] += amount
        return totals

    def state(self) -> State:
        return {"centres": np.ascontiguousarray(self.weights[:, : self.n_classes])}

    @classmethod
    def restore(cls, state: State, n_classes: int) -> "Centres":
        return cls.of(stored_weights(state, "centres", (DIM, n_classes), 1e9))
