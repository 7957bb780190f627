import numpy as np
from numpy.typing import NDArray

def group_partners(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    blocks: NDArray[np.int64],
    roles: NDArray[np.void],
    n_terms: int,
    n_threads: int,
    reach: int = 2,
) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
