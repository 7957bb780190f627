"""Checking the collections that callers pass as documents."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain
from typing import Any

from plsasim._base.checks import is_missing

_TEXTS = "a list of strings, such as ['first text', 'second text']"
_TOKENS = "a list of lists of strings, such as [['red', 'fox'], ['grey', 'wolf']]"


def each_document(documents: Any, name: str = "texts", shape: str = _TEXTS) -> Iterator[Any]:
    """Iterate, refusing what would yield something other than documents."""
    if type(documents) in (list, chain):  # the checks below would be felt in a single text
        return iter(documents)
    if isinstance(documents, str | bytes | os.PathLike):
        raise TypeError(
            f"{name} must be {shape}, not a single {type(documents).__name__}. "
            "Put one document in a list; read a file with Corpus.read(path)"
        )
    is_table = hasattr(documents, "columns") and not hasattr(documents, "lexicon")
    is_table = is_table and getattr(documents, "ndim", 2) != 1  # Dask's columns have `columns` too
    if isinstance(documents, Mapping) or is_table:
        kind = "its values" if isinstance(documents, Mapping) else "its text column"
        raise TypeError(f"{name} must be {shape}, not a {type(documents).__name__}: pass {kind}")
    if not isinstance(documents, Iterable) or getattr(documents, "ndim", 1) == 0:
        raise TypeError(f"{name} must be {shape}, not {documents!r}")
    return iter(documents)


def peek(documents: Iterator[Any]) -> tuple[Any, Iterator[Any]]:
    """The first document that is not missing, or None; and all the documents, still unread."""
    head = []
    for document in documents:
        head.append(document)
        if not is_missing(document):
            return document, chain(head, documents)
    return None, iter(head)


def is_dask(documents: Any) -> bool:
    return hasattr(documents, "__dask_graph__")


def is_spacy_doc(document: Any) -> bool:
    return hasattr(document, "vocab") and hasattr(document, "to_array")  # a Doc or a Span


def texts_of(documents: Any) -> Iterator[str]:
    """Each text, with "" for a missing value."""
    for position, text in enumerate(each_document(documents)):
        if isinstance(text, str):
            yield str(text)
        elif is_missing(text):
            yield ""
        else:
            raise TypeError(
                f"texts must be {_TEXTS}, but document {position} is of type {type(text).__name__}."
                " Decode bytes, convert numbers with str(), and give tokens to Corpus.from_tokens"
            )


def each_token_list(documents: Any, name: str = "documents") -> Iterator[Any]:
    return each_document(documents, name, _TOKENS)


def token_lists(documents: Any, name: str = "documents") -> Iterator[Iterable[str]]:
    """Each list of tokens, with [] for a missing value."""
    for position, tokens in enumerate(each_token_list(documents, name)):
        if isinstance(tokens, list):  # the checks below cost as much as a short document
            yield tokens
        elif is_missing(tokens):
            yield []
        elif isinstance(tokens, str | bytes | Mapping) or not isinstance(tokens, Iterable):
            raise TypeError(
                f"{name} must be {_TOKENS}, but item {position} is of type "
                f"{type(tokens).__name__}. Give raw text to Corpus.from_texts"
            )
        else:
            yield tokens


def is_several(entry: Any) -> bool:
    """Whether it is a list or the like, and not one text or label."""
    is_iterable = not isinstance(entry, str | bytes | Mapping) and isinstance(entry, Iterable)
    return is_iterable and getattr(entry, "ndim", 1) > 0


def labels_in(entry: Any) -> list[Any]:
    """A document's labels, whether it has one or a list of any number."""
    if not is_several(entry):
        return [entry]
    return sorted(entry, key=str) if isinstance(entry, Set) else list(entry)


def batched_texts(texts: Iterable[str], n_characters: int, extra: int = 1) -> Iterator[list[str]]:
    """Runs of about `n_characters`, counting `extra` more for each text."""
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + extra
        if size >= n_characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
