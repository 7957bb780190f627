"""Where a sample's recurring passages occur."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.wording import find_passages
from plsasim.text.repeats.sample import Sample

MOSTLY = 0.8
ENOUGH_DOCUMENTS = 200

Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]


class Uses(NamedTuple):
    """Occurrences, by passage and then by position."""

    passages: Integers
    documents: Integers
    starts: Integers  # in the sample's tokens
    ends: Integers

    @classmethod
    def of(cls, sample: Sample, keys: NDArray[np.uint64]) -> "Uses":
        passages, starts, ends = find_passages(sample.tokens, sample.offsets, sample.codes, keys).T
        documents = sample.offsets.searchsorted(starts, "right").astype(np.int64) - 1
        order = passages.astype(np.min_scalar_type(len(keys))).argsort(kind="stable")  # by radix
        return cls(passages, documents, starts, ends).select(order)

    def select(self, chosen: Flags | NDArray[np.intp]) -> "Uses":
        return Uses(*(column[chosen] for column in self))

    def only(self, chosen: Flags) -> "Uses":
        """Those of some passages, which are numbered anew."""
        uses = self.select(chosen[self.passages])
        return uses._replace(passages=(chosen.cumsum() - 1)[uses.passages])

    def once_a_document(self) -> "Uses":
        is_new = np.diff(self.passages, prepend=-1) | np.diff(self.documents, prepend=-1)
        return self.select(is_new != 0)

    def some(self, n_documents: Integers) -> "Uses":
        """Enough of each passage's to go by. Passages that go together keep the same documents."""
        chosen = self._lots() * n_documents[self.passages] < ENOUGH_DOCUMENTS << 16
        chosen[np.diff(self.passages, prepend=-1) != 0] = True
        return self.select(chosen)

    def shuffled(self) -> "Uses":
        """Each passage's in a random order, as a collection is often sorted by subject."""
        return self.select((self.passages << 16 | self._lots()).argsort())

    def firsts(self, n: int) -> "Uses":
        return self.select(self.passages != np.append([-1] * n, self.passages)[:-n])

    def mean(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """For each passage, of a value for each use."""
        return np.bincount(self.passages, values) / np.bincount(self.passages)

    def mostly(self, flags: Flags) -> Flags:
        return self.mean(flags) >= MOSTLY

    def _lots(self) -> Integers:
        """16 bits that differ for each document of a sample. The golden ratio spreads them."""
        return self.documents * 40503 & 0xFFFF
