import numpy as np
from numpy.typing import NDArray

def count_holders(
    tokens: NDArray[np.int32],
    start: int,
    offsets: NDArray[np.int64],
    document: int,
    word_of: NDArray[np.int32],
    counts: NDArray[np.int64],
    last: NDArray[np.int64],
) -> None: ...
def alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]: ...
def huffman_paths(
    counts: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.uint8]]: ...
