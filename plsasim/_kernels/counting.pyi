import numpy as np
from numpy.typing import NDArray

def tally(items: NDArray[np.int32], n_kinds: int) -> NDArray[np.int64]: ...
def count_rows(
    items: NDArray[np.int32],
    offsets: NDArray[np.int64],
    column_of: NDArray[np.int32],
    n_columns: int,
    n_threads: int,
    ascending: bool = False,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]: ...
def sum_rows(
    items: NDArray[np.int32], offsets: NDArray[np.int64], values: NDArray[np.uint8]
) -> NDArray[np.int64]: ...
