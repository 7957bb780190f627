"""Occurrences of phrases, and the analyses that stand for them once they are merged."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.workers import map_ahead
from plsasim._kernels.merging import SpellingNumbers, are_nominative, replace_spans, spell_spans
from plsasim._kernels.numbering import look_up, number_strings
from plsasim.phrases.batches import batches
from plsasim.text.corpus import Corpus, Merger, apply_mergers
from plsasim.text.display import written_forms
from plsasim.text.languages.interface import NOMINATIVE, TAG_IDS, TAGS, Readings
from plsasim.text.large.budget import Budget
from plsasim.text.large.ragged import Batch, RaggedWriter
from plsasim.text.lexicon import Lexicon, LexiconBuilder

MAX_PHRASE_WORDS = 100  # with a link between each two, a span's length still fits a byte

_IS_NOUN = np.isin(TAGS, ("NOUN", "PROPN")).astype(np.uint8)


class Spans(NamedTuple):
    tokens: NDArray[np.int32]  # those searched, reordered if a phrase's words stood apart
    positions: NDArray[np.int64]
    lengths: NDArray[np.uint8]
    phrases: NDArray[np.int32]


Finder = Callable[[Batch], Spans]  # threads share one


@dataclass(frozen=True, repr=False)
class SpanMerger(Merger):
    """A merger whose fields are plain data, and that needs only to say where its phrases are."""

    @property
    def terms(self) -> list[str]:
        """What `Spans.phrases` index: each phrase's terms joined by a space."""
        raise NotImplementedError

    def finder(self, lexicon: Lexicon) -> Finder:
        raise NotImplementedError

    def merge(self, corpus: Corpus, n_threads: int) -> Corpus:
        find, spellings = self.finder(corpus.lexicon), Spellings(corpus.lexicon, self.terms)
        merged = RaggedWriter(Budget.of(corpus.memory).tokens, len(corpus.tokens))
        for batch, spans in map_ahead(lambda it: (it, find(it)), batches(corpus), n_threads):
            analyses = spellings.number(spans) + np.int32(len(corpus.lexicon))
            tokens = np.empty(len(batch.tokens), np.int32)
            ends = replace_spans(
                spans.tokens, batch.offsets, spans.positions, spans.lengths, analyses, tokens
            )
            merged.add(tokens[: ends[-1]], ends)
        mergers = (*corpus.mergers, self)
        if not spellings.forms:
            return replace(corpus, mergers=mergers)
        tokens, offsets = merged.finish()
        return replace(
            corpus,
            lexicon=spellings.added_to(LexiconBuilder(corpus.lexicon)),
            tokens=tokens,
            offsets=offsets,
            mergers=mergers,
        )

    def usage(self, corpus: Corpus, n_threads: int, find: Finder | None = None) -> "Usage":
        find, spellings = find or self.finder(corpus.lexicon), Spellings(corpus.lexicon, self.terms)
        counts = np.zeros(0, np.int64)
        for spans in map_ahead(find, batches(corpus), n_threads):
            numbers = spellings.number(spans)
            counts.resize(len(spellings), refcheck=False)
            np.add.at(counts, numbers, 1)
        return Usage(spellings, counts)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self._state().values())


def merged_terms(
    corpus: Corpus, mergers: Sequence[Merger]
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int32], list[str]]:
    """The tokens, offsets, kept term ids and terms that `apply_mergers` gives a small corpus.

    The last merger's phrases are not spelt out, which is half of its work. A term may repeat.
    """
    last = mergers[-1] if len(mergers) > len(corpus.mergers) and len(corpus.tokens) else None
    corpus = apply_mergers(corpus, mergers[:-1] if isinstance(last, SpanMerger) else mergers, 1)
    lexicon, offsets = corpus.lexicon, corpus.offsets
    if not isinstance(last, SpanMerger):
        return corpus.tokens, offsets, lexicon.kept_term_ids, lexicon.terms
    searched, positions, lengths, phrases = last.finder(lexicon)(Batch(corpus.tokens, offsets, 0))
    added, tokens = np.arange(len(phrases), dtype=np.int32), np.empty(len(searched), np.int32)
    ends = replace_spans(searched, offsets, positions, lengths, added + len(lexicon), tokens)
    return (
        tokens[: ends[-1]],
        np.concatenate([offsets[:1], ends]),
        np.concatenate([lexicon.kept_term_ids, added + len(lexicon.terms)]),
        [*lexicon.terms, *map(last.terms.__getitem__, phrases.tolist())],
    )


class Spellings:
    """The ways in which phrases are written, each of which becomes an analysis."""

    def __init__(self, lexicon: Lexicon, terms: list[str]) -> None:
        self.lexicon, self.terms = lexicon, terms
        self.forms: list[str] = []
        self.phrases: list[int] = []
        self._flags, self._grammar_ids = bytearray(), bytearray()
        self._numbers = SpellingNumbers(len(terms))
        self._kinds = _IS_NOUN.take(lexicon.tags), lexicon.flags & np.uint8(NOMINATIVE)

    def __len__(self) -> int:
        return len(self.forms)

    def number(self, spans: Spans) -> NDArray[np.int32]:
        """The spelling of each span."""
        tokens, positions, lengths, phrases = spans
        numbers, new = self._numbers.number(*spans)
        positions, lengths = positions[new], lengths[new]
        self.forms += spell_spans(tokens, positions, lengths, self.lexicon.forms)
        self.phrases += phrases[new].tolist()
        is_nominative = are_nominative(tokens, positions, lengths, *self._kinds)
        self._flags += (is_nominative * np.uint8(NOMINATIVE)).tobytes()
        self._grammar_ids += self.lexicon.grammar_ids[tokens[positions]].tobytes()
        return numbers

    def added_to(self, builder: LexiconBuilder) -> Lexicon:
        terms = list(map(self.terms.__getitem__, self.phrases))
        tags = np.full(len(self), TAG_IDS["NOUN"], np.uint8)
        readings = Readings(terms, tags, np.frombuffer(bytes(self._flags), np.uint8))
        kept = np.ones(len(self), bool)
        builder.add(
            self.forms, readings, terms, kept, np.frombuffer(bytes(self._grammar_ids), np.uint8)
        )
        return builder.finish()


class Usage(NamedTuple):
    """How often a corpus has each spelling of a merger's phrases."""

    spellings: Spellings
    spelling_counts: NDArray[np.int64]

    def counts(self) -> NDArray[np.int64]:
        counts = np.zeros(len(self.spellings.terms), np.int64)
        np.add.at(counts, np.array(self.spellings.phrases, np.intp), self.spelling_counts)
        return counts

    def lexicon(self) -> Lexicon:
        """An analysis for each spelling, and nothing else."""
        return self.spellings.added_to(LexiconBuilder(grammars=self.spellings.lexicon.grammars))

    def written(self, terms: list[str]) -> list[str]:
        """Some of the phrases, as they are most often written."""
        return written_forms(self.lexicon(), self.spelling_counts, terms)


def unit_numbers(lexicon: Lexicon, numbers: dict[str, int], absent: int) -> NDArray[np.int32]:
    """The number of each analysis's term."""
    return look_up(lexicon.terms, numbers, absent, lexicon.term_ids)


def number_units(units: Iterable[str], numbers: dict[str, int]) -> NDArray[np.int32]:
    """The number of each string. New ones join `numbers`."""
    numbered = array("i")
    number_strings(units, numbers, list(numbers), numbered)
    return np.asarray(numbered, np.int32)


def marked(length_at: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Where spans start. NumPy searches booleans much faster than numbers."""
    return (length_at != 0).nonzero()[0].astype(np.int64, copy=False)
