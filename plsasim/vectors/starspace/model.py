"""StarSpace: texts and labels in one space, for classifying texts and for matching them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_diag, identity

from plsasim._base.checks import check_choice, check_flag, check_integer, check_number
from plsasim._base.estimator import Transformer
from plsasim._base.known import is_known
from plsasim._base.labels import (
    Label,
    answers_at,
    as_classes,
    check_repeated,
    stored_classes,
)
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import RandomState
from plsasim._base.softmax import softmax
from plsasim._base.storage.file_format import State, expect, stored, stored_array, stored_weights
from plsasim.semantics.neighbours import NeighbourIndex, Neighbours, unit_rows
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Corpus
from plsasim.vectors.starspace.examples import Examples, Groups, Labelled, Pairs
from plsasim.vectors.starspace.features import Features
from plsasim.vectors.starspace.inputs import (
    check_paired,
    distinct_texts,
    read_groups,
    read_labels,
    split_pairs,
)
from plsasim.vectors.starspace.training import StarSpaceSettings, train
from plsasim.vectors.text_estimator import TextEstimator

MODES = ("labels", "pairs", "item-item", "rest-item", "item-rest")
LOSSES = ("softmax", "hinge")
SHORT_TEXT = 100  # mean tokens; longer texts have words enough without character n-grams
# The length of a feature's vector at the start. Random vectors that are long enough to outlast
# training let two texts match through a rare word that they share.
FIRST_SIZE_FOR_LABELS, FIRST_SIZE_FOR_TEXTS = 0.01, 0.5
# For a text of misspelt words: its best cosine, plus its known letters relative to the usual.
LEAST_FIT = 1.2
LARGEST_RATE = 1.0  # a step is about this long in each dimension, and a row at most 1 in all


class StarSpace(Transformer, TextEstimator):
    """Embeds each text near its labels, or near the texts that go with it.

    One seed gives the same model on any number of threads.

    Parameters
    ----------
    mode : "labels", "pairs", "item-item", "rest-item" or "item-rest"
        What `fit` draws together. "labels": a text and its labels in y. "pairs": two texts.
        In the other modes y names each text's group, and a text is drawn to another of its
        group, the rest of the group to a text, or a text to the rest.
    dim : int
    epochs : int
    learning_rate : float
    loss : "softmax" or "hinge"
    scale : float
        Turns cosines into logits, for the softmax loss and for `predict_proba`.
    margin : float
        By how much the hinge loss wants the right cosine to exceed a wrong one.
    batch_size : int
        Examples in one update. In matching, each serves the others as a negative.
    dropout : float
        The share of a text's features that each update leaves out.
    unit : "words", "lemmas" or "terms"
        As for `WordVectors`.
    word_pairs : bool
        Whether two words in a row are a feature.
    subwords : bool or "auto"
        Whether character n-grams are features. "auto" takes them for short raw texts.
    min_count, max_features : int
        Keep the features that occur this often; of each of the three kinds, at most this many.
    analyzer : Analyzer
        For raw text. A `Corpus` brings its own.
    n_threads : int
        None means the cores that the process may use.
    random_state : int or None

    Attributes
    ----------
    classes_, class_counts_, label_vectors_ : with mode="labels"; the vectors have length 1
    features_, feature_vectors_ : what a text is made of, and features x dim
    """

    def __init__(
        self,
        mode: str = "labels",
        *,
        dim: int = 100,
        epochs: int = 10,
        learning_rate: float = 0.02,
        loss: str = "softmax",
        scale: float = 10.0,
        margin: float = 0.2,
        batch_size: int = 64,
        dropout: float = 0.5,
        unit: str = "words",
        word_pairs: bool = True,
        subwords: bool | str = "auto",
        min_count: int = 1,
        max_features: int = 200_000,
        analyzer: Analyzer | None = None,
        n_threads: int | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.mode = mode
        self.dim = dim
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.loss = loss
        self.scale = scale
        self.margin = margin
        self.batch_size = batch_size
        self.dropout = dropout
        self.unit = unit
        self.word_pairs = word_pairs
        self.subwords = subwords
        self.min_count = min_count
        self.max_features = max_features
        self.analyzer = analyzer
        self.n_threads = n_threads
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> "StarSpace":
        """Train on a `Corpus`, raw texts or token lists, which are read once.

        With mode="labels", y has a label or a list of labels for each text. With "pairs", X holds
        pairs of texts, or the first texts while y holds the second. Otherwise y names groups.
        """
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float32]:
        """`fit`, then the vectors of X, or of the pairs' first texts."""
        return self.embed(self._fit(X, y))

    def transform(self, X: Any) -> NDArray[np.float32]:
        """`embed`, for scikit-learn."""
        return self.embed(X)

    def embed(self, X: Any) -> NDArray[np.float32]:
        """Texts x dim, of length 1; zeros for a text with no known feature."""
        corpus = self._read(X)
        runs = self.features_.runs(corpus)
        return np.concatenate([unit_rows(rows @ self.feature_vectors_) for rows in runs])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each text's nearest label.

        With nothing known, it is "" among strings, -1 among numbers and False among booleans.
        """
        nearest = self._nearest_labels(X, 1).rows[:, 0]
        return answers_at(self.classes_, nearest)

    def predict_top(self, X: Any, k: int = 5) -> list[list[tuple[Label, float]]]:
        """Each text's `k` nearest labels with their cosines, best first, if it is known at all."""
        found = self._nearest_labels(X, check_integer("k", k, 1))
        return _zipped(self.classes_[found.rows], found)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Texts x `classes_`: the softmax of the scaled cosines, which sums to 1.

        A text with nothing known gets the labels' shares in training.
        """
        self._check_classifier()
        vectors = self.embed(corpus := self._read(X))
        # Not BLAS, whose rounding depends on the batch and on the threads.
        cosines = np.einsum("td,ld->tl", vectors, self.label_vectors_, dtype=np.float64)
        shares = softmax(self.scale_ * cosines)
        unknown = ~self._is_known(corpus, cosines)
        shares[unknown] = self.class_counts_ / self.class_counts_.sum()
        return shares

    def rank(self, queries: Any, candidates: Any, n: int = 10) -> list[list[tuple[int, float]]]:
        """For each query, the positions of the `n` nearest candidates and their cosines.

        `candidates` are texts, or the array that `embed` made of them. A query with nothing known
        has none.
        """
        n = check_integer("n", n, 1)
        vectors = self.embed(corpus := self._read(queries))
        if not (isinstance(candidates, np.ndarray) and candidates.dtype.kind == "f"):
            candidates = self.embed(candidates)
        elif candidates.shape[1:] != vectors.shape[1:] or not np.isfinite(candidates).all():
            raise ValueError("candidates must be texts, or the array that this model's embed gave")
        found = self._search(vectors, candidates, n)
        found.rows[~self._is_known(corpus, found.cosines)] = -1
        return _zipped(found.rows, found)

    def similarity(self, X: Any, y: Any = None) -> NDArray[np.float32]:
        """The cosine within each pair: of pairs X, or of first texts X and second texts y."""
        firsts, seconds = map(self._read, split_pairs(X, y))
        check_paired(firsts, seconds)
        return (self.embed(firsts) * self.embed(seconds)).sum(axis=1).clip(-1, 1)

    def score(self, X: Any, y: Any = None) -> float:
        """The share of texts whose nearest label, second text or other text is a right one."""
        self._check_fitted("mode_")
        if self.mode_ == "labels":
            found = self.predict(X).tolist()
            classes, truth = read_labels(y, len(found))
            classes = np.array(as_classes(classes.tolist(), self.classes_.tolist()), object)
            rows = np.split(classes[truth.indices], truth.indptr[1:-1])
            hits = [label in row.tolist() for label, row in zip(found, rows, strict=False)]
        elif self.mode_ == "pairs":
            firsts, seconds = map(self._read, split_pairs(X, y))
            check_paired(firsts, seconds)
            vectors = self.embed(seconds)
            best = self._search(self.embed(firsts), vectors, 1).rows.ravel()
            hits = ((vectors[best] == vectors).all(axis=1) & vectors.any(axis=1)).tolist()
        else:
            vectors = self.embed(X)
            groups, own = read_groups(y, len(vectors)), np.arange(len(vectors))[:, None]
            best = self._search(vectors, vectors, 1, own).rows.ravel()
            hits = ((best >= 0) & (groups[best] == groups)).tolist()
        if not hits:
            raise ValueError("there are no texts to score")
        return sum(hits) / len(hits)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        self._check_fitted("mode_")
        return np.array([f"starspace{i}" for i in range(self.feature_vectors_.shape[1])], object)

    def check_parameters(self) -> StarSpaceSettings:
        """Raise for any parameter that `fit` would refuse, before time is spent on reading."""
        self._check_shared_parameters()
        check_choice("mode", self.mode, MODES)
        check_choice("loss", self.loss, LOSSES)
        check_flag("word_pairs", self.word_pairs)
        check_integer("max_features", self.max_features, 1, 2**29)
        if self.subwords not in ("auto", True, False):
            raise ValueError(f"subwords must be True, False or 'auto', not {self.subwords!r}")
        if (rate := check_number("learning_rate", self.learning_rate, 1e-9)) > LARGEST_RATE:
            raise ValueError(
                f"training would diverge with learning_rate={rate:g}: "
                f"choose at most {LARGEST_RATE:g}, and usually about 0.02"
            )
        return StarSpaceSettings(
            check_integer("dim", self.dim, 2, 10_000),
            check_integer("epochs", self.epochs, 1, 10**6),
            rate,
            check_integer("batch_size", self.batch_size, 2, 4096),
            self.loss == "hinge",
            check_number("margin", self.margin, 0, 2),
            check_number("scale", self.scale, 0.01, 1000),
            check_number("dropout", self.dropout, 0, 0.95),
            resolve_threads(self.n_threads),
        )

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        if self.mode == "labels":
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _fit(self, X: Any, y: Any) -> Corpus:
        settings = self.check_parameters()
        if self.mode == "pairs":
            X, y = split_pairs(X, y)
        texts = corpus = self._read_training(X)
        examples: Examples
        if self.mode == "labels":
            classes, labels = read_labels(y, len(corpus))
            _check_contrast(len(classes), "different labels")
            check_repeated(len(classes), labels.nnz)
            if _are_copies(corpus):
                raise ValueError("every text is the same: give texts that tell the labels apart")
            examples = Labelled(labels)
        elif self.mode == "pairs":
            reader = StarSpace(unit=self.unit, n_threads=self.n_threads)
            reader._adopt_reading(corpus)
            check_paired(corpus, seconds := reader._read(y))
            texts, numbers = distinct_texts([corpus, seconds], self.unit)
            _check_contrast(len(np.unique(numbers[len(corpus) :])), "different second texts")
            examples = Pairs(*numbers.reshape(2, -1))
        else:
            groups = read_groups(y, len(corpus))
            _check_contrast((np.bincount(groups) > 1).sum(), "groups with two texts or more")
            examples = Groups(groups, self.mode)
        is_short = len(texts.tokens) <= SHORT_TEXT * len(texts)
        is_raw = not corpus.analyzer.is_verbatim
        features = Features.learn(
            texts,
            self.unit,
            self.min_count,
            self.max_features,
            pairs=bool(self.word_pairs),
            grams=is_short and is_raw if self.subwords == "auto" else bool(self.subwords),
        )
        items, first_size = features.transform(texts), FIRST_SIZE_FOR_TEXTS
        if self.mode == "labels":
            items = block_diag([items, identity(len(classes), np.float32, "csr")], "csr")
            first_size = FIRST_SIZE_FOR_LABELS
        table = train(items, examples, settings, first_size, self._random())
        for name in ("classes_", "class_counts_", "label_vectors_"):
            self.__dict__.pop(name, None)
        if self.mode == "labels":
            self.classes_, self.class_counts_ = classes, labels.getnnz(axis=0).astype(np.int64)
            self.label_vectors_ = unit_rows(table[len(features) :])
        self.features_, self.feature_vectors_ = features, table[: len(features)]
        self.mode_, self.scale_ = self.mode, settings.scale
        self._adopt_reading(corpus)
        return corpus

    def _check_classifier(self) -> None:
        self._check_fitted("mode_")
        if self.mode_ != "labels":
            raise ValueError(
                f"this StarSpace was trained with mode={self.mode_!r} and has no labels: "
                "use rank, similarity or embed"
            )

    def _nearest_labels(self, X: Any, k: int) -> Neighbours:
        self._check_classifier()
        order = np.argsort(-self.class_counts_, kind="stable")  # ties go to the commoner label
        found = self._search(self.embed(corpus := self._read(X)), self.label_vectors_[order], k)
        places = np.where(self._is_known(corpus, found.cosines)[:, None], order[found.rows], -1)
        return Neighbours(places.astype(np.int32), found.cosines)

    def _is_known(self, corpus: Corpus, cosines: NDArray[Any]) -> NDArray[np.bool_]:
        shares, best = self.features_.known_shares(corpus), cosines.max(axis=1, initial=0)
        usual = self.features_.usual
        return is_known(shares, usual, lambda: shares[:, 2] > (LEAST_FIT - best) * usual[2])

    def _search(
        self, queries: NDArray[Any], table: NDArray[Any], n: int, exclude: Any = None
    ) -> Neighbours:
        n_threads = resolve_threads(self.n_threads)
        return NeighbourIndex(table).search(queries, n, exclude=exclude, n_threads=n_threads)

    def _fitted_state(self) -> State:
        names = ["mode", "scale", "features", "feature_vectors"]
        if self.mode_ != "labels":
            return {name: getattr(self, f"{name}_") for name in names}
        names += ["class_counts", "label_vectors"]
        state = {name: getattr(self, f"{name}_") for name in names}
        return state | {"classes": self.classes_.tolist()}

    def _restore_fitted(self, state: State) -> None:
        check_choice("mode", state["mode"], MODES)
        self.mode_, self.scale_ = state["mode"], check_number("scale", state["scale"], 0.01, 1000)
        self.features_ = stored(state, "features", Features)
        shape = len(self.features_), None
        self.feature_vectors_ = stored_weights(state, "feature_vectors", shape, 2)
        expect(self.feature_vectors_.size, "size of feature_vectors")
        if self.mode_ == "labels":
            self.classes_ = stored_classes(state, "classes")
            n_labels, dim = len(self.classes_), self.feature_vectors_.shape[1]
            self.label_vectors_ = stored_weights(state, "label_vectors", (n_labels, dim), 2)
            self.class_counts_ = stored_array(state, "class_counts", np.int64, (n_labels,), 2**31)
            expect(self.class_counts_.all(), "values in class_counts")


def _check_contrast(n_found: int, what: str) -> None:
    if n_found < 2:
        raise ValueError(f"training needs at least two {what} to tell apart, but found {n_found}")


def _are_copies(corpus: Corpus) -> bool:
    if len(set(np.diff(corpus.offsets).tolist())) > 1 or not len(corpus.tokens):
        return False
    texts = corpus.tokens.reshape(len(corpus), -1)
    return bool((texts == texts[0]).all())


def _zipped(keys: NDArray[Any], found: Neighbours) -> list[list[tuple[Any, float]]]:
    """A query whose rows are -1 gets none."""
    rows = zip(found.rows.tolist(), keys.tolist(), found.cosines.tolist(), strict=True)
    return [list(zip(*row, strict=True)) if -1 not in places else [] for places, *row in rows]
