import numpy as np
from numpy.typing import NDArray

def __getattr__(name: str) -> int: ...  # the enumerations of kinds, traits and features

class Texts:
    def __init__(
        self,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        words: NDArray[np.uint8],
        weights: NDArray[np.float32],
        ids: NDArray[np.uint16],
        vectors: NDArray[np.float32],
    ) -> None: ...

def compare(
    left: Texts,
    left_rows: NDArray[np.int64],
    right: Texts,
    right_rows: NDArray[np.int64],
    bonds: NDArray[np.uint64],
    n_threads: int,
) -> tuple[NDArray[np.float32], NDArray[np.uint16], NDArray[np.int64]]: ...
