"""One kind of token's counters during `partial_fit`. Only the batch's rows are unpacked."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.kernel.rows import Counters, new_counters, padded_rows
from plsasim.topics.regularizers import Regularizer, TrainingState, summed_offsets
from plsasim.topics.training.engine import DEAD_TOPIC
from plsasim.topics.training.online.schedule import Pace
from plsasim.topics.training.solution import EMPTY_TOPIC

SMALLEST_VOTE = 1e-12
CACHED_CELLS = 2**15
# A term that several documents use far more than the model expects is news. It counts several
# times over, until the model has it at a share of its new rate.
NEWS_DOCUMENTS = 5
NEWS_WEIGHT = 5
NEWS_SHARE = 0.2


class Table:
    """The counters are phi x totals, and hold a floor that stands for the prior.

    Parameters
    ----------
    columns : the batch's terms among the `n_terms` that the model will have
    kept : the share of the old counters that is not forgotten
    floors : before this batch and after it
    """

    def __init__(
        self,
        phi: Counters,
        totals: NDArray[np.float64],
        columns: NDArray[np.intp],
        n_terms: int,
        kept: float,
        floors: tuple[float, float],
    ) -> None:
        self.phi, self.totals, self.columns, self.n_terms = phi, kept * totals, columns, n_terms
        self.old_floor, self.floor = kept * floors[0], floors[1]
        self.rows = new_counters(len(columns), len(totals))  # without the floor
        if len(phi):
            np.take(phi, columns, axis=0, out=self.rows, mode="clip")
            self.rows[columns >= len(phi)] = 0
        self.rows *= self.padded(self.totals)
        self.n_others = len(phi) - np.count_nonzero(columns < len(phi))
        self.others = np.maximum(self.totals - self._exact_sums(), 0) * (self.n_others > 0)
        self.rows -= self.padded(self.old_floor)
        np.maximum(self.rows, 0, out=self.rows)
        self.own = self.sums(self.rows)

    @property
    def sizes(self) -> NDArray[np.float64]:
        """The topics' tokens."""
        return self.own + np.maximum(self.others - self.old_floor * self.n_others, 0)

    def padded(self, by_topic: NDArray[np.float64] | float) -> Counters:
        return padded_rows(len(self.totals), by_topic)

    def sums(self, rows: Counters) -> NDArray[np.float64]:
        """Near enough for EM, and quick."""
        return np.einsum("wt->t", rows)[: len(self.totals)].astype(np.float64)

    def _exact_sums(self) -> NDArray[np.float64]:
        return self.rows.sum(axis=0, dtype=np.float64)[: len(self.totals)]

    def add(
        self,
        places: NDArray[np.intp] | slice,
        votes: Counters,
        pace: Pace,
        n_documents: NDArray[np.integer] | None,
    ) -> None:
        """Blend a mini-batch's votes into some rows. With `n_documents`, news counts more."""
        rows, n_topics = self.rows[places], len(self.totals)
        np.maximum(votes, SMALLEST_VOTE, out=votes)
        old, new = _row_sums(rows), _row_sums(votes[:, :n_topics])
        added = new
        if n_documents is not None:
            due = NEWS_SHARE * new / new.sum() * self.sizes.sum() - old
            added = np.where(n_documents >= NEWS_DOCUMENTS, due.clip(new, NEWS_WEIGHT * new), new)
        np.log(votes, out=votes)
        votes *= np.float32(1 - pace.softening)
        np.exp(votes, out=votes)
        votes[:, n_topics:] = 0
        # The boost moves a term between topics, and leaves its count alone.
        weight = np.maximum(pace.boost * new, added)
        scale = (old + added) / (old + weight)
        votes *= (scale * weight / _row_sums(votes)).astype(np.float32)[:, None]
        self.own -= self.sums(rows)
        rows *= scale.astype(np.float32)[:, None]
        rows += votes
        self.own = np.maximum(self.own + self.sums(rows), 0)
        self.rows[places] = rows

    def finish(self) -> tuple[Counters, NDArray[np.float64]]:
        """The new phi and totals. Forgetting has worn the floor down, so it is made up."""
        lift, n_old = max(self.floor - self.old_floor, 0), len(self.phi)
        floors = lift * self.n_others + self.floor * (self.n_terms - self.n_others)
        totals = self._exact_sums() + self.others + floors
        scales = 1 / np.maximum(totals, DEAD_TOPIC)
        phi = new_counters(self.n_terms, len(totals))
        # Whole blocks of factors, as NumPy takes twice as long to repeat a row.
        step = max(CACHED_CELLS // phi.shape[1], 1)
        factors, lifts = (self.padded(x * scales).repeat(step, 0) for x in (self.totals, lift))
        for start in range(0, n_old, step):
            old = self.phi[start : start + step]
            block = np.multiply(old, factors[: len(old)], out=phi[start : start + len(old)])
            block += lifts[: len(old)]
        phi[n_old:] = self.padded(self.floor * scales)
        self.rows += self.padded(self.floor)
        self.rows *= self.padded(scales)
        phi[self.columns] = self.rows
        return _with_dead_topics_uniform(phi, totals), totals


def regularized(
    phi: Counters,
    totals: NDArray[np.float64],
    floor: float,
    regularizers: tuple[Regularizer, ...],
    now: TrainingState,
    before: tuple[int, NDArray[np.float64]] | None,
    kept: float,
) -> tuple[Counters, NDArray[np.float64]]:
    """Add what the regularisers give `now`, less what is left of what they gave `before`.

    `before` is that iteration, with the topics' tokens then.
    """
    n_topics, change = len(totals), summed_offsets(regularizers, "term", now)
    if before is not None:
        then = replace(now, iteration=before[0], topic_totals=before[1])
        if (given := summed_offsets(regularizers, "term", then)) is not None:
            given *= np.float32(-kept)
            change = given if change is None else change + given
    if change is None:
        return phi, totals
    counters = phi[:, :n_topics]
    counters *= totals.astype(np.float32)
    counters += change[:, :n_topics]
    np.maximum(counters, np.float32(floor), out=counters)
    totals, least = counters.sum(axis=0, dtype=np.float64), EMPTY_TOPIC * now.topic_totals.mean()
    emptied = (totals - floor * len(phi) < least) & (now.topic_totals > least)
    if n_emptied := np.count_nonzero(emptied):
        warnings.warn(
            f"the regularisers emptied {n_emptied} of the topics: lower their strength",
            stacklevel=2,
        )
    counters /= np.maximum(totals, DEAD_TOPIC).astype(np.float32)
    return _with_dead_topics_uniform(phi, totals), totals


def _with_dead_topics_uniform(phi: Counters, totals: NDArray[np.float64]) -> Counters:
    phi[:, np.flatnonzero(totals <= DEAD_TOPIC)] = 1 / max(len(phi), 1)
    return phi


def _row_sums(rows: Counters) -> NDArray[np.float64]:
    return np.einsum("wt->w", rows).astype(np.float64)
