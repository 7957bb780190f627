"""A semantic topic's terms are those of its texts, and its size is what `transform` gives it."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim.semantics.space import Vectors
from plsasim.semantics.texts import Texts
from plsasim.text.corpus import Corpus, Merger, apply_mergers
from plsasim.text.parts import in_parts
from plsasim.text.vocabulary import count_terms
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.kernel.rows import Counters, new_counters
from plsasim.topics.results.assignment import Assignment, Totals
from plsasim.topics.results.placement import Placement
from plsasim.topics.training.measuring import uses_by_topic

PRIOR = 0.01  # of one use of each term, shared out among the topics, so that perplexity is finite


class Description(NamedTuple):
    tokens: NDArray[np.float64]  # of each topic
    uses: csr_matrix  # topics x terms, in which a pasted text counts once
    n_uses: NDArray[np.float64]  # of each topic, with its copies


def describe(texts: Texts, placement: Placement, matrix: TermMatrix, n_threads: int) -> Description:
    corpus, embeddings = texts
    columns = dict(zip(matrix.terms, range(len(matrix.terms)), strict=True))
    measure = partial(_measure, placement, matrix.mergers, columns, n_threads)

    def of(each: Corpus) -> Description:
        parts = in_parts(each).parts
        cuts = pairwise(np.cumsum([0, *parts.map(len)]))
        own = (None if embeddings is None else embeddings[start:end] for start, end in cuts)
        return reduce(lambda a, b: Description(*map(add, a, b)), parts.map(measure, own))

    found = of(corpus)
    if not corpus.copies:
        return found
    tokens, _, n_uses = of(corpus.copies.corpus)
    return Description(found.tokens + tokens, found.uses, found.n_uses + n_uses)


def term_shares(uses: NDArray[np.floating]) -> tuple[Counters, NDArray[np.float64]]:
    """From terms x topics: p(term | topic), and each topic's tokens of those terms."""
    totals = uses.sum(axis=0, dtype=float) + 1e-20
    uses = uses + PRIOR * totals / totals.sum()
    phi = new_counters(*uses.shape)
    phi[:, : len(totals)] = uses / np.maximum(uses.sum(axis=0), 1e-300)
    return phi, totals


def _measure(
    placement: Placement,
    mergers: Sequence[Merger],
    columns: dict[str, int],
    n_threads: int,
    part: Corpus,
    embeddings: Vectors | None,
) -> Description:
    n_topics = len(placement.biases)
    totals, tops = Totals.empty(n_topics), []
    for shares, lengths in placement.shares(Texts(part, embeddings), n_threads):
        totals += Totals.of(assigned := Assignment.of(shares, lengths))
        tops.append(assigned.top)
    counts = count_terms(apply_mergers(part, mergers, n_threads), columns, len(columns), n_threads)
    uses = uses_by_topic(np.concatenate(tops), counts, n_topics)
    return Description(totals.tokens[:-1], uses, np.ravel(uses.sum(axis=1, dtype=float)))
