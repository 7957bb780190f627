"""The shipped table of English and Russian. A text's vector is the sum of its pieces' rows.

Saved models rely on these very rows, so a new table must come beside this one, not in its place.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.threads import worth_threads
from plsasim._kernels.pieces import Pieces
from plsasim.text.large.ragged import Ragged

PATH = Path(__file__).with_name("table.safetensors")
DIM = 256
LANGUAGES = "en", "ru"
THREAD_TOKENS = 5000  # that make one more thread worthwhile

kernel = load_kernel("text_vectors")


class Table:
    """Each number of a row is the row's scale times 4 bits less 7.5. See NOTICE for its making."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        text, n_first = arrays["pieces"].tobytes().decode(), int(arrays["n_first"][0])
        self.pieces = Pieces(text, n_first, arrays["pairs"])
        self.codes, self.scales = arrays["codes"], arrays["scales"]

    def split(self, words: list[str]) -> Ragged:
        """The pieces of each word, which must be folded."""
        return self.pieces.split(words)

    def values(self, rows: NDArray[np.integer]) -> NDArray[np.float64]:
        codes = self.codes[rows]
        return (np.hstack([codes & 15, codes >> 4]) - 7.5) * self.scales[rows, None]

    def vectors(
        self, texts: Ragged, pieces: Ragged, n_threads: int, out: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """Unit vectors of texts, whose tokens number the words that were split. `out` holds zeros.

        A text with no piece gets zeros.
        """
        tokens, offsets = texts
        out = np.zeros((len(offsets) - 1, DIM), np.float32) if out is None else out
        n_threads = worth_threads(n_threads, len(tokens), THREAD_TOKENS)
        kernel.add_rows(*self.pieces.rows(*texts, *pieces), self.codes, self.scales, out, n_threads)
        return out


@cache
def shipped_table() -> Table:
    from safetensors.numpy import load_file

    return Table(load_file(PATH))
