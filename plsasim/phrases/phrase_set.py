"""A fixed list of phrases, and merging them in any corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_strings
from plsasim._base.runtime.workers import map_ahead
from plsasim._base.storage.file_format import State
from plsasim._kernels.merging import PhraseMatcher
from plsasim.phrases.batches import batches
from plsasim.phrases.patterns import Patterns, check_patterns, free_roles, pattern_roles
from plsasim.phrases.spans import (
    MAX_PHRASE_WORDS,
    Finder,
    SpanMerger,
    Spans,
    marked,
    number_units,
    unit_numbers,
)
from plsasim.text.corpus import Corpus
from plsasim.text.display import written_forms
from plsasim.text.large.ragged import Batch
from plsasim.text.lexicon import Lexicon
from plsasim.text.parts import CountedLexicon, in_parts


@dataclass(frozen=True, repr=False)
class PhraseSet(SpanMerger):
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

    def finder(self, lexicon: Lexicon, *, overlapping: bool = False) -> Finder:
        numbers, matcher = self._matcher
        units = unit_numbers(lexicon, numbers, len(numbers))
        if self.by_pattern:
            roles = pattern_roles(lexicon, units, self.patterns)
        else:
            roles = free_roles(lexicon, units)

        def find(batch: Batch) -> Spans:
            tokens, offsets, _ = batch
            length_at, phrase_at = matcher.find(tokens, offsets, roles, overlapping)
            found = marked(length_at)
            return Spans(tokens, found, length_at[found], phrase_at[found])

        return find

    def find(self, corpus: Corpus, n_threads: int, *, overlapping: bool = False) -> Spans:
        """The matches in a whole corpus."""
        find = self.finder(corpus.lexicon, overlapping=overlapping)
        parts = batches(corpus)
        found = [(np.zeros(0, np.int64), np.zeros(0, np.uint8), np.zeros(0, np.int32))]
        for batch, spans in zip(parts, map_ahead(find, parts, n_threads), strict=True):
            found.append((spans.positions + batch.start, spans.lengths, spans.phrases))
        return Spans(corpus.tokens, *map(np.concatenate, zip(*found, strict=True)))

    def written(self, corpus: Corpus, n_threads: int) -> list[str]:
        """Each phrase as `corpus` most often writes it."""
        whole = CountedLexicon()
        for spellings in in_parts(corpus).parts.map(partial(self._spellings, n_threads)):
            whole.add(*spellings)
        return written_forms(whole.finish(), whole.counts, self.terms)

    def _spellings(self, n_threads: int, part: Corpus) -> tuple[Lexicon, NDArray[np.int64]]:
        usage = self.usage(part, n_threads, self.finder(part.lexicon, overlapping=True))
        return usage.lexicon(), usage.spelling_counts

    @cached_property
    def _matcher(self) -> tuple[dict[str, int], PhraseMatcher]:
        numbers: dict[str, int] = {}
        components = number_units(chain.from_iterable(self.phrases), numbers)
        starts = np.cumsum([0, *map(len, self.phrases)], dtype=np.int64)
        # One number more, for the terms that are in no phrase.
        return numbers, PhraseMatcher(components, starts, len(numbers) + 1)

    @classmethod
    def _restore(cls, state: State) -> "PhraseSet":
        phrases = [check_strings("phrases", phrase) for phrase in state["phrases"]]
        return cls(phrases, bool(state["by_pattern"]), check_patterns(state["patterns"]))


def merge_terms(corpus: Corpus, terms: Sequence[str], n_threads: int) -> Corpus:
    """Merge the phrases among `terms` that the corpus does not have as terms already.

    As in a topic model, pairs match by the language's patterns. Longer phrases, and pairs that
    fit no pattern anywhere, can only have been listed by someone, and match wherever they occur.
    """
    lacking = (tuple(term.split()) for term in terms if term not in corpus.lexicon.term_numbers)
    phrases = [phrase for phrase in lacking if 2 <= len(phrase) <= MAX_PHRASE_WORDS]
    pairs = [phrase for phrase in phrases if len(phrase) == 2]
    pairs = list(compress(pairs, PhraseSet(pairs).usage(corpus, n_threads).counts()))
    listed = sorted(set(phrases).difference(pairs))
    for merger in PhraseSet(listed, by_pattern=False), PhraseSet(pairs):
        corpus = merger.merge(corpus, n_threads) if merger.phrases else corpus
    return corpus
