"""The documents' side of EM: their cells and counters, a shard at a time.

A shard needs only the terms' counters from outside, and gives back only its votes for them.
So shards may wait on disk, or live on other machines.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.partitions.parts import Parts
from plsasim._base.runtime.aligned import padded
from plsasim.topics.inputs.guidance import DocumentGuide
from plsasim.topics.inputs.training_set import Documents, row_sums
from plsasim.topics.kernel.rows import (
    ByTopic,
    Counters,
    Pass,
    Rows,
    Slots,
    aligned,
    new_counters,
    padded_rows,
)
from plsasim.topics.kernel.slots import documents_slots
from plsasim.topics.regularizers import TrainingState, summed_offsets
from plsasim.topics.results.plan import Plan
from plsasim.topics.settings import Settings

# Shares of the memory budget. Making a shard takes about three times its size.
RESIDENT_SHARE = 1 / 3
LONE_SHARD_SHARE = 1 / 5
SHARD_SHARE = 1 / 20
CELL_BYTES = 20

Voters = Counters | Slots


class Terms(NamedTuple):
    """One kind of token, as the documents see it."""

    counters: Counters  # n_wt + beta
    scales: NDArray[np.float64]  # 1 / their totals
    beta: ByTopic
    counts: NDArray[np.float64] | None = None  # each term's, where there are slots
    slots: Slots | None = None  # what documents read in place of the counters


class Step(NamedTuple):
    """All that shards need for an iteration."""

    iteration: int
    terms: Sequence[Terms]  # the text's, and then the modalities'
    topic_totals: NDArray[np.float64]
    alpha: NDArray[np.float64]
    relaxation: float = 1  # of the documents' counters
    n_passes: int = 1  # over each document
    documents_hold_out: float = 0  # of a cell's own vote
    terms_hold_out: tuple[float, float] = (0, 0)  # from their own counters, and the documents'
    n_slots: int = 0  # with these, terms see only so many of a document's counters
    is_scored: bool = False


class Shard:
    """It may be on disk between calls, so it changes nothing but the contents of its arrays."""

    def __init__(
        self,
        documents: Documents,
        first: int,
        settings: Settings,
        alpha: ByTopic,
        *,
        is_classic: bool,
    ) -> None:
        def rows(matrix: Any) -> Rows:
            return Rows(matrix, settings.n_topics, settings.n_threads)

        matrices = [_in_float32(each) for each in (documents.counts, *documents.modalities)]
        self.by_document = list(map(rows, (documents.weighted(), *matrices[1:])))
        self.by_term = [rows(matrix.tocsc()) for matrix in matrices]
        self.guidance = documents.guidance
        self.first, self.n_topics, self.lengths = first, settings.n_topics, row_sums(matrices[0])
        # Classic EM updates both sides from one E-step, so its documents take turns in two tables.
        self.tables = [new_counters(len(self), self.n_topics) for _ in range(1 + is_classic)]
        self.turn, self.score = np.zeros(1, np.int64), np.zeros(1)
        self.emptied = np.zeros(len(self), np.uint8)
        self.restart(alpha)

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def counters(self) -> Counters:
        """n_td + alpha."""
        return self.tables[self.turn[0] % len(self.tables)]

    def restart(self, alpha: ByTopic) -> None:
        self.counters[:] = (self.lengths / self.n_topics).astype(np.float32)[:, None]
        self.counters[:] += padded_rows(self.n_topics, alpha)

    def update(self, step: Step, settings: Settings, state: TrainingState) -> Voters:
        """Recount the documents, and return the counters by which they then vote for terms."""
        voters = self.counters
        # One call can make all of a document's passes if nothing else needs to see them.
        n_calls, n_steps = (step.n_passes, 1) if len(step.terms) > 1 else (1, step.n_passes)
        for _ in range(n_calls):
            offsets = self._offsets(settings, state)
            for kind in range(1, len(step.terms)):  # their votes join the text's as offsets
                votes = new_counters(len(self), self.n_topics)
                self._recount(kind, step, out=votes)
                votes[:, : self.n_topics] -= step.alpha.astype(np.float32)
                offsets = votes if offsets is None else np.add(votes, offsets, out=votes)
            self.emptied[:] = 0
            out = self.tables[(self.turn[0] + 1) % len(self.tables)]
            options = {"offsets": offsets, "emptied": self.emptied, "score": step.is_scored}
            self.score[0] = self._recount(
                0, step, out=out, relaxation=step.relaxation, n_steps=n_steps, **options
            ).score
            self.turn += 1
        return as_voters(voters, step, settings.n_threads)

    def vote(self, kind: int, voters: Voters, step: Step, **options: Any) -> NDArray[np.float64]:
        return recount_terms(self.by_term[kind], kind, voters, step, **options)

    def _recount(self, kind: int, step: Step, **options: Any) -> Pass:
        terms = step.terms[kind]
        return self.by_document[kind].update(
            self.counters,
            terms.slots or terms.counters,
            terms.scales,
            own_prior=step.alpha,
            other_prior=terms.beta,
            row_sums=self.lengths,
            held_out=step.documents_hold_out,
            **options,
        )

    def _offsets(self, settings: Settings, state: TrainingState) -> Counters | None:
        guides = [] if self.guidance is None else [DocumentGuide(self.guidance)]
        if not (regularizers := [*settings.regularizers, *guides]):
            return None
        own = {"document_lengths": self.lengths, "first_document": self.first}
        state = replace(state, _document_counters=lambda: self.counters, **own)  # type: ignore[arg-type]
        return summed_offsets(regularizers, "document", state)


class Host:
    """The shards of one machine. `Engine` calls these methods, perhaps from another."""

    def __init__(
        self,
        settings: Settings,
        plan: Plan,
        terms: Sequence[str],
        starts: Sequence[int],
        parts: Iterable[Documents],
        first_part: int,
    ) -> None:
        self.settings, self.terms, self.n_documents = settings, terms, starts[-1]
        shards = _shards(parts, starts[first_part], settings, plan)
        self.shards = Parts(shards, int(RESIDENT_SHARE * settings.memory))
        self._sums: list[Counters] = []

    def updated(self, step: Step) -> Iterator[tuple[Shard, Voters]]:
        """Each shard once its documents are recounted, with its voters."""
        state = training_state(step, self.terms, self.settings, self.n_documents)
        for shard in self.shards:
            if self.settings.document_passes:
                shard.restart(step.alpha)
            yield shard, shard.update(step, self.settings, state)

    def votes(self, step: Step) -> list[Counters]:
        """Iterate, and return for each kind of token the sums over its cells."""
        step = step._replace(terms=[t._replace(counters=aligned(t.counters)) for t in step.terms])
        # Fresh memory for each iteration would cost more than clearing it.
        sums = self._sums = self._sums or [new_counters(*t.counters.shape) for t in step.terms]
        for table in sums:
            table.fill(0)
        for shard, voters in self.updated(step):
            for kind, table in enumerate(sums):
                shard.vote(kind, voters, step, out=table, carried=table, finish=False)
        return sums

    def score(self) -> float:
        """The log-likelihood that the last step found."""
        return sum(float(shard.score[0]) for shard in self.shards)

    def shift_alpha(self, old: NDArray[np.float64], new: NDArray[np.float64]) -> None:
        for shard in self.shards:
            counters = shard.counters[:, : len(new)]
            counters += (new - old).astype(np.float32)
            np.maximum(counters, new.astype(np.float32), out=counters)

    def counters(self, documents: NDArray[np.intp]) -> Counters:
        """The counters of those of the documents, given in rising order, that are here."""
        found = [new_counters(0, self.settings.n_topics)]
        for shard in self.shards:
            start, end = documents.searchsorted([shard.first, shard.first + len(shard)])
            found.append(shard.counters[documents[start:end] - shard.first])
        return np.concatenate(found)

    def set_counters(self, first: int, counters: Counters) -> None:
        for shard in self.shards:
            start, end = (
                max(first, shard.first),
                min(first + len(counters), shard.first + len(shard)),
            )
            if start < end:
                rows = counters[start - first : end - first]
                shard.counters[start - shard.first : end - shard.first] = rows

    def n_emptied(self) -> int:
        return sum(int(np.count_nonzero(shard.emptied)) for shard in self.shards)


def training_state(
    step: Step, terms: Sequence[str], settings: Settings, n_documents: int
) -> TrainingState:
    """For regularisers. The caller adds the documents' lengths and counters."""
    text = step.terms[0]
    return TrainingState(
        step.iteration,
        terms,
        step.topic_totals,
        np.zeros(0),
        settings.n_background,
        text.counters,
        lambda: text.counters[:0],
        text.scales,
        n_documents,
    )


def as_voters(counters: Counters, step: Step, n_threads: int) -> Voters:
    """Documents' counters as the terms see them in this step."""
    if n_slots := step.n_slots:
        return documents_slots(counters, step.alpha, step.terms[0].scales, n_slots, n_threads)
    return counters


def recount_terms(
    rows: Rows, kind: int, voters: Voters, step: Step, **options: Any
) -> NDArray[np.float64]:
    terms = step.terms[kind]
    own, other = step.terms_hold_out
    return rows.update(
        terms.counters,
        voters,
        terms.scales,
        own_prior=terms.beta,
        other_prior=step.alpha,
        held_out=own,
        other_held_out=other,
        row_sums=terms.counts,
        **options,
    ).totals


def _shards(
    parts: Iterable[Documents], first: int, settings: Settings, plan: Plan
) -> Iterator[Shard]:
    is_classic = not settings.is_lda and settings.document_passes is None
    for documents in _regrouped(parts, settings):
        yield Shard(documents, first, settings, plan.alpha, is_classic=is_classic)
        first += documents.counts.shape[0]


def _regrouped(parts: Iterable[Documents], settings: Settings) -> Iterator[Documents]:
    """As few shards as memory allows, for each costs a pass over the terms' counters."""
    row_bytes = 4 * padded(settings.n_topics) * (4 if settings.regularizers else 2)

    def sizes(part: Documents) -> NDArray[np.int64]:
        cells = sum(np.diff(matrix.indptr) for matrix in (part.counts, *part.modalities))
        return CELL_BYTES * np.asarray(cells, np.int64) + row_bytes

    if sum(sizes(part).sum() for part in parts) <= LONE_SHARD_SHARE * settings.memory:
        if filled := [part for part in parts if part.counts.shape[0]]:
            yield Documents.stack(filled)
        return
    waiting: list[Documents] = []
    done, step = 0, int(SHARD_SHARE * settings.memory)
    for part in parts:
        ends = done + np.append(0, sizes(part).cumsum())
        cuts = (np.flatnonzero(np.diff(ends // step)) + 1).tolist()
        for start, end in pairwise(sorted({0, *cuts, len(ends) - 1})):
            waiting.append(part.select(slice(start, end)))
            if end in cuts:
                yield Documents.stack(waiting)
                waiting = []
        done = int(ends[-1])
    if waiting:
        yield Documents.stack(waiting)


def _in_float32(counts: csr_matrix) -> csr_matrix:
    weights = counts.data.astype(np.float32, copy=False)
    return csr_matrix((weights, counts.indices, counts.indptr), counts.shape)
