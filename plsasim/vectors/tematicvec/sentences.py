"""Cutting long texts into sentences, each of which finds its own topics."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.io.columns import Columns
from plsasim.text.corpus import Corpus

_SENTENCE_END = re.compile(r"[.!?…。！？\n]+")


class Sentences(NamedTuple):
    corpus: Corpus  # with a document for each short text, and for each sentence of a long one
    owners: NDArray[np.intp]  # the text that each came from


def split_sentences(corpus: Corpus, longest: int | None) -> Sentences:
    """Cut the documents that have more than `longest` tokens. None cuts nothing."""
    corpus, offsets = replace(corpus, columns=Columns()), corpus.offsets
    owners, lengths = np.arange(len(corpus)), np.diff(offsets)
    if longest is None or not (lengths > longest).any():
        return Sentences(corpus, owners)
    forms = corpus.lexicon.forms
    is_end = np.array([bool(_SENTENCE_END.fullmatch(form)) for form in forms])[corpus.tokens]
    cuts = np.flatnonzero(is_end[:-1] & ~is_end[1:]) + 1
    cut_owners = offsets.searchsorted(cuts, "right") - 1
    inside = (lengths[cut_owners] > longest) & (cuts > offsets[cut_owners])
    offsets = np.sort(np.append(offsets, cuts[inside]))
    owners = np.sort(np.append(owners, cut_owners[inside]))
    return Sentences(replace(corpus, offsets=offsets), owners)
