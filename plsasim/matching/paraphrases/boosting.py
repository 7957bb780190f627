"""Gradient boosting of oblivious trees for two classes: repeatable, and quick to score."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer
from plsasim._base.progress import progress
from plsasim._base.runtime.workers import in_order
from plsasim._base.storage.file_format import State, Storable, expect, stored_array, stored_weights
from plsasim._kernels.boosting import BINS, MAX_DEPTH, best_splits, tree_sums

RATE = 0.1
ROUND, MAX_ROUNDS, PATIENCE = 25, 16, 3  # trees are added, and judged, a round at a time
PENALTY = 20.0  # on the square of a leaf's value
COLUMN_SHARE = 0.15  # of the features, that each level may choose from

Tree = tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class Trees(Storable):
    columns: NDArray[np.int32]  # trees x levels
    cuts: NDArray[np.float32]
    values: NDArray[np.float32]  # trees x leaves
    n_features: int

    @classmethod
    def of(cls, trees: list[Tree], n_features: int, scale: float = 1) -> "Trees":
        columns, cuts, values = map(np.array, zip(*trees, strict=True))
        return cls(columns, cuts, values * np.float32(scale), n_features)

    def __call__(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        """What the trees add to each example's logit."""
        expect(features.shape[1] == self.n_features, "number of features")
        return tree_sums(features, self.columns, self.cuts, self.values)

    @classmethod
    def _restore(cls, state: State) -> "Trees":
        n_features = check_integer("n_features", state["n_features"], 1)
        columns = stored_array(state, "columns", np.int32, (None, None), n_features)
        n_trees, depth = columns.shape
        expect(depth <= MAX_DEPTH, "depth")
        stored_array(state, "cuts", np.float32, columns.shape)
        stored_weights(state, "values", (n_trees, 2**depth))
        return cls(**state)


def boost(
    features: NDArray[np.float32],
    labels: NDArray[np.float32],
    start: NDArray[np.floating],
    folds: NDArray[np.int64],
    random: np.random.Generator,
    n_threads: int,
) -> tuple[Trees, NDArray[np.float64]]:
    """The mean of one model for each fold, trained without it; and the held-out logits.

    All stop at the round where the held-out loss is least.
    """
    depth = min(max(len(labels).bit_length() - 9, 2), MAX_DEPTH)
    masks = [folds == fold for fold in range(folds.max() + 1)]
    randoms = random.spawn(len(masks))
    growers = [
        grow(features[~mask], labels[~mask], start[~mask], depth, own)
        for mask, own in zip(masks, randoms, strict=True)
    ]
    trees: list[Tree] = []
    logits = start.astype(np.float64)
    best, least = (0, logits.copy()), np.inf
    with progress("Growing trees", MAX_ROUNDS) as report:
        for done in range(MAX_ROUNDS):
            rounds = in_order(lambda grower: list(islice(grower, ROUND)), growers, n_threads)
            for mask, new in zip(masks, rounds, strict=True):
                trees += new
                logits[mask] += Trees.of(new, features.shape[1])(features[mask])
            if (loss := float(np.mean(np.logaddexp(0, logits) - labels * logits))) < least:
                best, least = (len(trees), logits.copy()), loss
            if len(trees) - best[0] >= PATIENCE * ROUND * len(masks):
                break
            report(done + 1)
    return Trees.of(trees[: best[0]], features.shape[1], 1 / len(masks)), best[1]


def grow(
    features: NDArray[np.float32],
    labels: NDArray[np.float32],
    start: NDArray[np.floating],
    depth: int,
    random: np.random.Generator,
) -> Iterator[Tree]:
    """Yield trees without end, each correcting the logits `start` and the trees before it."""
    from scipy.special import expit

    n = len(features)
    ranks = np.arange(1, BINS) * n // BINS
    edges = np.array([np.sort(column)[ranks] for column in features.T])
    bins = np.array(list(map(np.searchsorted, edges, features.T)), np.uint8)
    del features  # which is a copy, and would live as long as this generator
    useful = np.flatnonzero(bins.any(axis=1)) if bins.any() else np.arange(1)
    n_tried = int(np.ceil(COLUMN_SHARE * len(useful)))
    logits, slopes = start.astype(np.float32), np.empty((n, 2), np.float32)
    while True:
        chances = expit(logits)
        slopes[:, 0], slopes[:, 1] = labels - chances, chances * (1 - chances)
        leaves = np.zeros(n, np.uint8)
        columns, cuts = np.empty(depth, np.int32), np.empty(depth, np.float32)
        for level in range(depth):
            tried = random.permutation(useful)[:n_tried].astype(np.int64)
            gains = best_splits(bins, tried, leaves, slopes, 2**level, PENALTY)
            best, cut = divmod(int(gains[:, :-1].argmax()), BINS - 1)
            columns[level], cuts[level] = tried[best], edges[tried[best], cut]
            leaves += leaves + (bins[tried[best]] > cut)
        places = leaves.astype(np.intp)
        gradients, hessians = (np.bincount(places, slope, 2**depth) for slope in slopes.T)
        values = (RATE * gradients / (hessians + PENALTY)).astype(np.float32)
        logits += values[places]
        yield columns, cuts, values
