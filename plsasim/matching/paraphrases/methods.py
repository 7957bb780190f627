"""The ways of scoring a pair of texts. docs/development/architecture.md says how to add one."""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.storage.file_format import Storable
from plsasim.matching.paraphrases.batch import Batch, Extras

Rows = NDArray[np.int64]

PLENTY_OF_TEXTS = 10_000  # below which no word is too rare for a vector
METHODS = {
    "stack": "plsasim.matching.paraphrases.stack.Stack",
    "word2vec": "plsasim.matching.paraphrases.cosine.Cosine",
    "fasttext": "plsasim.matching.paraphrases.cosine.Cosine",
    "tematicvec": "plsasim.matching.paraphrases.tematicvec.TopicCosines",
}


class Training(NamedTuple):
    """Pair i is the texts `left[i]` and `right[i]` of `batch`, whose texts are distinct."""

    method: str
    batch: Batch
    left: Rows
    right: Rows
    labels: NDArray[np.bool_]
    folds: Rows  # from 0 up; pairs that share a text share a fold
    random: np.random.Generator
    n_threads: int
    seeds: Any = None

    @property
    def min_count(self) -> int:
        """For word vectors that are trained on these texts."""
        return 5 if len(self.batch.texts) >= PLENTY_OF_TEXTS else 1


class Method(Storable):
    """Gives higher scores to likelier paraphrases. `ParaphraseModel` calibrates them."""

    uses_encoder = False
    is_calibrated = False  # whether its scores are already the logits to report
    unknown_score: float | None = None  # what it gives a pair with a text that it knows nothing of
    trains_vectors = False  # whether an untrained WordVectors may be given, for its settings

    @classmethod
    def check_seeds(cls, seeds: Any, vectors: Any) -> None:
        if seeds is not None:
            raise ValueError("seeds are only for the method 'tematicvec'")

    @classmethod
    def fit(cls, training: Training) -> tuple["Method", NDArray[np.floating]]:
        """The trained method, and a score for each pair that owes nothing to that pair's label."""
        raise NotImplementedError

    def check_extras(self, extras: Extras) -> None:
        """Raise if a file's vectors or encoder are not those that the method needs."""

    def read(self, batch: Batch, n_threads: int) -> Any:
        """All that `score` needs to know of each text, whatever it will be paired with."""
        raise NotImplementedError

    def score(self, left: Any, left_rows: Rows, right: Any, right_rows: Rows) -> NDArray[Any]:
        """The same for both orders of a pair, and in any company. Threads call it at once."""
        raise NotImplementedError


def find_method(name: str) -> type[Method]:
    module, _, kind = METHODS[name].rpartition(".")
    return getattr(import_module(module), kind)
