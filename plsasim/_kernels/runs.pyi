import numpy as np
from numpy.typing import NDArray

def find_runs(
    tokens: NDArray[np.int32], offsets: NDArray[np.int64], roles: NDArray[np.void]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def drop_gaps(terms: NDArray[np.int32]) -> NDArray[np.int32]: ...
