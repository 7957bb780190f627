import numpy as np
from numpy.typing import NDArray

def hash_ngrams(
    words: list[str], shortest: int, longest: int, n_buckets: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def add_rows(
    indptr: NDArray[np.int64],
    picks: NDArray[np.int32],
    rows: NDArray[np.float32],
    sums: NDArray[np.float32],
) -> None: ...
