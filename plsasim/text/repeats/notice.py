"""Saying what was set aside. The examples come from the corpus at hand, never from a model."""

import logging
import textwrap
from collections import Counter
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import take
from plsasim._kernels.wording import LONGEST_PASSAGE, read_forms
from plsasim.text.parts import in_parts
from plsasim.text.repeats.boilerplate import find_boilerplate

if TYPE_CHECKING:
    from plsasim.text.corpus import Corpus

EXAMPLE_CHARACTERS = 50
_LOGGER = logging.getLogger("plsasim")


class _Found(NamedTuple):
    n_documents: int
    n_with_boilerplate: int
    n_tokens: Counter[int]  # of each passage, where it is no part of a longer one
    wordings: dict[int, str]


def log_set_aside(corpus: "Corpus", n_threads: int) -> None:
    """One line at the level INFO, if there is anything to say and anyone listens."""
    if not _LOGGER.isEnabledFor(logging.INFO):
        return
    parts, things = in_parts(corpus).parts, []
    found = list(parts.map(partial(_boilerplate, n_threads)))
    if n_documents := sum(own.n_with_boilerplate for own in found):
        wordings = {passage: text for own in found[::-1] for passage, text in own.wordings.items()}
        largest = sum((own.n_tokens for own in found), Counter[int]()).most_common(2)
        examples = _listed([wordings[passage] for passage, _ in largest])
        things.append(
            f"boilerplate in {n_documents:,} document{'s' * (n_documents > 1)} {examples}"
        )
    if corpus.copies:
        rows, firsts = np.array(corpus.copies.examples), np.cumsum([0, *(f[0] for f in found[:-1])])
        texts = map(max, zip(*parts.map(_documents, [rows - f for f in firsts]), strict=True))
        things.append(f"{corpus.copies.rows.sum():,} copies of pasted texts {_listed(list(texts))}")
    if things:
        _LOGGER.info("Set aside %s", " and ".join(things))


def _boilerplate(n_threads: int, part: "Corpus") -> _Found:
    keys, n_documents, n_tokens, wordings = part.analyzer.boilerplate, 0, Counter[int](), {}
    if keys is None or not len(keys) or part.analyzer.keep_repeats:
        return _Found(len(part), 0, n_tokens, {})
    for (tokens, offsets, _), found in find_boilerplate(part, keys, n_threads):
        passages, starts, ends = found[np.lexsort((-found[:, 2], found[:, 1]))].T
        n_documents += len(np.unique(offsets.searchsorted(starts, "right")))
        outer = np.flatnonzero(np.diff(np.maximum.accumulate(ends), prepend=0))
        sizes = np.bincount(passages[outer], (ends - starts)[outer])
        for passage, first in zip(*np.unique(passages[outer], return_index=True), strict=True):
            n_tokens[passage] += int(sizes[passage])
            if passage not in wordings:
                wordings[passage] = _words(part, tokens[starts[outer[first]] : ends[outer[first]]])
    return _Found(len(part), n_documents, n_tokens, wordings)


def _documents(part: "Corpus", rows: NDArray[np.intp]) -> list[str]:
    """An empty text for a row that is in another part."""
    spans = (part.offsets[row : row + 2] if 0 <= row < len(part) else (0, 0) for row in rows)
    return [_words(part, part.tokens[start:end]) for start, end in spans]


def _words(part: "Corpus", tokens: NDArray[np.int32]) -> str:
    """Without numbers and addresses, which may be somebody's own."""
    forms = take(part.lexicon.forms, tokens[:LONGEST_PASSAGE])
    codes, marks = read_forms(forms)
    words = compress(forms, (codes != 0) & (marks == 0))
    return " ".join(word for word in words if not any(map(str.isdigit, word)))


def _listed(texts: list[str]) -> str:
    shown = (textwrap.shorten(text, EXAMPLE_CHARACTERS, placeholder="...") for text in texts)
    return "(" + ", ".join(f'"{text}"' for text in shown) + ")"
