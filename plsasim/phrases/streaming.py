"""The bigrams of token lists, counted as the lists go by: memory follows the distinct pairs."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.bigrams import PairCounter, list_pairs
from plsasim._kernels.counting import tally
from plsasim._kernels.merging import spell_spans
from plsasim._kernels.numbering import number_rows
from plsasim.phrases import batches
from plsasim.phrases.candidates import FrequentPairs
from plsasim.phrases.pair_counts import CountedPairs
from plsasim.phrases.patterns import ROLE, pattern_roles
from plsasim.text.corpus import Corpus
from plsasim.text.inputs import token_lists


def count_token_lists(documents: Iterable[Any], min_count: int) -> FrequentPairs:
    """What `Candidates` finds in `Corpus.from_tokens(documents)`, without keeping the tokens."""
    terms: list[str] = []
    counter, roles, totals = PairCounter(), np.zeros(0, ROLE), np.zeros(0, np.int64)
    for tokens, offsets in _numbered(documents, terms):
        known, new = len(roles), Corpus.from_tokens([terms[len(roles) :]]).lexicon
        for column in roles, totals:
            column.resize(len(terms), refcheck=False)
        roles[known:] = pattern_roles(new, new.term_ids + np.int32(known))
        totals += tally(tokens, len(terms))
        counter.add(*list_pairs(tokens, offsets, roles, 1), len(terms))
    del roles
    return FrequentPairs(CountedPairs.take(counter, min_count), terms, totals)


def written_pairs(pairs: FrequentPairs, chosen: NDArray[np.intp]) -> list[str]:
    """Given tokens have one spelling each, so a pair has one too."""
    tokens = np.column_stack([pairs.firsts[chosen], pairs.seconds[chosen]]).ravel()
    positions = np.arange(0, len(tokens), 2, dtype=np.int64)
    return spell_spans(tokens, positions, np.full(len(chosen), 2, np.uint8), pairs.terms)


def _numbered(
    documents: Iterable[Any], terms: list[str]
) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int64]]]:
    """Batches of (tokens, offsets). New tokens join `terms`."""
    numbers: dict[str, int] = {}
    rows = enumerate(token_lists(documents))
    for first in rows:
        batch = chain([first], rows)
        tokens, ends = number_rows(batch, "documents", numbers, terms, batches.BATCH_TOKENS)
        yield tokens, np.append(0, ends)
