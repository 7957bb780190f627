import numpy as np
from numpy.typing import NDArray

def network_rows(
    terms: NDArray[np.int32],
    offsets: NDArray[np.int64],
    document_at: NDArray[np.int32],
    positions: NDArray[np.int64],
    starts: NDArray[np.int64],
    first: int,
    end: int,
    window: int,
    n_threads: int,
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64]]: ...
