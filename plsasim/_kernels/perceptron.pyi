import numpy as np
from numpy.typing import NDArray

def sentence_bounds(
    traits: NDArray[np.uint32], tokens: NDArray[np.int32], offsets: NDArray[np.int64]
) -> NDArray[np.int64]: ...
def tag(
    traits: NDArray[np.uint32],
    tokens: NDArray[np.int32],
    bounds: NDArray[np.int64],
    templates: NDArray[np.uint32],
    verbs: int,
    weights: NDArray[np.uint8],
    floors: NDArray[np.int16],
    n_first: int,
    lead: int,
    codes: NDArray[np.uint8],
    n_threads: int,
) -> None: ...
def extract(
    traits: NDArray[np.uint32],
    tokens: NDArray[np.int32],
    bounds: NDArray[np.int64],
    templates: NDArray[np.uint32],
    verbs: int,
    codes: NDArray[np.uint8],
    features: NDArray[np.uint32],
) -> None: ...
def learn(
    rows: NDArray[np.int32],
    codes: NDArray[np.uint8],
    order: NDArray[np.int64],
    kept: NDArray[np.uint64],
    margins: NDArray[np.int32],
    step: int,
    weights: NDArray[np.int32],
    timed: NDArray[np.int64],
) -> None: ...
