"""Telling boilerplate from the names, set phrases and common messages that also recur.

Boilerplate is an attachment: it stands apart, and its documents have a message without it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.counting import sum_rows, tally
from plsasim._kernels.recurring import compare_groups
from plsasim.text.languages.interface import TAG_IDS
from plsasim.text.repeats.recurring import PARAGRAPH, SHORT, fewest_documents, recurring_passages
from plsasim.text.repeats.sample import Sample, places_in
from plsasim.text.repeats.shapes import Shapes, are_run_together
from plsasim.text.repeats.uses import MOSTLY, Flags, Uses

SMALL_PART = 0.1
LEAST_MESSAGE = 1.25  # terms other than names
# How far the terms around a passage may be from the collection's, if it says nothing about them.
USUAL_DISTANCE = 0.5
COMMON_RATE = 1e-3  # rarer terms weigh less in that distance, as a sample has few of them
TERMS_EACH, ENOUGH_TERMS = 100, 1500  # read from one document, and for one passage


class Surroundings(NamedTuple):
    """Of each passage. A document's own terms are those outside all passages that stand apart."""

    n_own: NDArray[np.float64]  # the mean in its documents
    n_common: NDArray[np.float64]  # those of them that are not proper nouns
    n_rest: NDArray[np.float64]  # all their terms but those of the passage
    opens: Flags  # it comes before all their own terms
    closes: Flags
    is_telling: Flags  # their own terms are clearly unlike the collection's
    is_silent: Flags  # they are clearly like them. With little text, neither is clear.
    is_everywhere: Flags
    are_some_plain: bool  # enough documents have no such passage to show what is usual


def find_attachments(sample: Sample) -> NDArray[np.uint64]:
    """The sorted keys of the sample's boilerplate."""
    if not len(keys := recurring_passages(sample)):
        return keys
    uses = Uses.of(sample, keys)
    n_documents = np.bincount(uses.once_a_document().passages, minlength=len(keys))
    if not (recur := n_documents >= fewest_documents(sample)).any():
        return keys[recur]
    keys, uses, n_documents = keys[recur], uses.only(recur), n_documents[recur]
    shapes = Shapes.of(sample, uses.some(n_documents), n_documents)
    if (chosen := shapes.stand_apart()).any():
        shapes = shapes.only(chosen)
        around = _surroundings(sample, uses.only(chosen), shapes)
        chosen[chosen] = _are_idle(shapes, around) | _are_beside_the_point(shapes, around)
    if chosen.any():
        chosen &= ~are_run_together(sample, uses, n_documents, chosen)
    return keys[chosen]


def _are_idle(shapes: Shapes, around: Surroundings) -> Flags:
    """What says nothing about the rest of its documents is no part of their message."""
    size, is_smaller = shapes.n_terms, shapes.n_terms < around.n_own
    is_set_off = _are_whole(shapes, around) | shapes.is_bracketed
    is_idle = is_set_off | shapes.is_clause | shapes.is_head | shapes.is_block | shapes.is_piece
    is_idle &= _leave_a_message(shapes, around) | shapes.is_bracketed & (2 * size <= around.n_rest)
    # A few words may be the message all the same, as "My card has not arrived" is among greetings.
    is_idle &= is_smaller | shapes.is_long | around.is_everywhere | around.are_some_plain
    is_extra = is_smaller & ~_are_statements(shapes, around) | around.closes & around.are_some_plain
    is_idle &= (size > SHORT) | (size <= SMALL_PART * around.n_own) | is_extra
    looks_the_part = is_set_off & (size > SHORT) | shapes.is_long
    return is_idle & (around.is_silent | looks_the_part & ~around.is_telling)


def _are_beside_the_point(shapes: Shapes, around: Surroundings) -> Flags:
    """A signature or a legal formula goes with a subject, but is not how a document names it."""
    size, at_edge = shapes.n_terms, shapes.is_head | shapes.ends_document
    is_notice = _are_whole(shapes, around) & shapes.is_long & (around.n_own > SHORT)
    is_notice &= _leave_a_message(shapes, around)
    is_signature = around.closes & ((size > SHORT) | (size <= SMALL_PART * around.n_rest))
    is_frame = shapes.is_sentence & (is_signature | at_edge & shapes.is_long)
    is_frame |= at_edge & around.is_everywhere & ~_are_statements(shapes, around)
    is_caption = shapes.is_sentence & ~shapes.has_verb & (around.n_own >= MOSTLY * around.n_rest)
    is_aside = (shapes.is_bracketed | shapes.is_clause | is_caption) & ~around.opens
    return (
        is_notice
        | is_frame & (2 * size <= around.n_rest)
        | is_aside & (size <= SMALL_PART * around.n_own)
    )


def _are_whole(shapes: Shapes, around: Surroundings) -> Flags:
    return shapes.is_sentence | shapes.is_tail & around.closes


def _are_statements(shapes: Shapes, around: Surroundings) -> Flags:
    return shapes.has_verb & ~(around.closes | shapes.is_bracketed | shapes.is_piece)


def _leave_a_message(shapes: Shapes, around: Surroundings) -> Flags:
    """Where documents are put together from stock sentences, those are the message."""
    is_long_frame = shapes.is_long & (shapes.is_head | shapes.ends_document)
    is_long_frame |= shapes.n_terms >= PARAGRAPH
    is_mostly_own = 2 * around.n_own >= around.n_rest
    return (around.n_common >= LEAST_MESSAGE) & (is_mostly_own | is_long_frame)


def _surroundings(sample: Sample, uses: Uses, shapes: Shapes) -> Surroundings:
    lexicon, offsets = sample.lexicon, sample.offsets
    own_tokens, term_ids = sample.tokens.copy(), np.append(lexicon.kept_term_ids, np.int32(-1))
    own_tokens[places_in(uses.starts, uses.ends)] = len(lexicon)
    uses, is_term = uses.once_a_document(), (term_ids >= 0).view(np.uint8)
    cuts = np.sort(np.append(offsets, uses.starts))
    so_far = np.append(0, sum_rows(own_tokens, cuts, is_term).cumsum())
    own = so_far[cuts.searchsorted(offsets)]
    here = so_far[cuts.searchsorted(uses.starts)]
    before, after = here - own[uses.documents], own[uses.documents + 1] - here
    is_common = is_term & np.append(lexicon.tags != TAG_IDS["PROPN"], False)
    return Surroundings(
        uses.mean(before + after),
        uses.mean(sum_rows(own_tokens, offsets, is_common)[uses.documents]),
        uses.mean(sum_rows(sample.tokens, offsets, is_term)[uses.documents]) - shapes.n_terms,
        uses.mostly((before == 0) & (after > 0)),
        uses.mostly((before > 0) & (after == 0)) | shapes.ends_document,
        *_compare(own_tokens, offsets, term_ids, uses.shuffled()),
        shapes.n_documents >= MOSTLY * len(sample),
        bool(np.count_nonzero(np.bincount(uses.documents)) <= MOSTLY * len(sample)),
    )


def _compare(
    tokens: NDArray[np.int32], offsets: NDArray[np.int64], term_ids: NDArray[np.int32], uses: Uses
) -> tuple[Flags, Flags]:
    """Whether the documents with each passage use other terms than the collection, or the same.

    The distance is chi-squared between the two sets of rates. Only pairs of terms from different
    documents enter it, so that it is 0 on average for documents that are drawn at random.
    """
    counts = np.bincount(term_ids + 1, tally(tokens, len(term_ids)))[1:]
    rates = counts / max(counts.sum(), 1)
    weights = 1 / (rates + COMMON_RATE)
    usual = (weights * rates**2).sum()
    bounds = np.append(np.int64(0), np.bincount(uses.passages).cumsum())
    n_read, crossed, n_pairs, shared = compare_groups(
        tokens, offsets, term_ids, rates, weights, uses.documents, bounds, TERMS_EACH, ENOUGH_TERMS
    ).T
    n_pairs = np.maximum(n_pairs, 1)
    distance = shared / n_pairs - 2 * crossed / np.maximum(n_read, 1) + usual
    error = np.sqrt(((weights * rates) ** 2).sum() / n_pairs)
    excess = distance - USUAL_DISTANCE * usual
    return excess > 2 * error, (excess <= error) & (error <= USUAL_DISTANCE * usual)
