"""Occurrences of phrases, and the analyses that stand for them once they are merged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.storage import State
from plsasim._kernels.merging import nominative_heads, number_spellings, replace_spans, spell_spans
from plsasim.text.corpus import Corpus, Merger
from plsasim.text.display import written_forms
from plsasim.text.language import DICTIONARY_FORM, NOMINATIVE, TAG_IDS, TAGS, Readings
from plsasim.text.lexicon import Lexicon, LexiconBuilder

MAX_PHRASE_WORDS = 100  # with a link between each two, a span's length still fits a byte
BATCH_TOKENS = 500_000  # bounds the scratch memory of a search

_IS_NOUN = np.isin(TAGS, ("NOUN", "PROPN")).astype(np.uint8)


class Spans(NamedTuple):
    tokens: NDArray[np.int32]  # the corpus's, reordered if a phrase's words stood apart
    positions: NDArray[np.int64]
    lengths: NDArray[np.uint8]
    phrases: NDArray[np.int32]


@dataclass(frozen=True, repr=False)
class SpanMerger(Merger):
    """A merger whose fields are plain data, and that needs only to say where its phrases are."""

    @property
    def terms(self) -> list[str]:
        """What `Spans.phrases` index: each phrase's terms joined by a space."""
        raise NotImplementedError

    def find(self, corpus: Corpus, n_threads: int) -> Spans:
        raise NotImplementedError

    def merge(self, corpus: Corpus, n_threads: int) -> Corpus:
        tokens, positions, lengths, _ = spans = self.find(corpus, n_threads)
        mergers = (*corpus.mergers, self)
        if not len(positions):
            return replace(corpus, mergers=mergers)
        lexicon = LexiconBuilder(corpus.lexicon)
        analyses = _add_analyses(lexicon, corpus.lexicon, spans, self.terms)
        removed = np.zeros(len(positions) + 1, np.int64)
        (lengths - 1).cumsum(out=removed[1:])
        return replace(
            corpus,
            lexicon=lexicon.finish(),
            tokens=replace_spans(tokens, positions, lengths, analyses, removed, n_threads),
            offsets=corpus.offsets - removed[positions.searchsorted(corpus.offsets)],
            mergers=mergers,
        )

    def spellings(self, corpus: Corpus, spans: Spans) -> list[str]:
        """Each phrase as its `spans` most often write it."""
        lexicon = LexiconBuilder(grammars=corpus.lexicon.grammars)
        analyses = _add_analyses(lexicon, corpus.lexicon, spans, self.terms)
        return written_forms(lexicon.finish(), np.bincount(analyses), self.terms)

    def _state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self._state().values())


def find_in_batches(
    corpus: Corpus, find: Callable[[NDArray[np.int32], NDArray[np.int64]], tuple[Any, Any, Any]]
) -> Spans:
    """Collect `find(tokens, offsets)`, which gives (positions, lengths, phrases)."""
    tokens, offsets = corpus.tokens, corpus.offsets
    if len(tokens) <= BATCH_TOKENS:
        return Spans(tokens, *find(tokens, offsets))
    cuts = np.unique([*offsets.searchsorted(range(0, len(tokens), BATCH_TOKENS)), len(corpus)])
    batches = []
    for first, end in pairwise(cuts):
        start = offsets[first]
        positions, *rest = find(tokens[start : offsets[end]], offsets[first : end + 1] - start)
        batches.append((positions + start, *rest))
    return Spans(tokens, *map(np.concatenate, zip(*batches, strict=True)))


def unit_numbers(lexicon: Lexicon, numbers: Mapping[str, int]) -> NDArray[np.int32]:
    """The number of each analysis's term, or `len(numbers)` if it has none."""
    found = map(numbers.get, lexicon.terms, repeat(len(numbers)))
    return np.fromiter(found, np.int32, len(lexicon.terms))[lexicon.term_ids]


def _add_analyses(
    builder: LexiconBuilder, lexicon: Lexicon, spans: Spans, terms: list[str]
) -> NDArray[np.int32]:
    """Add an analysis for each way that a phrase is written, and return that of each span."""
    spellings, examples = number_spellings(spans.tokens, spans.positions, spans.lengths)
    positions, lengths = spans.positions[examples], spans.lengths[examples]
    forms = spell_spans(spans.tokens, positions, lengths, lexicon.forms)
    is_noun, is_nominative = _IS_NOUN[lexicon.tags], lexicon.flags & np.uint8(NOMINATIVE)
    heads = nominative_heads(spans.tokens, positions, lengths, is_noun, is_nominative)
    flags = np.zeros(len(examples), np.uint8)
    if (rows := (heads >= 0).nonzero()[0]).size:
        flags[rows] = NOMINATIVE | DICTIONARY_FORM * lexicon.is_dictionary_form(heads[rows])
    spellings += len(builder.forms)
    phrase_terms = [terms[phrase] for phrase in spans.phrases[examples].tolist()]
    builder.add(
        forms,
        Readings(phrase_terms, np.full(len(examples), TAG_IDS["NOUN"], np.uint8), flags),
        phrase_terms,
        np.ones(len(examples), bool),
        lexicon.grammar_ids[spans.tokens[positions]],
    )
    return spellings
