import numpy as np
from numpy.typing import NDArray

def crc32(data: NDArray[np.uint8], value: int) -> int: ...
