"""Choosing the terms that a model trains on, and counting them."""

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.threads import worth_threads
from plsasim._kernels.counting import count_rows, tally
from plsasim._kernels.numbering import look_up, take
from plsasim._kernels.strings import sort_by_string
from plsasim.text.languages.interface import fold
from plsasim.text.parts import in_parts

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from plsasim.text.corpus import Corpus

# max_df="auto" drops a word that is in most documents and in nearly as many as chance would put
# it in. "Nuclear" is in half of the UN's speeches, but bunched, so it stays; "effort" goes.
UBIQUITOUS_SHARE = 0.5
EVEN_SPREAD = 0.8
# In a small or synthetic collection, the words that are everywhere are the subject itself.
FEWEST_DOCUMENTS = 100
MOST_OF_VOCABULARY = 0.1


def select_vocabulary(corpus: "Corpus", min_count: int, n_threads: int) -> list[str]:
    """The terms that pass `min_count` and the analyzer's limits, commonest first."""
    return take(corpus.lexicon.terms, select_term_ids(corpus, min_count, n_threads))


def select_term_ids(corpus: "Corpus", min_count: int, n_threads: int) -> NDArray[np.int32]:
    analyzer, lexicon, totals = corpus.analyzer, corpus.lexicon, corpus.term_counts
    passing, n_documents = all_term_counts(corpus) >= min_count, n_originals(corpus)
    fewest = in_documents(analyzer.min_df, n_documents)
    if fewest > 1 or analyzer.max_df != 1.0 or isinstance(analyzer.max_df, int):
        split, documents, lengths = in_parts(corpus), np.zeros_like(totals), []
        found = split.parts.map(partial(_spread, n_threads))
        for numbers, (own_documents, own_lengths) in zip(split.term_numbers, found, strict=True):
            documents[numbers] += own_documents
            lengths.append(own_lengths)
        passing &= documents >= fewest
        if not isinstance(analyzer.max_df, str):
            passing &= documents <= in_documents(analyzer.max_df, n_documents)
        elif n_documents >= FEWEST_DOCUMENTS:
            ubiquitous = _ubiquitous(totals, documents, np.concatenate(lengths))
            if len(ubiquitous) <= MOST_OF_VOCABULARY * passing.sum():
                passing[ubiquitous] = False
    for words in (lexicon.forms, lexicon.lemmas) if analyzer.protected else ():
        listed = np.fromiter(map(analyzer.protected.__contains__, fold(words)), bool)
        passing[lexicon.term_ids[listed]] = True
    return by_frequency(lexicon.terms, totals, np.flatnonzero(passing & (totals > 0)))


def too_common(corpus: "Corpus", chosen: Collection[str], min_count: int) -> list[str]:
    """The terms that `max_df` has kept out of `chosen`, going by their counts."""
    limit, terms = corpus.analyzer.max_df, corpus.lexicon.terms
    n_documents = n_originals(corpus)
    most = in_documents(UBIQUITOUS_SHARE if isinstance(limit, str) else limit, n_documents)
    if most >= n_documents or (isinstance(limit, str) and n_documents < FEWEST_DOCUMENTS):
        return []
    frequent = np.flatnonzero(corpus.term_counts > max(most, min_count - 1)).tolist()
    return sorted({terms[term] for term in frequent}.difference(chosen))


def all_term_counts(corpus: "Corpus") -> NDArray[np.int64]:
    """With those in its copies. They go towards `min_count`, so that the copies get a topic."""
    if not corpus.copies:
        return corpus.term_counts
    copied = corpus.copies.corpus.term_counts  # it lacks any phrases that were merged since
    return corpus.term_counts + np.pad(copied, (0, len(corpus.term_counts) - len(copied)))


def n_originals(corpus: "Corpus") -> int:
    return len(corpus) - (int(corpus.copies.rows.sum()) if corpus.copies else 0)


def by_frequency(
    terms: list[str], totals: NDArray[np.int64], term_ids: NDArray[np.integer]
) -> NDArray[np.int32]:
    """The terms, commonest first and then by code point, so that document order plays no part."""
    ordered = term_ids.astype(np.int32)
    sort_by_string(ordered, terms)
    return ordered[np.argsort(-totals[ordered], kind="stable")]


def _spread(n_threads: int, part: "Corpus") -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The documents that each term is in, and the lengths of the documents that have any."""
    n_terms, kept = len(part.lexicon.terms), part.lexicon.kept_term_ids
    counts, term_ids, indptr = count_rows(part.tokens, part.offsets, kept, n_terms, n_threads)
    return tally(term_ids, n_terms), np.add.reduceat(counts, indptr[:-1][np.diff(indptr) > 0])


def _ubiquitous(
    totals: NDArray[np.int64], documents: NDArray[np.int64], lengths: NDArray[np.int64]
) -> NDArray[np.intp]:
    common = np.flatnonzero(documents > UBIQUITOUS_SHARE * len(lengths))
    sizes, n_of_size = np.unique(lengths, return_counts=True)
    by_chance = -np.expm1(-np.outer(totals[common] / max(totals.sum(), 1), sizes)) @ n_of_size
    return common[documents[common] > EVEN_SPREAD * by_chance]


def count_terms(
    corpus: "Corpus", columns: dict[str, int], n_columns: int, n_threads: int
) -> "csr_matrix":
    """Counts of the kept tokens whose terms have a column."""
    lexicon = corpus.lexicon
    column_of = look_up(lexicon.terms, columns, -1, lexicon.term_ids)
    return _count_analyses(corpus, column_of, n_columns, n_threads)


def count_term_ids(corpus: "Corpus", term_ids: NDArray[np.int32], n_threads: int) -> "csr_matrix":
    """`count_terms`, with a column for each of some of the corpus's own terms."""
    column_of = np.full(len(corpus.lexicon.terms), -1, np.int32)
    column_of[term_ids] = np.arange(len(term_ids))
    return _count_analyses(corpus, column_of[corpus.lexicon.term_ids], len(term_ids), n_threads)


def _count_analyses(
    corpus: "Corpus", column_of: NDArray[np.int32], n_columns: int, n_threads: int
) -> "csr_matrix":
    from scipy.sparse import csr_matrix

    column_of = np.where(corpus.lexicon.kept, column_of, np.int32(-1))
    n_threads = worth_threads(n_threads, len(corpus.tokens))
    cells = count_rows(
        corpus.tokens, corpus.offsets, column_of, n_columns, n_threads, ascending=True
    )
    matrix = csr_matrix(cells, shape=(len(corpus), n_columns))
    matrix.has_canonical_format = True
    return matrix


def in_documents(limit: int | float, n_documents: int) -> float:
    return limit if isinstance(limit, int) else round(limit * n_documents, 6)
