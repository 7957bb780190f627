import numpy as np
from numpy.typing import NDArray

def make_keys(strings: list[str], salts: NDArray[np.uint32], keys: NDArray[np.uint64]) -> None: ...
def fill_table(entries: NDArray[np.uint64], slots: NDArray[np.uint64]) -> None: ...
def describe(
    forms: list[str],
    seen: NDArray[np.uint64],
    listed: NDArray[np.uint64],
    traits: NDArray[np.uint32],
) -> None: ...
def lemmatise(
    forms: list[str],
    groups: NDArray[np.uint8],
    keep_case: NDArray[np.uint8],
    rules: NDArray[np.uint64],
    listed: NDArray[np.uint64],
    cuts: NDArray[np.uint8],
    additions: list[str],
) -> list[str]: ...
def places_of(marked: bytearray, tokens: NDArray[np.int32]) -> list[int]: ...

class WordList:
    def __init__(self, seen: NDArray[np.uint64], listed: NDArray[np.uint64]) -> None: ...
    def __contains__(self, word: object) -> bool: ...
