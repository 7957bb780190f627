import numpy as np
from numpy.typing import NDArray

PUNCTUATION: tuple[int, int, int, int, int]
LONGEST_PASSAGE: int

def read_forms(forms: list[str]) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]: ...
def fingerprints(
    tokens: NDArray[np.int32], offsets: NDArray[np.int64], codes: NDArray[np.uint32]
) -> NDArray[np.uint64]: ...
def find_passages(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    codes: NDArray[np.uint32],
    keys: NDArray[np.uint64],
) -> NDArray[np.int64]: ...
