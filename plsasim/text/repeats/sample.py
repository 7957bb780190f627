"""The documents that boilerplate is learnt from. Their number depends on no budget or cluster."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.pages import mapped_file
from plsasim._kernels.recurring import gather_spans
from plsasim._kernels.wording import PUNCTUATION, fingerprints, read_forms
from plsasim.text.large.ragged import select_rows
from plsasim.text.lexicon import Lexicon

PAUSE, OPENING, CLOSING, STOP, EDGE = PUNCTUATION

MOST_DOCUMENTS = 5000
SHARE_OF_TOKENS, FEWEST_TOKENS, MOST_TOKENS = 1 / 3, 1_000_000, 4_000_000
IN_MEMORY = 2**62


def sample_rows(lengths: NDArray[np.int64]) -> NDArray[np.intp]:
    n_tokens = min(max(SHARE_OF_TOKENS * lengths.sum(), FEWEST_TOKENS), MOST_TOKENS)
    return draw_rows(lengths, MOST_DOCUMENTS, n_tokens)


def draw_rows(lengths: NDArray[np.int64], n_documents: int, n_tokens: float) -> NDArray[np.intp]:
    """At random, up to either limit, and always the same."""
    if len(lengths) <= n_documents and lengths.sum() <= n_tokens:
        return np.arange(len(lengths))
    rows = np.random.default_rng(0).choice(len(lengths), min(n_documents, len(lengths)), False)
    rows = rows[lengths[rows] <= n_tokens / 10]  # or one huge document would fill the sample
    return np.sort(rows[lengths[rows].cumsum() <= n_tokens])


@dataclass(frozen=True)
class Sample:
    lexicon: Lexicon
    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]
    codes: NDArray[np.uint32]  # of each analysis: see csrc/text/wording.pyx
    marks: NDArray[np.uint8]

    @classmethod
    def of(
        cls, lexicon: Lexicon, tokens: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> "Sample":
        """Copies of a document count once."""
        sample = cls(lexicon, tokens, offsets, *read_forms(lexicon.forms))
        prints = fingerprints(tokens, offsets, sample.codes)
        order = prints.argsort()
        firsts = np.flatnonzero(starts_of_runs(prints[order]))
        return sample.select(np.sort(np.minimum.reduceat(order, firsts)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def select(self, rows: NDArray[np.intp]) -> "Sample":
        tokens, offsets = some_rows(self.tokens, self.offsets, rows)
        return replace(self, tokens=tokens, offsets=offsets)


def some_rows(
    tokens: NDArray[np.int32], offsets: NDArray[np.int64], rows: NDArray[np.intp]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """`select_rows` for rising rows, into memory, and quick however short they are."""
    if len(rows) == len(offsets) - 1:
        return tokens, offsets
    starts, ends = offsets[rows], offsets[rows + 1]
    if mapped_file(tokens) is not None:
        return select_rows(tokens, offsets, rows, IN_MEMORY)
    return gather_spans(tokens, starts, ends), np.append(np.int64(0), (ends - starts).cumsum())


def starts_of_runs(keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
    return np.append(True, keys[1:] != keys[:-1])[: len(keys)]


def places_in(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.int64]:
    """Every position of some spans, span after span."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
