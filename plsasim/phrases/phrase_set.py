"""A fixed list of phrases, and merging them in any corpus."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np

from plsasim._base.checks import check_strings
from plsasim._base.storage import State
from plsasim._kernels.merging import PhraseMatcher, replace_spans
from plsasim._kernels.numbering import number_strings
from plsasim.phrases.patterns import Patterns, check_patterns, free_roles, pattern_roles
from plsasim.phrases.spans import Spans, add_phrase_analyses
from plsasim.text.corpus import Corpus, Merger
from plsasim.text.display import written_forms
from plsasim.text.lexicon import LexiconBuilder

MAX_PHRASE_WORDS = 100


@dataclass(frozen=True, repr=False)
class PhraseSet(Merger):
    """Phrases as tuples of terms. In text, the leftmost match wins, and then the longest.

    With `by_pattern`, a phrase matches only where its words fit `patterns` (None means those
    of the text's language). Without, it matches wherever its terms follow each other.
    """

    phrases: Sequence[tuple[str, ...]]
    by_pattern: bool = True
    patterns: Patterns | None = None

    def __post_init__(self) -> None:
        for phrase in self.phrases:
            if not 2 <= len(phrase) <= MAX_PHRASE_WORDS:
                text = " ".join(phrase)[:80]
                raise ValueError(f"a phrase needs from 2 to {MAX_PHRASE_WORDS} words: {text!r}")

    @cached_property
    def terms(self) -> list[str]:
        return [" ".join(phrase) for phrase in self.phrases]

    def find(self, corpus: Corpus, n_threads: int, *, overlapping: bool = False) -> Spans:
        numbers, matcher = self._matcher
        lexicon = corpus.lexicon
        component_of = np.fromiter(map(numbers.get, lexicon.terms, repeat(len(numbers))), np.int32)
        if self.by_pattern:
            roles = pattern_roles(lexicon, component_of[lexicon.term_ids], self.patterns)
        else:
            roles = free_roles(lexicon, component_of[lexicon.term_ids])
        return Spans(*matcher.find(corpus.tokens, corpus.offsets, roles, overlapping, n_threads))

    def merge(self, corpus: Corpus, n_threads: int) -> Corpus:
        spans = self.find(corpus, n_threads)
        lexicon = LexiconBuilder(corpus.lexicon)
        analyses = add_phrase_analyses(lexicon, corpus.lexicon, corpus.tokens, spans, self.terms)
        removed = np.concatenate([[0], np.cumsum(spans.lengths - 1, dtype=np.int64)])
        return replace(
            corpus,
            lexicon=lexicon.finish(),
            tokens=replace_spans(
                corpus.tokens, spans.positions, spans.lengths, analyses, removed, n_threads
            ),
            offsets=corpus.offsets - removed[np.searchsorted(spans.positions, corpus.offsets)],
            mergers=(*corpus.mergers, self),
        )

    def written(self, corpus: Corpus, n_threads: int) -> list[str]:
        """Each phrase as `corpus` most often writes it."""
        spans = self.find(corpus, n_threads, overlapping=True)
        lexicon = LexiconBuilder(grammars=corpus.lexicon.grammars)
        analyses = add_phrase_analyses(lexicon, corpus.lexicon, corpus.tokens, spans, self.terms)
        return written_forms(lexicon.finish(), np.bincount(analyses), self.terms)

    @cached_property
    def _matcher(self) -> tuple[dict[str, int], PhraseMatcher]:
        numbers: dict[str, int] = {}
        components = array("i")
        number_strings(chain.from_iterable(self.phrases), numbers, [], components)
        starts = np.cumsum([0, *map(len, self.phrases)], dtype=np.int64)
        # One number more, for the terms that are in no phrase.
        return numbers, PhraseMatcher(np.asarray(components, np.int32), starts, len(numbers) + 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.phrases, self.by_pattern, self.patterns)

    def _state(self) -> State:
        return {"phrases": self.phrases, "by_pattern": self.by_pattern, "patterns": self.patterns}

    @classmethod
    def _restore(cls, state: State) -> "PhraseSet":
        phrases = [check_strings("phrases", phrase) for phrase in state["phrases"]]
        return cls(phrases, bool(state["by_pattern"]), check_patterns(state["patterns"]))
