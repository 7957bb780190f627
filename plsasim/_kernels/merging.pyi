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
    ) -> tuple[NDArray[np.uint8], NDArray[np.int32]]: ...

class SpellingNumbers:
    def __init__(self, n_phrases: int) -> None: ...
    def number(
        self,
        tokens: NDArray[np.int32],
        positions: NDArray[np.int64],
        lengths: NDArray[np.uint8],
        phrases: NDArray[np.int32],
    ) -> tuple[NDArray[np.int32], NDArray[np.intp]]: ...

def spell_spans(
    tokens: NDArray[np.int32],
    positions: NDArray[np.int64],
    lengths: NDArray[np.uint8],
    forms: list[str],
) -> list[str]: ...
def are_nominative(
    tokens: NDArray[np.int32],
    positions: NDArray[np.int64],
    lengths: NDArray[np.uint8],
    is_noun: NDArray[np.uint8],
    is_nominative: NDArray[np.uint8],
) -> NDArray[np.uint8]: ...
def replace_spans(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    positions: NDArray[np.int64],
    lengths: NDArray[np.uint8],
    replacements: NDArray[np.int32],
    out: NDArray[np.int32],
) -> NDArray[np.int64]: ...
def fill_roles(
    units: NDArray[np.int32],
    grammar_ids: NDArray[np.uint8],
    kept: NDArray[np.uint8],
    tags: NDArray[np.uint8],
    flags: NDArray[np.uint8],
    term_ids: NDArray[np.int32],
    by_kind: NDArray[np.uint32],
    link_words: list[tuple[int, int, int]],
    roles: NDArray[np.uint32],
) -> None: ...
