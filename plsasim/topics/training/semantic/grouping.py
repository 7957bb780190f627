"""Dividing texts into groups along the graph of their nearest neighbours."""

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.aligned import zero_rows
from plsasim._kernels.ward import join_groups
from plsasim.semantics.graph import find_neighbours, link
from plsasim.semantics.space import Vectors
from plsasim.semantics.spheres import Groups, k_means, sums_of, unit
from plsasim.semantics.table import kernel
from plsasim.topics.kernel.rows import Rows
from plsasim.topics.results.plan import SemanticPlan

SMOOTHED_DIM = 64
# A text keeps a little of its own place, which says how unlinked parts of the graph relate.
OWN_DIM, OWN_STEPS = 16, 4  # after so many steps, it weighs as much as the smoothed place
FINE_STEPS, FINAL_STEPS = 3, 10  # of k-means


def smoothed(
    points: Vectors, plan: SemanticPlan, rng: np.random.Generator, n_threads: int
) -> Vectors:
    """The first coordinates of each text, averaged again and again with its neighbours'."""
    table = zero_rows(len(points), SMOOTHED_DIM)
    # With one variance on every axis, the graph alone decides which fade. The largest may be
    # a matter of form, such as a set opening.
    spreads = points[:, :SMOOTHED_DIM].std(axis=0)
    table[:] = unit(points[:, :SMOOTHED_DIM] / (spreads + 0.01 * spreads[0] + 1e-20))
    neighbours = find_neighbours(unit(points), plan.n_neighbours, plan.n_candidates, rng, n_threads)
    links = Rows(link(neighbours), SMOOTHED_DIM, n_threads)
    for _ in range(plan.n_smoothing_steps):
        kernel.normalise_rows(table := links.times(table), n_threads)
    own = unit(points[:, :OWN_DIM]) * (OWN_STEPS / plan.n_smoothing_steps)
    return unit(np.hstack([table, own]))


def find_groups(
    points: Vectors,
    weights: NDArray[np.float32],
    known: Groups,
    n_groups: int,
    plan: SemanticPlan,
    rng: np.random.Generator,
    n_threads: int,
) -> Groups:
    """Many small groups are joined into `n_groups`, which hardly depends on how they began.

    `known` has -1, or the group that a text must be in. Those are the first, and none is empty.
    """
    n_known, free = int(known.max()) + 1, np.flatnonzero(known < 0)
    if not len(free):
        return known
    starts = points[rng.choice(free, min(plan.n_fine_groups, len(free)), replace=False)]
    fine = k_means(points[free], starts, FINE_STEPS, n_threads)
    groups = known.copy()
    groups[free] = n_known + np.unique(fine, return_inverse=True)[1]
    sums = sums_of(points, groups, groups.max() + 1, weights).astype(float)
    hosts = join_groups(sums @ sums.T, n_known, min(n_groups, len(sums)))
    groups = np.unique(hosts, return_inverse=True)[1][groups]
    centres = unit(sums_of(points, groups, groups.max() + 1, weights))
    return k_means(points, centres, FINAL_STEPS, n_threads, weights, known)
