"""The language pipeline, with all that it has worked out about the forms that it has met."""

from array import array
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_strings
from plsasim._base.runtime.threads import worth_threads
from plsasim._kernels.numbering import PairNumbers, number_strings
from plsasim._kernels.tokenizer import normalize_form
from plsasim.text.analyzer import Analyzer
from plsasim.text.cleaning.draft import NO_TERM
from plsasim.text.cleaning.markup import strip_markup, strip_tags
from plsasim.text.cleaning.repairs import repair_document
from plsasim.text.languages.detection import Detector
from plsasim.text.languages.interface import TAG_IDS, Readings, Tagger
from plsasim.text.languages.registry import find_language
from plsasim.text.large.budget import ANALYSIS_BYTES, CHARACTER_BYTES
from plsasim.text.lexicon import LexiconBuilder

PIECE_CHARACTERS = 1_000_000  # bounds the scratch memory, and the wait after Ctrl-C


class Pipeline:
    """Numbers forms, and then analyses. A document's analyses depend on no other document."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.lexicon = LexiconBuilder()
        self._repairs, self._named = analyzer.repairs, analyzer.named
        self._tokenizer = analyzer.tokenizer()
        self._detector = Detector()
        self._taggers: dict[str, Tagger] = {}
        self._analyses = PairNumbers()  # of (form, grammar * 256 + the tagger's code)

    def size(self) -> int:
        """About how many bytes the tables take, once the forms met so far are analysed."""
        n_entries = max(len(self._tokenizer.forms), len(self._analyses))
        return ANALYSIS_BYTES * n_entries + CHARACTER_BYTES * self._tokenizer.spellings_size

    def split(self, document: str | list[str], tokens: "array[int]") -> None:
        """Append the number of each written form."""
        tokenizer = self._tokenizer
        if not isinstance(document, str):
            words = map(normalize_form, check_strings("a list of words", document))
            number_strings(words, tokenizer.numbers, tokenizer.forms, tokens)
            return
        if self._repairs:
            text = strip_tags(repair_document(document, self._named))
        else:
            text = strip_markup(document)
        if len(text) <= PIECE_CHARACTERS:
            tokenizer.split(text, tokens)
        else:
            for piece in _pieces(text):
                tokenizer.split(piece, tokens)

    def detect(
        self, analyzer: Analyzer, tokens: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> tuple[Analyzer, list[str]]:
        """The analyzer, which now knows the main language, and each document's language."""
        if analyzer.language != "auto" or len(offsets) == 1:
            return analyzer, [analyzer.language] * (len(offsets) - 1)
        forms = self._tokenizer.forms
        if analyzer.main_language is None:
            main = self._detector.main_language(forms, tokens, offsets)
            analyzer = replace(analyzer, main_language=main)
        return analyzer, self._detector.detect(forms, tokens, offsets, analyzer.main_language)

    def analyse(
        self,
        analyzer: Analyzer,
        code: str,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        n_threads: int,
    ) -> NDArray[np.int32]:
        """For the forms of documents in one language, their analyses' numbers in `lexicon`."""
        language = find_language(code)
        if code not in self._taggers:
            self._taggers[code] = language.tagger() if self._repairs else language.plain_tagger()
        tagger, forms = self._taggers[code], self._tokenizer.forms
        grammar = self.lexicon.grammar_id((code, language.patterns))
        n_threads = worth_threads(n_threads, len(tokens), least_each=5_000)
        readings_chosen = tagger.tag(forms, tokens, offsets, n_threads).astype(np.int32)
        if grammar:
            readings_chosen += grammar * 256
        n_known = len(self._analyses)
        numbers = self._analyses.number(tokens, readings_chosen)
        if len(self._analyses) > n_known:
            new = self._analyses.pairs(n_known)
            new_forms = [forms[form] for form in new[:, 0].tolist()]
            readings = tagger.read(new_forms, new[:, 1].astype(np.uint8))  # the low byte
            if self._repairs and NO_TERM in "".join(new_forms):
                _read_as_symbols(new_forms, readings)
            lemmas, terms, kept = analyzer.terms_of(
                new_forms, readings, code, tagged=language.is_tagged
            )
            self.lexicon.add(new_forms, readings._replace(lemmas=lemmas), terms, kept, grammar)
        return numbers


def _read_as_symbols(forms: list[str], readings: Readings) -> None:
    for i, form in enumerate(forms):
        if len(form) > 1 and form.endswith(NO_TERM):
            forms[i] = readings.lemmas[i] = form[:-1]
            readings.tags[i] = TAG_IDS["SYM"]


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + PIECE_CHARACTERS
        if end < len(text):
            cuts = (text.rfind(mark, end - PIECE_CHARACTERS // 2, end) for mark in " \n\t,;.。")
            end = next((cut + 1 for cut in cuts if cut >= 0), end)
        yield text[start:end]
        start = end
