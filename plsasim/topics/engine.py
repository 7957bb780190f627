"""The counters of a model in training, and one EM iteration on them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim.topics import priors
from plsasim.topics.guidance import Guide
from plsasim.topics.inference import normalized
from plsasim.topics.regularizers import Regularizer, TrainingState, summed_offsets
from plsasim.topics.rows import Counters, Rows, copied, kernel, new_counters, padded
from plsasim.topics.start import first_counters, given_counters

# Repeats of a word in one document vote for each other, so a term's counters hold out more than
# one token: the square of a cell's mean count, up to this, was best for held-out perplexity.
MOST_HELD_OUT = 2
DEAD_TOPIC = 1e-20  # tokens


@dataclass(frozen=True)
class Settings:
    algorithm: str
    n_topics: int
    alpha: float
    beta: float
    max_iter: int
    tol: float
    seed: int
    n_threads: int
    show_progress: bool = False
    learn_alpha: bool = False
    learn_beta: bool = False
    contrast: float | None = 0.0  # None leaves it to the course of the fit
    regularizers: tuple[Regularizer, ...] = ()
    n_background: int = 0
    document_passes: int | None = None

    @property
    def is_lda(self) -> bool:
        return self.algorithm != "plsa"


@dataclass(frozen=True)
class Problem:
    """What is to be explained, and what is known of the answer."""

    counts: csr_matrix
    terms: Sequence[str] = ()
    modalities: Sequence[csr_matrix] = ()  # weighted counts of the same rows
    guide: Guide | None = None
    start: NDArray[np.float64] | None = None  # topics x terms
    raw_counts: csr_matrix | None = None  # the documents' own, where `counts` are not


class Modality:
    """One kind of token, with its n_wt + beta. Each has its own distribution in a topic."""

    def __init__(self, counts: csr_matrix, settings: Settings) -> None:
        weights = counts.data.astype(np.float32, copy=False)
        self.counts = csr_matrix((weights, counts.indices, counts.indptr), counts.shape)
        self.by_document = Rows(self.counts, settings.n_topics, settings.n_threads)
        self.by_term = Rows(self.counts.tocsc(), settings.n_topics, settings.n_threads)
        self.beta = settings.beta
        mean_count = float(weights.sum(dtype=np.float64)) / max(len(weights), 1)
        self.held_out = min(max(mean_count, 1) ** 2, MOST_HELD_OUT) * settings.is_lda

    def start(self, counters: Counters) -> None:
        del self.counts
        counters += self.beta
        self.counters = counters
        self.totals = counters[:, : self.by_term.n_topics].sum(axis=0, dtype=np.float64)

    def set_beta(self, beta: float) -> None:
        if change := beta - self.beta:
            self.counters += np.float32(change)
            np.maximum(self.counters, np.float32(beta), out=self.counters)
            self.beta, self.totals = beta, self.totals + change * len(self.counters)

    def extrapolate(self, earlier: Counters, momentum: float) -> None:
        """Go on by this share of the way made since the last call with `earlier`."""
        totals = np.zeros(self.counters.shape[1])
        kernel.extrapolate(self.counters, earlier, totals, self.beta, momentum)
        self.totals = totals[: len(self.totals)]

    @property
    def sizes(self) -> NDArray[np.float64]:
        return np.maximum(self.totals - self.beta * len(self.counters), DEAD_TOPIC)

    def phi(self, order: NDArray[np.intp]) -> Counters:
        """An emptied topic is uniform."""
        totals = self.totals[order]
        phi = new_counters(len(self.counters), len(order))
        scales = _inverse(totals).astype(np.float32)
        np.multiply(np.take(self.counters, order, axis=1), scales, out=phi[:, : len(order)])
        phi[:, np.flatnonzero(totals <= DEAD_TOPIC)] = 1 / len(phi)
        return phi


class Engine:
    def __init__(
        self, problem: Problem, settings: Settings, consensus: NDArray[np.float32] | None = None
    ) -> None:
        self.problem, self.settings, n_topics = problem, settings, settings.n_topics
        self.regularizers = [*settings.regularizers, *filter(None, [problem.guide])]
        self.alpha = np.full(n_topics, settings.alpha)
        self.iteration = 0
        self.text = text = Modality(problem.counts, settings)
        self.lengths = text.by_document.sums()
        start = problem.start if consensus is None else consensus
        if start is None:
            rng = np.random.default_rng(settings.seed)
            totals = self.lengths, text.by_term.sums()
            text.start(first_counters(text.counts, *totals, n_topics, rng, problem.guide))
        else:
            text.start(given_counters(start, self.lengths.sum()))
        self.others = [Modality(counts, settings) for counts in problem.modalities]
        for other in self.others:
            spread = other.by_term.sums() / n_topics
            other.start(given_counters(np.tile(spread, (n_topics, 1)), spread.sum() * n_topics))
        self.documents = new_counters(len(self.lengths), n_topics)  # n_td + alpha
        self._restart_documents()
        # Classic EM updates both sides from one E-step. Else terms see the documents' new counters.
        is_classic = not settings.is_lda and settings.document_passes is None
        self.next_documents = copied(self.documents) if is_classic else self.documents
        self.emptied = np.zeros(len(self.lengths), np.uint8)

    def iterate(self, relaxation: float = 1.0, *, last: bool = False) -> None:
        if passes := self.settings.document_passes:
            self._restart_documents()
        term_offsets = self._offsets("term")
        # One call can make all of a document's passes if nothing else needs to see them.
        n_calls, n_steps = (passes, 1) if passes and self.others else (1, passes or 1)
        for _ in range(n_calls):
            self._update_documents(relaxation, n_steps)
        for modality in (self.text, *self.others):
            modality.totals = modality.by_term.update(
                modality.counters,
                self.documents,
                _inverse(modality.totals),
                own_prior=modality.beta,
                other_prior=self.alpha,
                offsets=term_offsets if modality is self.text else None,
                held_out=modality.held_out,
                relaxation=1 if last else relaxation,  # topics are read from a plain step
            ).totals
        self.documents, self.next_documents = self.next_documents, self.documents
        self.iteration += 1

    def iterate_and_score(self, relaxation: float = 1.0, *, last: bool = False) -> float:
        """Iterate, and return a token's mean log-probability halfway, where the swings cancel."""
        text = self.text
        documents, terms, totals = copied(self.documents), copied(text.counters), text.totals
        self.iterate(relaxation, last=last)
        documents += self.documents
        terms += text.counters
        sums = np.einsum("dt->d", documents[:, : len(totals)])
        # The kernel scores p(w|d) times the sum of the document's counters.
        scales = _inverse(totals + text.totals)
        score = text.by_document.update(documents, terms, scales, score=True).score
        score -= (self.lengths * np.log(np.maximum(sums, 1e-30))).sum()
        return float(score / self.lengths.sum())

    def topic_tokens(self) -> NDArray[np.float64]:
        """How many of the text's real tokens each topic has: not what SIM or regularisers add."""
        text, raw, n_topics = self.text, self.problem.raw_counts, len(self.alpha)
        if raw is None and not self.regularizers:
            return text.sizes
        if raw is not None and self.settings.algorithm == "wntm":
            shares = normalized(self.documents[:, :n_topics])
            tokens = np.einsum("w,wt->t", np.ravel(raw.sum(axis=0)), shares)
        else:
            rows = text.by_document if raw is None else Rows(raw, n_topics, self.settings.n_threads)
            tokens = rows.update(
                copied(self.documents), text.counters, _inverse(text.totals)
            ).totals
        return np.maximum(tokens, DEAD_TOPIC)

    def learn_alpha(self) -> None:
        counters = self.documents[:, : len(self.alpha)]
        alpha = priors.learn_alpha(counters, self.lengths, self.alpha)
        counters += (alpha - self.alpha).astype(np.float32)
        np.maximum(counters, alpha.astype(np.float32), out=counters)
        self.alpha = alpha

    def learn_beta(self) -> None:
        text = self.text
        beta = priors.learn_beta(text.counters[:, : len(self.alpha)], text.sizes, text.beta)
        text.set_beta(max(beta, self.settings.beta))

    def _restart_documents(self) -> None:
        means = self.lengths / len(self.alpha) + self.settings.alpha
        self.documents[:] = means.astype(np.float32)[:, None]

    def _update_documents(self, relaxation: float, n_steps: int) -> None:
        def update(modality: Modality, out: Counters, **options: object) -> None:
            modality.by_document.update(
                self.documents,
                modality.counters,
                _inverse(modality.totals),
                out=out,
                own_prior=self.alpha,
                other_prior=modality.beta,
                held_out=float(self.settings.is_lda),
                **options,  # type: ignore[arg-type]
            )

        offsets = self._offsets("document")
        for other in self.others:  # their votes join the text's as offsets
            update(other, votes := new_counters(*self.documents.shape))
            votes[:, : len(self.alpha)] -= self.alpha.astype(np.float32)
            offsets = votes if offsets is None else np.add(votes, offsets, out=votes)
        self.emptied[:] = 0
        options = {"offsets": offsets, "emptied": self.emptied, "n_steps": n_steps}
        update(self.text, self.next_documents, relaxation=relaxation, **options)

    def _offsets(self, side: str) -> Counters | None:
        if not self.regularizers:
            return None
        text = self.text
        state = TrainingState(
            self.iteration,
            self.problem.terms,
            text.sizes,
            self.lengths,
            self.settings.n_background,
            text.counters,
            self.documents,
            _inverse(text.totals),
        )
        return summed_offsets(self.regularizers, side, state, self._buffers[side])

    @cached_property
    def _buffers(self) -> dict[str, Counters]:
        sides = {"term": self.text.counters, "document": self.documents}
        return {side: new_counters(*counters.shape) for side, counters in sides.items()}


def _inverse(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.divide(1, totals, out=np.zeros(len(totals)), where=totals > DEAD_TOPIC)


def check_memory(problem: Problem, settings: Settings) -> None:
    counts, n_topics = problem.counts, settings.n_topics
    n_tables = 6 if settings.regularizers or problem.guide else 3
    n_rows = sum(counts.shape) + sum(other.shape[1] for other in problem.modalities)
    needed = 4 * n_tables * padded(n_topics) * n_rows
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"):
        raise ValueError(
            f"{n_topics:,} topics on {counts.shape[0]:,} documents and {counts.shape[1]:,} terms "
            f"need {needed / 2**30:,.0f} GB, more than this machine has: use fewer topics or terms"
        )
