"""Trading a little likelihood for topics that are easier to tell apart.

The likeliest topics all list the collection's general words. Near the optimum, a small shift
towards each topic's own terms changes the lists in proportion to its size, and the likelihood only
by its square.
"""

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.rows import Counters

# A term this probable gets half of the shift. Rare ones get next to none: nobody reads them,
# and most of the cost would be theirs.
HALF_SHIFTED = 2e-3
LEAST_SHIFTED = HALF_SHIFTED / 100
# Where a shift costs less than this, topics are distinct already, and it is not scaled up further.
SMALLEST_VARIANCE = 0.16


def add_contrast(phi: Counters, sizes: NDArray[np.float64], contrast: float) -> None:
    """Weight p(term | topic) by a power of p(topic | term), in place.

    The power is such that the topics move by about `contrast` nats a token, or less.
    """
    n_topics = len(sizes)
    terms, topics = np.nonzero(phi[:, :n_topics] > LEAST_SHIFTED)

    def by_topic(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(topics, values, n_topics)

    p = phi[terms, topics].astype(float)
    overall = np.einsum("wt,t->w", phi[:, :n_topics], sizes.astype(np.float32))
    own = np.log(p / np.maximum(overall[terms], 1e-30))
    weight = p / (p + HALF_SHIFTED)
    centres = by_topic(p * weight**2 * own) / np.maximum(by_topic(p * weight**2), 1e-30)
    shift = weight * (own - centres[topics])
    variance = (sizes * (by_topic(p * shift**2) - by_topic(p * shift) ** 2)).sum()
    shifted = p * np.exp(np.sqrt(2 * contrast / max(variance, SMALLEST_VARIANCE)) * shift)
    phi[terms, topics] = shifted
    phi[:, :n_topics] /= (1 + by_topic(shifted - p)).astype(np.float32)
