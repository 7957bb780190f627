"""Texts as the shipped table reads them."""

from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.tokenizer import Tokenizer
from plsasim.semantics.table import LANGUAGES, shipped_table
from plsasim.text.languages.detection import Detector
from plsasim.text.languages.interface import fold

Vectors = NDArray[np.float32]


class Split(NamedTuple):
    """Text i is `numbers[offsets[i]:offsets[i + 1]]`, which index `forms`."""

    numbers: NDArray[np.int32]
    offsets: NDArray[np.int64]
    forms: list[str]

    @classmethod
    def of(cls, texts: list[str]) -> "Split":
        tokenizer, numbers, offsets = Tokenizer(True), array("i"), [0]
        for text in texts:
            tokenizer.split(text, numbers)
            offsets.append(len(numbers))
        return cls(np.frombuffer(numbers, np.int32), np.array(offsets, np.int64), tokenizer.forms)

    def meanings(self, n_threads: int = 1) -> Vectors:
        """Unit vectors, or zeros for a text that has no piece."""
        table = shipped_table()
        return table.vectors((self.numbers, self.offsets), table.split(fold(self.forms)), n_threads)

    def are_read(self) -> NDArray[np.bool_]:
        """Whether each text is in a language of the table."""
        codes = Detector().detect(self.forms, self.numbers, self.offsets, None)
        return np.array([code in LANGUAGES for code in codes], bool)

    def products(self, direction: Vectors) -> tuple[NDArray[np.float64], float]:
        """Of each text's sum of rows, before it is scaled. And the length of the first sum."""
        table = shipped_table()
        rows, ends = table.pieces.rows(self.numbers, self.offsets, *table.split(fold(self.forms)))
        used, places = np.unique(rows, return_inverse=True)
        values = table.values(used)
        totals = np.append(0, np.einsum("rd,d->r", values, direction)[places].cumsum())
        first = np.einsum("r,rd->d", np.bincount(places[: ends[1]], minlength=len(used)), values)
        return np.diff(totals[ends]), float(np.sqrt(np.square(first).sum()))
