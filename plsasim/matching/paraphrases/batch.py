"""Texts with what has been worked out about them, and the user's vectors and encoder."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.pair_features import SYMBOL
from plsasim.matching.meanings import Split
from plsasim.matching.messages import repaired
from plsasim.matching.words import Tokens, tokenize
from plsasim.semantics.encoders import Encoder, encode
from plsasim.text.cleaning.repairs import FIRST_RULES, RULES

if TYPE_CHECKING:
    from plsasim.vectors.model import WordVectors


class Extras(NamedTuple):
    vectors: "WordVectors | None" = None
    encoder: Encoder | None = None
    encoder_dim: int | None = None  # in training
    rules: int = RULES
    table: bool = True  # False for a model from before the shipped table

    @property
    def uses_table(self) -> bool:
        """An encoder takes its place."""
        return self.table and self.encoder is None and self.encoder_dim is None


class Batch:
    """Each property is worked out when first needed."""

    def __init__(
        self, texts: list[str], extras: Extras, embeddings: NDArray[np.float32] | None = None
    ) -> None:
        self.texts, self.extras = repaired(texts, extras.rules), extras
        self._given = texts  # the user's encoder may look them up
        self._tokens: Tokens | None = None
        self._embeddings = embeddings
        self._meanings: NDArray[np.float32] | None = None

    def plain(self, *, table: bool = False) -> "Batch":
        """The same texts without the user's vectors and encoder."""
        batch = Batch([], Extras(rules=self.extras.rules, table=table and self.extras.table))
        batch.texts, batch._tokens = self.texts, self.tokens
        batch._meanings = self._meanings if table else None
        return batch

    @property
    def tokens(self) -> Tokens:
        if self._tokens is None:
            self._tokens = tokenize(self.texts, are_repaired=self.extras.rules > FIRST_RULES)
        return self._tokens

    @property
    def embeddings(self) -> NDArray[np.float32] | None:
        """The encoder's vectors at length 1, if there is an encoder."""
        if self._embeddings is None and self.extras.encoder is not None:
            self._embeddings = encode(self._given, self.extras.encoder, self.extras.encoder_dim)
        return self._embeddings

    @property
    def meanings(self) -> NDArray[np.float32] | None:
        """The table's vectors, if it is used. A text in another language has zeros."""
        if self._meanings is None and self.extras.uses_table:
            split = _without_runs(self.tokens)
            vectors = split.meanings()
            vectors[~split.are_read()] = 0
            self._meanings = vectors
        return self._meanings


def _without_runs(tokens: Tokens) -> Split:
    """A repeated symbol counts once, or "?????" would outweigh the words."""
    numbers, offsets = tokens.numbers, tokens.offsets
    if (repeats := numbers[1:] == numbers[:-1]).any():
        kept = np.append(True, ~repeats) | (tokens.words["kind"][numbers] != SYMBOL)
        kept[offsets[offsets < len(kept)]] = True
        numbers, offsets = numbers[kept], np.append(0, kept.cumsum(dtype=np.int64))[offsets]
    forms = list(tokens.forms)
    for i in (tokens.words["kind"] == SYMBOL).nonzero()[0].tolist():
        forms[i] = "".join(dict.fromkeys(forms[i]))
    return Split(numbers, offsets, forms)


def cosines(
    left: NDArray[np.float32], left_rows: NDArray[np.int64], right: NDArray[np.float32],
    right_rows: NDArray[np.int64],
) -> NDArray[np.float32]:  # fmt: skip
    """Of unit rows, a few thousand pairs at a time."""
    found = np.empty(len(left_rows), np.float32)
    for start in range(0, len(found), 4096):
        part = slice(start, start + 4096)
        found[part] = (left[left_rows[part]] * right[right_rows[part]]).sum(axis=1)
    return found
