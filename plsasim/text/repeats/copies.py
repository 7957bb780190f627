"""Taking the copies of a much-pasted text out of training."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.pages import give_back
from plsasim._kernels.counting import sum_rows
from plsasim._kernels.wording import fingerprints, read_forms
from plsasim.text.languages.interface import TAG_IDS
from plsasim.text.large.budget import Budget
from plsasim.text.large.ragged import Batches, RaggedWriter
from plsasim.text.parts import CorpusParts
from plsasim.text.repeats.boilerplate import BATCH_TOKENS
from plsasim.text.repeats.recurring import PARAGRAPH, SHORT, frequent

if TYPE_CHECKING:
    from plsasim.text.corpus import Corpus

MANY = 10  # times as often as the usual text
FEWEST_TEXTS = 20  # with fewer different ones, the copies are all there is to learn from
RARE = 2  # uses of a term, such as the number of a ticket, that does not make a copy different


class Copies(NamedTuple):
    rows: NDArray[np.bool_]  # which documents they are
    corpus: "Corpus"  # in which all the others are empty
    examples: list[int]  # the rows that stay of the most-pasted texts


def without_copies(corpus: "Corpus") -> "Corpus":
    """The corpus with its copies as empty documents. Their tokens are in its `copies`."""
    if corpus.analyzer.keep_repeats or len(corpus) < FEWEST_TEXTS + MANY - 1:
        return corpus
    is_rare = (corpus.term_counts <= RARE) & (corpus.term_counts > 0)
    if split := getattr(corpus, "elsewhere", None):
        parts = list(split.parts.map(_summaries, (is_rare[own] for own in split.term_numbers)))
    else:
        parts = [_summaries(corpus, is_rare)]
    rows, examples = _find_copies(*map(np.concatenate, zip(*parts, strict=True)))
    if not rows.any():
        return corpus
    firsts = np.cumsum([0, *(len(sizes) for _, sizes in parts)]).tolist()
    copies = Copies(rows, _only(corpus, rows, firsts), examples)
    rest = _only(corpus, ~rows, firsts, copies=copies)
    vars(rest)["term_counts"] = corpus.term_counts - copies.corpus.term_counts
    return rest


def _summaries(
    corpus: "Corpus", is_rare: NDArray[np.bool_]
) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """Each document's fingerprint, and its terms up to PARAGRAPH."""
    lexicon, codes = corpus.lexicon, read_forms(corpus.lexicon.forms)[0]
    codes[is_rare[lexicon.term_ids] | (lexicon.tags == TAG_IDS["SYM"])] = 0  # "RT" is a symbol
    is_term = (lexicon.kept & (codes != 0)).view(np.uint8)
    prints, sizes = [np.zeros(0, np.uint64)], [np.zeros(0, np.uint8)]
    for tokens, offsets, _ in Batches(corpus.tokens, corpus.offsets, BATCH_TOKENS):
        prints.append(fingerprints(tokens, offsets, codes))
        sizes.append(sum_rows(tokens, offsets, is_term).clip(max=PARAGRAPH).astype(np.uint8))
    return np.concatenate(prints), np.concatenate(sizes)


def _find_copies(
    prints: NDArray[np.uint64], sizes: NDArray[np.uint8]
) -> tuple[NDArray[np.bool_], list[int]]:
    """A pasted text stays as often as the usual text occurs, which is once in any real collection.

    Many people give the same very short answer, and each of them counts. Among paragraphs, though,
    that is a placeholder.
    """
    is_copy = np.zeros(len(prints), bool)
    if not len(frequent(prints[sizes > 0], MANY)):
        return is_copy, []
    rows = np.flatnonzero(sizes)
    rows = rows[prints[rows].argsort(kind="stable")]
    firsts = np.flatnonzero(np.append(True, np.diff(prints[rows]) != 0))
    counts, own_sizes = np.diff(firsts, append=len(rows)), sizes[rows[firsts]]
    usual = int(np.median(counts))
    is_pasted = (counts >= MANY * usual) & (len(counts) >= FEWEST_TEXTS)
    is_pasted &= (own_sizes > SHORT) | (np.median(own_sizes) == PARAGRAPH)
    is_copy[rows] = is_pasted.repeat(counts)
    is_copy[rows[firsts[is_pasted, None] + np.arange(usual)]] = False
    commonest = np.flatnonzero(is_pasted)[(-counts[is_pasted]).argsort(kind="stable")]
    return is_copy, rows[firsts[commonest[:2]]].tolist()


def _only(
    corpus: "Corpus", rows: NDArray[np.bool_], firsts: list[int], copies: Copies | None = None
) -> "Corpus":
    if not (split := getattr(corpus, "elsewhere", None)):
        return replace(_emptied(corpus, rows), copies=copies)
    parts = split.parts.derive(_emptied, [rows[a:b] for a, b in pairwise(firsts)])
    chosen = replace(corpus, elsewhere=CorpusParts(parts, split.term_numbers), copies=copies)  # type: ignore[call-arg]
    counts = np.zeros_like(corpus.term_counts)
    for numbers, own in zip(split.term_numbers, parts.map(_term_counts), strict=True):
        counts[numbers] += own
    vars(chosen).update(analysis_counts=corpus.analysis_counts, term_counts=counts)
    return chosen


def _emptied(corpus: "Corpus", staying: NDArray[np.bool_]) -> "Corpus":
    n_tokens = int(np.diff(corpus.offsets)[staying].sum())
    limit = Budget.of(corpus.memory).tokens // 4  # the whole corpus keeps its own share
    written, first = RaggedWriter(limit, n_tokens), 0
    for tokens, offsets, _ in Batches(corpus.tokens, corpus.offsets, BATCH_TOKENS):
        lengths = np.diff(offsets)
        own = staying[first : (first := first + len(lengths))]
        written.add(tokens[own.repeat(lengths)], (lengths * own).cumsum())
    give_back(corpus.tokens)
    tokens, offsets = written.finish()
    return replace(corpus, tokens=tokens, offsets=offsets)


def _term_counts(part: "Corpus") -> NDArray[np.int64]:
    return part.term_counts
