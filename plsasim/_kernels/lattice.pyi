from array import array

import numpy as np
from numpy.typing import NDArray

def decode(
    candidates: bytearray,
    starts: array[int],
    transitions: NDArray[np.float32],
    boundary: int,
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    codes: NDArray[np.uint8],
    n_threads: int,
) -> None: ...
