"""Users' pairs of texts: checking them, numbering their texts and splitting them into folds."""

import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import is_missing
from plsasim._base.labels import Label
from plsasim.matching.messages import LONGEST, check_message, messages_of
from plsasim.text.inputs import each_document, peek

Pair = tuple[str, str]
_PAIRS = "a list of pairs of strings, such as [('How old are you?', 'What is your age?')]"
_YES = {"true", "yes", "y", "same", "duplicate", "paraphrase", "match", "positive", "да",
        "истина", "дубликат", "парафраз"}  # fmt: skip
_NO = {"false", "no", "n", "not", "non", "different", "negative", "нет", "не", "ложь"}


def each_row(pairs: Any) -> list[Any]:
    """A table of two columns is taken row by row."""
    if hasattr(pairs, "columns") and hasattr(pairs, "to_numpy"):
        pairs = pairs.to_numpy()
    if isinstance(pairs, np.ndarray) and pairs.ndim:
        pairs = pairs.tolist()  # which also turns records into tuples
    return list(each_document(pairs, "pairs", _PAIRS))


def check_pairs(pairs: Any) -> list[Pair]:
    """A missing text becomes an empty one."""
    return [
        row
        if type(row) is tuple
        and len(row) == 2
        and type(row[0]) is type(row[1]) is str
        and len(row[0]) + len(row[1]) <= LONGEST
        else _checked(row, position)
        for position, row in enumerate(each_row(pairs))
    ]


def texts_in(texts_or_pairs: Any) -> Iterable[str]:
    rows = each_row(texts_or_pairs)
    if isinstance(peek(iter(rows))[0], str | None):
        return messages_of(rows)
    return (text for pair in check_pairs(rows) for text in pair)


def _checked(row: Any, position: int) -> Pair:
    if isinstance(row, str | bytes | Mapping | Set) or not isinstance(row, Iterable):
        raise TypeError(f"pairs must be {_PAIRS}, but item {position} is {row!r:.80}")
    texts = ["" if is_missing(text) else text for text in row]
    if len(texts) != 2:
        raise ValueError(f"a pair has two texts, but item {position} has {len(texts)}")
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"pairs must be {_PAIRS}, but item {position} holds {text!r:.80}")
        check_message(text, f"a text of pair {position}")
    return str(texts[0]), str(texts[1])


def number_texts(texts: Iterable[str]) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct texts in order of appearance, and each text's place among them."""
    places: dict[str, int] = {}
    rows = np.array([places.setdefault(text, len(places)) for text in texts], np.int64)
    return list(places), rows


def copies_in(texts: list[str]) -> tuple[list[str], list[list[int]]]:
    """The distinct texts that are not empty, and the positions of each."""
    copies: dict[str, list[int]] = {}
    for position, text in enumerate(map(str.strip, texts)):
        if text:
            copies.setdefault(text, []).append(position)
    return list(copies), list(copies.values())


def number_pairs(pairs: list[Pair]) -> tuple[list[str], NDArray[np.int64], NDArray[np.int64]]:
    """The distinct texts, and the places of each pair's two, whichever of them came first."""
    texts, rows = number_texts([*map(min, pairs), *map(max, pairs)])
    return texts, rows[: len(pairs)], rows[len(pairs) :]


def linked_groups(left: NDArray[np.int64], right: NDArray[np.int64], n_texts: int) -> NDArray[Any]:
    """A number for each text, which those that a chain of pairs links have in common."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(left)), (left, right)), (n_texts, n_texts))
    return connected_components(graph, directed=False)[1]


def disjoint_folds(
    left: NDArray[np.int64], right: NDArray[np.int64], n_folds: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """A fold for each pair, all of one size, such that pairs that share a text share a fold.

    Only a chain of such pairs that lies across the boundary of two folds is cut.
    """
    chains = linked_groups(left, right, max(left.max(), right.max()) + 1)
    n_chains = chains.max() + 1
    order = np.lexsort([random.random(len(left)), random.permutation(n_chains)[chains[left]]])
    folds = np.empty(len(left), np.int64)
    folds[order] = np.arange(len(left)) * n_folds // len(left)
    return folds


def meanings_of(labels: list[Label]) -> list[float]:
    """How strongly each says "the same": its value if all are numbers, and else 1, 0 or -1."""
    with suppress(ValueError):
        return list(map(float, labels))
    firsts = [(re.findall(r"[^\W\d_]+", str(label).lower()) or [""])[0] for label in labels]
    return [(first in _YES) - (first in _NO) for first in firsts]
