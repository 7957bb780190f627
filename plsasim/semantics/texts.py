"""Documents together with a user's vectors of them."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import is_missing
from plsasim._kernels.numbering import take
from plsasim.semantics.encoders import Encoder, check_embeddings, encode
from plsasim.text.corpus import Corpus
from plsasim.text.inputs import each_document, texts_of

_NEEDLESS_SPACE = re.compile(r" (?=[.,;:!?%)\]]|n't\b|'\w)|(?<=[(\[$#]) ")


class Texts(NamedTuple):
    corpus: Corpus
    embeddings: NDArray[np.float32] | None = None  # a user's, at length 1


def read_texts(
    X: Any,
    analyse: Callable[[Any], Corpus],
    embeddings: Any,
    encoder: Encoder | None,
    dim: int | None,
) -> Texts:
    """Given `embeddings` stand in for the encoder, which gets raw texts just as they are."""
    if embeddings is not None:
        return Texts(corpus := analyse(X), check_embeddings(embeddings, len(corpus), dim))
    if encoder is None:
        return Texts(analyse(X))
    documents = X if isinstance(X, Corpus) else list(each_document(X, "X"))
    corpus = analyse(documents)
    is_raw = documents is not corpus and all(isinstance(d, str) or is_missing(d) for d in documents)
    texts = list(texts_of(documents)) if is_raw else written_texts(corpus)
    return Texts(corpus, encode(texts, encoder, dim))


def written_texts(corpus: Corpus) -> list[str]:
    """For an encoder. A corpus keeps every token, but not the spaces between them."""
    forms, tokens = corpus.lexicon.forms, corpus.tokens
    rows = (take(forms, tokens[start:end]) for start, end in pairwise(corpus.offsets.tolist()))
    return [_NEEDLESS_SPACE.sub("", " ".join(row)) for row in rows]
