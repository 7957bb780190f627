"""Where EM starts: the terms' counters, by the method that the plan names."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from plsasim.topics.inputs.training_set import TrainingSet, row_sums
from plsasim.topics.kernel.rows import Counters, new_counters
from plsasim.topics.results.inference import normalized
from plsasim.topics.results.plan import Plan
from plsasim.topics.settings import Settings
from plsasim.topics.training.spectral import Decomposition

# The spectral start reads at most this much. It does not depend on the memory budget.
SAMPLE_CELLS, SAMPLE_CELLS_A_TOPIC, SAMPLE_ROWS = 1_000_000, 4000, 40_000
NOISE = 0.02  # of a term's spectral shares, so that no two topics are alike and none lacks a term
GUIDED_SHARE = 0.85
LEANING = 0.3  # the weight of a topic's document, against 1 for its noise
NAMED_LEANING = 1.0
SAMPLE_PER_TOPIC = 4
SMALLEST_SAMPLE = 200
LARGEST_SAMPLE = 500  # choosing takes its square for each topic


def first_counters(
    data: TrainingSet, plan: Plan, settings: Settings, rng: np.random.Generator
) -> Counters:
    """n_wt, with each term's count spread over the topics."""
    if data.start is not None:
        return given_counters(data.start, data.size.n_tokens)
    term_counts = data.summary.margins[0].totals
    counters = new_counters(len(term_counts), plan.n_topics)
    rng.random(out=counters, dtype=np.float32)
    counters += 1e-3
    counters[:, plan.n_topics :] = 0
    if plan.start == "spectral":
        _add_spectral(counters, data, plan, settings, rng)
    else:
        _lean_to_documents(counters, data, plan.n_topics, rng)
    counters *= (term_counts / np.einsum("wt->w", counters)).astype(np.float32)[:, None]
    return counters


def given_counters(topics: NDArray[np.floating], n_tokens: float) -> Counters:
    """n_wt for topics x terms weights, with topics of equal size."""
    counters = new_counters(topics.shape[1], len(topics))
    counters[:, : len(topics)] = normalized(topics).T * (n_tokens / len(topics))
    return counters


def _add_spectral(
    noise: Counters, data: TrainingSet, plan: Plan, settings: Settings, rng: np.random.Generator
) -> None:
    size, filled = data.size, np.flatnonzero(data.summary.lengths)
    share = (SAMPLE_CELLS + SAMPLE_CELLS_A_TOPIC * plan.n_topics) / size.n_cells
    if (n_rows := max(min(int(share * size.n_rows), SAMPLE_ROWS), 2 * plan.n_topics)) < size.n_rows:
        filled = np.sort(np.random.default_rng(0).choice(filled, n_rows, replace=False))
    sample = data.gathered(filled)
    decomposition = Decomposition(sample.counts, settings.n_subjects, plan, settings.n_threads)
    memberships = _shares(decomposition.memberships(rng))
    if sample.guidance is not None:
        guided = sample.guidance.toarray() / row_sums(sample.counts)[:, None]
        memberships = _with_named_topics(memberships, guided.astype(np.float32))
    shares = _shares(decomposition.term_shares(memberships))[:, : settings.n_subjects]
    if n_background := settings.n_background:
        general = _generality(shares)[:, None]
        shares = np.hstack([shares * (1 - general), np.tile(general / n_background, n_background)])
    noise[decomposition.columns, : plan.n_topics] += shares * np.float32(plan.n_topics / 2 / NOISE)


def _with_named_topics(memberships: Counters, guided: Counters) -> Counters:
    """Each named topic takes the place of the one that is most like it, and gets its documents."""
    from scipy.optimize import linear_sum_assignment

    overlaps = np.einsum("dn,dt->nt", guided, memberships) / np.sqrt(memberships.sum(axis=0) + 1)
    taken = linear_sum_assignment(overlaps, maximize=True)[1]
    order = np.append(taken, np.setdiff1d(np.arange(memberships.shape[1]), taken))
    memberships = memberships[:, order] * np.maximum(1 - guided.sum(axis=1, keepdims=True), 0)
    # However few the guided documents are, they outweigh the rest of their topic.
    usual_size = len(memberships) / memberships.shape[1]
    memberships[:, : len(taken)] *= 1 - GUIDED_SHARE
    memberships[:, : len(taken)] += GUIDED_SHARE * usual_size * _shares(guided.T).T
    return memberships


def _generality(shares: Counters) -> Counters:
    """1 for a term that is as likely in every topic, and 0 for one topic's own."""
    likelihoods = _shares(shares / np.maximum(shares.sum(axis=0), np.float32(1e-30)))
    n_using = 1 / np.maximum((likelihoods**2).sum(axis=1), 1 / shares.shape[1])
    return ((n_using - 1) / max(shares.shape[1] - 1, 1)) ** 2


def _shares(weights: Counters) -> Counters:
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), np.float32(1e-30))


def _lean_to_documents(
    noise: Counters, data: TrainingSet, n_topics: int, rng: np.random.Generator
) -> None:
    """From noise alone, EM would spend its first ten iterations breaking the symmetry."""
    lengths, term_counts = data.summary.lengths, data.summary.margins[0].totals
    named = data.named_profiles()  # a named topic leans towards all of its documents at once
    varied = _varied_documents(data, named, n_topics - named.shape[0], rng)
    profiles = vstack([named, varied], "csr")
    cells, sizes = profiles.tocoo(), np.ravel(profiles.sum(axis=1))
    lift = cells.data / sizes[cells.row] * lengths.sum() / term_counts[cells.col]
    leaning = np.where(cells.row < named.shape[0], NAMED_LEANING, LEANING)
    noise[cells.col, cells.row] += leaning / 2 * lift  # the noise has mean 1/2


def _varied_documents(
    problem: TrainingSet, taken: csr_matrix, n_topics: int, rng: np.random.Generator
) -> csr_matrix:
    """From a sample, take one by one the document most like those that none so far resembles."""
    lengths, term_counts = problem.summary.lengths, problem.summary.margins[0].totals
    n_filled = int(np.count_nonzero(lengths))
    size = min(max(SAMPLE_PER_TOPIC * n_topics, SMALLEST_SAMPLE), LARGEST_SAMPLE)
    size = min(max(size, n_topics), n_filled)
    sample = rng.choice(len(lengths), size, replace=False, p=lengths / lengths.sum())
    counts = problem.gathered(np.sort(sample)).counts[np.argsort(np.argsort(sample))]
    if size <= n_topics:
        return counts
    vectors = vstack([counts, taken], "csr")
    rarity = np.log1p(lengths.sum() / term_counts[vectors.indices] / lengths[sample].mean())
    vectors.data = (np.sqrt(vectors.data) * rarity).astype(np.float32)
    similarity = (vectors @ vectors.T).toarray()
    norms = np.sqrt(similarity.diagonal()) + 1e-20
    similarity /= np.outer(norms, norms)
    np.fill_diagonal(similarity, 0)  # or an outlier would win by resembling itself
    covered = similarity[size:, :size].max(axis=0, initial=0)
    similarity = np.maximum(similarity[:size, :size] - covered, 0)
    chosen: list[int] = []
    for _ in range(n_topics):
        gains = np.einsum("ij->i", similarity)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        similarity[:, best] = 0
        similarity -= similarity[best].copy()
        np.maximum(similarity, 0, out=similarity)
    return counts[chosen]
