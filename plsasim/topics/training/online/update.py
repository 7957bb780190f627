"""`partial_fit`: from the model as it was and a batch, to a new state. The old one stays whole."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.progress import progress
from plsasim.semantics.space import Space
from plsasim.text.corpus import Corpus
from plsasim.topics.inputs.capacity import check_capacity
from plsasim.topics.inputs.guidance import guide
from plsasim.topics.inputs.reading import Input, Metadata, read_input
from plsasim.topics.inputs.training_set import Size, TrainingSet
from plsasim.topics.inputs.weighting import training_set
from plsasim.topics.kernel.rows import Counters, new_counters
from plsasim.topics.regularizers import TrainingState
from plsasim.topics.results.curation import Curation
from plsasim.topics.results.inference import Inference, normalized, warn_of_emptied
from plsasim.topics.results.online_state import OnlineState
from plsasim.topics.results.plan import Plan, SemanticPlan
from plsasim.topics.results.state import ModalityTopics, ModelState
from plsasim.topics.results.topics import Topics
from plsasim.topics.results.waiting import WaitingCounts
from plsasim.topics.settings import Settings
from plsasim.topics.training.batch import background_names, inference_of
from plsasim.topics.training.engine import DEAD_TOPIC, check_memory
from plsasim.topics.training.online.batch import Batch, read_batch
from plsasim.topics.training.online.by_meaning import update_by_meaning
from plsasim.topics.training.online.mini_batch import Memory, MiniBatch
from plsasim.topics.training.online.naming import Tags, name_topics, present_seeds, read_tags
from plsasim.topics.training.online.schedule import (
    FIT_EXPERIENCE,
    USUAL_LENGTH,
    experience_of,
    kept_share,
    mini_batches,
)
from plsasim.topics.training.online.statistics import mean_boosts, sizes_and_strays
from plsasim.topics.training.online.table import Table, regularized
from plsasim.topics.training.planning import make_plan, make_semantic_plan, with_algorithm

WNTM_LINKS = 20  # for each token, where an older file does not say


def partial_fit(
    X: Any, metadata: Metadata, settings: Settings, state: ModelState | None
) -> ModelState | None:
    """`state` is None before any training. A batch of no documents changes nothing."""
    if state is not None and state.placement and not state.placement.n_texts.any():
        state = None  # it has seen no text, from which to choose the algorithm and the language
    if state is not None:
        n_topics, algorithm = state.curation.trained.n_topics, state.algorithm
        if settings.algorithm == "auto":
            settings = replace(settings, algorithm=algorithm)
            settings.check_algorithm("an encoder" if settings.encoder else "")
        pair = {algorithm, settings.algorithm}
        is_same = len(pair) == 1 or pair == {"lda", "plsa"}
        if n_topics != settings.n_topics or not is_same:
            raise ValueError(
                f"this model has {n_topics} topics from algorithm={algorithm!r}, which "
                "partial_fit cannot change: restore n_topics and algorithm, or call fit"
            )
        if state.mergers:  # boosted counts and real ones must not be added up
            phrases = replace(settings.phrases, as_published=state.topics.boosts is None)
            settings = replace(settings, phrases=phrases)
    given = read_input(X, metadata, settings, state)
    if not given.n_documents:
        return state
    return _Update(with_algorithm(given, is_online=True), state).run()


class _Update:
    def __init__(self, given: Input, state: ModelState | None) -> None:
        self.given, self.settings, self.is_first = given, given.settings, state is None
        self.mode = self.settings.phrases.mode if isinstance(given.documents, Corpus) else None
        self.plan = make_plan(self.settings, Size(0, 0, 0, 0), self.mode, "online")
        self.trained = state or self._untrained()
        self.topics = self.trained.curation.trained
        self.stream = self.trained.stream or self._first_stream()
        is_own = self.settings.alpha is None  # which `fit` may have learnt
        self.alpha = np.full(
            self.plan.n_topics, self.trained.inference.prior if is_own else self.plan.alpha, float
        )

    def run(self) -> ModelState:
        batch = read_batch(self.given, self.trained, self.stream, is_first=self.is_first)
        check_memory(len(batch.vocabulary.terms), self.settings)
        if self.is_first:  # later batches may bring what this one lacks
            check_capacity(batch.matrix, self.settings, refuse=False)
        n_documents = self.trained.n_documents + self.given.n_documents
        n_terms = len(batch.vocabulary.terms)
        plan: Plan | SemanticPlan
        if self.settings.algorithm == "semantic":
            known = self.trained.placement
            space = known.space if known else Space.empty(*self.given.texts)
            plan = make_semantic_plan(self.given, space, n_terms, "online")
            state = update_by_meaning(self.given, batch, plan)
        else:
            plan, state = self.plan, self._learn(batch)
        plan = replace(plan, reason=self.given.reason, n_rows=n_documents, n_terms=n_terms)
        state = replace(state, n_documents=n_documents, plan=plan)
        return state.with_stand_ins() if state.mergers else state

    def _learn(self, batch: Batch) -> ModelState:
        settings, stream, matrix = self.settings, batch.stream, batch.matrix
        n_filled = sum(int(np.count_nonzero(part.getnnz(axis=1))) for part in matrix.parts)
        if matrix.network is not None and not matrix.network.nnz:
            n_filled = 0
        kept = kept_share(stream.n_remembered, n_filled, settings.half_life)
        tags = read_tags(self.trained, self.given)
        tables = self._tables(batch, tags, kept)
        state, topic_of, labels = name_topics(batch.state, self.given, matrix, tables[0].rows, {})
        guidance = guide(matrix, topic_of, present_seeds(batch.seeds, matrix), labels)
        last, boosts = None, np.ones(1)
        if n_filled:
            more = experience_of(n_filled, matrix.term_counts.sum())
            data = training_set(matrix, settings, batch.similar, guidance, [t.matrix for t in tags])
            boosts = boosts if batch.similar is None else data.boosts()
            n_used = [int(np.count_nonzero(batch.vocabulary.term_counts))]
            n_used += [len(own.values) for own in tags]
            hidden = sorted(
                set(range(settings.n_topics)).difference(*state.curation.groups.values())
            )
            last = self._run(data, Memory(tables, n_used, hidden, self.alpha), more)
            stream = replace(
                stream,
                experience=stream.experience + more,
                n_remembered=kept * stream.n_remembered + n_filled,
                tally=stream.tally.faded(kept),
            )
        elif len(batch.vocabulary.terms) == len(self.topics.terms):
            return replace(state, stream=stream)
        n_iter = last.iteration + 1 if last else state.n_iter
        inference = self._inference(tables[0], n_iter)
        (phi, totals), *others = (table.finish() for table in tables)
        if last and settings.regularizers:
            phi, totals = self._regularized(phi, totals, batch, last, tables[0].floor, kept)
        topics = self._topics(batch, phi, inference, kept, boosts)
        return replace(
            state,
            curation=replace(state.curation, trained=topics)._usable(),
            inference=inference,
            modalities={
                name: ModalityTopics(own.values, normalized(table[:, : settings.n_topics].T))
                for name, own, (table, _) in zip(state.modalities, tags, others, strict=True)
            },
            n_iter=n_iter,
            stream=replace(
                stream,
                totals=np.array([totals, *(own for _, own in others)]),
                spelling_leads=batch.vocabulary.spelling_leads,
            ),
        )

    def _run(self, data: TrainingSet, memory: Memory, more: float) -> MiniBatch | None:
        """Learn from each mini-batch, and return the last."""
        settings, iteration = self.settings, self.trained.n_iter
        rng = np.random.default_rng([self.stream.seed, iteration])
        n_rows, last, n_done, n_emptied = len(data.summary.lengths), None, 0, 0
        with progress("Updating topics", n_rows, show=settings.show_progress) as report:
            for rows, pace in mini_batches(n_rows, self.stream.experience, more, self.plan, rng):
                if (documents := data.gathered(rows)).counts.nnz:
                    last = MiniBatch(documents, data, memory, settings, self.plan, pace, iteration)
                    last.learn(rng, follows_news=settings.half_life is not None)
                    n_emptied += int(np.count_nonzero(last.shard.emptied))
                    iteration += 1
                report(n_done := n_done + len(rows))
        warn_of_emptied(n_emptied, n_rows)
        return last

    def _topics(
        self,
        batch: Batch,
        phi: Counters,
        inference: Inference,
        kept: float,
        boosts: NDArray[np.float64],
    ) -> Topics:
        old, n_remembered = self.topics, self.stream.n_remembered
        n_old = (
            kept
            * n_remembered
            / max(self.trained.n_documents, n_remembered, 1)
            * old.term_counts.sum()
        )
        sizes, strays = sizes_and_strays(
            old, n_old, batch, phi, inference, self.plan, self.settings.n_threads
        )
        has_boosts = (
            self.mode or old.boosts is not None
        ) and not self.settings.phrases.as_published
        return batch.vocabulary.topics(
            phi, sizes, mean_boosts(old, batch, boosts) if has_boosts else None, strays
        )

    def _tables(self, batch: Batch, tags: list[Tags], kept: float) -> list[Table]:
        totals, vocabulary = self.stream.totals, batch.vocabulary
        floors = self._floor(self.topics.term_counts), self._floor(vocabulary.term_counts)
        tables = [
            Table(self.topics.phi, totals[0], batch.columns, len(vocabulary.terms), kept, floors)
        ]
        floors = (self._floor(np.ones(1)),) * 2
        for old, own, sums in zip(self.trained.modalities.values(), tags, totals[1:], strict=True):
            phi = new_counters(len(old.values), len(sums))
            phi[:, : len(sums)] = old.components.T
            tables.append(Table(phi, sums, own.columns, len(own.values), kept, floors))
        return tables

    def _floor(self, term_counts: NDArray[np.float64]) -> float:
        """Where most columns have never occurred, a full prior would outweigh the text."""
        if self.settings.algorithm == "semantic":
            return 0.0
        return self.plan.final_beta * min(
            2 * int(np.count_nonzero(term_counts)) / max(len(term_counts), 1), 1
        )

    def _inference(self, text: Table, n_iter: int) -> Inference:
        if (old := self.trained.inference.term_topics) is None:
            return inference_of(self.settings, self.alpha, n_iter)
        # The network is symmetric, so a term's counters are also those of its pseudo-document.
        term_topics = np.pad(old, ((0, text.n_terms - len(old)), (0, 0)))
        rows = text.rows[:, : old.shape[1]]
        term_topics[text.columns] = normalized(rows) * rows.any(axis=1, keepdims=True)
        return Inference(self.alpha, term_topics=term_topics)

    def _regularized(
        self,
        phi: Counters,
        totals: NDArray[np.float64],
        batch: Batch,
        last: MiniBatch,
        floor: float,
        kept: float,
    ) -> tuple[Counters, NDArray[np.float64]]:
        settings, n_iter, old = self.settings, self.trained.n_iter, self.stream.totals[0]
        now = TrainingState(
            last.iteration,
            batch.vocabulary.terms,
            np.maximum(totals - floor * len(phi), DEAD_TOPIC),
            last.shard.lengths,
            settings.n_background,
            phi,
            lambda: last.shard.counters,
            np.ones(len(totals)),
            len(last.shard),
        )
        sizes = np.maximum(old - self._floor(self.topics.term_counts) * len(self.topics.terms), 0)
        before = (n_iter - 1, sizes) if n_iter else None
        return regularized(phi, totals, floor, settings.regularizers, now, before, kept)

    def _untrained(self) -> ModelState:
        settings, n_topics = self.settings, self.settings.n_topics
        sizes = np.full(n_topics, 1 / n_topics)
        topics = Topics(new_counters(0, n_topics), sizes, [], [], np.zeros(0))
        term_topics = np.zeros((0, n_topics), np.float32) if settings.algorithm == "wntm" else None
        names = background_names(settings)
        modalities = {
            name: ModalityTopics([], np.zeros((n_topics, 0))) for name in settings.modalities
        }
        inference = Inference(self.plan.alpha, term_topics=term_topics)
        return ModelState(Curation(topics, names), inference, (), modalities, names, 0, [])

    def _first_stream(self) -> OnlineState:
        """Take up what `fit` has left, if anything."""
        trained, topics = self.trained, self.topics
        n_tokens = float(topics.term_counts.sum())
        n_documents = trained.n_documents or math.ceil(n_tokens / USUAL_LENGTH)
        n_counted = trained.n_counted or n_tokens * (
            WNTM_LINKS if self.settings.algorithm == "wntm" else 1
        )
        totals = [topics.mixing * n_counted + self._floor(topics.term_counts) * len(topics.terms)]
        for name, (values, _) in trained.modalities.items():
            n_tags = (
                n_documents
                * self.settings.modalities.get(name, 1)
                * max(n_counted / max(n_tokens, 1), 1)
            )
            totals.append(topics.sizes * n_tags + self._floor(np.ones(1)) * len(values))
        experience = FIT_EXPERIENCE * experience_of(n_documents, n_tokens)
        own = experience, float(n_documents), np.array(totals), topics.term_counts
        return OnlineState(self.settings.seed, *own, WaitingCounts.empty())
