"""Whether a model knows enough of a text to answer for it.

Nearly any text has a few known n-grams: a question mark, or letters that another language shares.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Of a text's words, its pairs of neighbouring words, and its character n-grams.
Shares = NDArray[np.floating]

FEWEST_WORDS = 0.35  # of the usual share
FEWEST_PAIRS = 0.1
FEWEST_CHARACTERS = 0.25  # and as much of the usual share again


def is_known(
    shares: Shares, usual: Shares, fit: Callable[[], NDArray[np.bool_]]
) -> NDArray[np.bool_]:
    """`shares` is texts x 3, and `usual` is what a text like those of training would have.

    Misspelt words look like foreign ones, so a text that is known only by its letters must also
    `fit` one of the answers.
    """
    words, pairs, characters = shares.T
    known = (words > FEWEST_WORDS * usual[0]) | (pairs > FEWEST_PAIRS)
    if known.all():
        return known
    return known | (characters > FEWEST_CHARACTERS * (1 + usual[2])) & fit()


def usual_share(counts: NDArray[Any], total: Any) -> float:
    """Good and Turing's estimate for new text, from the kept features' part of `total` uses."""
    return float(counts[counts > 1].sum() / max(total, 1))
