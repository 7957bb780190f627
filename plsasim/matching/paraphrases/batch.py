"""Texts with what has been worked out about them, and the user's vectors and encoder."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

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


class Batch:
    """Each property is worked out when first needed."""

    def __init__(
        self, texts: list[str], extras: Extras, embeddings: NDArray[np.float32] | None = None
    ) -> None:
        self.texts, self.extras = repaired(texts, extras.rules), extras
        self._given = texts  # the user's encoder may look them up
        self._tokens: Tokens | None = None
        self._embeddings = embeddings

    def plain(self) -> "Batch":
        """The same texts without the user's vectors and encoder."""
        batch = Batch([], Extras(rules=self.extras.rules))
        batch.texts, batch._tokens = self.texts, self.tokens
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
