"""The one split and the one evaluator that every model's topics go through."""

from typing import NamedTuple

import numpy as np
from harness import THREADS
from scipy.sparse import csr_matrix

import plsasim as ps
from plsasim.topics.kernel.rows import new_counters
from plsasim.topics.results.inference import fold_in, normalized
from plsasim.topics.results.perplexity import SHARED_PRIOR, complete_documents


class Split(NamedTuple):
    train: csr_matrix
    test: csr_matrix
    train_rows: np.ndarray  # of the corpus


def split_counts(corpus: ps.Corpus) -> Split:
    """Word counts under the default analyzer, 9:1 by document, without terms unseen in training."""
    counts, _ = corpus.to_matrix(min_count=5)
    rows = np.split(np.random.default_rng(0).permutation(len(corpus)), [len(corpus) * 9 // 10])
    train, test = counts[rows[0]], counts[rows[1]]
    seen = np.ravel(train.sum(axis=0)) > 0
    return Split(train[:, seen], test[:, seen], rows[0])


def top_columns(topics: np.ndarray, n: int) -> np.ndarray:
    return np.argsort(-topics, axis=1, kind="stable")[:, :n]


def top_topics(topics: np.ndarray, counts: csr_matrix) -> np.ndarray:
    return fold_in(counts, kernel_layout(topics), len(topics), SHARED_PRIOR, THREADS).argmax(axis=1)


def kernel_layout(topics: np.ndarray) -> np.ndarray:
    phi = new_counters(topics.shape[1], len(topics))
    phi[:, : len(topics)] = normalized(topics).T
    return phi


def score_topics(topics: np.ndarray, split: Split) -> dict[str, float]:
    """Held-out perplexity, and NPMI and diversity of the top terms, of a topics x terms matrix."""
    phi, top = kernel_layout(topics), top_columns(topics, 25)
    present = (split.train > 0).tocsc().astype(float)
    first, second = np.triu_indices(10, 1)
    npmi = []
    for columns in top[:, :10]:
        shares = (present[:, columns].T @ present[:, columns]).toarray() / present.shape[0]
        joint, alone = shares[first, second] + 1e-12, shares.diagonal()
        npmi.append(np.log(joint / (alone[first] * alone[second])) / -np.log(joint))
    return {
        "perplexity": complete_documents(split.test, phi, len(topics), THREADS).perplexity,
        "npmi": float(np.mean(npmi)),
        "diversity": len(np.unique(top)) / top.size,
    }
