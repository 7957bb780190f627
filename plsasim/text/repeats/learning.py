"""Learning a corpus's boilerplate, wherever its documents are."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import renumber
from plsasim.text.large.joining import LexiconJoiner
from plsasim.text.lexicon import Lexicon
from plsasim.text.repeats.boilerplate import NO_PASSAGES, Keys, restored, with_boilerplate
from plsasim.text.repeats.judging import find_attachments
from plsasim.text.repeats.recurring import FEWEST_DOCUMENTS
from plsasim.text.repeats.sample import Sample, sample_rows, some_rows

if TYPE_CHECKING:
    from plsasim._base.partitions.parts import Parts
    from plsasim.text.analyzer import Analyzer
    from plsasim.text.corpus import Corpus


def learn_boilerplate(corpus: "Corpus") -> Keys:
    if len(corpus) < FEWEST_DOCUMENTS or corpus.analyzer.keep_repeats:
        return NO_PASSAGES
    chosen = some_rows(corpus.tokens, corpus.offsets, sample_rows(np.diff(corpus.offsets)))
    return find_attachments(Sample.of(corpus.lexicon, *chosen))


def learn_from_parts(parts: "Parts[Corpus]") -> Keys:
    """What `learn_boilerplate` finds in all their documents. Only the sample comes here."""
    lengths = list(parts.map(_lengths))
    rows, firsts = sample_rows(np.concatenate(lengths)), np.cumsum([0, *map(len, lengths)])
    own_rows = [rows[(a <= rows) & (rows < b)] - a for a, b in pairwise(firsts)]
    joiner, pieces = LexiconJoiner(), []
    for lexicon, tokens in parts.map(_some_documents, own_rows):
        pieces.append(joiner.add(lexicon)[tokens])
    offsets = np.append(np.int64(0), np.concatenate(lengths)[rows].cumsum())
    return find_attachments(Sample.of(joiner.finish(), np.concatenate(pieces), offsets))


def with_more_boilerplate(
    corpus: "Corpus", analyzer: "Analyzer", n_threads: int
) -> tuple["Corpus", "Analyzer"]:
    """A further batch for a model, and the model's analyzer, once that has learnt from it too."""
    if corpus.analyzer.keep_repeats != analyzer.keep_repeats:
        options = replace(corpus.analyzer, keep_repeats=analyzer.keep_repeats, boilerplate=None)
        corpus = replace(corpus, analyzer=options)
    keys = NO_PASSAGES if analyzer.boilerplate is None else analyzer.boilerplate
    if not (corpus.mergers or corpus.analyzer.is_verbatim):
        keys = np.union1d(keys, learn_boilerplate(restored(corpus)))
    return with_boilerplate(corpus, keys, n_threads), replace(analyzer, boilerplate=keys)


def _lengths(part: "Corpus") -> NDArray[np.int64]:
    return np.diff(part.offsets)


def _some_documents(part: "Corpus", rows: NDArray[np.intp]) -> tuple[Lexicon, NDArray[np.int32]]:
    tokens, analyses = renumber(some_rows(part.tokens, part.offsets, rows)[0])
    return part.lexicon.select(analyses), tokens
