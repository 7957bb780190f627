"""A corpus as parts: runs of documents that fit in memory, or those that a cluster holds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.parts import Parts
from plsasim._base.runtime.memory import resolve_memory
from plsasim._base.runtime.pages import give_back
from plsasim.text.large.joining import LexiconJoiner
from plsasim.text.lexicon import Lexicon

if TYPE_CHECKING:
    from plsasim.text.corpus import Corpus

BUDGET_A_TOKEN = 128  # bytes; counting a part's terms takes about an eighth of this

TermNumbers = NDArray[np.int32] | slice


@dataclass(frozen=True)
class CorpusParts:
    parts: "Parts[Corpus]"
    term_numbers: list[TermNumbers]  # for each part, the whole corpus's numbers of its terms


def in_parts(corpus: "Corpus") -> CorpusParts:
    if elsewhere := getattr(corpus, "elsewhere", None):
        return elsewhere
    step = resolve_memory(corpus.memory) // BUDGET_A_TOKEN
    cuts = corpus.offsets.searchsorted(range(step, len(corpus.tokens), step)).tolist()
    parts = _Runs(corpus, sorted({0, *cuts, len(corpus)}) if cuts else [0, len(corpus)])
    return CorpusParts(parts, [slice(None)] * len(parts))


class _Runs(Parts["Corpus"]):
    """Views that share the corpus's lexicon."""

    def __init__(self, corpus: "Corpus", cuts: list[int]) -> None:
        self._corpus, self._cuts = corpus, cuts

    def __len__(self) -> int:
        return len(self._cuts) - 1

    def __iter__(self) -> Iterator["Corpus"]:
        corpus = self._corpus
        for first, end in pairwise(self._cuts):
            offsets = corpus.offsets[first : end + 1]
            tokens = corpus.tokens[offsets[0] : offsets[-1]]
            whole = len(self) == 1
            yield corpus if whole else replace(corpus, tokens=tokens, offsets=offsets - offsets[0])
            give_back(corpus.tokens)


class CountedLexicon:
    """The analyses of several parts, and how often each occurs in all of them."""

    def __init__(self) -> None:
        self._joiner, self.counts = LexiconJoiner(), np.zeros(0, np.int64)

    def add(self, lexicon: Lexicon, counts: NDArray[np.int64]) -> NDArray[np.int32]:
        """The new number of each analysis."""
        numbers = self._joiner.add(lexicon)
        self.counts = np.pad(
            self.counts, (0, max(numbers.max(initial=-1) + 1 - len(self.counts), 0))
        )
        np.add.at(self.counts, numbers, counts)
        return numbers

    def finish(self) -> Lexicon:
        return self._joiner.finish()
