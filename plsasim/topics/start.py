"""Where EM starts: random counters, with each topic leaning towards one document.

From noise alone, EM spends its first ten iterations breaking the symmetry, and often gives one
theme two topics while another gets none.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from plsasim.topics.inference import normalized
from plsasim.topics.problem import Problem
from plsasim.topics.rows import Counters, new_counters

LEANING = 0.3  # the weight of a topic's document, against 1 for its noise
NAMED_LEANING = 1.0
SAMPLE_PER_TOPIC = 4
SMALLEST_SAMPLE = 200
LARGEST_SAMPLE = 500  # choosing takes its square for each topic


def first_counters(problem: Problem, n_topics: int, rng: np.random.Generator) -> Counters:
    """n_wt, with each term's count spread over the topics."""
    lengths, term_counts = problem.census.lengths, problem.census.margins[0].totals
    counters = new_counters(len(term_counts), n_topics)
    rng.random(out=counters, dtype=np.float32)
    counters += 1e-3
    counters[:, n_topics:] = 0
    # A named topic leans towards all of its documents at once.
    named = problem.named_profiles()
    varied = _varied_documents(problem, named, n_topics - named.shape[0], rng)
    profiles = vstack([named, varied], "csr")
    cells, sizes = profiles.tocoo(), np.ravel(profiles.sum(axis=1))
    lift = cells.data / sizes[cells.row] * lengths.sum() / term_counts[cells.col]
    leaning = np.where(cells.row < named.shape[0], NAMED_LEANING, LEANING)
    counters[cells.col, cells.row] += leaning / 2 * lift  # the noise has mean 1/2
    counters *= (term_counts / np.einsum("wt->w", counters)).astype(np.float32)[:, None]
    return counters


def given_counters(
    topics: NDArray[np.floating], n_tokens: float, sizes: NDArray[np.float64] | None = None
) -> Counters:
    """n_wt for topics x terms weights. Without `sizes`, the topics are equal in size."""
    counters, shares = new_counters(topics.shape[1], len(topics)), normalized(topics).T
    shares *= n_tokens / len(topics) if sizes is None else n_tokens * sizes
    counters[:, : len(topics)] = shares
    return counters


def _varied_documents(
    problem: Problem, taken: csr_matrix, n_topics: int, rng: np.random.Generator
) -> csr_matrix:
    """From a sample, take one by one the document most like those that none so far resembles."""
    lengths, term_counts = problem.census.lengths, problem.census.margins[0].totals
    n_filled = int(np.count_nonzero(lengths))
    size = min(max(SAMPLE_PER_TOPIC * n_topics, SMALLEST_SAMPLE), LARGEST_SAMPLE)
    size = min(max(size, n_topics), n_filled)
    sample = rng.choice(len(lengths), size, replace=False, p=lengths / lengths.sum())
    counts = problem.rows(sample)
    if size <= n_topics:
        return counts
    vectors = vstack([counts, taken], "csr")
    rarity = np.log1p(lengths.sum() / term_counts[vectors.indices] / lengths[sample].mean())
    vectors.data = (np.sqrt(vectors.data) * rarity).astype(np.float32)
    similarity = (vectors @ vectors.T).toarray()
    norms = np.sqrt(similarity.diagonal()) + 1e-20
    similarity /= np.outer(norms, norms)
    np.fill_diagonal(similarity, 0)  # or an outlier would win by resembling itself
    covered = similarity[size:, :size].max(axis=0, initial=0)
    similarity = np.maximum(similarity[:size, :size] - covered, 0)
    chosen: list[int] = []
    for _ in range(n_topics):
        gains = np.einsum("ij->i", similarity)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        similarity[:, best] = 0
        similarity -= similarity[best].copy()
        np.maximum(similarity, 0, out=similarity)
    return counts[chosen]
