import numpy as np
from numpy.typing import NDArray

def hash_features(
    terms: list[str], gram_share: float
) -> tuple[NDArray[np.uint32], NDArray[np.float32], NDArray[np.int64]]: ...
def cues_of(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    features: NDArray[np.uint32],
    shares: NDArray[np.float32],
    feature_offsets: NDArray[np.int64],
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]: ...
def values_of(
    keys: NDArray[np.uint32], values: NDArray[np.float32], wanted: NDArray[np.uint32]
) -> NDArray[np.float32]: ...
def add_votes(
    cues: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    keys: NDArray[np.uint32],
    rarities: NDArray[np.float32],
    starts: NDArray[np.int64],
    topics: NDArray[np.int32],
    votes: NDArray[np.float32],
    levels: NDArray[np.float32],
    out: NDArray[np.float64],
    n_threads: int,
) -> None: ...
