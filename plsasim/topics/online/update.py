"""One call of `partial_fit`: from the model as it was and a batch, to new trained topics."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.progress import progress
from plsasim.topics.curation import Curation
from plsasim.topics.engine import DEAD_TOPIC, check_memory
from plsasim.topics.fitted import Topics
from plsasim.topics.inference import Inference, normalized, warn_of_emptied
from plsasim.topics.knowledge import check_columns, check_modalities
from plsasim.topics.measuring import find_strays, measure_topics
from plsasim.topics.online.batch import Batch, BatchReader
from plsasim.topics.online.em import MiniBatch, Source
from plsasim.topics.online.guidance import Guidance, Tags, guide, read_tags
from plsasim.topics.online.schedule import (
    FIT_EXPERIENCE,
    USUAL_LENGTH,
    experience_of,
    kept_share,
    mini_batches,
)
from plsasim.topics.online.table import Table, regularized
from plsasim.topics.posing import pose
from plsasim.topics.problem import Documents, Problem
from plsasim.topics.regularizers import TrainingState
from plsasim.topics.rows import Counters, aligned, new_counters
from plsasim.topics.stream import Stream
from plsasim.topics.tally import Tally
from plsasim.topics.trained import ModalityTopics, Trained
from plsasim.topics.training import background_names, inference_of

if TYPE_CHECKING:
    from plsasim.topics.model import TopicModel

FLOOR_SHARE = 0.15  # of LDA's default beta; softened votes do the rest of the smoothing
WNTM_LINKS = 20  # for each token, where an older file does not say


class Update:
    """It changes nothing that the model holds, so the model stays whole if it fails."""

    def __init__(self, model: "TopicModel") -> None:
        _refuse_stand_ins(model)
        self.model, self.weights = model, check_modalities(model.modalities)
        self.settings, self.phrases = model.check_parameters()
        self.half_life, self.max_waiting = model._forgetting()
        self.before: Trained | None = vars(model).get("trained_")
        self.trained = self.before or self._untrained()
        self.topics = self.trained.curation.trained
        self.is_wntm = self.settings.algorithm == "wntm"
        was_wntm = self.trained.inference.term_topics is not None
        if self.topics.n_topics != self.settings.n_topics or was_wntm != self.is_wntm:
            raise ValueError(
                f"this model has {self.topics.n_topics} topics{' from WNTM' * was_wntm}, which "
                "partial_fit cannot change: restore n_topics and algorithm, or call fit"
            )
        self.stream = self.trained.stream or self._first_stream()
        self.alpha = np.full(self.settings.n_topics, self.settings.alpha)
        if self.settings.learn_alpha:
            self.alpha[:] = self.trained.inference.prior
        if self.trained.mergers:  # boosted counts and real ones must not be added up
            self.phrases = replace(self.phrases, as_published=self.topics.boosts is None)

    def on(
        self, X: Any, labels: Any, terms: Iterable[str] | None, columns: Mapping[str, Any] | None
    ) -> Trained | None:
        """None for a batch of no documents."""
        check_columns(columns)
        state = self.model, self.trained, self.stream, self.settings, self.phrases
        batch = BatchReader(*state, self.max_waiting, self.before is None).read(X, terms)
        if not (n_documents := sum(batch.matrix.part_sizes)):
            return None
        check_memory(len(batch.vocabulary.terms), self.settings)
        own = {name: batch.other_columns[name] for name in batch.other_columns if self.weights}
        own |= {} if columns is None else {name: columns[name] for name in columns.keys()}  # noqa: SIM118
        tags = read_tags(self.trained, self.weights, own, n_documents)
        trained = self._learn(batch, tags, labels)
        trained = replace(trained, n_documents=trained.n_documents + n_documents)
        return trained.with_stand_ins() if trained.mergers else trained

    def _learn(self, batch: Batch, tags: list[Tags], labels: Any) -> Trained:
        settings, stream, matrix = self.settings, batch.stream, batch.matrix
        n_filled = sum(int(np.count_nonzero(part.getnnz(axis=1))) for part in matrix.parts)
        if matrix.network is not None and not matrix.network.nnz:
            n_filled = 0
        kept = kept_share(stream.n_remembered, n_filled, self.half_life)
        tables = self._tables(batch, tags, kept)
        text, n_subjects = tables[0], settings.n_topics - settings.n_background
        guidance = guide(self.trained, n_subjects, matrix, text.rows, batch.seeds, labels)
        trained, last, boosts = _with_names(batch.trained, guidance), None, np.ones(1)
        if n_filled:
            more = experience_of(n_filled, matrix.term_counts.sum())
            modalities = [each.matrix for each in tags]
            problem = pose(matrix, settings, batch.similar, *guidance[1:], modalities)
            boosts = boosts if batch.similar is None else problem.boosts()
            n_used = [int(np.count_nonzero(batch.vocabulary.term_counts))]
            n_used += [len(each.values) for each in tags]
            groups = trained.curation.groups.values()
            hidden = sorted(set(range(settings.n_topics)).difference(*groups))
            last = self._run(problem, list(map(Source, tables, n_used, repeat(hidden))), more)
            stream = replace(
                stream,
                experience=stream.experience + more,
                n_remembered=kept * stream.n_remembered + n_filled,
                tally=stream.tally.faded(kept),
            )
        elif len(batch.vocabulary.terms) == len(self.topics.terms):
            return replace(trained, stream=stream)
        n_iter = last.iteration + 1 if last else trained.n_iter
        inference = self._inference(text, n_iter)
        (phi, totals), *others = (table.finish() for table in tables)
        if last and settings.regularizers:
            phi, totals = self._regularized(phi, totals, batch, last, text.floor, kept)
        sizes, strays = self._measured(batch, phi, inference, kept)
        topics = batch.vocabulary.topics(phi, sizes, self._boosts(batch, boosts), strays)
        return replace(
            trained,
            curation=replace(trained.curation, trained=topics)._usable(),
            inference=inference,
            modalities={
                name: ModalityTopics(own.values, normalized(table[:, : settings.n_topics].T))
                for name, own, (table, _) in zip(trained.modalities, tags, others, strict=True)
            },
            n_iter=n_iter,
            stream=replace(
                stream,
                totals=np.array([totals, *(own for _, own in others)]),
                spelling_leads=batch.vocabulary.spelling_leads,
            ),
        )

    def _run(self, problem: Problem, sources: list[Source], more: float) -> MiniBatch | None:
        """Learn from each mini-batch, and return the last."""
        settings, iteration = self.settings, self.trained.n_iter
        rng = np.random.default_rng([self.stream.seed, iteration])
        n_rows = sum(part.counts.shape[0] for part in problem.parts)
        last, n_done, n_emptied = None, 0, 0
        schedule = mini_batches(n_rows, self.stream.experience, more, settings.n_topics, rng)
        with progress("Updating topics", n_rows, show=settings.show_progress) as report:
            for rows, pace in schedule:
                chosen = problem if len(rows) == n_rows else problem.only(rows, settings.memory)
                documents = Documents.stack(list(chosen.parts))
                if documents.counts.nnz:
                    last = MiniBatch(
                        documents, problem, sources, settings, self.alpha, pace, iteration
                    )
                    last.learn(rng, follows_news=self.half_life is not None)
                    n_emptied += int(np.count_nonzero(last.emptied))
                    iteration += 1
                report(n_done := n_done + len(rows))
        warn_of_emptied(n_emptied, n_rows)
        return last

    def _measured(
        self, batch: Batch, phi: Counters, inference: Inference, kept: float
    ) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        """Sizes over the batch and what is remembered, and strays if the batch is most of that."""
        matrix, columns, n_topics = batch.matrix, batch.columns, self.settings.n_topics
        no_strays = np.zeros((n_topics, 0), np.uint8)
        if not (n_new := matrix.term_counts.sum()):
            return self.topics.sizes, no_strays
        if inference.term_topics is not None:
            inference = replace(inference, term_topics=inference.term_topics[columns])
        own = aligned(phi[columns])
        sizes, uses = measure_topics(matrix, own, inference, n_topics, self.settings.n_threads)
        n_seen = max(self.trained.n_documents, self.stream.n_remembered, 1)
        n_old = kept * self.stream.n_remembered / n_seen * self.topics.term_counts.sum()
        sizes = n_new * sizes + n_old * self.topics.sizes
        if n_old > n_new:
            return sizes / sizes.sum(), no_strays
        uses = csr_matrix((uses.data, columns[uses.indices], uses.indptr), (n_topics, len(phi)))
        counts = np.bincount(columns, matrix.term_counts, len(phi)).astype(float)
        return sizes / sizes.sum(), find_strays(uses, counts)

    def _boosts(self, batch: Batch, in_batch: NDArray[np.float64]) -> NDArray[np.float32] | None:
        """Each term's mean over all batches."""
        if self.phrases.as_published or not (self.phrases.mode and batch.trained.analyzer):
            return None
        totals, columns = batch.vocabulary.term_counts, batch.columns
        boosts = np.ones(len(totals), np.float32)
        if self.topics.boosts is not None:
            boosts[: len(self.topics.boosts)] = self.topics.boosts
        news = batch.matrix.term_counts / np.maximum(totals[columns], 1e-30)
        boosts[columns] += news * (in_batch - boosts[columns])
        return boosts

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
        beta = self.settings.beta * (FLOOR_SHARE if self.model.beta is None else 1)
        return beta * min(2 * int(np.count_nonzero(term_counts)) / max(len(term_counts), 1), 1)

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
            last.lengths,
            settings.n_background,
            phi,
            lambda: last.counters,
            np.ones(len(totals)),
            len(last.lengths),
        )
        sizes = np.maximum(old - self._floor(self.topics.term_counts) * len(self.topics.terms), 0)
        before = (n_iter - 1, sizes) if n_iter else None
        return regularized(phi, totals, floor, settings.regularizers, now, before, kept)

    def _untrained(self) -> Trained:
        settings, n_topics = self.settings, self.settings.n_topics
        sizes = np.full(n_topics, 1 / n_topics)
        topics = Topics(new_counters(0, n_topics), sizes, [], [], np.zeros(0))
        term_topics = np.zeros((0, n_topics), np.float32) if settings.algorithm == "wntm" else None
        names = background_names(settings)
        modalities = {name: ModalityTopics([], np.zeros((n_topics, 0))) for name in self.weights}
        inference = Inference(settings.alpha, term_topics=term_topics)
        return Trained(Curation(topics, names), inference, (), modalities, names, 0, [])

    def _first_stream(self) -> Stream:
        """Take up what `fit` has left, if anything."""
        trained, topics = self.trained, self.topics
        n_tokens = float(topics.term_counts.sum())
        n_documents = trained.n_documents or math.ceil(n_tokens / USUAL_LENGTH)
        n_counted = trained.n_counted or n_tokens * (WNTM_LINKS if self.is_wntm else 1)
        totals = [topics.sizes * n_counted + self._floor(topics.term_counts) * len(topics.terms)]
        for name, (values, _) in trained.modalities.items():
            n_tags = n_documents * self.weights.get(name, 1) * max(n_counted / max(n_tokens, 1), 1)
            totals.append(topics.sizes * n_tags + self._floor(np.ones(1)) * len(values))
        experience = FIT_EXPERIENCE * experience_of(n_documents, n_tokens)
        own = experience, float(n_documents), np.array(totals), topics.term_counts
        return Stream(self.settings.seed, *own, Tally.empty())


def _with_names(trained: Trained, guidance: Guidance) -> Trained:
    curation, labelled = trained.curation, trained.labelled or guidance.labels is not None
    if guidance.new_names:
        curation = replace(curation, names=curation.names | guidance.new_names)
    names = trained.names | guidance.new_names
    return replace(trained, curation=curation, names=names, labelled=labelled)


def _refuse_stand_ins(model: "TopicModel") -> None:
    """Saving leaves a remark in place of a user's code."""
    regularizers = model.regularizers
    values = regularizers if isinstance(regularizers, list | tuple) else [regularizers]
    for name, value in [("measure", model.measure), *(("regularizers", each) for each in values)]:
        if isinstance(value, str) and value.startswith("<"):
            raise ValueError(
                f"the file could not hold this model's {name}, {value}: "
                f"give it again with set_params({name}=...)"
            )
