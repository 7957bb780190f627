import numpy as np
from numpy.typing import NDArray

def find_tokens(
    tokens: NDArray[np.int32], term_of: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def window_ranges(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    kept: NDArray[np.uint8],
    positions: NDArray[np.int64],
    width: int,
    n_threads: int,
) -> tuple[NDArray[np.int64], int]: ...
def unite_ranges(
    terms: NDArray[np.int32],
    ranges: NDArray[np.int64],
    n_terms: int,
    forgetful: bool,
    n_threads: int,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
def count_shared(
    united: NDArray[np.int64],
    bounds: NDArray[np.int64],
    left: NDArray[np.int64],
    right: NDArray[np.int64],
    n_threads: int,
) -> NDArray[np.int64]: ...
