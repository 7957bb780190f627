"""One lexicon from those of several corpora."""

from array import array
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import PairNumbers, number_strings, take
from plsasim.text.languages.interface import Readings
from plsasim.text.lexicon import Lexicon, LexiconBuilder


class LexiconJoiner:
    """Two analyses are the same if they agree in every column."""

    def __init__(self) -> None:
        self._builder = LexiconBuilder()
        self._numbers: dict[str, int] = {}
        self._strings: list[str] = []
        self._tables = [PairNumbers() for _ in range(3)]  # each adds a column to the key
        self._lowest_count = 1

    def add(self, lexicon: Lexicon) -> NDArray[np.int32]:
        """The new number of each of the lexicon's analyses."""
        self._lowest_count = max(self._lowest_count, lexicon.lowest_count)
        grammars = np.array([*map(self._builder.grammar_id, lexicon.grammars)], np.uint8)
        grammar_ids = grammars[lexicon.grammar_ids]
        forms, lemmas = self._number(lexicon.forms), self._number(lexicon.lemmas)
        terms = self._number(lexicon.terms)[lexicon.term_ids]
        small = np.stack([lexicon.tags, lexicon.flags, grammar_ids, lexicon.kept], 1)
        n_known, numbers = len(self._tables[-1]), forms
        columns = lemmas, terms, small.view(np.int32).ravel()
        for table, column in zip(self._tables, columns, strict=True):
            numbers = table.number(numbers, column)
        new = numbers > np.maximum.accumulate(np.append(np.int64(n_known - 1), numbers))[:-1]
        readings = Readings(self._spell(lemmas[new]), lexicon.tags[new], lexicon.flags[new])
        self._builder.add(
            self._spell(forms[new]),
            readings,
            self._spell(terms[new]),
            lexicon.kept[new],
            grammar_ids[new],
        )
        return numbers

    def finish(self) -> Lexicon:
        return replace(self._builder.finish(), lowest_count=self._lowest_count)

    def _number(self, strings: list[str]) -> NDArray[np.int32]:
        numbers = array("i")
        number_strings(strings, self._numbers, self._strings, numbers)
        return np.asarray(numbers, np.int32)

    def _spell(self, numbers: NDArray[np.int32]) -> list[str]:
        return take(self._strings, numbers)
