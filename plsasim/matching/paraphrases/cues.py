"""Learning what particular words cost when they are shared, missing or replaced."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.runtime.aligned import aligned_zeros
from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.workers import stop_if_abandoned
from plsasim._base.storage.file_format import State, Storable, expect, stored_array, stored_weights
from plsasim._kernels import pair_features
from plsasim.matching.paraphrases.methods import Rows
from plsasim.matching.paraphrases.pair_features import Comparison

Floats = NDArray[np.float32]

N_PARTS = load_kernel("cues").N_PARTS  # columns that CueWeights gives
DROPOUT = 0.3
LARGEST_WEIGHT = 1e6  # in a file, so that no score overflows
STEPS_A_CALL = 20_000  # which bounds the wait after Ctrl-C


def _templates(text: str) -> NDArray[np.int32]:
    """WORD@-1 TAG is the previous token's word together with this token's tag."""
    templates = np.tile(np.array([0, -1], np.int32), (text.count(",") + 1, 3, 1))
    for template, parts in zip(templates, text.split(","), strict=True):
        for i, (trait, _, offset) in enumerate(part.partition("@") for part in parts.split()):
            template[i] = int(offset or 0), getattr(pair_features, trait)
    return templates


# Saved weights depend on these.
LINEAR_CUES = _templates("""
    WORD STATE, FORM MATCHED, WORD WORD@1 MATCHED, WORD@-1 WORD MATCHED, WORD WORD@1 WORD@2,
    WORD WORD@2, WORD@-1 MATCHED TAG, WORD@1 MATCHED TAG, MATCHED@-1 WORD MATCHED@1,
    WORD MATCHED OVERLAP, WORD OPENING MATCHED, WORD PLACE OPENING, TAG RARITY STATE, TAG GAP PLACE
""")
NETWORK_CUES = _templates("""
    WORD, WORD MATCHED, TAG STATE, RARITY MATCHED OVERLAP, GAP PLACE, OPENING PLACE, PARTNER STATE,
    WORD@-1 MATCHED@-1, WORD@1 MATCHED@1, TAG@-1 MATCHED@-1, TAG@1 MATCHED@1, WORD@-2, WORD@2
""")


@dataclass(frozen=True, eq=False)
class CueWeights(Storable):
    """Logistic regression on cues and on standardised features."""

    weights: Floats
    dense: Floats

    @classmethod
    def fit(
        cls, data: Comparison, labels: Floats, rows: Rows, random: np.random.Generator
    ) -> "CueWeights":
        weights = np.zeros(_table_size(len(data.traits) // 2, 22), np.float32)
        dense, squares = np.zeros(data.features.shape[1] + 1, np.float32), weights + 3
        pairs = _pairs(data, LINEAR_CUES, len(weights))
        for part, pace in _schedule(rows, 6, random):
            rates = 0.012 * pace, 0.004 * pace
            load_kernel("cues").train_linear(pairs, part, labels, weights, dense, squares, *rates)
        return cls(weights, dense)

    @classmethod
    def mean(cls, models: list["CueWeights"]) -> "CueWeights":
        weights, dense = zip(*((model.weights, model.dense) for model in models), strict=True)
        return cls(np.mean(weights, axis=0), np.mean(dense, axis=0))

    @property
    def n_features(self) -> int:
        return len(self.dense) - 1

    def __call__(self, data: Comparison, rows: Rows) -> Floats:
        """The logit in column 0, and its parts in the others."""
        expect(data.features.shape[1] == self.n_features, "number of features")
        pairs = _pairs(data, LINEAR_CUES, len(self.weights))
        return load_kernel("cues").linear_scores(pairs, rows, self.weights, self.dense)

    @classmethod
    def _restore(cls, state: State) -> "CueWeights":
        weights, dense = (
            stored_weights(state, name, (None,), LARGEST_WEIGHT) for name in ("weights", "dense")
        )
        expect(len(weights), "weights")
        return cls(weights, dense)


@dataclass(frozen=True, eq=False)
class CueNetworks(Storable):
    """Small networks that embed each token from its cues, and pool the matched and the unmatched.

    The tables are kept as a byte a number, with a step for each row.
    """

    codes: NDArray[np.uint8]  # networks x rows x WIDTH
    steps: Floats
    layers: Floats

    @classmethod
    def fit(
        cls, data: Comparison, labels: Floats, rows: Rows, random: np.random.Generator
    ) -> "CueNetworks":
        kernel = load_kernel("cues")
        n_rows = _table_size(2 * int(data.traits[:, pair_features.WORD].max(initial=0)), 17)
        table = (random.random((n_rows, kernel.WIDTH), np.float32) - 0.5) / 20
        shape = _layer_rows(data.features.shape[1]), kernel.WIDTH
        layer: Any = random.standard_normal(shape, np.float32) / 20
        layer[-1] *= 5
        pairs = _pairs(data, NETWORK_CUES, n_rows)
        for part, pace in _schedule(rows, 5, random):
            rates, seed = (0.1 * pace, 0.003 * pace), int(random.integers(2**62))
            kernel.train_network(pairs, part, labels, table, layer, *rates, DROPOUT, seed)
        steps = np.abs(table).max(axis=1, keepdims=True, initial=1e-9) / 127
        codes = (np.rint(table / steps) + 128).astype(np.uint8)
        return cls(codes[None], steps[None] * (1 - DROPOUT), layer[None])

    @classmethod
    def mean(cls, models: list["CueNetworks"]) -> "CueNetworks":
        arrays = zip(*((model.codes, model.steps, model.layers) for model in models), strict=True)
        return cls(*map(np.concatenate, arrays))

    @property
    def n_features(self) -> int:
        return self.layers.shape[1] - _layer_rows(0)

    def __call__(self, data: Comparison, rows: Rows) -> Floats:
        """A column of logits."""
        expect(data.features.shape[1] == self.n_features, "number of features")
        pairs = _pairs(data, NETWORK_CUES, self.codes.shape[1])
        return load_kernel("cues").network_scores(pairs, rows, self._tables, self.layers)[:, None]

    @cached_property
    def _tables(self) -> Floats:
        """Aligned, so that a row fills whole cache lines."""
        tables = aligned_zeros(self.codes.shape)
        return np.multiply(self.codes - np.float32(128), self.steps, out=tables)

    @classmethod
    def _restore(cls, state: State) -> "CueNetworks":
        width = load_kernel("cues").WIDTH
        codes = stored_array(state, "codes", np.uint8, (None, None, width))
        steps = stored_array(state, "steps", np.float32, (*codes.shape[:2], 1), LARGEST_WEIGHT)
        layers = stored_weights(state, "layers", (len(codes), None, width), LARGEST_WEIGHT)
        expect(codes.size, "weights")
        return cls(codes, steps, layers)


def _pairs(data: Comparison, templates: NDArray[np.int32], n_rows: int) -> Any:
    return load_kernel("cues").Pairs(*data, templates, n_rows, 2 * pair_features.MAX_TOKENS)


def _layer_rows(n_features: int) -> int:
    """For the pools, the features, a constant and the output."""
    kernel = load_kernel("cues")
    return kernel.POOLS * kernel.WIDTH + n_features + 2


def _table_size(wanted: int, most_bits: int) -> int:
    return 2 ** min(max(wanted.bit_length(), 11), most_bits)


def _schedule(rows: Rows, epochs: int, random: np.random.Generator) -> Iterator[tuple[Rows, float]]:
    """Runs of shuffled rows, each with a share of the learning rate that falls to 0."""
    order = np.concatenate([random.permutation(rows) for _ in range(epochs)])
    n_parts = max(40, len(order) // STEPS_A_CALL)
    for done, part in enumerate(np.array_split(order, n_parts)):
        stop_if_abandoned()
        yield part, 1 - done / n_parts
