"""Holding a vocabulary to its share of memory, whatever the number of distinct forms.

When the encoder's tables are full, their lexicon goes to disk and a segment with new tables starts.
In the end the segments are joined, with as many of the commonest terms as fit.
"""

import pickle
import warnings
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.scratch import Spool
from plsasim._base.runtime.pages import slices
from plsasim._kernels.counting import tally
from plsasim.text.languages.interface import TAG_IDS, Readings, fold
from plsasim.text.large.budget import ANALYSIS_BYTES, CHARACTER_BYTES, Budget
from plsasim.text.large.grouping import HashGroups, first_of_kind
from plsasim.text.large.joining import LexiconJoiner
from plsasim.text.large.ragged import RaggedWriter
from plsasim.text.lexicon import Grammar, Lexicon, LexiconBuilder

PLACEHOLDER = "[…]"  # never a token of raw text
USUAL_MIN_COUNT = 5
_NEVER_RARE = 2**40


class Segments(RaggedWriter):
    """Documents whose tokens are numbers in the lexicon of their own segment."""

    def __init__(self, budget: Budget, protected: frozenset[str] = frozenset()) -> None:
        super().__init__(budget.tokens)
        self._budget, self._protected = budget, protected
        self._lexicons = Spool(0)
        self._ends = [(0, 0)]  # of each segment's pickled lexicon and of its tokens, in bytes
        # For each analysis of each segment: its term's hash, its own, its count and its bytes.
        self._analyses = HashGroups(4, budget.vocabulary // 4)

    def close(self, lexicon: Lexicon) -> None:
        """End the segment that the documents since the last one make."""
        counts = np.zeros(len(lexicon), np.int64)
        for tokens in slices(self.tokens.array(np.int32, self._ends[-1][1])):
            counts += tally(tokens, len(counts))
        for words in (lexicon.forms, lexicon.lemmas) if self._protected else ():
            counts[np.fromiter(map(self._protected.__contains__, fold(words)), bool)] = _NEVER_RARE
        languages = _hashes([code for code, _ in lexicon.grammars])[lexicon.grammar_ids]
        kinds = _hashes(lexicon.forms) ^ languages ^ (lexicon.tags * np.int64(256) + lexicon.flags)
        lengths = np.fromiter(map(len, lexicon.forms), np.int64, len(lexicon))
        sizes = ANALYSIS_BYTES + CHARACTER_BYTES * lengths
        self._analyses.add(np.column_stack([_term_hashes(lexicon), kinds, counts, sizes]))
        pickle.dump(lexicon, self._lexicons, pickle.HIGHEST_PROTOCOL)
        self._ends.append((self._lexicons.size, self.tokens.size))

    def join(self, last: LexiconBuilder) -> tuple[Lexicon, NDArray[np.int32], NDArray[np.int64]]:
        """One lexicon, and the tokens and offsets. `last` holds the open segment's analyses."""
        if len(self._ends) == 1:
            return last.finish(), *self.finish()
        self.close(last.finish())
        del last
        common, lowest_count = self._commonest_terms()
        joiner, joined = LexiconJoiner(), Spool(0 if self.tokens.on_disk else self._budget.tokens)
        for (a, start), (b, end) in pairwise(self._ends):
            # Only this process has ever seen these bytes.
            numbers = _join_common(joiner, pickle.loads(self._lexicons.view(a, b)), common)
            for tokens in slices(self.tokens.array(np.int32, start, end)):
                joined.append(numbers[tokens])
        self.tokens = joined
        if lowest_count > USUAL_MIN_COUNT:
            warnings.warn(
                f"the vocabulary does not fit in memory, so words that occur under {lowest_count} "
                "times were left out: to keep them, raise memory= (--memory)",
                stacklevel=2,
            )
        return replace(joiner.finish(), lowest_count=lowest_count), *self.finish()

    def _commonest_terms(self) -> tuple[NDArray[np.int64], int]:
        """The hashes of the terms that reach the lowest count that fits, and that count.

        Two terms with one hash would only be kept together, each with its own exact count.
        """
        terms, lowest_count = np.zeros((0, 3), np.int64), 1  # hash, count, bytes
        for rows in self._analyses:
            hashes, kinds, counts, sizes = rows.T
            starts = np.flatnonzero(first_of_kind(hashes))
            sizes = np.add.reduceat(sizes * first_of_kind(hashes, kinds), starts)
            found = np.column_stack([hashes[starts], np.add.reduceat(counts, starts), sizes])
            terms = np.concatenate([terms, found[found[:, 1] >= lowest_count]])
            terms = terms[(-terms[:, 1]).argsort(kind="stable")]
            beyond = terms[terms[:, 2].cumsum() > self._budget.vocabulary, 1]
            if len(beyond):
                lowest_count = min(int(beyond[0]) + 1, _NEVER_RARE)
                terms = terms[terms[:, 1] >= lowest_count]
        return terms[:, 0].copy(), lowest_count


def _join_common(
    joiner: LexiconJoiner, lexicon: Lexicon, common: NDArray[np.int64]
) -> NDArray[np.int32]:
    """The new number of each analysis, which for a rare one is its language's placeholder's."""
    numbers = joiner.add(_placeholders(lexicon.grammars))[lexicon.grammar_ids]
    rows = np.flatnonzero(np.isin(_term_hashes(lexicon), common)).astype(np.int32)
    numbers[rows] = joiner.add(lexicon.select(rows))
    return numbers


def _placeholders(grammars: list[Grammar]) -> Lexicon:
    """Punctuation, so that no phrase crosses the place of a rare word."""
    size, builder = len(grammars), LexiconBuilder(grammars=grammars)
    texts, tags = [PLACEHOLDER] * size, np.full(size, TAG_IDS["PUNCT"], np.uint8)
    readings = Readings(texts, tags, np.zeros(size, np.uint8))
    builder.add(texts, readings, texts, np.zeros(size, bool), np.arange(size, dtype=np.uint8))
    return builder.finish()


def _hashes(strings: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, strings), np.int64, len(strings))


def _term_hashes(lexicon: Lexicon) -> NDArray[np.int64]:
    return _hashes(lexicon.terms)[lexicon.term_ids]
