"""Learning LDA's priors from the counters, by Minka's fixed point.

With an alpha for each topic, a few topics come to be expected in every document and soak up the
general words, which leaves the other topics' lists cleaner. With a learnt beta, topics that share
most of their terms are told apart.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

FEWEST_DOCUMENTS = 200
SHORTEST_MEAN_LENGTH = 15  # terms; with fewer, a learnt prior would outvote the words
SAMPLE_CELLS = 100_000  # rows x topics
N_STEPS = 3
# Expected counts are smoother than drawn ones, so the estimate errs upwards.
SHRINKAGE = 0.85
BOUNDS = 1e-3, 0.5


def can_learn(lengths: NDArray[np.float64], n_topics: int) -> bool:
    lengths = lengths[lengths > 0]
    has_text = len(lengths) >= FEWEST_DOCUMENTS and lengths.mean() >= SHORTEST_MEAN_LENGTH
    return bool(has_text and n_topics > 1)


def sampled_documents(lengths: NDArray[np.float64], n_topics: int) -> NDArray[np.intp]:
    """Those to learn alpha from, in rising order."""
    # Shuffled, as a stride through documents that take their subjects in turn would skip some.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(lengths))
    return np.sort(rows[_sample(len(rows), n_topics)])


def learn_alpha(
    counts: NDArray[np.float64], lengths: NDArray[np.float64], alpha: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each topic's alpha, from n_td."""
    counts, present = _as_drawn(counts)
    for _ in range(N_STEPS):
        by_topic = (present * _rise(alpha, counts)).sum(axis=0)
        in_all = _rise(alpha.sum(), lengths).sum()
        alpha = np.clip(alpha * by_topic / max(in_all, 1e-9), *BOUNDS)
    return SHRINKAGE * alpha


def learn_beta(counters: NDArray[np.float32], sizes: NDArray[np.float64], beta: float) -> float:
    """One beta for all terms, from n_wt + beta."""
    counts, present = _as_drawn(counters[_sample(*counters.shape)].astype(float) - beta)
    for _ in range(N_STEPS):
        by_term = (present * _rise(beta, counts)).sum() / len(counts)
        in_all = _rise(beta * len(counters), sizes).sum()
        beta = float(np.clip(beta * by_term / max(in_all, 1e-9), *BOUNDS))
    return SHRINKAGE * beta


def _sample(n_rows: int, n_topics: int) -> slice:
    return slice(0, n_rows, max(1, n_rows // max(SAMPLE_CELLS // n_topics, FEWEST_DOCUMENTS)))


def _as_drawn(means: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Read fractional counts as Poisson means: the mean of a draw that is not 0, and its chance."""
    means = np.maximum(means, 1e-6)
    present = -np.expm1(-means)
    return means / present, present


def _rise(prior: NDArray[np.float64] | float, counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return digamma(prior + counts) - digamma(prior)
