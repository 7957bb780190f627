"""The matching pairs of a collection, found without comparing them all."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.matching.paraphrases.batch import Batch
from plsasim.matching.paraphrases.candidates import Candidates
from plsasim.matching.paraphrases.methods import Rows
from plsasim.matching.paraphrases.pairs import number_texts
from plsasim.matching.paraphrases.scorer import Scorer

FEW_TEXTS = 200  # among which every pair is compared
STILL_MATCHING = 0.25  # the share of the farther half of a text's candidates


class Duplicate(NamedTuple):
    first: int  # positions in the collection; first < second
    second: int
    score: float


def find_duplicates(
    scorer: Scorer, texts: list[str], threshold: float, n_candidates: int
) -> list[Duplicate]:
    distinct, rows = number_texts(map(str.strip, texts))
    copies: list[list[int]] = [[] for _ in distinct]
    for position, row in enumerate(rows.tolist()):
        if distinct[row]:
            copies[row].append(position)
    found = [Duplicate(a, b, 1.0) for places in copies for a, b in combinations(places, 2)]
    matches = _matches(scorer, Batch(distinct, scorer.extras), threshold, n_candidates)
    for first, second, score in zip(*(column.tolist() for column in matches), strict=True):
        places = product(copies[first], copies[second])
        found += (Duplicate(min(pair), max(pair), score) for pair in places)
    return sorted(found, key=lambda pair: (-pair.score, pair.first, pair.second))


def _matches(
    scorer: Scorer, batch: Batch, threshold: float, n_candidates: int
) -> tuple[Rows, Rows, NDArray[np.float64]]:
    """A text gets twice the candidates for as long as the farther ones still match."""
    n = len(batch.texts)
    reading = scorer.read(batch)
    if n <= max(FEW_TEXTS, n_candidates + 1):
        first, second = (rows.astype(np.int64) for rows in np.triu_indices(n, 1))
        scores = scorer.score_rows(reading, first, reading, second)
        return first[scores >= threshold], second[scores >= threshold], scores[scores >= threshold]
    index = Candidates(batch.tokens)
    # A pair's key is first * n + second. Key 0 stands for no pair.
    keys, scores = np.zeros(1, np.int64), np.full(1, -1.0)
    active, k = np.arange(n, dtype=np.int64), n_candidates + 1
    while len(active):
        near, own = index.nearest(active, k, scorer.n_threads), active[:, None]
        wanted = np.minimum(near, own) * n + np.maximum(near, own)
        wanted[(near < 0) | (near == own)] = 0
        merged, places = np.unique(np.append(keys, wanted), return_inverse=True)
        known, scores = scores, np.full(len(merged), np.nan)
        scores[places[: len(keys)]] = known
        new = np.flatnonzero(np.isnan(scores))
        scores[new] = scorer.score_rows(reading, merged[new] // n, reading, merged[new] % n)
        accepted = scores[places[len(keys) :]].reshape(near.shape) >= threshold
        keys = merged
        active = active[(accepted[:, k // 2 :].mean(axis=1) >= STILL_MATCHING) & (k < n)]
        k = min(2 * k, n)
    keys, scores = keys[scores >= threshold], scores[scores >= threshold]
    return keys // n, keys % n, scores
