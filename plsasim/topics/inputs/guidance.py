"""Seed words and document labels: named topics, where they start, and what holds them there."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix

from plsasim.phrases.written import word_runs
from plsasim.topics.inputs.labels import Values
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.regularizers import Regularizer, TrainingState

SeedTerms = Mapping[str, Mapping[str, str]]  # for each name, its seeds as written and their terms

SEED_SHARE = 0.1  # of a topic's tokens, added to its seeds
SEEDED_DOCUMENT_STRENGTH = 1.0  # like a label, for a document with many seeds
LABEL_STRENGTH = 1.0  # of a labelled document's length, added to its labels' topics


class Guidance(NamedTuple):
    """Each has a column for every topic up to the last named one."""

    seeds: csr_matrix  # terms x topics; columns sum to 1 or 0
    evidence: csr_matrix  # terms x topics: all the terms that hold a seed
    labels: csr_matrix | None  # documents x topics


class SeedGuide(Regularizer):
    """Smooths the first topics towards their seeds."""

    def __init__(self, seeds: csr_matrix) -> None:
        self.seeds = seeds  # terms x named topics; columns sum to 1 or 0

    def term_offsets(self, state: TrainingState) -> ArrayLike | None:
        size = state.topic_totals.mean()
        return _widened(self.seeds * (SEED_SHARE * size), state.n_topics)


class DocumentGuide(Regularizer):
    """Smooths documents towards the topics of their labels and seeds."""

    def __init__(self, guidance: csr_matrix) -> None:
        self.guidance = guidance

    def document_offsets(self, state: TrainingState) -> ArrayLike | None:
        return _widened(self.guidance, state.n_topics)


def guide(
    matrix: TermMatrix, topic_of: Mapping[str, int], seeds: SeedTerms, labels: Values | None
) -> Guidance | None:
    """`topic_of` has the number of the topic that each list of seeds, and each label, names."""
    if not topic_of:
        return None
    width, labelled = 1 + max(topic_of.values()), None
    if labels:
        given, topics = labels.matrix, np.array([topic_of[name] for name in labels.names])
        cells = given.data, topics[given.indices], given.indptr
        labelled = csr_matrix(cells, (given.shape[0], width))
    return Guidance(*_seed_columns(matrix, topic_of, seeds, width), labelled)


def guide_documents(
    counts: csr_matrix, evidence: csr_matrix, labels: csr_matrix | None
) -> csr_matrix:
    """Documents x named topics: the tokens to add, by seeds and labels."""
    lengths = np.ravel(counts.sum(axis=1))[:, None]
    hits = counts @ evidence
    hits.data = np.sqrt(hits.data)
    # One seed in a document says less than several.
    documents = hits.multiply(SEEDED_DOCUMENT_STRENGTH / (np.ravel(hits.sum(axis=1)) + 1)[:, None])
    if labels is not None:
        n_labels = np.ravel(labels.sum(axis=1))[:, None]
        documents = documents.multiply(n_labels == 0)
        documents += labels.multiply(LABEL_STRENGTH / np.maximum(n_labels, 1))
    return csr_matrix(documents.multiply(lengths), dtype=np.float32)


def _seed_columns(
    matrix: TermMatrix, topic_of: Mapping[str, int], seeds: SeedTerms, width: int
) -> tuple[csr_matrix, csr_matrix]:
    terms, term_counts = matrix.terms, matrix.term_counts
    holders = defaultdict(list)
    for column in np.flatnonzero(term_counts).tolist() if seeds else ():
        for part in {terms[column], *word_runs(terms[column])}:
            holders[part].append(column)
    shares, evidence = np.zeros((2, len(terms), width), np.float32)
    lacking = []
    for name, wanted in seeds.items():
        topic = topic_of[name]
        lacking += [f"{seed!r} ({name})" for seed, term in wanted.items() if not holders[term]]
        for term in wanted.values():
            evidence[holders[term], topic] = 1
            # Merging may have left a seed only inside phrases; the commonest stands in.
            exact = [column for column in holders[term] if terms[column] == term]
            shares[exact or holders[term][:1], topic] = 1
        if not shares[:, topic].any():
            raise ValueError(
                f"the corpus has none of the seeds of {name!r} as a term: {', '.join(wanted)}"
            )
    if lacking:
        warnings.warn(f"the corpus lacks these seeds: {', '.join(lacking)}", stacklevel=2)
    return csr_matrix(shares / np.maximum(shares.sum(axis=0), 1)), csr_matrix(evidence)


def _widened(offsets: csr_matrix, n_topics: int) -> NDArray[np.float32] | None:
    if not offsets.nnz:
        return None
    cells = offsets.data, offsets.indices, offsets.indptr
    return csr_matrix(cells, (offsets.shape[0], n_topics), np.float32).toarray()
