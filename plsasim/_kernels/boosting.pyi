import numpy as np
from numpy.typing import NDArray

BINS: int
MAX_DEPTH: int

def best_splits(
    bins: NDArray[np.uint8],
    columns: NDArray[np.int64],
    leaves: NDArray[np.uint8],
    slopes: NDArray[np.float32],
    n_leaves: int,
    penalty: float,
) -> NDArray[np.float64]: ...
def tree_sums(
    features: NDArray[np.float32],
    columns: NDArray[np.int32],
    cuts: NDArray[np.float32],
    values: NDArray[np.float32],
) -> NDArray[np.float64]: ...
