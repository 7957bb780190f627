import numpy as np
from numpy.typing import NDArray

class Rows:
    def __init__(
        self, starts: NDArray[np.int64], columns: NDArray[np.int32], values: NDArray[np.float32]
    ) -> None: ...

def nearest(
    queries: Rows,
    chosen: NDArray[np.int64],
    rows: Rows,
    postings: Rows,
    k: int,
    budget: int,
    n_threads: int,
) -> NDArray[np.int32]: ...
