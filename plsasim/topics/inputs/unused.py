"""Counts whose columns are mostly zeros, as those of hashed words are.

LDA's prior on so many terms would outweigh the text, and one topic would take all of it.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.inputs.training_set import Documents, TrainingSet
from plsasim.topics.kernel.rows import Counters, new_counters
from plsasim.topics.regularizers import BUILT_IN
from plsasim.topics.settings import Settings

UNUSED_SHARE = 0.01  # of a topic, at most, for all of those terms together


def without_unused(
    problem: TrainingSet, settings: Settings
) -> tuple[TrainingSet, NDArray[np.bool_]]:
    """The problem to train on, and which columns it has."""
    used = problem.summary.margins[0].n_cells > 0
    # A user's regulariser may count on the user's columns.
    built_in = all(type(each) in BUILT_IN for each in settings.regularizers)
    if not (settings.is_lda and built_in and used.mean() < 0.5):
        return problem, np.ones_like(used)
    return replace(
        problem,
        parts=problem.parts.derive(partial(_narrowed, used), memory=settings.counts_memory),
        terms=[term for term, kept in zip(problem.terms, used, strict=False) if kept],
        seeds=None if problem.seeds is None else problem.seeds[used],
        start=None if problem.start is None else problem.start[:, used],
    ), used


def with_unused(phi: Counters, n_topics: int, used: NDArray[np.bool_]) -> Counters:
    """An unused term comes last, and is as likely in one topic as in another."""
    if not (n_unused := len(used) - len(phi)):
        return phi
    each = min(float(phi[:, :n_topics].min()) / 2, UNUSED_SHARE / n_unused)
    whole = new_counters(len(used), n_topics)
    whole[:, :n_topics] = each
    whole[used] = phi * (1 - each * n_unused)
    return whole


def _narrowed(used: NDArray[np.bool_], part: Documents) -> Documents:
    boosted = None if part.boosted is None else part.boosted[:, used]
    return part._replace(counts=part.counts[:, used], boosted=boosted)
