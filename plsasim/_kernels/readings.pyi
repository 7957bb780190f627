from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.morphology import Dictionary

ABBREVIATION: int
PRODUCTIVE: int
UNLIKELY_NAME: int
TAG_BITS: int
NOUN: int
PROPER: int
ADJECTIVE: int
GENITIVE: int
NOMINATIVE: int
OPENER: int
FUNCTION_WORD: int
CANDIDATE_BYTES: int

class Reader:
    def __init__(
        self,
        dictionary: Dictionary,
        *,
        tag_states: NDArray[np.uint16],
        tag_priors: NDArray[np.float32],
        tag_traits: NDArray[np.uint8],
        state_traits: NDArray[np.uint8],
        state_tags: NDArray[np.uint8],
        restate: dict[str, dict[int, int]],
        relemmatise: dict[str, str],
        lemma_priors: dict[str, float],
        adjectives: dict[str, str],
        as_adjective: dict[int, int],
        name_endings: dict[str, list[tuple[int, str, list[tuple[int, float]]]]],
        shape_states: Callable[[str], list[tuple[int, float]]],
    ) -> None: ...
    def analyse(self, form: str) -> tuple[Any, ...]: ...
