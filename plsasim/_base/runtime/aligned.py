"""Arrays laid out for the vectorised kernels."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LINE_BYTES = 64  # a cache line, and the widest vector
LINE_FLOATS = LINE_BYTES // 4


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Zeros that start a cache line."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.__array_interface__["data"][0] % LINE_BYTES)


def padded(width: int) -> int:
    return -(-width // LINE_FLOATS) * LINE_FLOATS


def zero_rows(n_rows: int, width: int) -> NDArray[np.float32]:
    """Rows that are each padded to whole cache lines."""
    return aligned_zeros((n_rows, padded(width)))
