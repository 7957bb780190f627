import numpy as np
from numpy.typing import NDArray

def join_groups(products: NDArray[np.float64], n_apart: int, n_left: int) -> NDArray[np.int32]: ...
