import numpy as np
from numpy.typing import NDArray

class PairJoiner:
    def __init__(
        self,
        lefts: NDArray[np.int32],
        rights: NDArray[np.int32],
        results: NDArray[np.int32] | None = None,
        ranks: NDArray[np.integer] | int = 0,
    ) -> None: ...
    def join_all(self, units: NDArray[np.int32]) -> NDArray[np.int32]: ...
    def join_strongest(
        self, positions: NDArray[np.int64], words: NDArray[np.int32], n_simple: int, n_listed: int
    ) -> tuple[NDArray[np.uint8], NDArray[np.int32]]: ...
    def join_nearest(
        self,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        roles: NDArray[np.void],
        reach: int,
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
