"""Reading topics out of the engine, and warning of what went wrong with them."""

import warnings
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.aligned import padded
from plsasim._base.storage.file_format import State, stored_array
from plsasim.topics.inputs.training_set import Documents, row_sums
from plsasim.topics.kernel.rows import Counters, aligned, copied
from plsasim.topics.regularizers import never_started
from plsasim.topics.results.inference import normalized, warn_of_emptied
from plsasim.topics.training.contrast import add_contrast
from plsasim.topics.training.engine import Engine, Modality

EMPTY_TOPIC = 1e-5  # of the mean size
CELLS_IN_CACHE = 2**16


class Solution(NamedTuple):
    phi: Counters
    alpha: NDArray[np.float64]
    modalities: list[NDArray[np.float64]]  # topics x values
    theta: NDArray[np.float64] | None  # of the training rows, for WNTM
    n_iter: int
    history: list[tuple[int, float]]  # (iteration, perplexity of the training counts)

    def reordered(self, order: NDArray[np.intp]) -> "Solution":
        """With its topics in this order. `phi` changes in place."""
        for rows in np.array_split(self.phi, 1 + self.phi.size // CELLS_IN_CACHE):
            rows[:, : len(order)] = np.take(rows, order, axis=1, mode="wrap")
        return self._replace(
            alpha=self.alpha[order],
            modalities=[components[order] for components in self.modalities],
            theta=None if self.theta is None else self.theta[:, order],
        )

    @classmethod
    def from_state(cls, state: State, n_terms: int, n_topics: int) -> "Solution":
        """From `_asdict()`, which may have been through a checkpoint."""
        stored_array(state, "alpha", np.float64, (n_topics,))
        phi = aligned(stored_array(state, "phi", np.float32, (n_terms, padded(n_topics))))
        history = [(int(iteration), float(value)) for iteration, value in state["history"]]
        checked: State = {"phi": phi if phi.flags.writeable else copied(phi), "history": history}
        return cls(**state | checked)


def read_solution(engine: Engine, history: list[tuple[int, float]]) -> Solution:
    settings, plan, theta = engine.settings, engine.plan, None
    if settings.algorithm == "wntm":
        theta = normalized(engine.documents()[:, : settings.n_topics])
    sizes = engine.text.sizes
    empty: list[int] = []
    if settings.regularizers:
        usual_size = engine.lengths.sum() / len(sizes)
        empty = np.flatnonzero(engine.text.sizes < EMPTY_TOPIC * usual_size).tolist()
        _warn_of_regularizers(engine, empty)
        warn_of_emptied(sum(engine.hosts.call("n_emptied")), len(engine.lengths))
    if engine.data.start is not None:
        _warn_of_twins(engine.text)
    phi, sizes = engine.text.into_phi(plan.final_beta), sizes / sizes.sum()
    if plan.contrast:
        add_contrast(phi, sizes, plan.contrast)
        phi[:, empty] = 1 / len(phi)
    return Solution(
        phi,
        engine.alpha,
        [normalized(other.into_phi(plan.final_beta)[:, : len(sizes)].T) for other in engine.others],
        theta,
        engine.iteration,
        history,
    )


def _warn_of_twins(text: Modality) -> None:
    order = np.argsort(text.totals, kind="stable")
    for one, other in pairwise(order.tolist()):
        if text.totals[one] != text.totals[other]:
            continue
        counters = text.counters[:, one]
        if np.array_equal(counters, text.counters[:, other]) and np.ptp(counters):
            warnings.warn(
                f"topics {one} and {other} are the same, as EM cannot part topics that start "
                "alike: give each row of start its own weights, if only random ones",
                stacklevel=2,
            )
            return


def _warn_of_regularizers(engine: Engine, empty: list[int]) -> None:
    text, n_iter = engine.text, engine.iteration
    faults = [
        f"{regularizer!r} never acted, as training ended after {n_iter} iterations: raise max_iter"
        for regularizer in never_started(engine.settings.regularizers, n_iter)
    ]
    if empty:
        faults.append(
            f"the regularisers emptied {len(empty)} of the topics, which now give every term the "
            f"same probability: {str(empty[:20])[1:-1]}. Lower their strength"
        )
    else:
        kept = np.asarray(text.counters[:, : len(text.sizes)].any(axis=1))
        if not kept.all() and (n_bare := sum(engine.data.parts.map(partial(_n_bare, kept)))):
            faults.append(
                f"the regularisers took every term of {n_bare:,} documents out of all topics, so "
                "those get equal shares. Lower their strength, or use LDA"
            )
    for fault in faults:
        warnings.warn(fault, stacklevel=2)


def _n_bare(kept: NDArray[np.bool_], part: Documents) -> int:
    return int(np.count_nonzero((part.counts @ kept == 0) & (row_sums(part.counts) > 0)))
