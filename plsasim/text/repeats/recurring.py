"""The passages that recur in a sample, and so may be boilerplate."""

import math

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.counting import sum_rows
from plsasim._kernels.recurring import list_units, run_keys
from plsasim._kernels.wording import LONGEST_PASSAGE
from plsasim.text.repeats.sample import STOP, Sample, draw_rows, starts_of_runs

FEWEST_DOCUMENTS = 5
LEAST_SHARE = 0.001
SHORT = 3  # terms. Many people may write as few alike, each for themselves.
LONG = 12  # words. People do not write as many alike unless they copy them.
PARAGRAPH = 50  # terms

# Looking where no punctuation shows the way costs more, so it is done in less text.
RUN_DOCUMENTS, RUN_TOKENS, LEAST_RUN_SHARE = 2000, 100_000, 0.005
SAME_LEVEL = 0.8
WIDEST_BLANK = 5
_DOCUMENT_BITS = np.uint64(RUN_DOCUMENTS.bit_length())


def fewest_documents(sample: Sample, share: float = LEAST_SHARE) -> int:
    return max(FEWEST_DOCUMENTS, math.ceil(share * len(sample)))


def recurring_passages(sample: Sample) -> NDArray[np.uint64]:
    """The sorted keys of frequent sentences, clauses and runs of words."""
    is_term = sample.lexicon.kept.view(np.uint8)
    units = list_units(sample.tokens, sample.offsets, sample.codes, sample.marks, is_term)
    few = sample.select(draw_rows(np.diff(sample.offsets), RUN_DOCUMENTS, RUN_TOKENS))
    keys = np.sort(np.append(frequent(units, fewest_documents(sample)), _runs(few)))
    return keys[starts_of_runs(keys)]


def frequent(keys: NDArray[np.uint64], fewest: int) -> NDArray[np.uint64]:
    """The keys that occur `fewest` times, which is 2 or more. This sorts `keys`."""
    keys.sort()
    found = keys[fewest - 1 :][keys[fewest - 1 :] == keys[: 1 - fewest]]
    return found[starts_of_runs(found)]


def are_pieces(
    starts: NDArray[np.int64], ends: NDArray[np.int64], levels: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether just a blank, filled in with a name or a date, parts a span from one as common.

    The spans are in the order of their starts.
    """
    nexts = starts.searchsorted(ends).clip(max=len(starts) - 1)
    blanks = starts[nexts] - ends
    found = (blanks > 0) & (blanks <= WIDEST_BLANK) & _are_alike(levels, levels[nexts])
    found[nexts[found]] = True
    return found


def _are_alike(some: NDArray[np.int64], others: NDArray[np.int64]) -> NDArray[np.bool_]:
    return np.minimum(some, others) >= SAME_LEVEL * np.maximum(some, others)


def _runs(sample: Sample) -> NDArray[np.uint64]:
    """A run's words all recur in about as many documents, and more or fewer than their neighbours.

    That finds a footer of several sentences as a whole, and one that no full stop comes before.
    A short run must open a document, end a sentence, or be a piece of a form: see `are_pieces`.
    """
    places = np.flatnonzero(sample.codes[sample.tokens])
    analyses, offsets = sample.tokens[places], places.searchsorted(sample.offsets)
    words = sample.codes[analyses]
    documents = np.arange(len(sample)).repeat(np.diff(offsets))
    levels = _levels(words, documents)
    levels[levels < fewest_documents(sample, LEAST_RUN_SHARE)] = 0
    is_cut = np.ones(len(words) + 1, bool)
    is_cut[1:-1] = ~_are_alike(levels[1:], levels[:-1])
    is_cut[offsets] = True
    cuts = np.flatnonzero(is_cut).astype(np.int64)
    starts, ends = cuts[:-1], cuts[1:]
    n_terms = sum_rows(analyses, cuts, sample.lexicon.kept.view(np.uint8))
    chosen = (levels[starts] > 0) & (n_terms > 1)
    starts, ends = starts[chosen], ends[chosen]
    following = places[ends - 1] + 1
    chosen = (ends - starts >= LONG) | (starts == offsets[documents[starts]])
    chosen |= ends == offsets[documents[starts] + 1]
    chosen |= sample.marks[sample.tokens.take(following, mode="clip")] == STOP
    chosen |= are_pieces(starts, ends, levels[starts])
    return frequent(run_keys(words, *_shortened(starts[chosen], ends[chosen])), 3)


def _levels(words: NDArray[np.uint32], documents: NDArray[np.intp]) -> NDArray[np.int64]:
    """For each word, the documents that have the commonest three words that it is one of."""
    firsts = np.flatnonzero(documents[2:] == documents[:-2]).astype(np.int64)
    keys = run_keys(words, firsts, firsts + 3) << _DOCUMENT_BITS
    keys |= documents[firsts].astype(np.uint64)
    order = keys.argsort()
    keys = keys[order]
    triples = starts_of_runs(keys >> _DOCUMENT_BITS).cumsum()
    counts = np.zeros(len(words) + 2, np.int64)
    counts[firsts[order] + 2] = np.bincount(triples[starts_of_runs(keys)])[triples]
    return np.maximum(np.maximum(counts[2:], counts[1:-1]), counts[:-2])


def _shortened(
    starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Halve the runs that are too long for a key."""
    while (long := ends - starts > LONGEST_PASSAGE).any():
        middles = np.where(long, (starts + ends) // 2, ends)
        starts, ends = np.append(starts, middles[long]), np.append(middles, ends[long])
    return starts, ends
