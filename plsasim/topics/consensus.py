"""A start from the topics that several short fits agree on.

One fit's themes depend on its luck. With topics to spare, each short fit finds most of the real
ones, and those that recur outweigh the accidents when all are merged down to the number wanted.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.rows import Counters


def merged_topics(
    phis: Sequence[Counters], sizes: Sequence[NDArray[np.float64]], n_topics: int
) -> NDArray[np.float32]:
    """Topics x terms weights, by Ward's clustering under the Hellinger distance.

    The fits' tables are overwritten.
    """
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform
    from threadpoolctl import threadpool_limits

    roots = [np.sqrt(phi, out=phi)[:, : len(own)] for phi, own in zip(phis, sizes, strict=True)]
    with threadpool_limits(1, "blas"):  # its threads spin as they wait for each other
        overlaps = np.block([[one.T @ other for other in roots] for one in roots])
    distances = squareform(np.sqrt(np.maximum(1 - overlaps, 0)), checks=False)
    groups = np.arange(len(overlaps))
    steps = linkage(distances, "ward")[: len(groups) - n_topics, :2]
    for new, pair in enumerate(steps, len(groups)):
        groups[np.isin(groups, pair)] = new
    merged = np.zeros((n_topics, len(phis[0])), np.float32)
    topics = (topic for root in roots for topic in root.T)
    numbers = np.unique(groups, return_inverse=True)[1]
    for number, size, root in zip(numbers, np.concatenate(sizes).tolist(), topics, strict=True):
        merged[number] += size * root**2
    return merged
