"""The matching pairs of a collection and their groups, in time that follows its size."""

from collections.abc import Callable
from itertools import combinations, product, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.matching.paraphrases.batch import Batch
from plsasim.matching.paraphrases.candidates import Candidates
from plsasim.matching.paraphrases.methods import Rows
from plsasim.matching.paraphrases.pairs import copies_in, linked_groups
from plsasim.matching.paraphrases.scorer import Scorer

Compare = Callable[[Rows, Rows], NDArray[np.float64]]
Link = tuple[int, int, float]  # a text of a group, one that joins the group by it, and their score

FEW_TEXTS = 200  # among which every pair is compared
STILL_MATCHING = 0.25  # the share of the farther half of a text's candidates
# A group of n texts has n(n - 1)/2 pairs, so the further candidates and the pairs that are listed
# each have an allowance: so many a text, or else the least. The smallest groups are served first.
ALLOWANCE_EACH, LEAST_ALLOWANCE = 32, 100_000
MOST_BY_ENCODER = 50_000  # texts, as that search compares every vector with every other


class Duplicate(NamedTuple):
    first: int  # positions in the collection; first < second
    second: int
    score: float


class Matches:
    """The accepted pairs of a collection. A row is one of its distinct texts."""

    def __init__(
        self, scorer: Scorer, texts: list[str], threshold: float, n_candidates: int
    ) -> None:
        distinct, self._copies = copies_in(texts)
        batch = Batch(distinct, scorer.extras)
        reading = scorer.read(batch)
        self._compare: Compare = lambda a, b: scorer.score_rows(reading, a, reading, b)
        self._threshold, self._sizes = threshold, np.array(list(map(len, self._copies)), np.int64)
        self._found = _search(self._compare, batch, threshold, n_candidates, scorer.n_threads)

    def groups(self) -> list[list[Link]]:
        """Largest first. Every text that has a match is in one."""
        return sorted(filter(None, map(self._links, self._row_groups())), key=len, reverse=True)

    def pairs(self) -> list[Duplicate]:
        """Best first. The groups whose pairs are over the allowance give only their links."""
        copies, allowance = self._copies, _allowance(self._sizes.sum())
        found: list[Link] = []
        large = np.full(len(copies), -1)
        groups = [(sum(len(copies[row]) for _, row, _ in g), g) for g in self._row_groups()]
        for number, (size, group) in enumerate(sorted(groups, key=itemgetter(0))):
            rows = [row for _, row, _ in group]
            if (allowance := allowance - size * (size - 1) // 2) >= 0:
                found += ((a, b, 1.0) for row in rows for a, b in combinations(copies[row], 2))
            else:
                large[rows] = number
                found += self._links(group)
        first, second, _ = self._found
        is_listed = (large[first] < 0) | (large[first] != large[second])
        shown = [own if at < 0 else own[:1] for own, at in zip(copies, large.tolist(), strict=True)]
        for one, other, score in zip(*(c[is_listed].tolist() for c in self._found), strict=True):
            found += ((a, b, score) for a, b in product(shown[one], shown[other]))
        pairs = (Duplicate(min(a, b), max(a, b), score) for a, b, score in found)
        return sorted(pairs, key=lambda pair: (-pair.score, pair.first, pair.second))

    def _links(self, group: list[Link]) -> list[Link]:
        """By position, with the copies."""
        links: list[Link] = []
        for match, row, score in group:
            own, *copies = self._copies[row]
            if row != match:
                links.append((self._copies[match][0], own, score))
            links += ((own, copy, 1.0) for copy in copies)
        return links

    def _row_groups(self) -> list[list[Link]]:
        """The text with the most matches heads a group of those that match it, and so on.

        Following chains of matches instead would put a third of Quora's questions in one group.
        A group starts with its head's link to itself.
        """
        from scipy.sparse import csr_array

        (first, second, scores), n = self._found, len(self._copies)
        ends = np.append(first, second), np.append(second, first)
        graph = csr_array((np.tile(scores, 2), ends), (n, n))
        weights = self._sizes + np.bincount(ends[0], self._sizes[ends[1]], n)
        heads, met_by = np.full(n, -1), np.full(n, -1)
        groups: dict[int, list[Link]] = {}

        def near(row: int) -> slice:
            return slice(*graph.indptr[row : row + 2])

        for head in np.argsort(-weights, kind="stable")[: np.sum(weights > 1)].tolist():
            if heads[head] >= 0:
                continue
            rows, alike = graph.indices[near(head)], graph.data[near(head)]
            if self._sizes[head] == 1 and (heads[rows] >= 0).all():
                best = int(rows[alike.argmax()])  # its matches are all taken, so it follows one
                heads[head] = heads[best]
                groups[heads[best]].append((best, head, float(alike.max())))
                continue
            heads[head], groups[head] = head, [(head, head, 1.0)]
            # A large group has texts that match its head and were not among its candidates.
            while (joins := (heads[rows] < 0) & (alike >= self._threshold)).any():
                heads[rows := rows[joins]] = head
                groups[head] += zip(repeat(head), rows.tolist(), alike[joins].tolist())
                rows = np.unique(np.concatenate([graph.indices[near(row)] for row in rows]))
                met_by[rows := rows[(heads[rows] < 0) & (met_by[rows] != head)]] = head
                alike = self._compare(np.full(len(rows), head, np.int64), rows.astype(np.int64))
        return list(groups.values())


def _allowance(n_texts: Any) -> int:
    return max(ALLOWANCE_EACH * int(n_texts), LEAST_ALLOWANCE)


def _search(
    compare: Compare, batch: Batch, threshold: float, n_candidates: int, n_threads: int
) -> tuple[Rows, Rows, NDArray[np.float64]]:
    """A text gets twice the candidates for as long as the farther ones still match."""
    n = len(batch.texts)
    if n <= max(FEW_TEXTS, n_candidates + 1):
        first, second = (rows.astype(np.int64) for rows in np.triu_indices(n, 1))
        scores = compare(first, second)
        return first[scores >= threshold], second[scores >= threshold], scores[scores >= threshold]
    index = Candidates(batch if n <= MOST_BY_ENCODER else batch.plain(table=True), n_threads)
    # A pair's key is first * n + second. Key 0 stands for no pair.
    keys, scores = np.zeros(1, np.int64), np.full(1, -1.0)
    active, k = np.arange(n, dtype=np.int64), n_candidates + 1
    allowance = _allowance(n)
    while len(active):
        near, own = index.nearest(active, k, n_threads), active[:, None]
        wanted = np.minimum(near, own) * n + np.maximum(near, own)
        wanted[(near < 0) | (near == own)] = 0
        merged, places = np.unique(np.append(keys, wanted), return_inverse=True)
        known, scores = scores, np.full(len(merged), np.nan)
        scores[places[: len(keys)]] = known
        new = np.flatnonzero(np.isnan(scores))
        scores[new] = compare(merged[new] // n, merged[new] % n)
        accepted = scores[places[len(keys) :]].reshape(len(active), -1, k) >= threshold
        keys, farther = merged, accepted[..., k // 2 :].mean(axis=2).max(axis=1)
        active = active[(farther >= STILL_MATCHING) & (k < n)]
        k = min(2 * k, n)
        if len(active) > (most := allowance // k):  # k / 2 are new, so half is kept for later
            groups = linked_groups(*np.divmod(keys[scores >= threshold], n), n)
            active = active[np.argsort(np.bincount(groups)[groups[active]], kind="stable")[:most]]
        allowance -= len(active) * k // 2
    keys, scores = keys[scores >= threshold], scores[scores >= threshold]
    return keys // n, keys % n, scores
