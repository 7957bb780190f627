"""Running a method over many pairs, with the rules that hold for every method."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.workers import in_order
from plsasim.matching.paraphrases.batch import Batch, Extras
from plsasim.matching.paraphrases.methods import Method, Rows
from plsasim.matching.paraphrases.pairs import Pair, number_pairs

PAIRS_A_JOB = 2048


class Reading(NamedTuple):
    texts: Any  # as the method read them
    marks: Rows  # equal for equal texts, and 0 for an empty one


@dataclass(frozen=True)
class Scorer:
    """Scores from 0 to 1. A pair with an empty text gets 0, and else two equal texts get 1."""

    method: Method
    extras: Extras
    calibration: NDArray[np.float64] | None  # a slope and an intercept, unless none is needed
    n_threads: int

    def read(self, batch: Batch) -> Reading:
        return Reading(self.method.read(batch, self.n_threads), mark(batch.texts))

    def score_rows(
        self, left: Reading, left_rows: Rows, right: Reading, right_rows: Rows
    ) -> NDArray[np.float64]:
        def work(part: slice) -> NDArray[np.float64]:
            a, b = left_rows[part], right_rows[part]
            raw = self.method.score(left.texts, a, right.texts, b)
            return self.finish(raw, left.marks[a], right.marks[b])

        return _joined(in_order(work, _jobs(len(left_rows)), self.n_threads, "Comparing"))

    def score_pairs(self, pairs: list[Pair]) -> NDArray[np.float64]:
        def work(part: slice) -> NDArray[np.float64]:
            texts, left, right = number_pairs(pairs[part])
            reading = self.read(Batch(texts, self.extras))
            return self.score_rows(reading, left, reading, right)

        n_threads = self.n_threads if self.extras.encoder is None else 1  # it may not be safe
        return _joined(in_order(work, _jobs(len(pairs)), n_threads, "Comparing"))

    def finish(self, raw: NDArray[Any], left_marks: Rows, right_marks: Rows) -> NDArray[np.float64]:
        scores = raw.astype(np.float64)
        if self.calibration is not None:
            scores = np.exp(-np.logaddexp(0, -self.calibration[0] * scores - self.calibration[1]))
        if self.method.unknown_score is not None:
            scores[raw == self.method.unknown_score] = 0
        scores[left_marks == right_marks] = 1
        scores[(left_marks == 0) | (right_marks == 0)] = 0
        return scores


def mark(texts: list[str]) -> Rows:
    return np.array([hash(text) | 1 if text else 0 for text in map(str.strip, texts)], np.int64)


def _jobs(n_pairs: int) -> list[slice]:
    return [slice(start, start + PAIRS_A_JOB) for start in range(0, n_pairs, PAIRS_A_JOB)]


def _joined(parts: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    return parts[0] if len(parts) == 1 else np.concatenate([np.zeros(0), *parts])
