"""Raw text to sparse TF-IDF rows of word and character n-grams, in microseconds a text."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_flag, check_integer, check_number
from plsasim._base.idf import idf
from plsasim._base.known import Shares, usual_share
from plsasim._base.storage.file_format import State, Storable, expect, stored_array
from plsasim._kernels.ngrams import Reader, find, weigh
from plsasim.text.inputs import batched_texts

BATCH_CHARACTERS = 1 << 16
TEXT_OVERHEAD = 16  # in characters
JUDGED_KINDS = np.array([0, 1, 3])  # words, phrases and characters: those of `Shares`


class Grams(NamedTuple):
    """Which n-grams to find.

    A word is a run of letters and digits in lower case, without apostrophes and with е for ё.
    """

    max_words: int = 2  # words, and phrases up to this long; the text's edges count as words
    window: int = 0  # unordered pairs of words that are at most this far apart
    min_chars: int = 2
    max_chars: int = 5  # 0, with min_chars=0, for none
    across: bool = False  # whether character n-grams run on into the next word
    punctuation: bool = False  # whether each symbol is a word, or is dropped
    stem: int = 0  # if not 0, phrases and pairs use so many first letters, and words both forms

    def checked(self) -> "Grams":
        for name in ("max_words", "window", "max_chars", "stem"):
            check_integer(name, getattr(self, name), 0, 32)
        check_integer("min_chars", self.min_chars, min(1, self.max_chars), self.max_chars)
        check_flag("across", self.across)
        check_flag("punctuation", self.punctuation)
        return self

    def reader(self) -> Reader:
        """Its `count(texts)` gives n-grams without a vocabulary, and `split(text)` the words."""
        return Reader(*self)


class Rows(NamedTuple):
    """CSR arrays, for kernels: building a SciPy matrix takes longer than reading a message."""

    indptr: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]


def batches(texts: list[str], characters: int = BATCH_CHARACTERS) -> Iterator[list[str]]:
    """Runs of texts with about this many characters. There is always at least one."""
    if sum(map(len, texts)) + TEXT_OVERHEAD * len(texts) < characters:
        return iter([texts])
    return batched_texts(texts, characters, TEXT_OVERHEAD)


class NgramVocabulary(Storable):
    """The n-grams of a collection, each with a column and an inverse document frequency.

    A value is (1 + ln count) * idf. Each kind of n-gram (words, phrases, pairs, characters) is
    scaled apart, so that its squares sum to its entry in `shares`. Unknown n-grams count towards
    that sum with the highest idf and are then dropped: an unfamiliar text has a short row.
    """

    def __init__(
        self,
        grams: Grams,
        shares: Sequence[float],
        keys: NDArray[np.uint64],
        idf: NDArray[np.float32],
        unknown_idf: float,
        usual: Shares,
    ) -> None:
        self.grams = grams.checked()
        expect(len(shares) == 4, "number of shares")
        self.shares = np.array([check_number("share", s, 0, 1e6) for s in shares], np.float32)
        self.keys = keys  # sorted, so the columns of one kind are together
        self.idf = idf
        self.unknown_idf = check_number("unknown_idf", unknown_idf, 0, 1e6)
        self.usual = usual  # how much is known of a text like those that were learnt
        bits = len(keys).bit_length() + 2
        self._shift = 64 - bits
        self._buckets = np.zeros(2**bits + 1, np.int32)
        sizes = np.bincount((keys >> np.uint64(self._shift)).astype(np.intp), minlength=2**bits)
        np.cumsum(sizes, out=self._buckets[1:])

    @classmethod
    def learn(
        cls,
        texts: list[str],
        grams: Grams | None = None,
        shares: Sequence[float] = (0.25, 0.25, 0.0, 0.5),
        *,
        min_count: int = 1,
        min_size: int = 0,
        max_size: int = 2**24,
    ) -> "NgramVocabulary":
        """Keep the n-grams that are in `min_count` texts.

        If they are fewer than `min_size` or more than `max_size`, keep so many of the commonest.
        """
        grams = (grams or Grams()).checked()
        keys, counts = _document_counts(grams.reader(), texts)
        size = min(max(int(np.sum(counts >= min_count)), min_size), max_size)
        kept = np.sort(np.argsort(-counts, kind="stable")[:size])
        weights = 1 + idf(np.append(counts[kept], 0) + 1, len(texts) + 1)  # the last: unknown
        known, unknown = weights[:-1].astype(np.float32), float(weights[-1])
        return cls(grams, shares, keys[kept], known, unknown, _usual(keys, counts, kept))

    def __len__(self) -> int:
        return len(self.keys)

    def columns(self, keys: NDArray[np.uint64]) -> NDArray[np.int32]:
        """The column of each key, or -1."""
        return find(keys, self.keys, self._buckets, self._shift)

    def rows(self, texts: list[str]) -> Rows:
        """A row for each text, with its columns in order of appearance."""
        return self.read(texts)[0]

    def read(self, texts: list[str]) -> tuple[Rows, Shares]:
        """`rows`, and how much of each text is known."""
        reader = self.grams.reader()
        parts, known = [], []
        for batch in batches(texts):
            indptr, keys, counts = reader.count(batch)
            places = self.columns(keys)
            row = weigh(indptr, keys, counts, places, self.idf, self.unknown_idf, self.shares)
            parts.append(Rows(*row))
            known.append(reader.known_shares(indptr, places).take(JUDGED_KINDS, axis=1))
        if len(parts) == 1:
            return parts[0], known[0]
        indptrs, columns, values = zip(*parts, strict=True)
        lengths = np.concatenate([np.zeros(1, np.int64), *map(np.diff, indptrs)])
        rows = Rows(np.cumsum(lengths), np.concatenate(columns), np.concatenate(values))
        return rows, np.concatenate(known)

    def word_totals(
        self, text: str, columns: NDArray[np.int32], amounts: NDArray[Any]
    ) -> dict[str, float]:
        """Share an amount for each column of the text's row among the words at its ends."""
        reader = self.grams.reader()
        words = reader.split(text)
        keys, first, last = reader.locate(text)
        places = self.columns(keys)
        known = places >= 0
        _, inverse, counts = np.unique(places[known], return_inverse=True, return_counts=True)
        halves = (amounts[np.argsort(columns)] / (2 * counts))[inverse]
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        number_at = np.array([numbers[word] for word in words], np.intp)
        ends = number_at[np.concatenate([first[known], last[known]])]
        totals = np.bincount(ends, np.tile(halves, 2), len(numbers))
        return dict(zip(numbers, totals.tolist(), strict=True))

    def _state(self) -> State:
        return {
            "grams": list(self.grams),
            "shares": self.shares.tolist(),
            "keys": self.keys,
            "idf": self.idf,
            "unknown_idf": self.unknown_idf,
            "usual": self.usual,
        }

    @classmethod
    def _restore(cls, state: State) -> "NgramVocabulary":
        keys = stored_array(state, "keys", np.uint64)
        expect(len(keys) < 2**28 and np.all(keys[:-1] < keys[1:]), "order of keys")
        weights = stored_array(state, "idf", np.float32, keys.shape, below=1e6)
        unknown_idf = check_number("unknown_idf", state["unknown_idf"], 0, 100)
        if "usual" in state:
            usual = stored_array(state, "usual", np.float32, (3,), below=1.001)
        else:
            counts = np.expm1(unknown_idf - weights.astype(np.float64)).round()
            usual = _usual(keys, counts, np.arange(len(keys)))
        return cls(Grams(*state["grams"]), state["shares"], keys, weights, unknown_idf, usual)


def _usual(keys: NDArray[np.uint64], counts: NDArray[Any], kept: NDArray[np.intp]) -> Shares:
    kinds = (keys >> np.uint64(62)).astype(np.intp)
    totals = np.bincount(kinds, counts, 4)
    shares = [usual_share(counts[kept[kinds[kept] == kind]], totals[kind]) for kind in JUDGED_KINDS]
    return np.array(shares, np.float32)


def _document_counts(
    reader: Reader, texts: list[str]
) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """The sorted distinct keys, and how many texts hold each."""
    parts: list[tuple[NDArray[np.uint64], NDArray[np.int64]]] = []

    def merge() -> None:
        keys, counts = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(keys, kind="stable")  # which merges sorted runs in linear time
        keys, starts = np.unique(keys[order], return_index=True)
        parts[:] = [(keys, np.add.reduceat(counts[order], starts))]

    for batch in batches(texts, 8 * BATCH_CHARACTERS):
        parts.append(np.unique(reader.count(batch)[1], return_counts=True))
        if sum(len(keys) for keys, _ in parts[1:]) > len(parts[0][0]):
            merge()
    if len(parts) > 1:
        merge()
    return parts[0]
