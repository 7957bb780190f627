"""The terms' side of a model in training, and one EM iteration, wherever the documents are."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer
from plsasim._base.partitions.scratch import ScratchFile
from plsasim._base.runtime.aligned import padded
from plsasim._base.runtime.memory import machine_memory
from plsasim._base.runtime.pages import give_back
from plsasim._base.runtime.threads import worth_threads
from plsasim._base.runtime.workers import side_by_side
from plsasim._base.storage.file_format import State, expect, stored_array
from plsasim.topics.inputs.guidance import SeedGuide
from plsasim.topics.inputs.training_set import Margins, TrainingSet
from plsasim.topics.kernel.rows import Counters, Rows, new_counters, padded_rows
from plsasim.topics.kernel.slots import terms_slots
from plsasim.topics.regularizers import summed_offsets
from plsasim.topics.results.plan import Plan
from plsasim.topics.settings import Settings
from plsasim.topics.training import priors
from plsasim.topics.training.shards import (
    Host,
    Step,
    Terms,
    as_voters,
    recount_terms,
    training_state,
)
from plsasim.topics.training.start import first_counters, given_counters

TERM_SLOTS = 16
DEAD_TOPIC = 1e-20  # tokens
CELLS_AT_ONCE = 2**22  # of the documents' counters, on their way to or from a checkpoint
N_TERM_TABLES = 5


class Relaxation(NamedTuple):
    """How far an iteration goes, where 1 is EM's own step."""

    documents: float = 1
    terms: float = 1
    momentum: float | None = None  # how far terms then go on in the direction of their last step


class Modality:
    """One kind of token, with its n_wt + beta. Each has its own distribution in a topic."""

    def __init__(
        self, margins: Margins, counters: Counters, settings: Settings, beta: float
    ) -> None:
        self.margins, self.settings, self.beta, self.counters = margins, settings, beta, counters
        counters += beta
        self.totals = counters[:, : settings.n_topics].sum(axis=0, dtype=np.float64)

    def terms(self, *, in_slots: bool = False) -> Terms:
        counters, beta, totals, slots = self.counters, self.beta, self.totals, None
        if in_slots:
            slots = terms_slots(counters, beta, totals, TERM_SLOTS, self.settings.n_threads)
        return Terms(counters, _inverse(totals), beta, self.margins.totals, slots)

    @cached_property
    def no_cells(self) -> Rows:
        """For finishing an update whose sums the shards have made."""
        empty, settings = csr_matrix((len(self.counters), 1)), self.settings
        return Rows(empty, settings.n_topics, settings.n_threads, self.margins.n_cells)

    @property
    def sizes(self) -> NDArray[np.float64]:
        return np.maximum(self.totals - self.beta * len(self.counters), DEAD_TOPIC)

    def into_phi(self, beta: float) -> Counters:
        """Turn the counters into probabilities, under this prior. An emptied topic is uniform."""
        phi, totals = self.counters, self.totals + (beta - self.beta) * len(self.counters)
        if beta != self.beta:
            np.maximum(phi, np.float32(self.beta), out=phi)
            phi -= np.float32(self.beta)
            phi += np.float32(beta)
        phi *= padded_rows(len(totals), _inverse(totals))
        phi[:, np.flatnonzero(totals <= DEAD_TOPIC)] = 1 / len(phi)
        return phi


class Engine:
    def __init__(self, data: TrainingSet, settings: Settings, plan: Plan) -> None:
        self.data, self.settings, self.plan, summary = data, settings, plan, data.summary
        guides = [] if data.seeds is None else [SeedGuide(data.seeds)]
        self.regularizers = [*settings.regularizers, *guides]
        self.lengths, self.iteration = summary.lengths, 0
        make = partial(
            Host, settings, plan, data.terms if settings.regularizers else (), summary.starts
        )
        in_one_piece = data.parts.is_local and len(summary.part_cells) == 1
        self.hosts, counters = side_by_side(
            partial(data.parts.hosted, make, summary.part_cells),
            partial(first_counters, data, plan, settings, np.random.default_rng(settings.seed)),
            worth_threads(settings.n_threads, summary.part_cells[0]) if in_one_piece else 1,
        )
        self.text, self.others = Modality(summary.margins[0], counters, settings, plan.beta), []
        for margins in summary.margins[1:]:
            spread = given_counters(
                np.tile(margins.totals, (plan.n_topics, 1)), margins.totals.sum()
            )
            self.others.append(Modality(margins, spread, settings, plan.final_beta))
        self.alpha = np.full(plan.n_topics, plan.alpha)
        self.earlier = new_counters(len(counters) * plan.overshoots, plan.n_topics)  # for momentum

    def iterate(self, relaxation: Relaxation, *, is_scored: bool = False) -> None:
        plan, kinds = self.plan, (self.text, *self.others)
        step = Step(
            self.iteration,
            [self.text.terms(in_slots=plan.n_active_topics > 0), *(m.terms() for m in self.others)],
            self.text.sizes,
            self.alpha,
            relaxation.documents,
            self.settings.document_passes or 1,
            terms_hold_out=(plan.held_out, plan.held_out_of_document),
            n_slots=plan.n_active_topics,
            is_scored=is_scored,
        )
        options: list[dict[str, Any]] = [{"relaxation": relaxation.terms} for _ in kinds]
        options[0]["offsets"] = self._term_offsets(step)
        if relaxation.momentum is not None:
            options[0] |= {"earlier": self.earlier, "momentum": relaxation.momentum}
        host = self.hosts.local
        if host and len(host.shards) == 1:  # its votes are all, so one pass can finish
            [(shard, voters)] = host.updated(step)
            for kind, modality in enumerate(kinds):
                modality.totals = shard.vote(kind, voters, step, **options[kind])
        else:
            nobody = as_voters(new_counters(1, len(self.alpha)), step, 1)
            for kind, (modality, votes) in enumerate(zip(kinds, self._votes(step), strict=True)):
                finishing = options[kind] | {"carried": votes}
                modality.totals = recount_terms(modality.no_cells, kind, nobody, step, **finishing)
        self.iteration += 1

    def score(self) -> float:
        """A token's mean log-probability, as the last iteration began, if that was scored."""
        return float(np.float32(sum(self.hosts.call("score")) / self.lengths.sum()))

    def documents(self, rows: NDArray[np.intp] | None = None) -> Counters:
        """n_td + alpha of all documents, or of some, given in rising order."""
        rows = np.arange(len(self.lengths)) if rows is None else rows
        return np.concatenate(list(self.hosts.call("counters", rows)))

    def learn_alpha(self) -> None:
        rows = priors.sampled_documents(self.lengths, len(self.alpha))
        counts = self.documents(rows)[:, : len(self.alpha)] - self.alpha
        alpha = priors.learn_alpha(counts, self.lengths[rows], self.alpha)
        list(self.hosts.call("shift_alpha", self.alpha, alpha))
        self.alpha = alpha

    def state(self) -> State:
        """All that the next iteration depends on. The documents' counters go by way of the disk."""
        file = ScratchFile()
        for _, start, end in self._runs_of_documents():
            file.append(self.documents(np.arange(start, end)))
        return {
            "iteration": self.iteration,
            "alpha": self.alpha,
            "earlier": self.earlier,
            "documents": np.frombuffer(file.view(), np.float32).reshape(len(self.lengths), -1),
            "terms": [
                {"counters": each.counters, "totals": each.totals}
                for each in (self.text, *self.others)
            ],
        }

    def restore(self, state: State) -> None:
        by_topic, shape = self.alpha.shape, (len(self.lengths), padded(len(self.alpha)))
        self.iteration = check_integer("iteration", state["iteration"], 0, self.settings.max_iter)
        self.alpha = stored_array(state, "alpha", np.float64, by_topic, 1e30).copy()
        self.earlier[:] = stored_array(state, "earlier", np.float32, self.earlier.shape)
        documents = stored_array(state, "documents", np.float32, shape, np.inf)
        for host, start, end in self._runs_of_documents():
            next(self.hosts.call("set_counters", start, documents[start:end], only=host))
            give_back(documents)
        expect(len(state["terms"]) == 1 + len(self.others), "number of modalities")
        for each, saved in zip((self.text, *self.others), state["terms"], strict=True):
            shape = each.counters.shape
            each.counters[:] = stored_array(saved, "counters", np.float32, shape, np.inf)
            each.totals = stored_array(saved, "totals", np.float64, by_topic, np.inf).copy()

    def _runs_of_documents(self) -> Iterator[tuple[int, int, int]]:
        starts, step = self.data.summary.starts, max(CELLS_AT_ONCE // len(self.alpha), 1)
        bounds = [*(starts[part] for part in self.hosts.firsts), starts[-1]]
        for host, (first, last) in enumerate(pairwise(bounds)):
            for start in range(first, last, step):
                yield host, start, min(start + step, last)

    def _votes(self, step: Step) -> list[Counters]:
        answers: Iterator[Any] = self.hosts.call("votes", step)
        sums = next(answers)
        for more in answers:  # in the hosts' order, whichever is ready first
            sums = [
                np.add(a, b, out=a if a.flags.writeable else None)
                for a, b in zip(sums, more, strict=True)
            ]
        return sums

    def _term_offsets(self, step: Step) -> Counters | None:
        if not self.regularizers:
            return None
        state = training_state(step, self.data.terms, self.settings, len(self.lengths))
        state = replace(state, document_lengths=self.lengths, _document_counters=self.documents)
        return summed_offsets(self.regularizers, "term", state, self._offsets_buffer)

    @cached_property
    def _offsets_buffer(self) -> Counters:
        return new_counters(*self.text.counters.shape)


def _inverse(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.divide(1, totals, out=np.zeros(len(totals)), where=totals > DEAD_TOPIC)


def check_memory(n_terms: int, settings: Settings) -> None:
    """Documents can wait on disk, but the terms' counters cannot."""
    needed = 4 * N_TERM_TABLES * padded(settings.n_topics) * n_terms
    cost = f"{settings.n_topics:,} topics on {n_terms:,} terms need {needed / 2**30:,.1f} GB"
    if needed > machine_memory():
        raise ValueError(f"{cost}, more than this machine has: use fewer topics or terms")
    if needed > settings.memory:
        warnings.warn(
            f"{cost}, which is over the memory budget: use fewer topics, or raise min_count",
            stacklevel=2,
        )
