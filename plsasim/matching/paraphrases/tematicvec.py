"""TematicVec's classifier: logistic regression on the cosine in each topic that a pair shares."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.estimator import clone
from plsasim._base.storage.file_format import State, expect, stored, stored_array
from plsasim.matching.paraphrases.batch import Batch
from plsasim.matching.paraphrases.methods import Method, Rows, Training
from plsasim.matching.paraphrases.thresholds import fit_logistic
from plsasim.vectors.tematicvec.model import TematicVec, TextVectors, compare

Features = NDArray[np.float32]  # as from `TematicVec.pair_features`

UNRELATED_LOGIT = -1.0  # at most, for a pair with no topic in common


@dataclass(frozen=True, eq=False)
class TopicCosines(Method):
    model: TematicVec
    weights: NDArray[np.float64]  # as from `fit_weights`
    is_calibrated = True

    @classmethod
    def check_seeds(cls, seeds: Any, vectors: Any) -> None:
        if vectors is not None:
            raise ValueError("the method 'tematicvec' takes no vectors: pass a TematicVec as seeds")
        if not hasattr(seeds, "vectors_"):
            (seeds if isinstance(seeds, TematicVec) else TematicVec(seeds)).check_parameters()

    @classmethod
    def fit(cls, training: Training) -> tuple["TopicCosines", NDArray[np.float64]]:
        texts, labels, model = training.batch.texts, training.labels, training.seeds
        if not isinstance(model, TematicVec):
            seed = int(training.random.integers(2**31))
            model = TematicVec(model, min_count=training.min_count, random_state=seed)
        if hasattr(model, "vectors_"):
            model = copy(model).set_params(n_threads=training.n_threads)
            corpus = model._read(texts)
        else:
            model = clone(model).set_params(n_threads=training.n_threads)
            corpus = model._fit(texts)
        features = model.pair_features(corpus[training.left], corpus[training.right])
        held_out = np.empty(len(labels))
        for fold in range(training.folds.max() + 1):
            own = training.folds == fold
            held_out[own] = logits(features[own], fit_weights(features[~own], labels[~own]))
        weights, related = fit_weights(features, labels), _share_a_topic(features)
        if related.any():  # calibrating the others too could turn them into paraphrases
            slope, shift = fit_logistic(held_out[related, None], labels[related])
            held_out[related] = slope * held_out[related] + shift
            weights[:-1] *= slope
            weights[-2] += shift
        return cls(model, weights), held_out

    def read(self, batch: Batch, n_threads: int) -> TextVectors:
        model = copy(self.model)
        model.n_threads = n_threads
        return model.text_vectors(batch.texts)

    def score(self, left: Any, left_rows: Rows, right: Any, right_rows: Rows) -> NDArray[Any]:
        return logits(compare(left, left_rows, right, right_rows), self.weights)

    @classmethod
    def _restore(cls, state: State) -> "TopicCosines":
        model = stored(state, "model", TematicVec)
        weights = stored_array(state, "weights", np.float64, (2 * len(model.topic_names_) + 2,))
        expect(np.isfinite(weights).all(), "weights")
        return cls(model, weights)


def fit_weights(features: Features, labels: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A weight for each feature, the intercept, and the logit of a pair that shares no topic."""
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    related = _share_a_topic(features)
    cosines, shared = np.hsplit(features[related].astype(np.float64), 2)
    # Cosines crowd into a narrow range, where the penalty would flatten their weights.
    sizes = np.maximum(shared.sum(axis=0), 1)
    means = cosines.sum(axis=0) / sizes
    centred = (cosines - means) * shared
    spreads = np.sqrt(np.square(centred).sum(axis=0) / sizes) + 1e-3
    # An empty row of each class keeps the fit defined for any labels.
    rows = np.pad(np.hstack([centred / spreads, shared]), ((0, 2), (0, 0)))
    fitted = LogisticRegression(max_iter=1000)
    fitted.fit(csr_matrix(rows), np.append(labels[related], [False, True]))
    slopes, offsets = np.split(fitted.coef_[0], 2)
    odds = (labels[~related].sum() + 1) / ((~labels[~related]).sum() + 1)
    ends = fitted.intercept_[0], min(np.log(odds), UNRELATED_LOGIT)
    return np.concatenate([slopes / spreads, offsets - slopes * means / spreads, ends])


def logits(features: Features, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    scores = (features * weights[:-2]).sum(axis=1) + weights[-2]
    return np.where(_share_a_topic(features), scores, weights[-1])


def _share_a_topic(features: Features) -> NDArray[np.bool_]:
    return features[:, features.shape[1] // 2 :].sum(axis=1) > 0
