"""Which rows EM gets: the documents' counts, those with SIM's weights, or WNTM's network."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.partitions.parts import Parts
from plsasim.phrases.similarity import boost_similar, term_components
from plsasim.topics.inputs.guidance import Guidance, guide_documents
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.inputs.training_set import Documents, TrainingSet, row_sums
from plsasim.topics.inputs.word_network import checked_network, share_with_words
from plsasim.topics.settings import PhraseSettings, Settings


class Similar(NamedTuple):
    components: Sequence[tuple[str, ...]]  # of each term
    weight: float
    as_published: bool  # phrases boost each other too, and the result replaces the real counts


def similar_terms(
    terms: list[str], phrases: PhraseSettings, language: str, among: Collection[str] | None
) -> Similar:
    """With `among`, as in ITER, only those terms are similar to any."""
    components = term_components(terms, phrases.sim_stemmer, language)
    if among is not None:
        components = [c if t in among else () for t, c in zip(terms, components, strict=True)]
    return Similar(components, phrases.sim_weight, phrases.as_published)


def training_set(
    matrix: TermMatrix,
    settings: Settings,
    similar: Similar | None,
    guidance: Guidance | None,
    modalities: Sequence[csr_matrix],
    start: NDArray[np.float64] | None = None,
) -> TrainingSet:
    seed_shares, evidence, labels = guidance or (None, None, None)
    if (network := matrix.network) is None:
        weigh = partial(_documents, similar, evidence, settings.n_threads)
        own = map(matrix.cut, (labels, *modalities))
        parts = matrix.parts.derive(weigh, *own, memory=settings.counts_memory)
        return TrainingSet(parts, matrix.terms, seed_shares, start)
    network = checked_network(share_with_words(network, *similar[:2]) if similar else network)
    # A tag keeps the weight against a row's words that it had against a document's.
    growth = row_sums(network)[:, None] * sum(matrix.part_sizes) / matrix.term_counts.sum()
    modalities = [_by_term(matrix, each).multiply(growth).tocsr() for each in modalities]
    labels = None if labels is None else _by_term(matrix, labels)
    rows = _documents(None, evidence, settings.n_threads, network, labels, *modalities)
    return TrainingSet(Parts([rows]), matrix.terms, seed_shares, start)


def _documents(
    similar: Similar | None,
    evidence: csr_matrix | None,
    n_threads: int,
    counts: csr_matrix,
    labels: csr_matrix | None,
    *modalities: csr_matrix,
) -> Documents:
    boosted = boost_similar(counts, *similar, n_threads) if similar else None
    if similar and similar.as_published:
        counts, boosted = boosted, None
    guidance = None if evidence is None else guide_documents(counts, evidence, labels)
    return Documents(counts, boosted, guidance, modalities)


def _by_term(matrix: TermMatrix, by_document: csr_matrix) -> csr_matrix:
    """Carry documents' labels or tags over to the terms in them, as means."""
    sums = csr_matrix(sum(matrix.parts.map(_carried, matrix.cut(by_document))))
    return csr_matrix(sums.multiply(1 / np.maximum(matrix.term_counts, 1e-30)[:, None]))


def _carried(counts: csr_matrix, by_document: csr_matrix) -> csr_matrix:
    return counts.T @ by_document
