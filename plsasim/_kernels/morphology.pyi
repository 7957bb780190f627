import numpy as np
from numpy.typing import NDArray

class Dictionary:
    def __init__(
        self,
        words: bytes,
        endings: bytes,
        probabilities: bytes,
        tags: list[str],
        prefixes: list[str],
        suffixes: list[str],
        productive: NDArray[np.uint8],
        first_cells: NDArray[np.int32],
        lemma_cells: NDArray[np.int32],
        cells: NDArray[np.uint16],
    ) -> None: ...
    def parse(self, word: str) -> list[tuple[int, str, float]]: ...
    def __contains__(self, word: object) -> bool: ...
    def is_attested(self, word: str) -> bool: ...
    def guess(self, word: str) -> list[tuple[int, str, float]]: ...
