from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

FORM_BYTES: int

class Profiles:
    def __init__(
        self,
        function_words: dict[str, int],
        alphabets: NDArray[np.uint64],
        latin: int,
        cyrillic: int,
        other: int,
    ) -> None: ...
    def describe(self, forms: list[str]) -> bytearray: ...
    def judge(
        self,
        evidence: bytearray,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        main: int,
        is_english: Callable[[list[int]], list[bool]],
    ) -> bytearray: ...
