import numpy as np
from numpy.typing import NDArray

def gather_spans(
    tokens: NDArray[np.int32], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> NDArray[np.int32]: ...
def list_units(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    codes: NDArray[np.uint32],
    marks: NDArray[np.uint8],
    is_term: NDArray[np.uint8],
) -> NDArray[np.uint64]: ...
def run_keys(
    words: NDArray[np.uint32], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> NDArray[np.uint64]: ...
def marks_beside(
    tokens: NDArray[np.int32],
    codes: NDArray[np.uint32],
    marks: NDArray[np.uint8],
    places: NDArray[np.int64],
    limits: NDArray[np.int64],
    step: int,
) -> NDArray[np.uint8]: ...
def compare_groups(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    term_ids: NDArray[np.int32],
    rates: NDArray[np.float64],
    weights: NDArray[np.float64],
    members: NDArray[np.int64],
    bounds: NDArray[np.int64],
    most_each: int,
    enough: int,
) -> NDArray[np.float64]: ...
