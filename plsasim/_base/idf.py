"""Inverse document frequency."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def idf(n_holders: ArrayLike, n_documents: float) -> NDArray[np.float64]:
    """ln(documents / those that hold the word). A word of none counts as a word of one.

    To weigh a new text, count it among the documents.
    """
    return np.log(max(n_documents, 1) / np.maximum(n_holders, 1))
