"""Occurrences of phrases, and the analyses that stand for them once they are merged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.merging import number_spellings
from plsasim.text.language import DICTIONARY_FORM, NOMINATIVE, TAG_IDS, Readings
from plsasim.text.lexicon import Lexicon, LexiconBuilder


class Spans(NamedTuple):
    positions: NDArray[np.int64]
    lengths: NDArray[np.uint8]
    phrases: NDArray[np.int32]


def add_phrase_analyses(
    builder: LexiconBuilder,
    lexicon: Lexicon,
    tokens: NDArray[np.int32],
    spans: Spans,
    terms: list[str],
) -> NDArray[np.int32]:
    """Add an analysis for each way that a phrase is written, and return that of each span."""
    spellings, examples = number_spellings(tokens, spans.positions, spans.lengths)
    positions, lengths = spans.positions[examples], spans.lengths[examples]
    forms = np.empty(len(examples), object)
    flags = np.zeros(len(examples), np.uint8)
    for length in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == length)
        words = tokens[positions[rows, None] + np.arange(length)]
        columns = [map(lexicon.forms.__getitem__, column) for column in words.T.tolist()]
        forms[rows] = [" ".join(parts).replace(" '", "'") for parts in zip(*columns, strict=True)]
        flags[rows] = _head_flags(lexicon, words)
    spellings += len(builder.forms)
    phrase_terms = [terms[phrase] for phrase in spans.phrases[examples].tolist()]
    builder.add(
        forms.tolist(),
        Readings(phrase_terms, np.full(len(examples), TAG_IDS["NOUN"], np.uint8), flags),
        phrase_terms,
        np.ones(len(examples), bool),
        lexicon.grammar_ids[tokens[positions]],
    )
    return spellings


def _head_flags(lexicon: Lexicon, words: NDArray[np.int32]) -> NDArray[np.uint8]:
    """A phrase is in the nominative if its first noun, and all that precedes it, can be."""
    flags = np.zeros(len(words), np.uint8)
    if not (lexicon.flags[words] & NOMINATIVE).any():
        return flags
    tags = lexicon.tags[words]
    heads = ((tags == TAG_IDS["NOUN"]) | (tags == TAG_IDS["PROPN"])).argmax(axis=1)
    after_head = np.arange(words.shape[1]) > heads[:, None]
    rows = np.flatnonzero(((lexicon.flags[words] & NOMINATIVE > 0) | after_head).all(axis=1))
    is_lemma = lexicon.is_dictionary_form(words[rows, heads[rows]])
    flags[rows] = NOMINATIVE | DICTIONARY_FORM * is_lemma
    return flags
