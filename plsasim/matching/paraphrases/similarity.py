"""Graded similarity: a fixed formula over two texts' alignment and meanings, without labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.storage.file_format import State, stored
from plsasim._kernels import pair_features as kernel
from plsasim.matching.paraphrases.batch import Batch
from plsasim.matching.paraphrases.methods import Method, Rows
from plsasim.matching.paraphrases.pair_features import PairVocabulary, Read, compare, lost_in_tails

SAME_FROM = 0.8  # which is 4 on the STS Benchmark's scale: only unimportant details differ
VECTOR_SHARE, ENCODER_SHARE = 0.3, 0.6
TABLE_SHARE, TABLE_POWER = 0.5, 1.4  # the power puts its cosine on the scale of the grades

# The formula's constants were fitted to the training pairs of the STS Benchmark.
_CLASHES = [kernel.NUMBER_CLASH, kernel.NAME_CLASH, kernel.NEGATION_CLASH, kernel.OPPOSITES]
_CLASH_COSTS = np.array([0.07, 0.08, 0.19, 0.19])


@dataclass(frozen=True, eq=False)
class Similarity(Method):
    vocabulary: PairVocabulary

    def read(self, batch: Batch, n_threads: int) -> Read:
        return self.vocabulary.read(batch)

    def score(self, left: Read, left_rows: Rows, right: Read, right_rows: Rows) -> NDArray[Any]:
        features = compare(left, left_rows, right, right_rows).features.astype(np.float64)
        a, b = features[:, : kernel.N_SIDE].T, features[:, kernel.N_SIDE :].T
        covered = a[kernel.RELATED_SQUARES], b[kernel.RELATED_SQUARES]
        scores = 0.65 * np.minimum(*covered) + 0.35 * np.maximum(*covered)
        if left.dim:
            scores += VECTOR_SHARE * (np.maximum(features[:, kernel.VECTOR_COSINE], 0) - scores)
        # The same share in common says more of two long texts than of two short ones.
        size = np.minimum(np.maximum(a[kernel.WEIGHT] + b[kernel.WEIGHT], 2), 24)
        scores **= 0.78 * (size / 10) ** -0.35
        if left.meanings is not None and not left.dim:
            cosine = features[:, kernel.N_FEATURES]  # exactly 0 for a text in another language
            scores += TABLE_SHARE * (cosine != 0) * (np.maximum(cosine, 0) ** TABLE_POWER - scores)
        scores *= (1 - _CLASH_COSTS * np.minimum(features[:, _CLASHES], 1)).prod(axis=1)
        scores *= 1 - 0.07 * np.minimum(a[kernel.LOST_NUMBERS] + b[kernel.LOST_NUMBERS], 2)
        scores *= 1 - lost_in_tails(left, left_rows, right, right_rows)
        if left.embeddings is not None:
            scores += ENCODER_SHARE * (np.maximum(features[:, kernel.N_FEATURES], 0) - scores)
        return np.minimum(scores, 1)

    @classmethod
    def _restore(cls, state: State) -> "Similarity":
        return cls(stored(state, "vocabulary", PairVocabulary))
