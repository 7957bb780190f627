import numpy as np
from numpy.typing import NDArray

class PhraseMatcher:
    def __init__(
        self, components: NDArray[np.int32], starts: NDArray[np.int64], n_terms: int
    ) -> None: ...
    def find(
        self,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        roles: NDArray[np.void],
        overlapping: bool,
        n_threads: int,
    ) -> tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.int32]]: ...

def number_spellings(
    tokens: NDArray[np.int32], positions: NDArray[np.int64], lengths: NDArray[np.uint8]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
def spell_spans(
    tokens: NDArray[np.int32],
    positions: NDArray[np.int64],
    lengths: NDArray[np.uint8],
    forms: list[str],
) -> list[str]: ...
def nominative_heads(
    tokens: NDArray[np.int32],
    positions: NDArray[np.int64],
    lengths: NDArray[np.uint8],
    is_noun: NDArray[np.uint8],
    is_nominative: NDArray[np.uint8],
) -> NDArray[np.int32]: ...
def replace_spans(
    tokens: NDArray[np.int32],
    positions: NDArray[np.int64],
    lengths: NDArray[np.uint8],
    replacements: NDArray[np.int32],
    removed: NDArray[np.int64],
    n_threads: int,
) -> NDArray[np.int32]: ...
