"""The terms' side of a model in training, and one EM iteration, wherever the documents are."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.aligned import padded
from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer, check_number
from plsasim._base.memory import machine_memory
from plsasim._base.pages import give_back
from plsasim._base.scratch import ScratchFile
from plsasim._base.storage import State, expect, stored_array
from plsasim._base.threads import worth_threads
from plsasim._base.workers import side_by_side
from plsasim.topics import priors
from plsasim.topics.active import terms_slots
from plsasim.topics.guidance import SeedGuide
from plsasim.topics.pace import Move
from plsasim.topics.problem import Margins, Problem, Settings
from plsasim.topics.regularizers import TrainingState, summed_offsets
from plsasim.topics.rows import Counters, Rows, copied, new_counters, padded_rows
from plsasim.topics.shards import Host, Step, Terms, as_voters, recount_terms
from plsasim.topics.start import first_counters, given_counters

# Repeats of a word in one document vote for each other, so a term's counters hold out more than
# one token: the square of a cell's mean count, up to this, was best for held-out perplexity.
MOST_HELD_OUT = 2
DEAD_TOPIC = 1e-20  # tokens
CELLS_AT_ONCE = 2**22  # of the documents' counters, on their way to or from a checkpoint
N_TERM_TABLES = 5


class Start(NamedTuple):
    """What an earlier stage of the fit has found."""

    topics: NDArray[np.float32]  # topics x terms weights
    sizes: NDArray[np.float64] | None = None  # the topics' shares; equal by default
    alpha: NDArray[np.float64] | None = None


class Modality:
    """One kind of token, with its n_wt + beta. Each has its own distribution in a topic."""

    def __init__(self, margins: Margins, counters: Counters, settings: Settings) -> None:
        self.margins, self.settings, self.beta = margins, settings, settings.beta
        mean_count = float(margins.totals.sum() / max(margins.n_cells.sum(), 1))
        self.held_out = min(max(mean_count, 1) ** 2, MOST_HELD_OUT) * settings.is_lda
        counters += self.beta
        self.counters = counters
        self.totals = counters[:, : settings.n_topics].sum(axis=0, dtype=np.float64)

    def terms(self, n_slots: int = 0) -> Terms:
        counters, beta, totals, slots = self.counters, self.beta, self.totals, None
        if n_slots:
            slots = terms_slots(counters, beta, totals, n_slots, self.settings.n_threads)
        return Terms(counters, _inverse(totals), beta, self.held_out, self.margins.totals, slots)

    @cached_property
    def no_cells(self) -> Rows:
        """For finishing an update whose sums the shards have made."""
        empty, settings = csr_matrix((len(self.counters), 1)), self.settings
        return Rows(empty, settings.n_topics, settings.n_threads, self.margins.n_cells)

    def set_beta(self, beta: float) -> None:
        if change := beta - self.beta:
            self.counters += np.float32(change)
            np.maximum(self.counters, np.float32(beta), out=self.counters)
            self.beta, self.totals = beta, self.totals + change * len(self.counters)

    @property
    def sizes(self) -> NDArray[np.float64]:
        return np.maximum(self.totals - self.beta * len(self.counters), DEAD_TOPIC)

    def into_phi(self) -> Counters:
        """Turn the counters into probabilities. An emptied topic is uniform."""
        phi, totals = self.counters, self.totals
        phi *= padded_rows(len(totals), _inverse(totals))
        phi[:, np.flatnonzero(totals <= DEAD_TOPIC)] = 1 / len(phi)
        return phi


class Engine:
    def __init__(self, problem: Problem, settings: Settings, start: Start | None = None) -> None:
        self.problem, self.settings, n_topics = problem, settings, settings.n_topics
        census = problem.census
        guides = [] if problem.seeds is None else [SeedGuide(problem.seeds)]
        self.regularizers = [*settings.regularizers, *guides]
        self.lengths, self.iteration = census.lengths, 0
        terms = problem.terms if settings.regularizers else ()
        make = partial(Host, settings, terms, census.starts)
        in_one_piece = problem.parts.is_local and len(census.part_cells) == 1
        self.text, self.hosts = side_by_side(
            partial(self._first_text, start),
            partial(problem.parts.hosted, make, census.part_cells),
            worth_threads(settings.n_threads, census.part_cells[0]) if in_one_piece else 1,
        )
        self.others = []
        for margins in census.margins[1:]:
            spread = given_counters(np.tile(margins.totals, (n_topics, 1)), margins.totals.sum())
            self.others.append(Modality(margins, spread, settings))
        self.alpha = np.full(n_topics, settings.alpha)
        if start and start.alpha is not None:
            self._set_alpha(start.alpha)

    def iterate(self, move: Move, earlier: Counters | None = None, *, scored: bool = False) -> None:
        """`earlier` is the text's counters at the last move with momentum, and is kept so."""
        kinds = self.text, *self.others
        terms = [modality.terms(move.term_slots) for modality in kinds]
        step = Step(self.iteration, terms, self.text.sizes, self.alpha, move, scored)
        options: list[dict[str, Any]] = [{"relaxation": move.terms} for _ in kinds]
        options[0]["offsets"] = self._term_offsets()
        if move.momentum is not None:
            options[0] |= {"earlier": earlier, "momentum": move.momentum}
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

    def iterate_and_score(self, move: Move, earlier: Counters) -> float:
        """Iterate, and return a token's mean log-probability halfway, where the swings cancel."""
        terms, totals = copied(self.text.counters), self.text.totals
        self.iterate(move, earlier, scored=True)
        terms += self.text.counters
        score = sum(self.hosts.call("score", terms, _inverse(totals + self.text.totals)))
        return float(score / self.lengths.sum())

    def documents(self, rows: NDArray[np.intp] | None = None) -> Counters:
        """n_td + alpha of all documents, or of some, given in rising order."""
        rows = np.arange(len(self.lengths)) if rows is None else rows
        return np.concatenate(list(self.hosts.call("counters", rows)))

    def learn_alpha(self) -> None:
        rows = priors.sampled_documents(self.lengths, len(self.alpha))
        counts = self.documents(rows)[:, : len(self.alpha)] - self.alpha
        lengths = self.lengths[rows]
        if self.settings.brisk:  # its overshoot leaves more in the counters than the documents have
            counts *= (lengths / np.maximum(counts.sum(axis=1), 1e-20))[:, None]
        self._set_alpha(priors.learn_alpha(counts, lengths, self.alpha))

    def learn_beta(self) -> None:
        text = self.text
        beta = priors.learn_beta(text.counters[:, : len(self.alpha)], text.sizes, text.beta)
        text.set_beta(max(beta, self.settings.beta))

    def state(self) -> State:
        """All that the next iteration depends on. The documents' counters go by way of the disk."""
        file = ScratchFile()
        for _, start, end in self._runs_of_documents():
            file.append(self.documents(np.arange(start, end)))
        return {
            "iteration": self.iteration,
            "alpha": self.alpha,
            "documents": np.frombuffer(file.view(), np.float32).reshape(len(self.lengths), -1),
            "terms": [
                {"counters": each.counters, "totals": each.totals, "beta": each.beta}
                for each in (self.text, *self.others)
            ],
        }

    def restore(self, state: State) -> None:
        by_topic, shape = self.alpha.shape, (len(self.lengths), padded(len(self.alpha)))
        self.iteration = check_integer("iteration", state["iteration"], 0, self.settings.max_iter)
        self.alpha = stored_array(state, "alpha", np.float64, by_topic, 1e30).copy()
        documents = stored_array(state, "documents", np.float32, shape, np.inf)
        for host, start, end in self._runs_of_documents():
            next(self.hosts.call("set_counters", start, documents[start:end], only=host))
            give_back(documents)
        expect(len(state["terms"]) == 1 + len(self.others), "number of modalities")
        for each, saved in zip((self.text, *self.others), state["terms"], strict=True):
            shape = each.counters.shape
            each.counters[:] = stored_array(saved, "counters", np.float32, shape, np.inf)
            each.totals = stored_array(saved, "totals", np.float64, by_topic, np.inf).copy()
            each.beta = check_number("beta", saved["beta"], 0, 1e30)

    def _first_text(self, start: Start | None) -> Modality:
        problem, settings = self.problem, self.settings
        if start is None and problem.start is None:
            rng = np.random.default_rng(settings.seed)
            counters = first_counters(problem, settings.n_topics, rng)
        else:
            topics, sizes = start[:2] if start else (problem.start, None)
            counters = given_counters(topics, self.lengths.sum(), sizes)  # type: ignore[arg-type]
        return Modality(problem.census.margins[0], counters, settings)

    def _runs_of_documents(self) -> Iterator[tuple[int, int, int]]:
        starts, step = self.problem.census.starts, max(CELLS_AT_ONCE // len(self.alpha), 1)
        bounds = [*(starts[part] for part in self.hosts.firsts), starts[-1]]
        for host, (first, last) in enumerate(pairwise(bounds)):
            for start in range(first, last, step):
                yield host, start, min(start + step, last)

    def _set_alpha(self, alpha: NDArray[np.float64]) -> None:
        list(self.hosts.call("shift_alpha", self.alpha, alpha))
        self.alpha = alpha

    def _votes(self, step: Step) -> list[Counters]:
        answers: Iterator[Any] = self.hosts.call("votes", step)
        sums = next(answers)
        for more in answers:  # in the hosts' order, whichever is ready first
            sums = [
                np.add(a, b, out=a if a.flags.writeable else None)
                for a, b in zip(sums, more, strict=True)
            ]
        return sums

    def _term_offsets(self) -> Counters | None:
        if not self.regularizers:
            return None
        state = TrainingState(
            self.iteration,
            self.problem.terms,
            self.text.sizes,
            self.lengths,
            self.settings.n_background,
            self.text.counters,
            self.documents,
            _inverse(self.text.totals),
            len(self.lengths),
        )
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
