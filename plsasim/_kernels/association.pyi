import numpy as np
from numpy.typing import NDArray

NAMES: tuple[str, ...]

def score(
    name: str,
    counts: NDArray[np.float64],
    first_counts: NDArray[np.float64],
    second_counts: NDArray[np.float64],
    total: float,
    right_partners: NDArray[np.float64],
    left_partners: NDArray[np.float64],
    n_threads: int,
) -> NDArray[np.float64]: ...
