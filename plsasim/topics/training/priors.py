"""Learning LDA's alpha from the counters, by Minka's fixed point.

With an alpha for each topic, a few topics come to be expected in every document and soak up the
general words, which leaves the other topics' lists cleaner.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

SAMPLE_CELLS, FEWEST_SAMPLED = 20_000, 300  # documents x topics; documents
N_STEPS = 3
BOUNDS = 1e-3, 0.5


def sampled_documents(lengths: NDArray[np.float64], n_topics: int) -> NDArray[np.intp]:
    """Those to learn alpha from, in rising order."""
    filled, wanted = np.flatnonzero(lengths), max(SAMPLE_CELLS // n_topics, FEWEST_SAMPLED)
    return np.sort(np.random.default_rng(0).choice(filled, min(wanted, len(filled)), replace=False))


def learn_alpha(
    counts: NDArray[np.float64], lengths: NDArray[np.float64], alpha: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each topic's alpha, from n_td."""
    # Overshooting leaves more in the counters than the documents have.
    means = np.maximum(counts * (lengths / np.maximum(counts.sum(axis=1), 1e-20))[:, None], 1e-6)
    # Read as Poisson means, they give the chance of a count above 0, and then its mean.
    present = -np.expm1(-means)
    for _ in range(N_STEPS):
        by_topic = (present * (digamma(alpha + means / present) - digamma(alpha))).sum(axis=0)
        in_all = (digamma(alpha.sum() + lengths) - digamma(alpha.sum())).sum()
        alpha = np.clip(alpha * by_topic / max(in_all, 1e-9), *BOUNDS)
    return alpha
