"""The trained tables of the English tagger, and their file."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.aligned import aligned_zeros
from plsasim._kernels import lexicon
from plsasim.text.languages.english.features import N_TRAITS

WEIGHTS = Path(__file__).with_name("weights.safetensors")
VALUE_BITS = 24  # of a table entry; the key has the rest


def make_table(entries: NDArray[np.uint64]) -> NDArray[np.uint64]:
    slots = np.zeros(1 << (2 * len(entries)).bit_length(), np.uint64)
    lexicon.fill_table(entries, slots)
    return slots


def describe(
    forms: Sequence[str], seen: NDArray[np.uint64], listed: NDArray[np.uint64]
) -> NDArray[np.uint32]:
    """One row of traits for each form, given the tables of the treebank's and WordNet's words."""
    traits = np.empty((len(forms), N_TRAITS), np.uint32)
    lexicon.describe(list(forms), seen, listed, traits)
    return traits


class Model:
    """Never changes once made, so threads may share it."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.seen = make_table(arrays["seen"])
        self.listed = make_table(arrays["listed"])
        self.words = lexicon.WordList(self.seen, self.listed)
        self.rules = make_table(arrays["rules"])
        self.weights = aligned_zeros(arrays["weights"].shape, np.uint8)
        self.weights[:] = arrays["weights"]
        self.lead = int(arrays["lead"][0])
        self.cuts = arrays["cuts"]
        self.additions = arrays["additions"].tobytes().decode().split("\n")


@cache
def shipped_model() -> Model:
    from safetensors.numpy import load

    return Model(load(WEIGHTS.read_bytes()))
