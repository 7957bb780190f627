import numpy as np
from numpy.typing import NDArray

class PairJoiner:
    def __init__(self, lefts: NDArray[np.int32], rights: NDArray[np.int32]) -> None: ...
    def cut_runs(
        self,
        words: NDArray[np.int32],
        goes_on: NDArray[np.uint8],
        first_of: NDArray[np.int32],
        last_of: NDArray[np.int32],
        n_threads: int,
    ) -> None: ...
    def join_strongest(
        self,
        positions: NDArray[np.int64],
        words: NDArray[np.int32],
        goes_on: NDArray[np.uint8],
        results: NDArray[np.int32],
        strengths: NDArray[np.float64],
        phrase_of: NDArray[np.int32],
        n_threads: int,
    ) -> tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.int32]]: ...
    def join_nearest(
        self,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        roles: NDArray[np.void],
        reach: int,
        n_threads: int,
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int32]]: ...
