import numpy as np
from numpy.typing import NDArray

def boost(
    indptr: NDArray[np.int64],
    terms: NDArray[np.int32],
    counts: NDArray[np.float32],
    component_starts: NDArray[np.int64],
    component_ids: NDArray[np.int32],
    n_components: int,
    weight: float,
    links_phrases: bool,
    n_threads: int,
) -> NDArray[np.float32]: ...
