from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

def number_strings(
    strings: Iterable[str], numbers: dict[str, int], distinct: list[str], out: array[int]
) -> None: ...

class PairNumbers:
    def __len__(self) -> int: ...
    def number(self, lefts: NDArray[np.int32], rights: NDArray[np.int32]) -> NDArray[np.int32]: ...
    def pairs(self, start: int = 0) -> NDArray[np.int32]: ...
