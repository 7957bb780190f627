"""A user's own vectors of texts: given as they are, or by a function."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim.semantics.neighbours import unit_rows

Encoder = Callable[[list[str]], Any]

MOST_DIM = 8192
ROWS_AT_ONCE = 4096


def check_encoder(encoder: Any) -> Encoder | None:
    if not (encoder is None or callable(encoder)):
        raise TypeError(
            "encoder must be a function from a list of texts to their vectors, such as a sentence "
            f"transformer's encode, not {encoder!r:.80}"
        )
    return encoder


def restored_encoder(saved: Any, given: Any) -> Encoder | None:
    """`saved` is the remark that a file holds in place of a model's encoder."""
    if given is None:
        raise ValueError(
            f"this model needs its encoder, {saved}, which a file cannot hold: "
            "open it with plsasim.load(path, encoder=...)"
        )
    return check_encoder(given)


def encode(texts: list[str], encoder: Encoder, dim: int | None) -> NDArray[np.float32]:
    """Unit vectors. `dim` is their size in training, if that is over."""
    if not texts:
        return np.zeros((0, dim or 1), np.float32)
    output = encoder(list(texts))
    try:
        rows = np.asarray(output, np.float32)
    except (TypeError, ValueError) as error:
        raise TypeError(f"the encoder must return a dense array of numbers: {error}") from error
    if rows.ndim != 2 or len(rows) != len(texts) or not rows.size:
        raise ValueError(
            f"the encoder must return a vector for each text of a list, but for {len(texts):,} "
            f"texts it gave an array of shape {rows.shape}"
        )
    if dim not in (None, rows.shape[1]):
        raise ValueError(
            f"this encoder's vectors have {rows.shape[1]} numbers, but those in training had "
            f"{dim}: pass the encoder that training used"
        )
    return _unit(rows, "the encoder returned")


def check_embeddings(embeddings: Any, n_texts: int, dim: int | None) -> NDArray[np.float32]:
    """Unit vectors, as `encode` gives them."""
    try:
        rows = np.asarray(embeddings, np.float32)
    except (TypeError, ValueError) as error:
        raise TypeError(f"embeddings must be a dense array of numbers: {error}") from error
    if rows.ndim != 2 or len(rows) != n_texts or not 0 < rows.shape[1] <= MOST_DIM:
        raise ValueError(
            f"embeddings must have a row for each of the {n_texts:,} documents, of at most "
            f"{MOST_DIM:,} numbers, but their shape is {rows.shape}"
        )
    if dim not in (None, rows.shape[1]):
        raise ValueError(
            f"these embeddings have {rows.shape[1]} numbers, but those in training had {dim}: "
            "make them with the same encoder"
        )
    return _unit(rows, "the embeddings hold")


def _unit(rows: NDArray[np.float32], source: str) -> NDArray[np.float32]:
    units = np.empty(rows.shape, np.float32)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        if not np.isfinite(some := rows[start : start + ROWS_AT_ONCE]).all():
            raise ValueError(f"{source} NaN or infinity")
        units[start : start + ROWS_AT_ONCE] = unit_rows(some)
    return units


def sentence_transformer(name: str) -> Encoder:
    """The model with this name on the Hugging Face Hub, or in this folder."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise ValueError(
            'an encoder by name needs sentence-transformers: pip install ".[encoder]" in a clone, '
            "or pip install sentence-transformers"
        ) from None
    try:
        model = SentenceTransformer(name)
    except OSError as error:
        cause = re.split(r"\n|\. ", str(error))[0]
        raise ValueError(f"cannot open the encoder {name!r}: {cause}") from error

    def encoder(texts: list[str]) -> Any:
        return model.encode(texts, show_progress_bar=False)

    encoder.__name__ = name  # which a saved model remembers
    return encoder
