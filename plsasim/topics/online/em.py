"""EM on one mini-batch, with all that was learnt before as fixed offsets to the terms' counters."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.parts import Parts
from plsasim.topics.guidance import SEED_SHARE, DocumentGuide
from plsasim.topics.online.schedule import Pace
from plsasim.topics.online.table import Table
from plsasim.topics.problem import Documents, Problem, Settings, row_sums
from plsasim.topics.regularizers import TrainingState, summed_offsets
from plsasim.topics.rows import Counters, Rows, new_counters
from plsasim.topics.start import first_counters

FOLD_IN_STEPS = 3
RELAXATION = 2.1
MOST_SMALLNESS = 2  # the mean topic's size over a topic's, as far as balancing goes
# PLSA's E-step needs it too, or a term could never enter a topic that has lost it.
LEAST_BETA = 0.045
HIDDEN_BETA_SHARE = 0.1  # so that a new subject settles in a topic that is on show
# In tokens. The old counters hold nothing of this mini-batch, so terms hold out less than in `fit`.
DOCUMENTS_HOLD_OUT = 1.5
TERMS_HOLD_OUT = 0.6


def narrowed(matrix: csr_matrix) -> tuple[csr_matrix, NDArray[np.intp]]:
    """The columns that are not empty, and their numbers."""
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    columns = np.flatnonzero(used)
    if len(columns) == len(used):
        return matrix, columns
    place = np.empty(len(used), np.int32)
    place[columns] = np.arange(len(columns))
    cells = matrix.data, place[matrix.indices], matrix.indptr
    return csr_matrix(cells, (matrix.shape[0], len(columns))), columns


class Source(NamedTuple):
    """What is known of one kind of token."""

    table: Table
    n_used: int  # terms that have ever occurred
    hidden: list[int]  # topics


class _Kind:
    """The mini-batch's tokens of one kind, and the counters of their terms."""

    def __init__(self, source: Source, cells: Documents, settings: Settings, pace: Pace) -> None:
        table, n_used, hidden = source
        self.table, self.pace = table, pace
        self.beta = np.full(settings.n_topics, max(settings.beta, LEAST_BETA))
        self.totals = table.sizes + self.beta * n_used
        self.beta[hidden] *= HIDDEN_BETA_SHARE * self.totals[hidden] / self.totals.max()
        self.matrix, self.places = narrowed(cells.counts)
        weighted = self.matrix if cells.boosted is None else narrowed(cells.weighted())[0]
        self.by_document, self.by_term = (
            Rows(each, settings.n_topics, settings.n_threads)
            for each in (weighted, self.matrix.tocsc())
        )
        self.offsets, self.counters = (
            new_counters(len(self.places), settings.n_topics) for _ in range(2)
        )
        np.take(table.rows, self.places, axis=0, out=self.offsets, mode="clip")
        np.add(self.offsets, table.padded(self.beta), out=self.counters)
        self.others = np.maximum(self.totals - table.sums(self.counters), 0)

    @property
    def scales(self) -> NDArray[np.float64]:
        smallness = self.totals.sum() / len(self.totals) / self.totals
        return np.minimum(smallness, MOST_SMALLNESS) ** self.pace.balancing / self.totals

    def start_from(self, counters: Counters) -> None:
        self.counters += counters
        self.totals = self.totals + self.table.sums(counters)

    def recount(self, documents: Counters, **options: Any) -> None:
        options["other_prior"] = self.beta
        self.by_document.update(documents, self.counters, self.scales, **options)

    def vote(self, documents: Counters, **options: Any) -> None:
        options["own_prior"] = self.beta
        done = self.by_term.update(self.counters, documents, self.scales, **options)
        self.totals = done.totals + self.others


class MiniBatch:
    """`sources` are the text's, and then the modalities'."""

    def __init__(
        self,
        documents: Documents,
        problem: Problem,
        sources: Sequence[Source],
        settings: Settings,
        alpha: NDArray[np.float64],
        pace: Pace,
        iteration: int,
    ) -> None:
        self.documents, self.problem, self.settings = documents, problem, settings
        if documents.guidance is not None:  # named topics are as large as their subjects
            pace = pace._replace(balancing=0)
        self.alpha, self.pace, self.iteration = alpha, pace, iteration
        kinds = documents, *map(Documents, documents.modalities)
        self.kinds = [
            _Kind(source, cells, settings, pace)
            for source, cells in zip(sources, kinds, strict=True)
            if cells.counts.nnz
        ]
        self.lengths = row_sums(documents.counts)
        self.counters = new_counters(len(self.lengths), settings.n_topics)  # n_td + alpha
        self.counters[:, : len(alpha)] = self.lengths[:, None] / len(alpha) + alpha
        self.emptied = np.zeros(len(self.lengths), np.uint8)
        guides = [] if documents.guidance is None else [DocumentGuide(documents.guidance)]
        self.regularizers = [*settings.regularizers, *guides]
        text = self.kinds[0]
        self.terms = [problem.terms[c] for c in text.places.tolist()] if self.regularizers else []

    def learn(self, rng: np.random.Generator, *, follows_news: bool) -> None:
        """Add the mini-batch to the tables."""
        settings, text, seeds = self.settings, self.kinds[0], self._seed_offsets()
        if seeds is not None:
            text.offsets += seeds
        if self.pace.is_unformed:
            own = Parts([Documents(text.matrix, guidance=self.documents.guidance)])
            problem = Problem(own, seeds=self.problem.seeds)
            text.start_from(first_counters(problem, settings.n_topics, rng))
        else:  # a plain step first, as the counters have no votes yet to hold out
            if self.documents.guidance is not None:
                text.start_from(self._guided_votes(self.documents.guidance))
            self._recount(n_steps=settings.document_passes or FOLD_IN_STEPS)
            for kind in self.kinds:
                kind.vote(self.counters, offsets=kind.offsets)
        voting = {"other_prior": self.alpha, "held_out": TERMS_HOLD_OUT * settings.is_lda}
        relaxation = RELAXATION if settings.is_lda else 1
        for i in range(min(self.pace.n_iterations, settings.max_iter)):
            for kind in self.kinds if i else ():
                kind.vote(self.counters, offsets=kind.offsets, relaxation=relaxation, **voting)
            self._recount(DOCUMENTS_HOLD_OUT * settings.is_lda, relaxation=relaxation if i else 1)
        for kind in self.kinds:
            kind.vote(self.counters, offsets=seeds if kind is text else None, **voting)
            kind.counters -= kind.table.padded(kind.beta)
            spread = np.diff(kind.by_term.indptr) if follows_news and kind is text else None
            is_whole = len(kind.places) == len(kind.table.rows)
            kind.table.add(
                slice(None) if is_whole else kind.places, kind.counters, self.pace, spread
            )

    def _recount(self, held_out: float = 0, **options: Any) -> None:
        text, *others = self.kinds
        common = {"own_prior": self.alpha, "held_out": held_out}
        offsets = self._document_offsets()
        for kind in others:  # their votes join the text's as offsets
            kind.recount(self.counters, out=(votes := new_counters(*self.counters.shape)), **common)
            votes -= text.table.padded(self.alpha)
            offsets = votes if offsets is None else np.add(votes, offsets, out=votes)
        text.recount(self.counters, offsets=offsets, emptied=self.emptied, **common, **options)

    def _document_offsets(self) -> Counters | None:
        if not self.regularizers:
            return None
        text = self.kinds[0]
        state = TrainingState(
            self.iteration,
            self.terms,
            text.totals,
            self.lengths,
            self.settings.n_background,
            text.counters,
            lambda: self.counters,
            1 / text.totals,
            len(self.lengths),
        )
        return summed_offsets(self.regularizers, "document", state)

    def _guided_votes(self, guidance: csr_matrix) -> Counters:
        """A start in which named topics have their documents' terms, the new ones too."""
        shares = guidance.multiply(1 / np.maximum(self.lengths, 1e-30)[:, None])
        return self._widened(self.kinds[0].matrix.T @ shares)

    def _seed_offsets(self) -> Counters | None:
        if self.problem.seeds is None:
            return None
        size = SEED_SHARE * self.lengths.sum() / self.settings.n_topics
        return self._widened(self.problem.seeds[self.kinds[0].places] * size)

    def _widened(self, named: csr_matrix) -> Counters:
        counters = new_counters(named.shape[0], self.settings.n_topics)
        counters[:, : named.shape[1]] = named.toarray()
        return counters
