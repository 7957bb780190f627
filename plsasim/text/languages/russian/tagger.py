"""Russian lemmas, tags and cases: the dictionary proposes, and the neighbouring words decide."""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.lattice import decode
from plsasim._kernels.readings import CANDIDATE_BYTES
from plsasim.text.languages.interface import GENITIVE, NOMINATIVE, Readings
from plsasim.text.languages.russian.grammar import state, transitions
from plsasim.text.languages.russian.lexicon import reader


class RussianTagger:
    """A code is 4 * the form's reading + 2 * (may be nominative) + (may be genitive)."""

    def __init__(self) -> None:
        self._candidates = bytearray()
        self._starts = array("q", [0])

    def tag(
        self,
        forms: Sequence[str],
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        n_threads: int,
    ) -> NDArray[np.uint8]:
        for analysis in map(reader().analyse, forms[len(self._starts) - 1 :]):
            self._candidates += analysis[0]
            self._starts.append(len(self._candidates) // CANDIDATE_BYTES)
        codes = np.zeros(len(tokens), np.uint8)
        if len(tokens):
            if not 0 <= tokens.min() <= tokens.max() < len(forms):
                raise ValueError("tokens must index forms")
            if (np.diff(offsets, prepend=0, append=len(tokens)) < 0).any():
                raise ValueError("offsets must rise within tokens")
            model = self._candidates, self._starts, transitions(), state("stop")
            decode(*model, tokens, offsets, codes, n_threads)
        return codes

    def read(self, forms: list[str], codes: NDArray[np.uint8]) -> Readings:
        fields: list = []
        for analysis, code in zip(map(reader().analyse, forms), codes.tolist(), strict=True):
            start = 1 + 2 * (code >> 2)
            fields += analysis[start : start + 2]
        flags = GENITIVE * (codes & 1) | NOMINATIVE * (codes >> 1 & 1)
        return Readings(fields[::2], np.array(fields[1::2], np.uint8), flags.astype(np.uint8))
