"""Running the language pipeline over documents, a batch at a time."""

import sys
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.workers import side_by_side
from plsasim._kernels.numbering import renumber
from plsasim.io.limits import check_length
from plsasim.text.analyzer import Analyzer
from plsasim.text.large.budget import Budget
from plsasim.text.large.segments import Segments
from plsasim.text.lexicon import Lexicon, LexiconBuilder
from plsasim.text.pipeline import Pipeline

Document = str | list[str]

BATCH_TOKENS = 500_000  # bounds the scratch memory, and the wait after Ctrl-C
AHEAD_BYTES = 4 << 20  # of documents that are read while a batch is analysed: about the next one
# A service analyses one short text at a time, so the last few analyzers keep their tables.
SHORT_TEXT = 50_000
WARM_BYTES = 16 << 20


class Encoded(NamedTuple):
    """What a Corpus is made of."""

    analyzer: Analyzer
    lexicon: Lexicon
    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]
    languages: dict[str, int]


def encode(
    documents: Iterable[Document],
    analyzer: Analyzer,
    n_threads: int,
    budget: Budget | None = None,
) -> Encoded:
    """Analyse raw texts, or lists of words that need no tokenising."""
    documents = iter(documents)
    head = list(islice(documents, 1))
    if head and isinstance(text := head[0], str) and len(text) <= SHORT_TEXT:
        head += islice(documents, 1)
        if len(head) == 1:
            return _encode_one(text, analyzer)
    documents, head, text = chain(head, documents), [], ""
    encoder = _Encoder(analyzer, n_threads, budget := budget or Budget.of(None))
    documents, waiting = _checked(documents, budget.longest), deque[Document]()
    while (document := waiting.popleft() if waiting else next(documents, None)) is not None:
        encoder.add(document)
        if len(encoder.forms) >= BATCH_TOKENS:
            # Decompression and tagging both release the GIL. The caller's iterator stays on its
            # own thread, as a database cursor must.
            side_by_side(encoder.analyse_batch, partial(_read_ahead, documents, waiting), n_threads)
    return encoder.finish()


def _checked(documents: Iterable[Document], longest: int) -> Iterator[Document]:
    for position, document in enumerate(documents):
        if len(document) > longest and isinstance(document, str):
            check_length(document, longest, f"document {position}")
        yield document


def _read_ahead(documents: Iterator[Document], waiting: deque[Document]) -> None:
    size = sum(map(sys.getsizeof, waiting))
    while size < AHEAD_BYTES and (document := next(documents, None)) is not None:
        waiting.append(document)
        size += sys.getsizeof(document)


@lru_cache(maxsize=4)
def _idle_pipelines(analyzer: Analyzer, rules: int) -> list[Pipeline]:
    """Analyzers that differ only in their `rules` are equal."""
    return []


def _encode_one(text: str, analyzer: Analyzer) -> Encoded:
    """The same as `_Encoder` gives. A pipeline serves one thread at a time, and needs no lock."""
    idle = _idle_pipelines(analyzer, analyzer.rules)
    try:
        pipeline = idle.pop()
    except IndexError:
        pipeline = Pipeline(analyzer)
    forms = array("i")
    pipeline.split(text, forms)
    tokens, offsets = np.frombuffer(forms, np.int32), np.array([0, len(forms)], np.int64)
    analyzer, (code,) = pipeline.detect(analyzer, tokens, offsets)
    tokens, analyses = renumber(pipeline.analyse(analyzer, code, tokens, offsets, 1))
    lexicon = pipeline.lexicon.select(analyses, code)
    if pipeline.size() + sum(map(Pipeline.size, idle[:])) <= WARM_BYTES:
        idle.append(pipeline)
    return Encoded(analyzer, lexicon, tokens, offsets, {code: 1})


class _Encoder:
    def __init__(self, analyzer: Analyzer, n_threads: int, budget: Budget) -> None:
        self.analyzer, self.n_threads, self.room = analyzer, n_threads, budget.vocabulary
        self.pipeline = Pipeline(analyzer)
        self.segments = Segments(budget, analyzer.protected)
        self.languages: Counter[str] = Counter()
        self.forms, self.offsets = array("i"), array("q", [0])  # of the batch at hand

    def add(self, document: Document) -> None:
        if self.pipeline.size() > self.room:
            self.analyse_batch()
            self.segments.close(self._take_lexicon().finish())
        self.pipeline.split(document, self.forms)
        self.offsets.append(len(self.forms))

    def finish(self) -> Encoded:
        self.analyse_batch()
        joined = self.segments.join(self._take_lexicon())
        return Encoded(self.analyzer, *joined, dict(self.languages.most_common()))

    def _take_lexicon(self) -> LexiconBuilder:
        lexicon, self.pipeline = self.pipeline.lexicon, Pipeline(self.analyzer)
        return lexicon

    def analyse_batch(self) -> None:
        tokens, offsets = np.asarray(self.forms, np.int32), np.asarray(self.offsets, np.int64)
        self.forms, self.offsets = array("i"), array("q", [0])
        self.analyzer, codes = self.pipeline.detect(self.analyzer, tokens, offsets)
        self.languages.update(codes)
        present = dict.fromkeys(codes)
        if len(present) == 1:
            tokens = self._analyse(codes[0], tokens, offsets)
        else:
            lengths, code_array = np.diff(offsets), np.array(codes)
            for code in present:
                chosen = code_array == code
                own = np.repeat(chosen, lengths)
                own_offsets = np.concatenate([[0], lengths[chosen].cumsum()])
                tokens[own] = self._analyse(code, tokens[own], own_offsets)
        self.segments.add(tokens, offsets[1:])

    def _analyse(
        self, code: str, tokens: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> NDArray[np.int32]:
        return self.pipeline.analyse(self.analyzer, code, tokens, offsets, self.n_threads)
