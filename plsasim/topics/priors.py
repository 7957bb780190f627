"""Learning each topic's prior from the documents.

A few topics then come to be expected in every document and soak up the general words,
which leaves the other topics' lists cleaner.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

FEWEST_DOCUMENTS = 200
SHORTEST_MEAN_LENGTH = 15  # terms; with fewer, a learnt prior would outvote the words
SAMPLE_CELLS = 200_000  # documents x topics
N_STEPS = 3
# Expected counts are smoother than drawn ones, so the estimate errs upwards.
SHRINKAGE = 0.85
BOUNDS = 1e-3, 0.5


def can_learn(lengths: NDArray[np.float64]) -> bool:
    return len(lengths) >= FEWEST_DOCUMENTS and bool(lengths.mean() >= SHORTEST_MEAN_LENGTH)


def learn_alpha(
    counters: NDArray[np.float32], lengths: NDArray[np.float64], alpha: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Minka's fixed point for a Dirichlet prior, from n_td + alpha.

    A fractional count is read as a Poisson mean: 0 with probability exp(-count), and else the
    mean of the rest.
    """
    step = max(1, len(lengths) // max(SAMPLE_CELLS // len(alpha), FEWEST_DOCUMENTS))
    counts, lengths = np.maximum(counters[::step] - alpha, 1e-6), lengths[::step]
    present = -np.expm1(-counts)
    counts /= present
    for _ in range(N_STEPS):
        by_topic = (present * (digamma(alpha + counts) - digamma(alpha))).sum(axis=0)
        in_all = (digamma(lengths + alpha.sum()) - digamma(alpha.sum())).sum()
        alpha = np.clip(alpha * by_topic / max(in_all, 1e-9), *BOUNDS)
    return SHRINKAGE * alpha
