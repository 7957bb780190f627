"""The EM driver: the iterations of PLSA and LDA, and when to stop."""

import math
import os
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.progress import progress
from plsasim.topics import priors
from plsasim.topics.rows import Counters, Rows, copied, new_counters, padded
from plsasim.topics.start import first_counters

# LDA overshoots each update. Above 2 the counters of frequent terms swing back and forth, which
# shakes EM out of poor optima as well as speeding it up; so the overshoot eases off with time,
# and a few calm iterations at the end let them settle.
RELAXATION_AT = {40: 2.5, 70: 1.8}  # by iteration, and linear in between
CALM_RELAXATION = 1.5
CALM_SHARE = 0.12
MOST_CALM_ITERATIONS = 10
# Repeats of a word in one document vote for each other, so a term's counters hold out more than
# the one token. This reaches a given held-out perplexity sooner on short documents.
HELD_OUT_OF_TERMS = 1.5

LEARN_ALPHA_AT = range(41, 72, 5)  # once the topics have formed, and before they settle
CHECK_EVERY = 10  # iterations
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


class Solution(NamedTuple):
    phi: Counters  # with the largest topic first
    sizes: NDArray[np.float64]
    n_iter: int
    history: list[tuple[int, float]]  # (iteration, perplexity of the training counts)


class Engine:
    """The counters n_td + alpha and n_wt + beta, and one iteration on them."""

    def __init__(self, counts: csr_matrix, settings: Settings) -> None:
        self.settings, n_topics = settings, settings.n_topics
        self.is_lda = settings.algorithm == "lda"
        _check_memory(counts, n_topics)
        weights = counts.data.astype(np.float32, copy=False)
        counts = csr_matrix((weights, counts.indices, counts.indptr), counts.shape)
        self.by_document = Rows(counts, n_topics, settings.n_threads)
        self.by_term = Rows(counts.tocsc(), n_topics, settings.n_threads)
        self.lengths = self.by_document.sums()
        self.documents = new_counters(len(self.lengths), n_topics)
        self.documents += (self.lengths / n_topics + settings.alpha).astype(np.float32)[:, None]
        rng = np.random.default_rng(settings.seed)
        self.terms = first_counters(counts, self.lengths, self.by_term.sums(), n_topics, rng)
        self.terms += settings.beta
        self.alpha = np.full(n_topics, settings.alpha)
        self.totals = self.terms[:, :n_topics].sum(axis=0, dtype=np.float64)
        # PLSA updates both sides from one E-step. LDA's terms see the documents' new counters.
        self.next_documents = (
            self.documents if self.is_lda else new_counters(len(self.lengths), n_topics)
        )

    def iterate(self, relaxation: float = 1.0, *, last: bool = False) -> None:
        alpha, beta, scales = self.alpha, self.settings.beta, _inverse(self.totals)
        self.by_document.update(
            self.documents,
            self.terms,
            scales,
            out=self.next_documents,
            own_prior=alpha,
            other_prior=beta,
            held_out=float(self.is_lda),
            relaxation=relaxation,
        )
        self.totals = self.by_term.update(
            self.terms,
            self.documents,
            scales,
            own_prior=beta,
            other_prior=alpha,
            held_out=HELD_OUT_OF_TERMS * self.is_lda,
            relaxation=1 if last else relaxation,  # topics are read from a plain step
        ).totals
        self.documents, self.next_documents = self.next_documents, self.documents

    def iterate_and_score(self, relaxation: float = 1.0, *, last: bool = False) -> float:
        """Iterate, and return a token's mean log-probability halfway, where the swings cancel."""
        documents, terms, totals = copied(self.documents), copied(self.terms), self.totals
        self.iterate(relaxation, last=last)
        documents += self.documents
        terms += self.terms
        sums = np.einsum("dt->d", documents[:, : len(totals)])
        # The kernel scores p(w|d) times the sum of the document's counters.
        scales = _inverse(totals + self.totals)
        score = self.by_document.update(documents, terms, scales, score=True).score
        score -= (self.lengths * np.log(np.maximum(sums, 1e-30))).sum()
        return float(score / self.lengths.sum())

    def learn_alpha(self) -> None:
        counters = self.documents[:, : len(self.alpha)]
        alpha = priors.learn_alpha(counters, self.lengths, self.alpha)
        counters += (alpha - self.alpha).astype(np.float32)
        np.maximum(counters, alpha.astype(np.float32), out=counters)
        self.alpha = alpha

    def topics(self) -> tuple[Counters, NDArray[np.float64]]:
        """phi and the topics' sizes, largest first."""
        order = np.argsort(-self.totals, kind="stable")
        totals = self.totals[order]
        phi = new_counters(len(self.terms), len(order))
        scales = (1 / np.maximum(totals, DEAD_TOPIC)).astype(np.float32)
        np.multiply(np.take(self.terms, order, axis=1), scales, out=phi[:, : len(order)])
        phi[:, np.flatnonzero(totals <= DEAD_TOPIC)] = 1 / len(phi)
        sizes = np.maximum(totals - self.settings.beta * len(phi), DEAD_TOPIC)
        return phi, sizes / sizes.sum()


def train(counts: csr_matrix, settings: Settings) -> Solution:
    engine = Engine(counts, settings)
    history: list[tuple[int, float]] = []
    iteration, end, previous = 0, settings.max_iter, -math.inf
    n_calm = min(math.ceil(CALM_SHARE * end), MOST_CALM_ITERATIONS) if engine.is_lda else 0
    # EM can be slow to leave its start, and LDA is not done while it still swings.
    first_stop = max(RELAXATION_AT) if engine.is_lda else 2 * CHECK_EVERY
    learning = settings.learn_alpha and counts.shape[0] >= priors.FEWEST_DOCUMENTS
    with progress("Fitting topics", end, show=settings.show_progress) as report:
        while iteration < end:
            iteration += 1
            if learning and iteration in LEARN_ALPHA_AT:
                engine.learn_alpha()
            relaxation = _relaxation(iteration, iteration > end - n_calm) if engine.is_lda else 1
            if settings.tol > 0 and iteration % CHECK_EVERY == 0:
                score = engine.iterate_and_score(relaxation, last=iteration == end)
                history.append((iteration, math.exp(-score)))
                gain = (score - previous) / CHECK_EVERY
                if iteration >= first_stop and gain <= settings.tol * abs(score):
                    end = min(end, iteration + n_calm)
                previous = score
            else:
                engine.iterate(relaxation, last=iteration == end)
            report(iteration)
    return Solution(*engine.topics(), iteration, history)


def _relaxation(iteration: int, calm: bool) -> float:
    if calm:
        return CALM_RELAXATION
    return float(np.interp(iteration, list(RELAXATION_AT), list(RELAXATION_AT.values())))


def _inverse(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.divide(1, totals, out=np.zeros(len(totals)), where=totals > DEAD_TOPIC)


def _check_memory(counts: csr_matrix, n_topics: int) -> None:
    needed = 12 * padded(n_topics) * sum(counts.shape)
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"):
        raise ValueError(
            f"{n_topics:,} topics on {counts.shape[0]:,} documents and {counts.shape[1]:,} terms "
            f"need {needed / 2**30:,.0f} GB, more than this machine has: use fewer topics or terms"
        )
