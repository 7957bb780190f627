"""The EM driver: the start, the iterations of PLSA and LDA, and when to stop."""

import math
import os
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.progress import progress
from plsasim.topics.rows import Counters, Rows, new_counters, padded

CHECK_EVERY = 5  # iterations; the logarithms in the likelihood are not free
FIRST_STOP = 20  # EM can be slow to leave its start, which looks like convergence
RELAXATION = 2.0
FIRST_RELAXED = 3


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


class Solution(NamedTuple):
    phi: Counters  # with the largest topic first
    sizes: NDArray[np.float64]
    n_iter: int
    history: list[tuple[int, float]]  # (iteration, perplexity of the training counts)


class Engine:
    """The counters n_td + alpha and n_wt + beta, and one iteration on them."""

    def __init__(self, counts: csr_matrix, settings: Settings) -> None:
        _check_memory(counts, settings.n_topics)
        self.settings = settings
        n_topics = settings.n_topics
        counts = csr_matrix(
            (counts.data.astype(np.float32), counts.indices, counts.indptr), counts.shape
        )
        self.by_document = Rows(counts, n_topics, settings.n_threads)
        self.by_term = Rows(counts.tocsc(), n_topics, settings.n_threads)
        self.lengths = self.by_document.sums()
        self.documents = new_counters(counts.shape[0], n_topics)
        self.documents += (self.lengths / n_topics + settings.alpha).astype(np.float32)[:, None]
        self.terms = first_counters(counts, self.lengths, self.by_term.sums(), settings)
        self.totals = self.terms[:, :n_topics].sum(axis=0, dtype=np.float64)
        self.spare = np.empty(0) if settings.algorithm == "lda" else new_counters(*self._shape())

    def _shape(self) -> tuple[int, int]:
        return len(self.lengths), self.settings.n_topics

    def iterate(self, relaxation: float = 1.0, *, last: bool = False, score: bool = False) -> float:
        """With `score`, return the mean log-probability of a token before this iteration."""
        alpha, beta, n_topics = self.settings.alpha, self.settings.beta, self.settings.n_topics
        is_lda = self.settings.algorithm == "lda"
        scales = np.divide(1, self.totals, out=np.zeros(n_topics), where=self.totals > 1e-20)
        # The kernel scores p(w|d) times the sum of the document's counters.
        sums = self.documents[:, :n_topics].sum(axis=1) if score else self.lengths
        # PLSA updates both sides from one E-step. LDA's terms see the documents' new counters.
        new_documents = self.documents if is_lda else self.spare
        result = self.by_document.update(
            self.documents, self.terms, scales, out=new_documents,
            own_prior=alpha, other_prior=beta, held_out=is_lda, relaxation=relaxation, score=score,
        )  # fmt: skip
        # Relaxed counters oscillate, so the topics are read from a plain step.
        self.totals = self.by_term.update(
            self.terms, self.documents, scales,
            own_prior=beta, other_prior=alpha, held_out=is_lda, relaxation=1 if last else relaxation,
        ).totals  # fmt: skip
        self.documents, self.spare = new_documents, self.documents
        if not score:
            return math.nan
        offset = (self.lengths * np.log(np.maximum(sums, 1e-30))).sum()
        return float((result.score - offset) / self.lengths.sum())

    def topics(self) -> tuple[Counters, NDArray[np.float64]]:
        """phi and the topics' sizes, largest first."""
        n_topics = self.settings.n_topics
        order = np.argsort(-self.totals, kind="stable")
        totals = self.totals[order]
        phi = new_counters(len(self.terms), n_topics)
        np.multiply(
            np.take(self.terms, order, axis=1),
            (1 / np.maximum(totals, 1e-20)).astype(np.float32),
            out=phi[:, :n_topics],
        )
        phi[:, np.flatnonzero(totals <= 1e-20)] = 1 / len(phi)
        sizes = np.maximum(totals - self.settings.beta * len(phi), 1e-30)
        return phi, sizes / sizes.sum()


def train(counts: csr_matrix, settings: Settings) -> Solution:
    engine = Engine(counts, settings)
    history: list[tuple[int, float]] = []
    converged = False
    with progress("Fitting topics", settings.max_iter, show=settings.show_progress) as report:
        for iteration in range(1, settings.max_iter + 1):
            last = converged or iteration == settings.max_iter
            relaxed = settings.algorithm == "lda" and iteration >= FIRST_RELAXED
            check = settings.tol > 0 and iteration % CHECK_EVERY == 0
            score = engine.iterate(RELAXATION if relaxed else 1, last=last, score=check)
            if check and history and iteration >= FIRST_STOP:
                change = abs(score + math.log(history[-1][1])) / CHECK_EVERY
                converged = change <= settings.tol * abs(score)
            if check:
                history.append((iteration, math.exp(-score)))
            report(iteration)
            if last:
                break
    return Solution(*engine.topics(), iteration, history)


def first_counters(counts, lengths, term_counts, settings):
    rng = np.random.default_rng(settings.seed)
    T = settings.n_topics
    A = new_counters(counts.shape[1], T)
    r = rng.random((counts.shape[1], T), np.float32)
    A[:, :T] = r / r.sum(1, keepdims=True) * term_counts[:, None]
    for t, d in enumerate(rng.choice(len(lengths), T, p=lengths / lengths.sum())):
        row = counts[d]
        A[row.indices, t] += row.data / lengths[d] * lengths.sum() / T * 0.5
    A[:, :T] *= (term_counts / np.maximum(A.sum(1), 1e-30))[:, None]
    A[:, :T] += settings.beta
    return A


def _check_memory(counts: csr_matrix, n_topics: int) -> None:
    needed = 8 * padded(n_topics) * sum(counts.shape)
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"):
        raise ValueError(
            f"{n_topics:,} topics on {counts.shape[0]:,} documents and {counts.shape[1]:,} terms "
            f"need {needed / 2**30:,.0f} GB, more than this machine has: use fewer topics or terms"
        )
