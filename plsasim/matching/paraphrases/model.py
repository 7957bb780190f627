"""Whether two short texts mean the same."""

import warnings
from collections.abc import Iterable
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_choice, check_flag, check_integer, check_number, is_missing
from plsasim._base.estimator import Classifier, clone
from plsasim._base.labels import Label, as_classes, check_labels, number_labels, stored_classes
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import RandomState, check_random_state, new_generator
from plsasim._base.storage.file_format import State, expect, saved_paths, stored, stored_array
from plsasim.matching.messages import messages_of
from plsasim.matching.metrics import Scores, binary_scores
from plsasim.matching.paraphrases.batch import Batch, Extras
from plsasim.matching.paraphrases.duplicates import Duplicate, Matches
from plsasim.matching.paraphrases.index import ParaphraseIndex
from plsasim.matching.paraphrases.methods import METHODS, Method, Training, find_method
from plsasim.matching.paraphrases.pair_features import MAX_DIM, PairVocabulary
from plsasim.matching.paraphrases.pairs import (
    Pair,
    check_pairs,
    disjoint_folds,
    meanings_of,
    number_pairs,
    texts_in,
)
from plsasim.matching.paraphrases.scorer import Scorer, mark
from plsasim.matching.paraphrases.similarity import SAME_FROM, Similarity
from plsasim.matching.paraphrases.thresholds import fit_logistic, threshold_for
from plsasim.semantics.encoders import Encoder, check_encoder, restored_encoder
from plsasim.text.cleaning.repairs import RULES, stored_rules

if TYPE_CHECKING:
    from plsasim.vectors.model import WordVectors

N_FOLDS = 5
LEAST_SEPARATION = 0.18  # of the classes' mean scores, in standard deviations: an AUC of 0.55


class Trained(NamedTuple):
    method: Method
    calibration: NDArray[np.float64]
    held_out: NDArray[np.float32]  # each training pair's probability, from the other folds
    truth: NDArray[np.bool_]

    def threshold_for(self, precision: float) -> float:
        return threshold_for(precision, self.held_out, self.truth)


class ParaphraseModel(Classifier):
    """Learns from labelled pairs whether two texts mean the same, in either order.

    Without labels, or without any training, it still gives `similarity`, and `find_duplicates`
    and `index` go by that.

    Parameters
    ----------
    method : "stack", "word2vec", "fasttext" or "tematicvec"
        "stack" aligns the two texts and learns which differences matter. The next two put a
        threshold on the cosine between mean word vectors; the last weighs one for each topic.
    precision : float or None
        The share of accepted pairs that should be true. None accepts from probability 0.5.
    vectors : WordVectors or None
        Pretrained vectors, in place of those trained on the texts. They are saved with the model.
        For the cosine methods, untrained ones give the settings to train with.
    seeds : word lists, TematicVec or None
        For "tematicvec": what `TematicVec` takes as seeds, or one with other settings, or trained.
    encoder : callable or None
        Takes a list of texts and returns a vector for each; their cosine becomes a feature, in
        place of that of the shipped table. It is not saved: pass it again to `load`.
    positive : label or None
        The label that means "the same". None takes the greater of two numbers; of two strings, one
        such as "yes" or "duplicate", or else the one whose pairs are more alike.
    n_threads : int or None
        None means the usable cores. It never changes a result.
    random_state : int, NumPy generator or None

    Attributes
    ----------
    classes_ : array
        The two labels, sorted, which is the order of `predict_proba`'s columns.
    positive_ : label
    threshold_ : float
        The lowest probability that is accepted. It may be assigned.
    held_out_scores_ : Scores
        Of the training pairs at that threshold, each scored without its fold.
    """

    classes_: NDArray[Any]
    positive_: Label
    threshold_: float

    _rules, _table = RULES, True  # a loaded model has those that it was saved with

    def __init__(
        self,
        method: str = "stack",
        *,
        precision: float | None = None,
        vectors: "WordVectors | None" = None,
        seeds: Any = None,
        encoder: Encoder | None = None,
        positive: Label | None = None,
        n_threads: int | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.method = method
        self.precision = precision
        self.vectors = vectors
        self.seeds = seeds
        self.encoder = encoder
        self.positive = positive
        self.n_threads = n_threads
        self.random_state = random_state

    def check_parameters(self) -> None:
        """Raise what `fit` would, before any data is read."""
        check_choice("method", self.method, METHODS)
        kind = find_method(self.method)
        if self.precision is not None:
            check_number("precision", self.precision, 0, 1)
        check_random_state(self.random_state)
        resolve_threads(self.n_threads)
        check_encoder(self.encoder)
        if self.encoder is not None and not kind.uses_encoder:
            raise ValueError(f"the method {self.method!r} takes no encoder: use 'stack'")
        kind.check_seeds(self.seeds, self.vectors)
        if self.vectors is not None:
            _check_vectors(self.vectors, kind.trains_vectors)

    def fit(self, X: Any, y: Iterable[Label] | None = None) -> "ParaphraseModel":
        """Learn from labelled pairs. Without labels, texts or pairs tell which words are rare."""
        self.check_parameters()
        if y is None:
            texts = sorted(set(texts_in(X)))
        else:
            pairs = check_pairs(X)
            classes, labels = _two_classes(check_labels(y, len(pairs), "pairs"))
            texts, left, right = number_pairs(pairs)
        if not any(map(str.strip, texts)):
            raise ValueError("there is no text to learn from")
        batch = Batch(texts, Extras(copy(self.vectors), self.encoder))  # they may be refitted
        similarity = Similarity(PairVocabulary.learn(batch.tokens))
        learnt: dict[str, Any] = {"_similarity": similarity}
        if y is not None:
            positive = self._choose_positive(classes.tolist(), labels, pairs)
            trained = self._train(batch, left, right, labels == positive)
            learnt |= {"_trained": trained, "classes_": classes, "threshold_": 0.5}
            learnt["positive_"] = classes.tolist()[positive]
            if self.precision is not None:
                learnt["threshold_"] = trained.threshold_for(self.precision)
        dim = None if y is None or batch.embeddings is None else batch.embeddings.shape[1]
        for name in ("_trained", "classes_", "positive_", "threshold_"):
            self.__dict__.pop(name, None)
        self.__dict__.update(learnt, _extras=batch.extras._replace(encoder_dim=dim))
        self._rules, self._table = RULES, True
        return self

    def _choose_positive(
        self, classes: list[Label], labels: NDArray[np.int32], pairs: list[Pair]
    ) -> int:
        if self.positive is not None:
            if self.positive not in classes:
                raise ValueError(f"positive is {self.positive!r}, but the labels are {classes}")
            return classes.index(self.positive)
        votes = meanings_of(classes)
        if votes[0] == votes[1]:
            alike = ParaphraseModel(n_threads=self.n_threads).similarity(pairs)
            return int(alike[labels == 1].mean() >= alike[labels == 0].mean())
        return int(votes[1] > votes[0])

    def _train(
        self, batch: Batch, left: NDArray[np.int64], right: NDArray[np.int64], truth: NDArray[Any]
    ) -> Trained:
        random = new_generator(self.random_state)
        n_threads = resolve_threads(self.n_threads)
        folds = disjoint_folds(left, right, min(N_FOLDS, len(truth)), random)
        training = Training(
            self.method, batch, left, right, truth, folds, random, n_threads, self.seeds
        )
        method, raw = find_method(self.method).fit(training)
        if raw[truth].mean() - raw[~truth].mean() <= LEAST_SEPARATION * raw.std():
            warnings.warn(
                "on held-out pairs the model does no better than chance, so its probabilities say "
                "little: label more pairs, check the labels, or use similarity",
                stacklevel=3,
            )
        unchanged = np.array([1.0, 0.0])
        calibration = unchanged if method.is_calibrated else fit_logistic(raw[:, None], truth)
        scorer, marks = Scorer(method, batch.extras, calibration, n_threads), mark(batch.texts)
        held_out = scorer.finish(raw, marks[left], marks[right]).astype(np.float32)
        return Trained(method, calibration, held_out, truth)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Pairs x 2, in the order of `classes_`."""
        same = self._chances(X)
        columns = [1 - same, same] if self.positive_ == self.classes_[1] else [same, 1 - same]
        return np.column_stack(columns)

    def predict(self, X: Any) -> NDArray[Any]:
        """`positive_` where the probability reaches `threshold_`, and else the other label."""
        accepted = self._chances(X) >= self._threshold(None)
        return self.classes_[(accepted == (self.positive_ == self.classes_[1])).astype(np.intp)]

    def score(self, X: Any, y: Iterable[Label], sample_weight: Any = None) -> float:
        """Accuracy."""
        same, truth = self._labelled(X, y)
        return float(np.average((same >= self._threshold(None)) == truth, weights=sample_weight))

    def evaluate(self, X: Any, y: Iterable[Label]) -> Scores:
        """Accuracy, precision, recall, F1 and AUC."""
        same, truth = self._labelled(X, y)
        return binary_scores(truth, same >= self._threshold(None), same)

    def threshold_for(
        self, precision: float, X: Any = None, y: Iterable[Label] | None = None
    ) -> float:
        """The threshold with the most recall at this precision, to assign to `threshold_`.

        It is judged on the labelled pairs given, or else on the held-out training pairs.
        """
        precision = check_number("precision", precision, 0, 1)
        if X is None and y is None:
            return self._classifier().threshold_for(precision)
        return threshold_for(precision, *self._labelled(X, y))

    @property
    def held_out_scores_(self) -> Scores:
        trained = self._classifier()
        same, truth = trained.held_out, trained.truth
        return binary_scores(truth, same >= self._threshold(None), same)

    @overload
    def similarity(self, a: str, b: str) -> float: ...
    @overload
    def similarity(self, a: Iterable[Any], b: Iterable[str] = ...) -> Any: ...
    def similarity(self, a: Any, b: Any = ...) -> Any:
        """How alike two texts are, from 0 to 1. It needs no training, and never uses labels.

        Two lists of one length, a text and a list, or one list of pairs give an array.
        """
        scorer = self._scorer(graded=True)
        if b is ...:
            return scorer.score_pairs(check_pairs(a))
        alone = [isinstance(side, str) or is_missing(side) for side in (a, b)]
        if all(alone):
            return float(scorer.score_pairs(check_pairs([(a, b)]))[0])
        left, right = (messages_of([s] if one else s) for s, one in zip((a, b), alone, strict=True))
        left, right = (
            left * len(right) if alone[0] else left,
            right * len(left) if alone[1] else right,
        )
        if len(left) != len(right):
            raise ValueError(f"a has {len(left):,} texts but b has {len(right):,}: give as many")
        return scorer.score_pairs(list(zip(left, right, strict=True)))

    def find_duplicates(
        self, texts: Iterable[str], threshold: float | None = None, *, n_candidates: int = 16
    ) -> list[Duplicate]:
        """The pairs that mean the same, as (position, later position, score), best first.

        Each text is compared with the `n_candidates` that share most rare words with it, as many
        that are nearest in meaning, and more while those keep matching. `threshold` defaults to the
        model's. A group of many copies or near-copies is given by just the pairs that link it.
        """
        return self._matches(texts, threshold, n_candidates).pairs()

    def duplicate_groups(
        self, texts: Iterable[str], threshold: float | None = None, *, n_candidates: int = 16
    ) -> list[list[int]]:
        """The positions of the texts that mean the same, by group, largest first."""
        groups = self._matches(texts, threshold, n_candidates).groups()
        return [sorted([links[0][0], *(joined for _, joined, _ in links)]) for links in groups]

    def _matches(self, texts: Iterable[str], threshold: float | None, n_candidates: int) -> Matches:
        limits = self._threshold(threshold), check_integer("n_candidates", n_candidates, 1)
        return Matches(self._scorer(), messages_of(texts), *limits)

    def index(
        self, texts: Iterable[str], ids: Iterable[Label] | None = None, *, n_candidates: int = 32
    ) -> ParaphraseIndex:
        """Known texts to match queries against. `ids`, such as answers, come back with them."""
        return ParaphraseIndex(copy(self), messages_of(texts), ids, n_candidates)

    def _classifier(self) -> Trained:
        if "_similarity" in vars(self) and "_trained" not in vars(self):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(
                "this ParaphraseModel was trained without labels: use similarity, or fit(pairs, y)"
            )
        self._check_fitted("_trained")
        return vars(self)["_trained"]

    def _scorer(self, *, graded: bool = False) -> Scorer:
        """Of probabilities, or of similarities if those are asked for or there were no labels."""
        own, n_threads = vars(self), resolve_threads(self.n_threads)
        if "_extras" not in own:
            self.check_parameters()
        extras = own.get("_extras") or Extras(
            self.vectors, self.encoder, None, self._rules, self._table
        )
        if "_trained" in own and not graded:
            return Scorer(own["_trained"].method, extras, own["_trained"].calibration, n_threads)
        if not hasattr(extras.vectors, "vectors_"):
            extras = extras._replace(vectors=None)
        similarity = own.get("_similarity") or Similarity(PairVocabulary.empty())
        return Scorer(similarity, extras, None, n_threads)

    def _threshold(self, threshold: float | None) -> float:
        threshold = vars(self).get("threshold_", SAME_FROM) if threshold is None else threshold
        return check_number("threshold", threshold, 0, 1)

    def _chances(self, X: Any) -> NDArray[np.float64]:
        self._classifier()
        return self._scorer().score_pairs(check_pairs(X))

    def _labelled(self, X: Any, y: Any) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        same = self._chances(X)
        classes = self.classes_.tolist()
        labels = as_classes(check_labels(y, len(same), "pairs"), classes)
        if not labels:
            raise ValueError("there is nothing to evaluate: give at least one labelled pair")
        if strange := set(labels).difference(classes):
            stray = min(strange, key=str)
            raise ValueError(f"y holds {stray!r}, but the model's labels are {classes}")
        return same, np.array([label == self.positive_ for label in labels])

    def __sklearn_is_fitted__(self) -> bool:
        return "_similarity" in vars(self)

    def _cloned(self, name: str, value: Any) -> Any:
        """A clone keeps the encoder, trained seeds and pretrained vectors as they are."""
        is_kept = name != "vectors" or hasattr(value, "vectors_")
        return value if is_kept else clone(value)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _use_encoder(self, encoder: Encoder | None) -> None:
        if self.encoder is None:
            return super()._use_encoder(encoder)
        self.encoder = restored_encoder(self.encoder, encoder)
        if "_extras" in vars(self):
            self._extras: Extras = self._extras._replace(encoder=encoder)

    def _state(self) -> State:
        own, model = vars(self), copy(self)
        if "_extras" in own:  # those of training, even if the parameters have changed since
            model.vectors, model.encoder = self._extras.vectors, self._extras.encoder
        if "_trained" in own:  # the method holds a trained TematicVec, so this need not
            model.seeds = clone(self.seeds)
        state: State = {"parameters": model._stored_parameters(), "rules": self._rules}
        state["table"] = self._table
        if "_similarity" in own:
            state |= {"similarity": own["_similarity"], "encoder_dim": self._extras.encoder_dim}
        if "_trained" in own:
            state |= self._classifier()._asdict()
            state |= {"classes": self.classes_.tolist(), "positive": self.positive_}
            state["threshold"] = self._threshold(None)
        return state

    @classmethod
    def _restore(cls, state: State) -> "ParaphraseModel":
        model = cls._from_parameters(state["parameters"])
        model.seeds = saved_paths(model.seeds)
        model._rules = stored_rules(state)
        model._table = check_flag("table", state.get("table", False))
        if model.vectors is not None:
            _check_vectors(model.vectors, may_be_untrained=True)
        if "similarity" in state:
            if state["encoder_dim"] is not None:
                check_integer("encoder_dim", state["encoder_dim"], 1)
                expect(model.encoder is not None, "encoder")
            model.__dict__["_similarity"] = stored(state, "similarity", Similarity)
            model._extras = Extras(
                model.vectors, None, state["encoder_dim"], model._rules, model._table
            )
        if "method" in state:
            expect("similarity" in state, "parts")
            calibration = stored_array(state, "calibration", np.float64, (2,))
            held_out = stored_array(state, "held_out", np.float32, below=1.001)
            truth = stored_array(state, "truth", np.bool_, held_out.shape)
            trained = Trained(stored(state, "method", Method), calibration, held_out, truth)
            trained.method.check_extras(model._extras)
            model.__dict__["_trained"] = trained
            model.classes_, model.positive_ = stored_classes(state, "classes"), state["positive"]
            expect(len(model.classes_) == 2 and model.positive_ in state["classes"], "classes")
            expect(np.isfinite(calibration).all() and len(truth), "calibration")
            model.threshold_ = model._threshold(state["threshold"])
        return model


def _two_classes(labels: list[Label]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    classes, numbers = number_labels(labels)
    if len(classes) < 2:
        found = f"every label is {labels[0]!r}" if labels else "there are no pairs"
        raise ValueError(f"{found}: give both pairs that mean the same and pairs that do not")
    if len(classes) > 2:
        rarest = classes.tolist()[np.bincount(numbers).argmin()]
        raise ValueError(
            f"there are {len(classes):,} different labels, of which the rarest is {rarest!r}, but "
            "a pair is a paraphrase or is not: correct stray labels, and turn grades into two"
        )
    return classes, numbers


def _check_vectors(vectors: Any, may_be_untrained: bool) -> None:
    from plsasim.vectors.model import WordVectors

    if not isinstance(vectors, WordVectors):
        raise TypeError(f"vectors must be WordVectors (see WordVectors.read), not {vectors!r:.80}")
    if not may_be_untrained:
        vectors._check_fitted("vectors_")
    if hasattr(vectors, "vectors_") and vectors.vectors_.shape[1] > MAX_DIM:
        raise ValueError(f"vectors may have {MAX_DIM:,} dimensions at most")
