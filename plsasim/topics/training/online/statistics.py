"""Carrying a model's sizes, strays and boosts over a batch, without its earlier documents."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.kernel.rows import Counters, aligned
from plsasim.topics.results.inference import Inference
from plsasim.topics.results.plan import Plan
from plsasim.topics.results.topics import Topics
from plsasim.topics.training.measuring import measure_topics, revised_strays
from plsasim.topics.training.online.batch import Batch


def sizes_and_strays(
    old: Topics,
    n_old: float,
    batch: Batch,
    phi: Counters,
    inference: Inference,
    plan: Plan,
    n_threads: int,
) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """`n_old` is how many tokens the old sizes still stand for."""
    matrix, columns, n_new = batch.matrix, batch.columns, batch.matrix.term_counts.sum()
    strays = old.widened_strays(len(phi))
    if not n_new:
        return old.sizes, strays
    if inference.term_topics is not None:
        inference = replace(inference, term_topics=inference.term_topics[columns])
    sizes, uses = measure_topics(matrix, aligned(phi[columns]), inference, plan, n_threads)
    share = n_new / (n_new + n_old)
    strays = revised_strays(strays, uses, matrix.term_counts, columns, share)
    return share * sizes + (1 - share) * old.sizes, strays


def mean_boosts(old: Topics, batch: Batch, in_batch: NDArray[np.float64]) -> NDArray[np.float32]:
    totals, columns = batch.vocabulary.term_counts, batch.columns
    boosts = np.ones(len(totals), np.float32)
    if old.boosts is not None:
        boosts[: len(old.boosts)] = old.boosts
    news = batch.matrix.term_counts / np.maximum(totals[columns], 1e-30)
    boosts[columns] += news * (in_batch - boosts[columns])
    return boosts
