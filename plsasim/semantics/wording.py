"""A corpus as the table reads it: every word and mark, but no boilerplate, handle or address."""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.pages import give_back
from plsasim._kernels.counting import sum_rows
from plsasim._kernels.numbering import either_in, take
from plsasim._kernels.strings import have_alnum
from plsasim._kernels.wording import find_passages, read_forms
from plsasim.text.corpus import Corpus
from plsasim.text.languages.interface import TAG_IDS, fold
from plsasim.text.large.ragged import Ragged
from plsasim.text.repeats.sample import places_in

TEXTS_AT_ONCE, TOKENS_AT_ONCE = 4096, 500_000

_NO_WORD = re.compile(r"@|://|\Awww\.|\A:\Z")  # a colon often comes with a handle
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")


class Wording:
    """`forms` and `terms` have an entry for each analysis, which is empty if it does not count.

    One more, the last, stands for the tokens of boilerplate.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, lexicon, analyzer = corpus, corpus.lexicon, corpus.analyzer
        forms, terms = fold(lexicon.forms), take(lexicon.terms, lexicon.term_ids)
        others = np.flatnonzero(~lexicon.kept).tolist()
        mute = [i for i in others if _NO_WORD.search(forms[i])]
        symbols = np.flatnonzero(lexicon.tags == TAG_IDS["SYM"]).tolist()
        mute += [i for i in symbols if forms[i].isalpha() and not lexicon.kept[i]]  # such as "RT"
        if analyzer.stop_words:
            mute += compress(others, either_in(analyzer.barred, forms, terms)[others].tolist())
        for i in mute:
            forms[i] = terms[i] = ""
        self.forms, self.terms = [*forms, ""], [*terms, ""]
        self._is_word = have_alnum(self.forms).view(np.uint8)
        for i in (self._is_word == 0).nonzero()[0].tolist():
            self._is_word[i] = bool(_EMOJI.match(self.forms[i]))
            self.terms[i] *= int(self._is_word[i])
        self._passages = None if analyzer.keep_repeats else analyzer.boilerplate
        has_passages = self._passages is not None and len(self._passages)
        self._codes = read_forms(lexicon.forms)[0] if has_passages else None

    def runs(self) -> Iterator[tuple[slice, Ragged]]:
        """Some documents at a time. A corpus of none has one empty run."""
        offsets, first = self.corpus.offsets, 0
        while True:
            fitting = int(offsets.searchsorted(offsets[first] + TOKENS_AT_ONCE))
            end = min(first + TEXTS_AT_ONCE, fitting, len(self.corpus))
            own = offsets[first : end + 1]
            yield slice(first, end), self._muted(self.corpus.tokens[own[0] : own[-1]], own - own[0])
            if (first := end) == len(self.corpus):
                return
            give_back(self.corpus.tokens)

    def lengths(self, texts: Ragged) -> NDArray[np.int64]:
        """In terms. A text of function words alone counts as one, and one with no word as none."""
        kept = np.append(self.corpus.lexicon.kept, False).view(np.uint8)
        return np.maximum(sum_rows(*texts, kept), sum_rows(*texts, self._is_word) > 0)

    def chosen(self, rows: NDArray[np.intp]) -> Ragged:
        starts, ends = self.corpus.offsets[rows], self.corpus.offsets[rows + 1]
        offsets = np.append(np.int64(0), (ends - starts).cumsum())
        return self._muted(self.corpus.tokens[places_in(starts, ends)], offsets)

    def _muted(self, tokens: NDArray[np.int32], offsets: NDArray[np.int64]) -> Ragged:
        if self._codes is not None and self._passages is not None:
            found = find_passages(tokens, offsets, self._codes, self._passages)
            if len(found):
                places, tokens = places_in(*found.T[1:]), tokens.copy()
                tokens[places[~self.corpus.lexicon.kept[tokens[places]]]] = len(self.forms) - 1
        return tokens, offsets
