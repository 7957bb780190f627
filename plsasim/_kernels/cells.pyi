import numpy as np
from numpy.typing import NDArray

def count_sorted(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    term_ids: NDArray[np.int32],
    terms: list[str],
    columns: dict[str, int],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]: ...
