import numpy as np
from numpy.typing import NDArray

def count_pairs(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    roles: NDArray[np.void],
    n_terms: int,
    reach: int,
    min_count: int,
    batch_size: int,
    n_threads: int,
) -> tuple[
    NDArray[np.intp], NDArray[np.int32], NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]
]: ...
