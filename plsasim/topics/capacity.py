"""Whether a collection can bear the number of topics that was asked for."""

from functools import partial
from typing import NamedTuple

from scipy.sparse import csr_matrix

from plsasim._base.parts import Parts
from plsasim.topics.problem import row_marks

# With fewer distinct documents or terms for each topic, topics only repeat single texts or words.
ENOUGH_A_TOPIC = 3
ROWS_AT_ONCE = 1000


class Shortage(NamedTuple):
    message: str
    is_hopeless: bool  # there are more topics than documents or terms


def find_shortage(
    parts: Parts[csr_matrix], n_documents: int, n_terms: int, n_topics: int, *, by_document: bool
) -> Shortage | None:
    """Without `by_document`, topics come from the words' neighbours, and one long text will do."""
    if n_topics == 1:
        return None
    n_distinct = count_distinct(parts, ENOUGH_A_TOPIC * n_topics)
    right_column = "check that this is the column with the text"
    if n_distinct == 1 < n_documents:
        cause = f"the {n_documents:,} documents hold only one text between them"
        return Shortage(f"{cause}, so there are no topics to find: {right_column}", True)
    most, cause, remedy = n_terms, _many(n_terms, "term"), "give more text, or lower min_count"
    if by_document and n_distinct <= n_terms:
        most, cause = n_distinct, _many(n_distinct, "document")
        remedy = "give more documents, such as the paragraphs of long ones"
        if n_distinct < n_documents:
            cause = f"{_many(n_distinct, 'different text')} among {n_documents:,} documents"
        if 2 * n_distinct < n_documents:
            remedy = right_column
    if most >= ENOUGH_A_TOPIC * n_topics:
        return None
    fewer = f"ask for {most // ENOUGH_A_TOPIC} at most, or " * (most >= 2 * ENOUGH_A_TOPIC)
    return Shortage(
        f"{n_topics:,} topics are too many for {cause}: {fewer}{remedy}", most < n_topics
    )


def count_distinct(parts: Parts[csr_matrix], enough: int) -> int:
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
