"""Reading documents for word vectors, and averaging the vectors of their words."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.threads import worth_threads
from plsasim._kernels.counting import count_rows
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Corpus, as_corpus
from plsasim.text.inputs import each_document, peek
from plsasim.text.languages.neutral import UNDETERMINED


def without_tagging(analyzer: Analyzer | None) -> Analyzer:
    """An analyzer that finds the same written words, several times sooner."""
    return replace(analyzer or Analyzer(), language=UNDETERMINED, stemmer=None)


def read_documents(X: Any, analyzer: Analyzer | None, needs_tags: bool, n_threads: int) -> Corpus:
    if isinstance(X, Corpus) or needs_tags:
        return as_corpus(X, analyzer, n_threads)
    first, documents = peek(each_document(X, "X"))
    if isinstance(first, str) and not (analyzer and analyzer.given):
        analyzer = without_tagging(analyzer)
    return as_corpus(X if hasattr(X, "shape") else documents, analyzer, n_threads)


def average(
    corpus: Corpus,
    row_of: NDArray[np.int32],
    vectors: NDArray[np.float32],
    weights: NDArray[np.float32],
    n_threads: int,
) -> NDArray[np.float32]:
    """Each document's weighted mean, or zeros. `row_of` gives each analysis's row, or -1."""
    from scipy.sparse import csr_matrix

    n_threads = worth_threads(n_threads, len(corpus.tokens))
    counts, rows, indptr = count_rows(
        corpus.tokens, corpus.offsets, row_of, len(vectors), n_threads
    )
    shares = csr_matrix((counts * weights[rows], rows, indptr), (len(corpus), len(vectors)))
    shares.data /= np.repeat(shares @ np.ones(len(vectors)), np.diff(indptr))
    shares.data = shares.data.astype(np.float32)
    return shares @ vectors
