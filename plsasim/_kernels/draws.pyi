import numpy as np
from numpy.typing import NDArray

def draw_by_place(
    rng: np.random.Generator,
    counts: NDArray[np.int64],
    later: NDArray[np.int64],
    cells: NDArray[np.int64],
    ends: NDArray[np.int64],
    wanted: NDArray[np.int64],
    drawn: NDArray[np.int64],
) -> None: ...
def shuffle_rows(
    rng: np.random.Generator, items: NDArray[np.int32], offsets: NDArray[np.int64]
) -> None: ...
def choose_into_rows(
    rng: np.random.Generator,
    cumulative: NDArray[np.float64],
    sizes: NDArray[np.int64],
    places: NDArray[np.int64],
    items: NDArray[np.int32],
) -> None: ...
