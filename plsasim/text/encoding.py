"""Running the language pipeline over documents, a batch at a time."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_strings
from plsasim._base.threads import worth_threads
from plsasim._kernels.numbering import PairNumbers, number_strings
from plsasim._kernels.tokenizer import Tokenizer, normalize_form
from plsasim.text.analyzer import Analyzer
from plsasim.text.detection import Detector
from plsasim.text.language import Tagger
from plsasim.text.languages import TAGGED, find_language
from plsasim.text.lexicon import Lexicon, LexiconBuilder
from plsasim.text.markup import strip_markup

# Both bound the scratch memory, and the wait after Ctrl-C.
BATCH_TOKENS = 500_000
PIECE_CHARACTERS = 1_000_000


class Encoded(NamedTuple):
    """What a Corpus is made of."""

    analyzer: Analyzer
    lexicon: Lexicon
    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]
    languages: dict[str, int]


def encode(documents: Iterable[str | list[str]], analyzer: Analyzer, n_threads: int) -> Encoded:
    """Analyse raw texts, or lists of words that need no tokenising."""
    encoder = _Encoder(analyzer, n_threads)
    for document in documents:
        encoder.add(document)
    return encoder.finish()


class _Encoder:
    def __init__(self, analyzer: Analyzer, n_threads: int) -> None:
        self.analyzer = analyzer
        self.n_threads = n_threads
        self.tokenizer = Tokenizer()
        self.detector = Detector()
        self.taggers: dict[str, Tagger] = {}
        self.lexicon = LexiconBuilder()
        self.analyses = PairNumbers()  # of (form, grammar * 256 + the tagger's code)
        self.languages: Counter[str] = Counter()
        # Tokens of the documents from `n_done` on are still forms; tagging rewrites them in place.
        self.tokens = array("i")
        self.offsets = array("q", [0])
        self.n_done = 0

    def add(self, document: str | list[str]) -> None:
        tokenizer = self.tokenizer
        if not isinstance(document, str):
            words = map(normalize_form, check_strings("a list of words", document))
            number_strings(words, tokenizer.numbers, tokenizer.forms, self.tokens)
        elif len(document) <= PIECE_CHARACTERS:
            tokenizer.split(strip_markup(document), self.tokens)
        else:
            for piece in _pieces(strip_markup(document)):
                tokenizer.split(piece, self.tokens)
        self.offsets.append(len(self.tokens))
        if len(self.tokens) - self.offsets[self.n_done] >= BATCH_TOKENS:
            self._analyse_batch()

    def finish(self) -> Encoded:
        self._analyse_batch()
        return Encoded(
            self.analyzer,
            self.lexicon.finish(),
            np.asarray(self.tokens, np.int32),
            np.asarray(self.offsets, np.int64),
            dict(self.languages.most_common()),
        )

    def _analyse_batch(self) -> None:
        offsets = np.array(self.offsets[self.n_done :], np.int64)
        tokens = np.asarray(self.tokens, np.int32)[offsets[0] :]
        offsets -= offsets[0]
        codes = self._detect(tokens, offsets)
        self.languages.update(codes)
        self.n_done += len(codes)
        present = dict.fromkeys(codes)
        if len(present) == 1:
            tokens[:] = self._analyse(codes[0], tokens, offsets)
            return
        lengths, code_array = np.diff(offsets), np.array(codes)
        for code in present:
            chosen = code_array == code
            own = np.repeat(chosen, lengths)
            own_offsets = np.concatenate([[0], lengths[chosen].cumsum()])
            tokens[own] = self._analyse(code, tokens[own], own_offsets)

    def _detect(self, tokens: NDArray[np.int32], offsets: NDArray[np.int64]) -> list[str]:
        if self.analyzer.language != "auto" or len(offsets) == 1:
            return [self.analyzer.language] * (len(offsets) - 1)
        forms = self.tokenizer.forms
        if self.analyzer.main_language is None:
            main = self.detector.main_language(forms, tokens, offsets)
            self.analyzer = replace(self.analyzer, main_language=main)
        return self.detector.detect(forms, tokens, offsets, self.analyzer.main_language)

    def _analyse(
        self, code: str, tokens: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> NDArray[np.int32]:
        language = find_language(code)
        if code not in self.taggers:
            self.taggers[code] = language.tagger()
        tagger, forms = self.taggers[code], self.tokenizer.forms
        grammar = self.lexicon.grammar_id((code, language.patterns))
        n_threads = worth_threads(self.n_threads, len(tokens), least_each=5_000)
        readings_chosen = tagger.tag(forms, tokens, offsets, n_threads).astype(np.int32)
        readings_chosen += grammar * 256
        n_known = len(self.analyses)
        numbers = self.analyses.number(tokens, readings_chosen)
        new = self.analyses.pairs(n_known)
        new_forms = [forms[form] for form in new[:, 0].tolist()]
        readings = tagger.read(new_forms, (new[:, 1] % 256).astype(np.uint8))
        lemmas, terms, kept = self.analyzer.terms_of(
            new_forms, readings, code, tagged=code in TAGGED
        )
        self.lexicon.add(new_forms, readings._replace(lemmas=lemmas), terms, kept, grammar)
        return numbers


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + PIECE_CHARACTERS
        if end < len(text):
            cuts = (text.rfind(mark, end - PIECE_CHARACTERS // 2, end) for mark in " \n\t,;.。")
            end = next((cut + 1 for cut in cuts if cut >= 0), end)
        yield text[start:end]
        start = end
