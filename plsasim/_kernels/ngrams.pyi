import numpy as np
from numpy.typing import NDArray

class Reader:
    def __init__(
        self,
        max_words: int,
        window: int,
        min_chars: int,
        max_chars: int,
        across: bool,
        punctuation: bool,
        stem: int,
    ) -> None: ...
    def count(
        self, texts: list[str]
    ) -> tuple[NDArray[np.int64], NDArray[np.uint64], NDArray[np.int32]]: ...
    def known_shares(
        self, indptr: NDArray[np.int64], places: NDArray[np.int32]
    ) -> NDArray[np.float32]: ...
    def split(self, text: str) -> list[str]: ...
    def locate(
        self, text: str
    ) -> tuple[NDArray[np.uint64], NDArray[np.int32], NDArray[np.int32]]: ...

def find(
    keys: NDArray[np.uint64], known: NDArray[np.uint64], buckets: NDArray[np.int32], shift: int
) -> NDArray[np.int32]: ...
def weigh(
    indptr: NDArray[np.int64],
    keys: NDArray[np.uint64],
    counts: NDArray[np.int32],
    places: NDArray[np.int32],
    idf: NDArray[np.float32],
    unknown_idf: float,
    shares: NDArray[np.float32],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]: ...
