import numpy as np
from numpy.typing import NDArray

class Pieces:
    def __init__(self, text: str, n_first: int, pairs: NDArray[np.int32]) -> None: ...
    def __len__(self) -> int: ...
    def split(self, words: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
    def rows(
        self,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        pieces: NDArray[np.int32],
        piece_offsets: NDArray[np.int64],
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
