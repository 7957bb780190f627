"""The words that get vectors, and which of them each of a corpus's analyses stands for."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import cast

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_choice, check_integer
from plsasim._base.runtime.pages import slices
from plsasim._kernels.numbering import take
from plsasim._kernels.sampling import count_holders
from plsasim._kernels.spellings import WordRows
from plsasim._kernels.strings import have_alnum
from plsasim.text.corpus import Corpus
from plsasim.text.languages.interface import fold
from plsasim.text.repeats.boilerplate import SET_ASIDE
from plsasim.text.vocabulary import by_frequency

# "words": as written, in lower case and with ё as е. "lemmas": their dictionary forms.
# "terms": only the lemmas that the analyzer keeps, so no function words.
UNITS = ("words", "lemmas", "terms")


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """The words of one corpus, commonest first and then by code point."""

    corpus: Corpus
    words: list[str]
    counts: NDArray[np.int64]
    word_of: NDArray[np.int32]  # for each analysis in the corpus's lexicon; -1 means "skip"

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def document_counts(self) -> NDArray[np.int64]:
        """The number of documents that hold each word."""
        return count_documents(self.corpus, self.word_of, len(self))


def count_documents(corpus: Corpus, word_of: NDArray[np.int32], n_words: int) -> NDArray[np.int64]:
    """For each word, the number of documents that hold it."""
    # The first cell is for the skipped tokens.
    counts, last = np.zeros(n_words + 1, np.int64), np.full(n_words + 1, -1, np.int64)
    start = 0
    for tokens in slices(corpus.tokens):
        first = int(corpus.offsets.searchsorted(start, "right")) - 1
        count_holders(tokens, start, corpus.offsets, first, word_of, counts, last)
        start += len(tokens)
    return counts[1:]


def build_vocabulary(corpus: Corpus, min_count: int = 5, unit: str = "words") -> Vocabulary:
    """The words that occur at least `min_count` times."""
    min_count = check_integer("min_count", min_count, 1)
    spellings = spell(corpus, unit)
    firsts = WordRows(spellings).find_all(spellings)  # the first analysis with the same spelling
    totals = np.bincount(firsts, corpus.analysis_counts, len(spellings)).astype(np.int64)
    if None in spellings:
        totals[spellings.index(None)] = 0
    if not totals.any():
        raise ValueError("the documents hold no words to train on")
    if totals.max() < min_count:
        raise ValueError(
            f"no word occurs min_count={min_count} times (the most is {totals.max()}): "
            "lower min_count or give more text"
        )
    names = cast("list[str]", spellings)
    chosen = by_frequency(names, totals, np.flatnonzero(totals >= min_count))
    numbers = np.full(len(spellings), -1, np.int32)
    numbers[chosen] = np.arange(len(chosen))
    return Vocabulary(corpus, take(names, chosen), totals[chosen], numbers[firsts])


def look_up(corpus: Corpus, numbers: Mapping[str, int]) -> NDArray[np.int32]:
    """For each analysis in any corpus's lexicon, its word's number, or -1 if it has none."""
    found = map(numbers.get, spell(corpus), repeat(-1))  # type: ignore[arg-type]
    return np.fromiter(found, np.int32)


def spell(corpus: Corpus, unit: str = "words") -> list[str | None]:
    """The word that each analysis stands for; None for punctuation and whatever `unit` drops.

    Tokens that the caller supplied are words exactly as given, whatever the unit.
    """
    check_choice("unit", unit, UNITS)
    lexicon, barred = corpus.lexicon, corpus.analyzer.barred
    if unit == "terms" or corpus.analyzer.is_verbatim:
        words, kept = take(lexicon.terms, lexicon.term_ids), lexicon.kept
    else:
        words = fold(lexicon.forms) if unit == "words" else take(lexicon.terms, lexicon.term_ids)
        kept = have_alnum(words)
        if corpus.analyzer.mail:
            kept &= lexicon.flags & SET_ASIDE == 0
        if barred:
            kept &= ~np.fromiter(map(barred.__contains__, words), bool, len(words))
    return [word if keep else None for word, keep in zip(words, kept.tolist(), strict=True)]
