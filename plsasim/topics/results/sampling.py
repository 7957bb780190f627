"""Drawing documents from topics, by the process that a topic model assumes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.checks import check_integer, check_number
from plsasim._base.seeds import RandomState, new_generator
from plsasim.topics.results.topics import Topics

MAX_TOKENS = 10**9


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    counts: csr_matrix  # documents x terms, ready for `fit`, `transform` and `perplexity`
    shares: NDArray[np.float64]  # documents x topics: what each document was drawn from
    terms: Sequence[str]
    _seed: int

    def token_lists(self) -> list[list[str]]:
        """Each document's terms, in random order."""
        rng, counts = np.random.default_rng(self._seed), self.counts
        terms = np.array(self.terms, object)[counts.indices]
        cells = map(slice, counts.indptr[:-1], counts.indptr[1:])
        return [rng.permutation(terms[own].repeat(counts.data[own])).tolist() for own in cells]

    def __repr__(self) -> str:
        return f"<Sample of {len(self.shares):,} documents, {self.counts.sum():,} tokens>"


def draw_documents(
    topics: Topics,
    n_documents: int,
    length: Any,
    alpha: float,
    random_state: RandomState,
) -> Sample:
    """Shares come from a Dirichlet whose parameters follow the sizes and average `alpha`."""
    topics.check_has_terms()
    components, sizes, terms = topics.components, topics.sizes / topics.sizes.sum(), topics.terms
    if len(terms) != components.shape[1]:  # `terms_` is a list, which a caller may edit
        raise ValueError(f"the topics have {components.shape[1]} columns, but {len(terms)} terms")
    lengths = _check_lengths(length, check_integer("n_documents", n_documents, 1, MAX_TOKENS))
    prior = check_number("alpha", alpha, 1e-6, 1e6) * len(sizes) * sizes
    rng = new_generator(random_state)
    shares = rng.dirichlet(np.maximum(prior, 1e-12), n_documents)
    shares /= shares.sum(axis=1, keepdims=True)
    counts = csr_matrix((n_documents, len(terms)), dtype=np.int64)
    for p, n_tokens in zip(components, rng.multinomial(lengths, shares).T, strict=True):
        tokens = rng.choice(len(terms), n_tokens.sum(), p=p)
        cells = np.ones_like(tokens), tokens, np.append(0, n_tokens.cumsum())
        (own := csr_matrix(cells, counts.shape)).sum_duplicates()
        counts += own
    return Sample(counts, shares, terms, int(rng.integers(2**63)))


def _check_lengths(length: Any, n_documents: int) -> NDArray[np.int64]:
    lengths = np.asarray(length)
    if lengths.dtype.kind not in "iu":
        raise TypeError(f"length must be an integer, or one for each document, not {length!r:.60}")
    if lengths.shape not in ((), (n_documents,)) or lengths.min() < 0:
        raise ValueError(f"length must be one number, or {n_documents:,} of them, none negative")
    lengths = np.broadcast_to(lengths, n_documents)
    if lengths.sum(dtype=float) > MAX_TOKENS:
        raise ValueError(f"a sample holds at most {MAX_TOKENS:,} tokens: draw several")
    return lengths.astype(np.int64)
