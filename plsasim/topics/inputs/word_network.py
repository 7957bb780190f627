"""WNTM (Zuo et al., 2016): each term's neighbours make a pseudo-document to train on."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_matrix, identity, vstack

from plsasim._base.runtime.threads import worth_threads
from plsasim._kernels.counting import tally
from plsasim._kernels.network import network_rows
from plsasim.text.corpus import Corpus
from plsasim.topics.results.counts import MAX_TOTAL

WINDOW = 10
TOKENS_AT_ONCE = 1_000_000  # so that Ctrl-C is seen soon
MOST_PAIRS = 2 * 10**9


def word_network(corpus: Corpus, terms: Sequence[str], n_threads: int) -> csr_matrix:
    """Terms x terms: the windows, slid over the tokens that are among `terms`, with both in."""
    if not terms:
        return csr_matrix((0, 0), dtype=np.float32)
    lexicon = corpus.lexicon
    column_of = np.full(len(lexicon.terms) + 1, -1, np.int32)
    column_of[[lexicon.term_numbers[term] for term in terms]] = np.arange(len(terms))
    columns = column_of[lexicon.kept_term_ids][corpus.tokens]
    places = np.flatnonzero(columns >= 0)
    offsets, columns = np.searchsorted(places, corpus.offsets).astype(np.int64), columns[places]
    del places
    text = (
        columns,
        offsets,
        np.repeat(np.arange(len(corpus), dtype=np.int32), np.diff(offsets)),
        np.argsort(columns).astype(np.int64, copy=False),
        starts := np.concatenate([[0], tally(columns, len(terms)).cumsum()]),
    )
    cuts = np.flatnonzero(np.diff(starts[:-1] // TOKENS_AT_ONCE, prepend=-1)).tolist()
    n_threads = worth_threads(n_threads, len(columns))
    parts = [
        csr_matrix(network_rows(*text, first, end, WINDOW, n_threads), (end - first, len(terms)))
        for first, end in pairwise([*cuts, len(terms)])
    ]
    return vstack(parts, "csr")


def network_of_counts(counts: csr_matrix) -> csr_matrix:
    """Counts have no order, so each document is one window."""
    if (np.diff(counts.indptr).astype(float) ** 2).sum() > MOST_PAIRS:
        raise ValueError("these documents are too long for WNTM on counts: pass text, or use LDA")
    network = (counts.T.astype(np.float32) @ counts.astype(np.float32)).tocsr()
    network.data[
        network.indices == np.repeat(np.arange(counts.shape[1]), np.diff(network.indptr))
    ] = 0
    network.eliminate_zeros()
    return network


def share_with_words(
    network: csr_matrix, components: Sequence[tuple[str, ...]], weight: float
) -> csr_matrix:
    """SIM for a network: a phrase stands for its words too, on both ends of each link."""
    words = {parts[0]: column for column, parts in enumerate(components) if len(parts) == 1}
    links = [
        (column, words[part])
        for column, parts in enumerate(components)
        for part in parts
        if len(parts) > 1 and part in words
    ]
    cells = np.array(links, np.int64).reshape(-1, 2).T
    spread = csr_matrix((np.full(len(links), weight, np.float32), tuple(cells)), network.shape)
    spread += identity(len(components), np.float32, "csr")
    return (spread.T @ network @ spread).tocsr()


def checked_network(network: csr_matrix) -> csr_matrix:
    if not network.nnz:
        raise ValueError("WNTM needs a document with two different terms, and there is none")
    if network.data.sum(dtype=np.float64) > MAX_TOTAL:
        raise ValueError(
            f"the pairs of terms for WNTM number over {MAX_TOTAL:g}: scale the counts down, "
            "or use LDA"
        )
    network.sort_indices()
    return network
