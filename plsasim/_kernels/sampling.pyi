import numpy as np
from numpy.typing import NDArray

def count_holders(
    tokens: NDArray[np.int32], offsets: NDArray[np.int64], word_of: NDArray[np.int32], n_words: int
) -> NDArray[np.int64]: ...
def alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]: ...
def huffman_paths(
    counts: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.uint8]]: ...
