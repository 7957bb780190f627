"""EM on one mini-batch, with all that was learnt before as fixed offsets to the terms' counters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.partitions.parts import Parts
from plsasim.topics.inputs.guidance import SEED_SHARE
from plsasim.topics.inputs.training_set import Documents, TrainingSet, narrowed
from plsasim.topics.kernel.rows import Counters, new_counters
from plsasim.topics.results.plan import Plan
from plsasim.topics.settings import Settings
from plsasim.topics.training.online.schedule import Pace
from plsasim.topics.training.online.table import Table
from plsasim.topics.training.shards import Shard, Step, Terms, training_state
from plsasim.topics.training.start import first_counters

FOLD_IN_STEPS = 3
RELAXATION = 2.1
DOCUMENTS_HOLD_OUT = 1.5  # tokens
MOST_SMALLNESS = 2  # the mean topic's size over a topic's, as far as balancing goes
HIDDEN_BETA_SHARE = 0.1  # so that a new subject settles in a topic that is on show


class Memory(NamedTuple):
    """What the model knows as a mini-batch comes."""

    tables: Sequence[Table]  # the text's, and then the modalities'
    n_used: Sequence[int]  # for each, the terms that have ever occurred
    hidden: list[int]  # topics
    alpha: NDArray[np.float64]


class _Kind:
    """The counters of the terms that the mini-batch has, of one kind of token."""

    def __init__(
        self, table: Table, n_used: int, places: NDArray[np.intp], hidden: list[int], plan: Plan
    ) -> None:
        self.table, self.places, self.beta = table, places, np.full(plan.n_topics, plan.beta)
        self.totals = table.sizes + self.beta * n_used
        self.beta[hidden] *= HIDDEN_BETA_SHARE * self.totals[hidden] / self.totals.max()
        self.offsets, self.counters = (new_counters(len(places), plan.n_topics) for _ in range(2))
        np.take(table.rows, places, axis=0, out=self.offsets, mode="clip")
        np.add(self.offsets, table.padded(self.beta), out=self.counters)
        self.others = np.maximum(self.totals - table.sums(self.counters), 0)

    def terms(self, balancing: float) -> Terms:
        smallness = np.minimum(self.totals.mean() / self.totals, MOST_SMALLNESS)
        return Terms(self.counters, smallness**balancing / self.totals, self.beta)

    def start_from(self, counters: Counters) -> None:
        self.counters += counters
        self.totals = self.totals + self.table.sums(counters)


class MiniBatch:
    def __init__(
        self,
        documents: Documents,
        data: TrainingSet,
        memory: Memory,
        settings: Settings,
        plan: Plan,
        pace: Pace,
        iteration: int,
    ) -> None:
        self.data, self.settings, self.plan = data, settings, plan
        if documents.guidance is not None:  # named topics are as large as their subjects
            pace = pace._replace(balancing=0)
        self.alpha, self.pace, self.iteration = memory.alpha, pace, iteration
        self.kinds, matrices = [], []
        given = documents.counts, *documents.modalities
        for matrix, table, n_used in zip(given, memory.tables, memory.n_used, strict=True):
            if matrix.nnz:
                own, places = narrowed(matrix)
                self.kinds.append(_Kind(table, n_used, places, memory.hidden, plan))
                matrices.append(own)
        boosted = None if documents.boosted is None else narrowed(documents.boosted)[0]
        self.documents = Documents(matrices[0], boosted, documents.guidance, matrices[1:])
        self.shard = Shard(self.documents, 0, settings, self.alpha, is_classic=False)
        self.terms = [data.terms[p] for p in self.kinds[0].places] if settings.regularizers else []

    def learn(self, rng: np.random.Generator, *, follows_news: bool) -> None:
        """Add the mini-batch to the tables."""
        settings, text, seeds = self.settings, self.kinds[0], self._seed_offsets()
        if seeds is not None:
            text.offsets += seeds
        if self.pace.is_unformed:
            own = TrainingSet(Parts([self.documents]), seeds=self.data.seeds)
            text.start_from(first_counters(own, self.plan, settings, rng))
        else:  # a plain step first, as the counters have no votes yet to hold out
            if self.documents.guidance is not None:
                text.start_from(self._guided_votes(self.documents.guidance))
            self._recount(n_passes=settings.document_passes or FOLD_IN_STEPS)
            self._vote(0, [kind.offsets for kind in self.kinds])
        relaxation, held_out = RELAXATION if settings.is_lda else 1, self.plan.held_out
        for i in range(min(self.pace.n_iterations, settings.max_iter)):
            if i:
                self._vote(held_out, [kind.offsets for kind in self.kinds], relaxation)
            self._recount(
                documents_hold_out=DOCUMENTS_HOLD_OUT * settings.is_lda,
                relaxation=relaxation if i else 1,
            )
        self._vote(held_out, [seeds, *(None for _ in self.kinds[1:])])
        for kind in self.kinds:
            kind.counters -= kind.table.padded(kind.beta)
            is_news = follows_news and kind is text
            spread = np.diff(self.shard.by_term[0].indptr) if is_news else None
            is_whole = len(kind.places) == len(kind.table.rows)
            kind.table.add(
                slice(None) if is_whole else kind.places, kind.counters, self.pace, spread
            )

    def _step(self, **options: Any) -> Step:
        terms = [kind.terms(self.pace.balancing) for kind in self.kinds]
        return Step(self.iteration, terms, self.kinds[0].totals, self.alpha, **options)

    def _recount(self, **options: Any) -> None:
        step = self._step(**options)
        state = training_state(step, self.terms, self.settings, len(self.shard))
        self.shard.update(step, self.settings, replace(state, _scales=1 / step.topic_totals))

    def _vote(self, held_out: float, offsets: list[Counters | None], relaxation: float = 1) -> None:
        step, voters = self._step(terms_hold_out=(held_out, held_out)), self.shard.counters
        for number, (kind, own) in enumerate(zip(self.kinds, offsets, strict=True)):
            totals = self.shard.vote(number, voters, step, offsets=own, relaxation=relaxation)
            kind.totals = totals + kind.others

    def _guided_votes(self, guidance: csr_matrix) -> Counters:
        """A start in which named topics have their documents' terms, the new ones too."""
        shares = guidance.multiply(1 / np.maximum(self.shard.lengths, 1e-30)[:, None])
        return self._widened(self.documents.counts.T @ shares)

    def _seed_offsets(self) -> Counters | None:
        if self.data.seeds is None:
            return None
        size = SEED_SHARE * self.shard.lengths.sum() / self.settings.n_topics
        return self._widened(self.data.seeds[self.kinds[0].places] * size)

    def _widened(self, named: csr_matrix) -> Counters:
        counters = new_counters(named.shape[0], self.settings.n_topics)
        counters[:, : named.shape[1]] = named.toarray()
        return counters
