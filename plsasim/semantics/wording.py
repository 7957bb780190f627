"""A corpus as the table reads it: every word and mark, but no boilerplate, handle or address."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from operator import not_

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.pages import give_back
from plsasim._kernels.counting import sum_rows
from plsasim._kernels.numbering import take
from plsasim._kernels.wording import find_passages, read_forms
from plsasim.text.corpus import Corpus
from plsasim.text.languages.interface import TAG_IDS, fold
from plsasim.text.large.ragged import Ragged
from plsasim.text.repeats.sample import places_in

TEXTS_AT_ONCE, TOKENS_AT_ONCE = 4096, 500_000

_NO_WORD = re.compile(r"@|://|\Awww\.|\A:\Z")  # a colon often comes with a handle
_WORD = re.compile(r"[^\W_]|[\u2600-\u27bf\U0001f300-\U0001faff]")  # an emoji is one too
_LONG_NUMBER = re.compile(r"\d{3}")  # may be private, and its hash in a model could be guessed
_SYMBOL = TAG_IDS["SYM"]  # such as the "RT" before a handle


class Wording:
    """`forms` and `terms` have an entry for each analysis, which is empty if it does not count.

    One more, the last, stands for the tokens of boilerplate.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, lexicon, analyzer = corpus, corpus.lexicon, corpus.analyzer
        self.forms = [*fold(lexicon.forms), ""]
        self.terms = [*take(lexicon.terms, lexicon.term_ids), ""]
        kept, tags = lexicon.kept.tobytes() + b"\0", lexicon.tags.tobytes() + b"\0"
        is_word, barred = bytearray(kept), analyzer.barred
        for i in compress(range(len(kept)), map(not_, kept)):
            form = self.forms[i]
            is_mute, is_word[i], has_term = _part_of(form, tags[i] == _SYMBOL)
            if is_mute or (barred and (form in barred or self.terms[i] in barred)):
                self.forms[i], is_word[i], has_term = "", False, False
            self.terms[i] *= has_term
        self._kept, self._is_word = np.frombuffer(kept, np.uint8), np.frombuffer(is_word, np.uint8)
        self._passages = None if analyzer.keep_repeats else analyzer.boilerplate
        has_passages = self._passages is not None and len(self._passages)
        self._codes = read_forms(lexicon.forms)[0] if has_passages else None

    def runs(self) -> Iterator[tuple[slice, Ragged]]:
        """Some documents at a time. A corpus of none has one empty run."""
        tokens, offsets, first = self.corpus.tokens, self.corpus.offsets, 0
        while len(offsets) - first > TEXTS_AT_ONCE or len(tokens) > TOKENS_AT_ONCE:
            end = min(first + TEXTS_AT_ONCE, offsets.searchsorted(offsets[first] + TOKENS_AT_ONCE))
            if end >= len(self.corpus):
                break
            own = offsets[first : end + 1]
            yield slice(first, end), self._muted(tokens[: own[-1] - own[0]], own - own[0])
            tokens, first = self.corpus.tokens[own[-1] :], int(end)
            give_back(self.corpus.tokens)
        rest = offsets[first:] - offsets[first] if first else offsets
        yield slice(first, len(self.corpus)), self._muted(tokens, rest)

    def lengths(self, texts: Ragged) -> NDArray[np.int64]:
        """In terms. A text of function words alone counts as one, and one with no word as none."""
        lengths = sum_rows(*texts, self._kept)
        if np.count_nonzero(lengths) == len(lengths):
            return lengths
        return np.maximum(lengths, sum_rows(*texts, self._is_word) > 0)

    def chosen(self, rows: NDArray[np.intp]) -> Ragged:
        starts, ends = self.corpus.offsets[rows], self.corpus.offsets[rows + 1]
        offsets = np.append(np.int64(0), (ends - starts).cumsum())
        return self._muted(self.corpus.tokens[places_in(starts, ends)], offsets)

    def _muted(self, tokens: NDArray[np.int32], offsets: NDArray[np.int64]) -> Ragged:
        if self._codes is not None and self._passages is not None:
            found = find_passages(tokens, offsets, self._codes, self._passages)
            if len(found):
                starts, ends = found.T[1:]
                is_inside = ends < offsets[offsets.searchsorted(ends)]
                has_stop = is_inside & (self._is_word[tokens[ends * is_inside]] == 0)
                places, tokens = places_in(starts, ends + has_stop), tokens.copy()
                if protected := self.corpus.analyzer.protected:
                    forms = take(self.forms, tokens[places])
                    places = places[[form not in protected for form in forms]]
                tokens[places] = len(self.forms) - 1
        return tokens, offsets


@lru_cache(maxsize=1024)
def _part_of(form: str, is_symbol: bool) -> tuple[bool, bool, bool]:
    """For a form that is no term: whether it is markup, a word, and one that may be remembered."""
    is_markup, is_word = is_symbol if form.isalpha() else _NO_WORD.search(form), _WORD.search(form)
    return bool(is_markup), bool(is_word), bool(is_word) and not _LONG_NUMBER.search(form)
