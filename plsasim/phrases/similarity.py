"""PLSA-SIM: terms that share a word reinforce each other within a document."""

import re
from array import array
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix

from plsasim._kernels.numbering import number_strings
from plsasim._kernels.similarity import boost
from plsasim.text.languages.stemming import find_stemmer

_CYRILLIC = re.compile("[а-я]")


def term_components(
    terms: Sequence[str], stemmer: str | None = None, language: str = "en"
) -> list[tuple[str, ...]]:
    """The distinct words, or stems, of each term. Two terms are similar if they share one."""
    components = [term.split() or [term] for term in terms]
    if stemmer is not None:
        stems = {word: _stem(word, stemmer, language) for word in set(chain(*components))}
        components = [[stems[word] for word in words] for words in components]
    return [tuple(dict.fromkeys(words)) for words in components]


def boost_similar(
    counts: csr_matrix,
    components: Sequence[Collection[str]],
    weight: float,
    links_phrases: bool,
    n_threads: int,
) -> csr_matrix:
    """Add to each non-zero count `weight` times those of the document's similar terms.

    The paper `links_phrases`, which makes a topic of all that begin with "international". Without
    that, a phrase is similar only to its own words.
    """
    distinct: list[str] = []
    ids = array("i")
    number_strings(chain.from_iterable(components), {}, distinct, ids)
    boosted = boost(
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.int32, copy=False),
        counts.data.astype(np.float32),
        np.cumsum([0, *map(len, components)], dtype=np.int64),
        np.asarray(ids, np.int32),
        len(distinct),
        weight,
        links_phrases,
        n_threads,
    )
    return csr_matrix((boosted, counts.indices, counts.indptr), counts.shape)


def _stem(word: str, stemmer: str, language: str) -> str:
    if language in ("en", "ru", "und"):  # which may be mixed, so the script decides
        language = "ru" if _CYRILLIC.search(word) else "en"
    return find_stemmer(stemmer, language)(word)
