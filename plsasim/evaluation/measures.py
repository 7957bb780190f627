"""The coherence formulas. Each scores one topic from its terms' joint counts.

`joint[i, j]` is the number of windows that hold terms i and j, most probable term first, out of
`total`. A term that the reference lacks has a row of zeros, and never raises a score.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.evaluation.cooccurrence import WHOLE_DOCUMENT

Joint = NDArray[np.int64]

EPSILON = 1e-12  # gensim's


def npmi(joint: Joint, total: int) -> float:
    return float(_npmi_matrix(joint, total)[_above_diagonal(len(joint))].mean())


def c_v(joint: Joint, total: int) -> float:
    # Absent terms would resemble each other, so they stay out of the vectors and score -1.
    present = np.flatnonzero(joint.diagonal())
    vectors = _npmi_matrix(joint[np.ix_(present, present)], total)
    whole = vectors.sum(axis=0)
    norms = np.linalg.norm(vectors, axis=1) * np.linalg.norm(whole)
    cosines = vectors @ whole / np.maximum(norms, EPSILON)
    return float((cosines.sum() - (len(joint) - len(present))) / len(joint))


def umass(joint: Joint, total: int) -> float:
    both, first, second = _pairs(joint / total)
    return float(np.log((both + EPSILON) / np.where(first * second > 0, first, 1)).mean())


def tc_pmi(joint: Joint, total: int) -> float:
    both, first, second = _pairs(joint)
    seen = both > 0
    return float(np.log(both[seen] * total / (first * second)[seen]).sum())


def tc_lcp(joint: Joint, total: int) -> float:
    both, first, _ = _pairs(joint)
    return float(np.log(np.maximum(both, 1) / np.where(first > 0, first, total)).sum())


def _pairs(joint: NDArray[np.number]) -> tuple[NDArray[np.float64], ...]:
    """For each i < j, the counts of both, of i and of j."""
    i, j = _above_diagonal(len(joint))
    counts = np.asarray(joint, np.float64)
    return counts[i, j], counts.diagonal()[i], counts.diagonal()[j]


@lru_cache(maxsize=8)
def _above_diagonal(size: int) -> tuple[NDArray[np.intp], ...]:
    return np.triu_indices(size, 1)


def _npmi_matrix(joint: Joint, total: int) -> NDArray[np.float64]:
    both, alone = joint / total + EPSILON, joint.diagonal() / total
    by_chance = np.outer(alone, alone)
    present = by_chance > 0
    return np.where(present, np.log(both / np.where(present, by_chance, 1)) / -np.log(both), -1)


class Measure(NamedTuple):
    title: str
    formula: Callable[[Joint, int], float]
    window: int = WHOLE_DOCUMENT
    is_sum: bool = False  # over pairs, so it is defined for a fixed number of terms
    dissimilar: bool = False  # scores only terms that share no word


MEASURES = {
    "npmi": Measure("NPMI", npmi, window=10),
    "c_v": Measure("C_V", c_v, window=110),
    "umass": Measure("UMass", umass),
    "tc_pmi": Measure("TC-PMI", tc_pmi, is_sum=True),
    "tc_lcp": Measure("TC-LCP", tc_lcp, is_sum=True),
    "tc_pmi_nsim": Measure("TC-PMI-nSIM", tc_pmi, is_sum=True, dissimilar=True),
}
