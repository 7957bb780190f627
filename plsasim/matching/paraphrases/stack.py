"""The default method: features of an alignment, two learners over its words, and trees on top."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.workers import in_order
from plsasim._base.storage.file_format import State, expect, stored, stored_array, stored_weights
from plsasim._kernels.pair_features import N_FEATURES
from plsasim.matching.paraphrases.batch import Batch, Extras
from plsasim.matching.paraphrases.boosting import Trees, boost
from plsasim.matching.paraphrases.cues import N_PARTS, CueNetworks, CueWeights, Floats
from plsasim.matching.paraphrases.easy_pairs import with_easy_pairs
from plsasim.matching.paraphrases.methods import Method, Rows, Training
from plsasim.matching.paraphrases.pair_features import (
    Comparison,
    PairVocabulary,
    Read,
    compare,
    lost_in_tails,
)
from plsasim.matching.paraphrases.thresholds import fit_logistic

HOPELESS = -3  # a linear logit under which the networks, the slowest part, are not asked


@dataclass(frozen=True, eq=False)
class Stack(Method):
    """Each learner is trained once for each fold, without it, and the results are averaged."""

    vocabulary: PairVocabulary
    scaling: Floats  # the mean and spread of each feature's root
    linear: CueWeights
    networks: CueNetworks
    blend: NDArray[np.float64]  # the weights of those two, and an intercept
    trees: Trees
    uses_encoder = True

    @classmethod
    def fit(cls, training: Training) -> tuple["Stack", NDArray[np.floating]]:
        batch, random, n_threads = training.batch, training.random, training.n_threads
        seed = None if batch.extras.vectors else int(random.integers(2**31))
        vocabulary = PairVocabulary.learn(batch.tokens, seed)
        read = vocabulary.read(batch)
        left, right, labels, folds = with_easy_pairs(training, vocabulary)
        data = compare(read, left, read, right, n_threads)
        roots = _roots(data.features)
        scaling = np.array([roots.mean(axis=0, dtype=float), roots.std(axis=0) + 0.05], np.float32)
        task = _scaled(data, scaling), labels, folds, random, n_threads
        weights, linear = _learn(CueWeights, *task)
        networks, network = _learn(CueNetworks, *task)
        network = np.where(linear[:, :1] > HOPELESS, network, linear[:, :1])
        blend = fit_logistic(np.column_stack([linear[:, 0], network]), labels)
        inputs = _tree_inputs(data, linear, network, blend)
        trees, logits = boost(inputs, labels, inputs[:, -1], folds, random, n_threads)
        method = cls(vocabulary, scaling, weights, networks, blend, trees)
        lost = lost_in_tails(read, training.left, read, training.right)
        return method, _lowered(logits[: len(lost)], lost)

    def check_extras(self, extras: Extras) -> None:
        n_features = N_FEATURES + 2 * (extras.encoder_dim is not None) + extras.uses_table
        sizes = self.scaling.shape[1], self.linear.n_features, self.networks.n_features
        n_added = self.trees.n_features - n_features
        expect(set(sizes) == {n_features} and n_added == N_PARTS + 2, "number of features")
        expect(extras.vectors is None or hasattr(extras.vectors, "vectors_"), "vectors")

    def read(self, batch: Batch, n_threads: int) -> Read:
        return self.vocabulary.read(batch)

    def score(self, left: Read, left_rows: Rows, right: Read, right_rows: Rows) -> NDArray[Any]:
        data = compare(left, left_rows, right, right_rows)
        scaled, rows = _scaled(data, self.scaling), np.arange(len(left_rows), dtype=np.int64)
        linear = self.linear(scaled, rows)
        network, asked = linear[:, :1].copy(), rows[linear[:, 0] > HOPELESS]
        network[asked] = self.networks(scaled, asked)
        inputs = _tree_inputs(data, linear, network, self.blend)
        lost = lost_in_tails(left, left_rows, right, right_rows)
        return _lowered(inputs[:, -1] + self.trees(inputs), lost)

    @classmethod
    def _restore(cls, state: State) -> "Stack":
        scaling = stored_weights(state, "scaling", (2, None), 1e9)
        blend = stored_array(state, "blend", np.float64, (3,))
        expect((np.abs(blend) < 1e9).all() and (scaling[1] > 1e-9).all(), "weights")
        kinds = {
            "vocabulary": PairVocabulary,
            "linear": CueWeights,
            "networks": CueNetworks,
            "trees": Trees,
        }
        for name, kind in kinds.items():
            stored(state, name, kind)
        return cls(**state)


def _learn(
    kind: Any,
    data: Comparison,
    labels: Floats,
    folds: Rows,
    random: np.random.Generator,
    n_threads: int,
) -> tuple[Any, Floats]:
    """The mean of one learner for each fold, and their outputs for the folds that they lacked."""
    randoms = random.spawn(folds.max() + 1)

    def learn(fold: int) -> tuple[Any, Floats]:
        rows = np.arange(len(folds), dtype=np.int64)
        model = kind.fit(data, labels, rows[folds != fold], randoms[fold])
        return model, model(data, rows[folds == fold])

    learnt = in_order(learn, range(len(randoms)), n_threads, "Learning words")
    models, outputs = zip(*learnt, strict=True)
    places = np.argsort(np.argsort(folds, kind="stable"))
    return kind.mean(list(models)), np.concatenate(outputs)[places]


def _lowered(logits: NDArray[np.float64], lost: NDArray[np.float64]) -> NDArray[np.float64]:
    """Take the share `lost` off each probability."""
    if len(some := lost.nonzero()[0]):
        logits[some] = np.log1p(-lost[some]) - np.logaddexp(-logits[some], np.log(lost[some]))
    return logits


def _roots(features: Floats) -> Floats:
    return np.copysign(np.sqrt(np.abs(features)), features)


def _scaled(data: Comparison, scaling: Floats) -> Comparison:
    standard = (_roots(data.features) - scaling[0]) / scaling[1]
    return data._replace(features=np.minimum(np.maximum(standard, -4), 4))


def _tree_inputs(data: Comparison, linear: Floats, network: Floats, blend: NDArray[Any]) -> Floats:
    """The last column is the logit that the trees start from."""
    logits = blend[0] * linear[:, :1].astype(float) + blend[1] * network.astype(float) + blend[2]
    return np.concatenate([data.features, linear, network, logits], axis=1, dtype=np.float32)
