"""Whether a collection can bear the number of topics that was asked for."""

import warnings
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix

from plsasim._base.partitions.parts import Parts
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.inputs.training_set import row_marks
from plsasim.topics.settings import Settings

# With fewer distinct documents or terms for each topic, topics only repeat single texts or words.
ENOUGH_A_TOPIC = 3
ROWS_AT_ONCE = 1000


def check_capacity(matrix: TermMatrix, settings: Settings, *, refuse: bool) -> None:
    """Warn of too many topics. With `refuse`, more topics than documents or terms are an error."""
    if settings.n_topics > 1 and (shortage := _find_shortage(matrix, settings)):
        message, is_hopeless = shortage
        if refuse and is_hopeless:
            raise ValueError(message)
        warnings.warn(message, stacklevel=2)


def _find_shortage(matrix: TermMatrix, settings: Settings) -> tuple[str, bool] | None:
    n_documents, n_terms = sum(matrix.part_sizes), int(np.count_nonzero(matrix.term_counts))
    n_topics = settings.n_topics
    n_distinct = _count_distinct(matrix.parts, ENOUGH_A_TOPIC * n_topics)
    right_column = "check that this is the column with the text"
    if n_distinct == 1 < n_documents:
        cause = f"the {n_documents:,} documents hold only one text between them"
        remedy = f"{right_column}, give more text, or lower min_count"
        return f"{cause} once rare words are left out, so there are no topics: {remedy}", True
    most, cause, remedy = n_terms, _many(n_terms, "term"), "give more text, or lower min_count"
    if settings.algorithm != "wntm" and n_distinct <= n_terms:  # whose rows are terms
        most, cause = n_distinct, _many(n_distinct, "document")
        remedy = "give more documents, such as the paragraphs of long ones"
        if n_distinct < n_documents:
            cause = f"{_many(n_distinct, 'different text')} among {n_documents:,} documents"
        if 2 * n_distinct < n_documents:
            remedy = right_column
    if most >= ENOUGH_A_TOPIC * n_topics:
        return None
    fewer = f"ask for {most // ENOUGH_A_TOPIC} at most, or " * (most >= 2 * ENOUGH_A_TOPIC)
    return f"{n_topics:,} topics are too many for {cause}: {fewer}{remedy}", most < n_topics


def _count_distinct(parts: Parts[csr_matrix], enough: int) -> int:
    """The different documents that have a term, counted up to `enough`."""
    seen: set[float] = set()
    for marks in parts.map(partial(_some_marks, enough)):
        if len(seen := seen | marks) >= enough:
            break
    return min(len(seen), enough)


def _some_marks(enough: int, counts: csr_matrix) -> set[float]:
    seen: set[float] = set()
    for start in range(0, counts.shape[0], ROWS_AT_ONCE):
        marks = row_marks(counts[start : start + ROWS_AT_ONCE])
        seen.update(marks[marks > 0].tolist())
        if len(seen) >= enough:
            break
    return seen


def _many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
