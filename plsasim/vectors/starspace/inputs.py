"""Checking what StarSpace is given besides texts: labels, groups and pairs."""

from collections.abc import Iterable, Iterator, Set
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.checks import is_missing
from plsasim._base.labels import check_labels, number_labels
from plsasim.text.corpus import Corpus
from plsasim.text.inputs import each_document, is_several, labels_in, peek
from plsasim.vectors.vocabulary import spell

_PAIRS = "a list of pairs, such as [('a question', 'its answer')]"


def read_labels(y: Any, n_texts: int) -> tuple[NDArray[Any], csr_matrix]:
    """The sorted distinct labels, and texts x labels. A text has a label, or a list of any."""
    if y is None:
        raise ValueError("y is missing: give each text a label, or choose mode='pairs'")
    if getattr(y, "ndim", 1) == 2:
        if hasattr(y, "nnz") or (y.shape[1] > 1 and np.isin(y, (0, 1)).all()):
            raise TypeError("y is a table of indicators: give each text a list of its labels")
        y = np.asarray(y, object).tolist()
    if isinstance(y, Set):
        raise TypeError("y is a set, which has no order: give a list with a label for each text")
    rows = list(each_document(y, "y", "a list with a label, or a list of them, for each text"))
    if len(rows) != n_texts:
        raise ValueError(f"there are {n_texts:,} texts but y has {len(rows):,} entries")
    lists = list(map(labels_in, rows))
    texts = np.repeat(np.arange(n_texts), list(map(len, lists)))
    labels = list(chain.from_iterable(lists))
    for text, label in zip(texts.tolist(), labels, strict=True):
        if is_missing(label) or (isinstance(label, str) and not label.strip()):
            raise ValueError(f"the label of text {text} is missing: label that text, or drop it")
        if isinstance(label, float | np.floating) and label % 1:
            raise ValueError(f"labels are classes, but these are not whole numbers: {label}")
    classes, places = number_labels(check_labels(labels, len(labels)))
    cells = np.ones(len(labels), bool), (texts, places)
    return classes, csr_matrix(cells, (n_texts, len(classes)))


def read_groups(y: Any, n_texts: int) -> NDArray[np.int32]:
    """Each text's group, as a number."""
    if y is None:
        raise ValueError("y is missing: name each text's group, or choose mode='pairs'")
    return number_labels(check_labels(y, n_texts))[1]


def split_pairs(X: Any, y: Any) -> tuple[Any, Any]:
    """The first texts and the second texts, from pairs or from both."""
    if isinstance(y, Corpus):
        return X, y
    if y is not None:
        first, seconds = peek(each_document(y, "y"))
        if first is not None and not isinstance(first, Iterable):
            raise TypeError(
                f"with mode='pairs', y holds the second texts, not {first!r}: "
                "pass only the pairs that match, as fit(pairs) or fit(firsts, seconds)"
            )
        return X, seconds
    if isinstance(X, Corpus):
        raise TypeError("a Corpus holds one side of the pairs: pass the other as y")
    if hasattr(X, "columns"):
        X = np.asarray(X, object)
    rows = each_document(X, "X", _PAIRS)
    pairs = [tuple(row) if is_several(row) and not isinstance(row, Set) else () for row in rows]
    for position, pair in enumerate(pairs):
        if len(pair) != 2:
            raise TypeError(f"X must be {_PAIRS}, but item {position} is not a pair")
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def check_paired(firsts: Corpus, seconds: Corpus) -> None:
    if len(firsts) != len(seconds):
        raise ValueError(f"there are {len(firsts):,} first texts but {len(seconds):,} second texts")


def distinct_texts(corpora: Iterable[Corpus], unit: str) -> tuple[Corpus, NDArray[np.int64]]:
    """The texts that differ in their words, and each document's place among them."""
    places: dict[tuple[str, ...], int] = {}
    documents = chain.from_iterable(_words(corpus, unit) for corpus in corpora)
    numbers = np.array([places.setdefault(words, len(places)) for words in documents], np.int64)
    return Corpus.from_tokens(list(places)), numbers


def _words(corpus: Corpus, unit: str) -> Iterator[tuple[str, ...]]:
    spellings = np.array(spell(corpus, unit), object)
    for start, end in pairwise(corpus.offsets.tolist()):
        yield tuple(filter(None, spellings[corpus.tokens[start:end]].tolist()))
