"""Counts of words and pairs that carry over between batches, under hashes in place of text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_number
from plsasim._base.storage.file_format import State, Storable, expect, stored_array

Keys = NDArray[np.uint64]

_COUNTS = "counts", "documents", "recent"


def word_keys(words: Iterable[str]) -> Keys:
    digests = (blake2b(w.encode("utf-8", "surrogatepass"), digest_size=8).digest() for w in words)
    return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64)


def pair_keys(firsts: Keys, seconds: Keys) -> Keys:
    return firsts * np.uint64(0x9E3779B97F4A7C15) + seconds


@dataclass(frozen=True, eq=False, repr=False)
class WaitingCounts(Storable):
    keys: Keys  # rising
    counts: NDArray[np.float32]
    documents: NDArray[np.float32]
    recent: NDArray[np.float32]  # counts that fade
    joined: NDArray[np.bool_]
    n_recent_tokens: float

    @classmethod
    def empty(cls) -> "WaitingCounts":
        counts = np.zeros(0, np.float32)
        return cls(np.zeros(0, np.uint64), counts, counts, counts, np.zeros(0, bool), 0.0)

    def plus(
        self, keys: Keys, counts: NDArray[np.number], documents: NDArray[np.number], n_tokens: float
    ) -> "WaitingCounts":
        keys, which = np.unique(keys, return_inverse=True)
        places, found = self.find(keys)
        gaps = places[~found]
        columns = {name: np.insert(getattr(self, name), gaps, 0) for name in (*_COUNTS, "joined")}
        places += np.cumsum(~found) - ~found
        for name, values in zip(_COUNTS, (counts, documents, counts), strict=True):
            columns[name][places] += np.bincount(which, values, len(keys))
        keys = np.insert(self.keys, gaps, keys[~found])
        return WaitingCounts(
            keys, **columns, n_recent_tokens=self.n_recent_tokens + float(n_tokens)
        )

    def find(self, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Where each key is or would be, and whether it is there."""
        places = self.keys.searchsorted(keys)
        found = places < len(self.keys)
        found[found] = self.keys[places[found]] == keys[found]
        return places, found

    def get(self, column: str, keys: Keys) -> NDArray[np.float64]:
        places, found = self.find(keys)
        values = np.zeros(len(keys))
        values[found] = getattr(self, column)[places[found]]
        return values

    def faded(self, share: float) -> "WaitingCounts":
        recent = self.recent * np.float32(share)
        return replace(self, recent=recent, n_recent_tokens=self.n_recent_tokens * share)

    def pruned(self, joined: Keys, most_waiting: int) -> "WaitingCounts":
        """Keys that have ever joined the model stay, and of the others, the commonest of late."""
        places, found = self.find(joined)
        tally = replace(self, joined=self.joined.copy())
        tally.joined[places[found]] = True
        if (surplus := int(np.count_nonzero(~tally.joined)) - most_waiting) <= 0:
            return tally
        merits = np.where(tally.joined, np.inf, self.recent)
        limit = np.partition(merits, surplus - 1)[surplus - 1]
        stays = merits >= limit
        stays[np.flatnonzero(merits == limit)[: surplus - np.count_nonzero(~stays)]] = False
        columns = {name: getattr(tally, name)[stays] for name in ("keys", *_COUNTS, "joined")}
        # Without fading, old pairs seen twice would in the end keep out every new one.
        return replace(tally, **columns).faded(0.5 ** (surplus / len(merits)))

    @classmethod
    def _restore(cls, state: State) -> "WaitingCounts":
        keys = stored_array(state, "keys", np.uint64)
        expect((keys[1:] > keys[:-1]).all(), "order of keys")
        for name in _COUNTS:
            stored_array(state, name, np.float32, keys.shape, below=np.inf)
        stored_array(state, "joined", np.bool_, keys.shape)
        check_number("n_recent_tokens", state["n_recent_tokens"], 0)
        return cls(**state)
