"""Which topic each document has, and what that adds up to. All sizes and counts come from here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

NO_TOPIC = -1
ROUNDING = 1e-6
SHARES_AT_ONCE = 2**21  # documents x topics


class Assignment(NamedTuple):
    """Of some documents."""

    shares: NDArray[np.floating]  # of their known tokens, by topic; all 0 where there are none
    top: NDArray[np.intp]  # the column with the largest share, or NO_TOPIC
    n_known: NDArray[np.floating]  # tokens

    @classmethod
    def of(cls, shares: NDArray[np.float64], n_known: NDArray[np.float64]) -> "Assignment":
        shares[n_known == 0] = 0
        return cls(shares, np.where(n_known > 0, shares.argmax(axis=1), NO_TOPIC), n_known)

    def among_first(self, n_topics: int) -> "Assignment":
        """With the other topics hidden. Their documents go to no other topic."""
        top = np.where(self.top < n_topics, self.top, NO_TOPIC)
        return Assignment(self.shares[:, :n_topics], top, self.n_known)


@dataclass
class Totals:
    """Each array has an entry for each topic, and a last one for no topic."""

    documents: NDArray[np.int64]
    tokens: NDArray[np.float64]

    @classmethod
    def empty(cls, n_topics: int) -> "Totals":
        return cls(np.zeros(n_topics + 1, np.int64), np.zeros(n_topics + 1))

    @classmethod
    def of(cls, assigned: Assignment) -> "Totals":
        n_entries = assigned.shares.shape[1] + 1
        tokens = np.einsum("d,dt->t", assigned.n_known, assigned.shares, dtype=np.float64)
        rest = max(assigned.n_known.sum(dtype=np.float64) - tokens.sum(), 0)
        return cls(np.bincount(assigned.top % n_entries, None, n_entries), np.append(tokens, rest))

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.documents + other.documents, self.tokens + other.tokens)

    @property
    def shares(self) -> NDArray[np.float64]:
        """Of the known tokens. No topic has those of the hidden ones."""
        shares = self.tokens / (self.tokens.sum() or 1)
        shares[-1] *= shares[-1] > ROUNDING
        return shares


def runs_of(counts: "csr_matrix", n_topics: int) -> Iterator["csr_matrix"]:
    """Few enough documents at a time that their shares take little memory."""
    step = max(1, SHARES_AT_ONCE // n_topics)
    if counts.shape[0] <= step:
        return iter([counts])
    return (counts[start : start + step] for start in range(0, counts.shape[0], step))
