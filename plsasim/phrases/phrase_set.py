"""A fixed list of phrases, and merging them in any corpus."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from plsasim._base.checks import check_strings
from plsasim._base.storage import State
from plsasim._kernels.merging import PhraseMatcher
from plsasim._kernels.numbering import number_strings
from plsasim.phrases.patterns import Patterns, check_patterns, free_roles, pattern_roles
from plsasim.phrases.spans import MAX_PHRASE_WORDS, SpanMerger, Spans, find_in_batches, unit_numbers
from plsasim.text.corpus import Corpus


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

    def find(self, corpus: Corpus, n_threads: int, *, overlapping: bool = False) -> Spans:
        numbers, matcher = self._matcher
        lexicon = corpus.lexicon
        if self.by_pattern:
            roles = pattern_roles(lexicon, unit_numbers(lexicon, numbers), self.patterns)
        else:
            roles = free_roles(lexicon, unit_numbers(lexicon, numbers))
        return find_in_batches(
            corpus,
            lambda tokens, offsets: matcher.find(tokens, offsets, roles, overlapping, n_threads),
        )

    def written(self, corpus: Corpus, n_threads: int) -> list[str]:
        """Each phrase as `corpus` most often writes it."""
        return self.spellings(corpus, self.find(corpus, n_threads, overlapping=True))

    @cached_property
    def _matcher(self) -> tuple[dict[str, int], PhraseMatcher]:
        numbers: dict[str, int] = {}
        components = array("i")
        number_strings(chain.from_iterable(self.phrases), numbers, [], components)
        starts = np.cumsum([0, *map(len, self.phrases)], dtype=np.int64)
        # One number more, for the terms that are in no phrase.
        return numbers, PhraseMatcher(np.asarray(components, np.int32), starts, len(numbers) + 1)

    @classmethod
    def _restore(cls, state: State) -> "PhraseSet":
        phrases = [check_strings("phrases", phrase) for phrase in state["phrases"]]
        return cls(phrases, bool(state["by_pattern"]), check_patterns(state["patterns"]))
