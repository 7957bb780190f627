"""The cosine between the mean word vectors of two texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.estimator import clone
from plsasim._base.storage.file_format import State, expect, stored
from plsasim.matching.paraphrases.batch import Batch, Extras, cosines
from plsasim.matching.paraphrases.methods import Method, Rows, Training
from plsasim.semantics.neighbours import unit_rows
from plsasim.vectors.model import WordVectors


@dataclass(frozen=True, eq=False)
class Cosine(Method):
    own: WordVectors | None  # None where the user's trained vectors are used
    trains_vectors = True
    unknown_score = 0.0

    @classmethod
    def fit(cls, training: Training) -> tuple["Cosine", NDArray[np.float32]]:
        batch, own = training.batch, None
        if not hasattr(batch.extras.vectors, "vectors_"):
            usual = WordVectors(
                "fasttext" if training.method == "fasttext" else "skipgram",
                min_count=training.min_count,
                random_state=int(training.random.integers(2**31)),
            )
            own = clone(batch.extras.vectors or usual).set_params(n_threads=1)  # several race
            own.fit(batch.texts)
        method = cls(own)
        rows = method.read(batch, training.n_threads)
        return method, method.score(rows, training.left, rows, training.right)

    def check_extras(self, extras: Extras) -> None:
        expect(hasattr(extras.vectors if self.own is None else self.own, "vectors_"), "vectors")

    def read(self, batch: Batch, n_threads: int) -> NDArray[np.float32]:
        vectors: Any = self.own or batch.extras.vectors
        return unit_rows(vectors.embed(batch.texts))

    def score(self, left: Any, left_rows: Rows, right: Any, right_rows: Rows) -> NDArray[Any]:
        return cosines(left, left_rows, right, right_rows)

    @classmethod
    def _restore(cls, state: State) -> "Cosine":
        return cls(state["own"] and stored(state, "own", WordVectors))
