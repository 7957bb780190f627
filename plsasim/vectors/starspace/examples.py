"""StarSpace's modes: which items an epoch draws together, and which it contrasts.

An item is a text or a label. A side of an example is a row of item numbers, padded with -1.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, identity

ALL_LABELS = 256  # up to this many, every label is a candidate in every batch
MOST_OTHERS = 8  # texts that stand for the rest of a group

Numbers = NDArray[np.int32]


class Batches(NamedTuple):
    """Arrays with one row a batch. A batch's examples share its candidates."""

    sides: Numbers  # the examples' left sides, then the candidate right sides
    targets: Numbers  # each example's own right side, among the candidates
    owners: Numbers  # each example's row of `related`
    keys: Numbers  # each candidate's column of `related`
    offsets: NDArray[np.float32]  # added to each candidate's logit where it is a negative


class Examples:
    related: csr_matrix  # a candidate related to an example is never its negative

    def epoch(self, batch_size: int, rng: np.random.Generator) -> Batches:
        raise NotImplementedError


@dataclass
class Labelled(Examples):
    """A text and one of its labels. The labels are the items after the texts."""

    related: csr_matrix  # texts x labels

    def epoch(self, batch_size: int, rng: np.random.Generator) -> Batches:
        n_texts, n_labels = self.related.shape
        texts, labels = self.related.nonzero()
        order = _batched(len(texts), batch_size, rng)
        if n_labels <= ALL_LABELS:
            keys, targets = np.tile(np.arange(n_labels), (len(order), 1)), labels[order]
            offsets = np.zeros(keys.shape)
        else:
            more = rng.choice(labels, (len(order), max(ALL_LABELS - order.shape[1], 0)))
            keys, targets = np.hstack([labels[order], more]), _in_order(order)
            # Common labels are drawn more often, which would otherwise cancel their priors.
            offsets = -np.log(np.bincount(labels)[keys] * (keys.shape[1] / len(labels)))
        sides = np.hstack([texts[order], n_texts + keys])[..., None]
        return _batches(sides, targets, texts[order], keys, offsets)


@dataclass
class Pairs(Examples):
    """The first text of a pair and the second. Equal texts have one item number."""

    lefts: NDArray[np.integer]
    rights: NDArray[np.integer]

    def __post_init__(self) -> None:
        # A text that also stands on the right is no negative of itself.
        cells = np.tile(self.lefts, 2), np.append(self.rights, self.lefts)
        self.related = csr_matrix((np.ones(len(cells[0]), bool), cells))

    def epoch(self, batch_size: int, rng: np.random.Generator) -> Batches:
        order = _batched(len(self.lefts), batch_size, rng)
        lefts, rights = self.lefts[order], self.rights[order]
        return _batches(np.hstack([lefts, rights])[..., None], _in_order(order), lefts, rights)


@dataclass
class Groups(Examples):
    """A text and others of its group: one other, or the rest on the left or on the right."""

    groups: NDArray[np.integer]  # of each text
    mode: str

    def __post_init__(self) -> None:
        self.related = identity(self.groups.max() + 1, bool, "csr")

    def epoch(self, batch_size: int, rng: np.random.Generator) -> Batches:
        sizes = np.bincount(self.groups)[self.groups]
        texts = rng.permutation(np.flatnonzero(sizes > 1))
        texts = texts[self.groups[texts].argsort(kind="stable")]
        groups, sizes = self.groups[texts], sizes[texts, None]
        # Each group is now a ring in random order, and a text's others are those that follow it.
        starts = np.searchsorted(groups, groups)[:, None]
        width = 1 if self.mode == "item-item" else min(sizes.max() - 1, MOST_OTHERS)
        steps = np.arange(1, width + 1)
        places = starts + (np.arange(len(texts))[:, None] - starts + steps) % sizes
        others = np.where(steps < sizes, texts[places], -1)
        own = np.where(steps == 1, texts[:, None], -1)
        lefts, rights = (others, own) if self.mode == "rest-item" else (own, others)
        order = _batched(len(texts), batch_size, rng)
        sides = np.hstack([lefts[order], rights[order]])
        return _batches(sides, _in_order(order), groups[order], groups[order])


def _batched(n_examples: int, batch_size: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """The examples in random order. The first ones come again to fill the last batch."""
    size = min(batch_size, n_examples)
    return np.resize(rng.permutation(n_examples), (-(-n_examples // size), size))


def _in_order(order: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.broadcast_to(np.arange(order.shape[1]), order.shape)


def _batches(
    sides: NDArray[np.integer],
    targets: NDArray[np.integer],
    owners: NDArray[np.integer],
    keys: NDArray[np.integer],
    offsets: NDArray[np.floating] | None = None,
) -> Batches:
    numbers = (np.ascontiguousarray(each, np.int32) for each in (sides, targets, owners, keys))
    logits = np.zeros(keys.shape) if offsets is None else offsets
    return Batches._make([*numbers, logits.astype(np.float32)])
