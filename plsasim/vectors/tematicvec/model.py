"""TematicVec: separate word vectors for each topic, within which a word has one sense."""

import math
import warnings
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer, check_strings
from plsasim._base.estimator import Transformer, clone
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.runtime.workers import in_order
from plsasim._base.seeds import RandomState
from plsasim._base.storage.file_format import State, expect, saved_paths, stored, stored_array
from plsasim.io.text_column import listed
from plsasim.phrases.groups import select_documents
from plsasim.phrases.phraser import Phraser, mergers_from
from plsasim.semantics.neighbours import unit_rows
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Corpus, apply_mergers, as_corpus
from plsasim.topics.model import TopicModel
from plsasim.topics.settings import Seeds
from plsasim.vectors.lookup import UnknownWordError
from plsasim.vectors.model import WordVectors
from plsasim.vectors.queries import Similar
from plsasim.vectors.tematicvec.rules import (
    BACKGROUND,
    Members,
    ModelRule,
    SeedRule,
    TopicRule,
    check_threshold,
    load_lists,
)
from plsasim.vectors.tematicvec.sentences import Sentences, split_sentences
from plsasim.vectors.text_estimator import TextEstimator
from plsasim.vectors.vocabulary import build_vocabulary

FEWEST_EPOCHS, MOST_EPOCHS = 5, 40
TRAINED_TOKENS = 3_000_000  # that a topic should see over its epochs
PAIRS_AT_ONCE = 8192


class TextVectors(NamedTuple):
    """Text i has the vector `vectors[rows[i, k]]` in topic k, unless that row is -1."""

    rows: NDArray[np.int64]
    vectors: NDArray[np.float32]  # of length 1, or 0


class TematicVec(Transformer, TextEstimator):
    """Splits a collection by topic, and trains skip-gram vectors on each part (Kryazhova, 2019).

    Vectors of different topics cannot be compared.

    Parameters
    ----------
    seeds : dict such as {"finance": ["loan", "interest rate"]}, or a file, files or a folder
        A text joins every topic that it has a word of. None means 27 everyday topics in English.
    topic_model : TopicModel
        In place of `seeds`. An untrained one is trained on the same texts.
    threshold : float, a list with one a topic, or a dict by topic name or number
        With `topic_model`, a text joins its top topic and each whose share is this high.
    split_above : int or None
        A text with more tokens is taken a sentence at a time.
    phraser : Phraser
        Each topic learns its own phrases with a copy of it. A trained one is used as it is.
    dim, window, negative, min_count, unit, analyzer
        As for `WordVectors`.
    epochs : int or None
        None means 5, and up to 40 for a topic with little text.
    n_threads : int or None
        Topics train side by side, each on one thread, so this never changes a result.
    random_state : int or None

    Attributes
    ----------
    topic_names_ : list of str
        The last is "background", which has the texts that no other topic took.
    topic_sizes_ : the number of texts or sentences in each topic
    vectors_ : dict of name to WordVectors
        A topic in which under two words reach `min_count` has none, and its cosines are 0.
    """

    def __init__(
        self,
        seeds: Any = None,
        *,
        topic_model: TopicModel | None = None,
        threshold: Any = 0.1,
        split_above: int | None = 60,
        phraser: Phraser | None = None,
        dim: int = 400,
        window: int = 3,
        negative: int = 5,
        epochs: int | None = None,
        min_count: int = 5,
        unit: str = "words",
        analyzer: Analyzer | None = None,
        n_threads: int | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.seeds = seeds
        self.topic_model = topic_model
        self.threshold = threshold
        self.split_above = split_above
        self.phraser = phraser
        self.dim = dim
        self.window = window
        self.negative = negative
        self.epochs = epochs
        self.min_count = min_count
        self.unit = unit
        self.analyzer = analyzer
        self.n_threads = n_threads
        self.random_state = random_state

    def check_parameters(self) -> Seeds:
        """Raise what `fit` would, before any text is read. Gives the seed lists, if any apply."""
        self._check_shared_parameters()
        self._untrained(FEWEST_EPOCHS, 0).check_parameters()
        check_threshold(self.threshold)
        _check_split(self.split_above)
        if self.phraser is not None:
            if not isinstance(self.phraser, Phraser):
                raise TypeError(f"phraser must be a Phraser or None, not {self.phraser!r:.80}")
            self.phraser.check_parameters()
        if self.topic_model is None:
            return load_lists(self.seeds)
        if self.seeds is not None:
            raise ValueError("give seeds or topic_model, not both; a TopicModel takes seeds too")
        if not isinstance(self.topic_model, TopicModel):
            raise TypeError(f"topic_model must be a TopicModel, not {self.topic_model!r:.80}")
        return {}

    def fit(self, X: Any, y: Any = None) -> "TematicVec":
        """Train on a `Corpus`, raw texts or token lists, which are read once."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float32]:
        """`fit` and then `transform`, reading and analysing X once."""
        return self.transform(self._fit(X))

    def transform(self, X: Any) -> NDArray[np.float32]:
        """`memberships` as ones and zeros, for scikit-learn."""
        return self.memberships(X).astype(np.float32)

    def memberships(self, X: Any) -> Members:
        """Texts x topics: whether the text, or a sentence of a long one, is in the topic."""
        return _of_texts(*self._sort(X))

    def embed(self, X: Any, topic: str) -> NDArray[np.float32]:
        """Texts x dim: each text's direction in one topic, or zeros if it is not in it."""
        number, (sentences, members) = self._number(topic), self._sort(X)
        found = _of_texts(sentences, members)[:, number]
        vectors = np.zeros((len(found), self._dim), np.float32)
        vectors[found] = self._embed(sentences, members, number)
        return vectors

    def pair_features(self, first: Any, second: Any) -> NDArray[np.float32]:
        """For two lists of texts, a row a pair: a cosine for each topic, then a 1 or 0 for each.

        A topic's two numbers are 0 unless both texts are in it.
        """
        left, right = self._read(first), self._read(second)
        if len(left) != len(right):
            raise ValueError(f"first has {len(left):,} texts but second has {len(right):,}")
        features = np.empty((len(left), 2 * len(self.topic_names_)), np.float32)
        for start in range(0, len(left), PAIRS_AT_ONCE):
            part = slice(start, start + PAIRS_AT_ONCE)
            a, b = self.text_vectors(left[part]), self.text_vectors(right[part])
            rows = np.arange(len(a.rows))
            features[part] = compare(a, rows, b, rows)
        return features

    def text_vectors(self, X: Any) -> TextVectors:
        """Each text's direction in each of its topics."""
        sentences, members = self._sort(X)
        found = _of_texts(sentences, members)
        rows = np.where(found, found.T.cumsum().reshape(found.T.shape).T - 1, -1)
        vectors = np.zeros((found.sum(), self._dim), np.float32)
        for topic in np.flatnonzero(found.any(axis=0)).tolist():
            vectors[rows[found[:, topic], topic]] = self._embed(sentences, members, topic)
        return TextVectors(rows, vectors)

    def topics_of(self, word: str) -> dict[str, int]:
        """The topics that have a vector for the word, with its count in each, commonest first."""
        self._check_fitted("vectors_")
        check_strings("word", [word])
        counts = {
            name: int(vectors.counts_[vectors.index(word)])
            for name, vectors in self.vectors_.items()
            if word in vectors and vectors.counts_ is not None
        }
        return dict(sorted(counts.items(), key=lambda item: -item[1]))

    def most_similar(self, word: str, topic: str, n: int = 10) -> Similar:
        """The word's `n` nearest words within one topic, with their cosines."""
        name = self.topic_names_[self._number(topic)]
        if name not in (topics := self._topics_with(word)):
            raise UnknownWordError(
                f"{word!r} has no vector in {name!r}; it has one in {', '.join(map(repr, topics))}"
            )
        return self.vectors_[name].most_similar(word, n)

    def neighbours(self, word: str, n: int = 10) -> dict[str, Similar]:
        """`most_similar` in each of `topics_of(word)`."""
        return {name: self.vectors_[name].most_similar(word, n) for name in self._topics_with(word)}

    @property
    def topic_names_(self) -> list[str]:
        self._check_fitted("vectors_")
        return [*self._rule.names, BACKGROUND]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array(self.topic_names_, object)

    def _fit(self, X: Any) -> Corpus:
        lists, n_threads = self.check_parameters(), resolve_threads(self.n_threads)
        corpus, rule = self._learn_topics(X, lists, n_threads)
        sentences, names = split_sentences(corpus, self.split_above), [*rule.names, BACKGROUND]
        members = rule.members(sentences.corpus, n_threads)
        sizes = members.sum(axis=0, dtype=np.int64)
        seeds = self._random().integers(2**62, size=len(names))
        order = np.argsort(-sizes, kind="stable").tolist()  # so that the threads end together

        def train(topic: int) -> WordVectors | None:
            return self._train(sentences.corpus, members[:, topic], seeds[topic])

        found = dict(zip(order, in_order(train, order, n_threads, "Training topics"), strict=True))
        trained = {name: vectors for k, name in enumerate(names) if (vectors := found[k])}
        self._check_outcome(rule.names, sizes, trained)
        self._rule, self.topic_sizes_, self.vectors_ = rule, sizes, trained
        self._split_above = self.split_above
        self._adopt_reading(corpus)
        return corpus

    def _learn_topics(self, X: Any, lists: Seeds, n_threads: int) -> tuple[Corpus, TopicRule]:
        if (model := self.topic_model) is None:
            corpus = as_corpus(X, self.analyzer, n_threads)
            rule, shared = SeedRule.learn(lists, corpus)
            if shared:
                message = f"seeds that are in several lists are left out: {listed(shared)}"
                warnings.warn(message, stacklevel=4)
            return corpus, rule
        if model.__sklearn_is_fitted__():
            corpus = as_corpus(X, model.analyzer_, n_threads)
            model = copy(model)  # so that later edits to the topics change nothing here
        else:
            corpus = as_corpus(X, self.analyzer or model.analyzer, n_threads)
            model = clone(model).set_params(n_threads=n_threads).fit(corpus)
        return corpus, ModelRule.learn(model, self.threshold)

    def _train(self, corpus: Corpus, chosen: Members, seed: int) -> WordVectors | None:
        part = select_documents(corpus, np.flatnonzero(chosen))
        if self.phraser is not None and len(part.tokens):
            part = apply_mergers(part, (*part.mergers, *mergers_from(self.phraser, part, 1)), 1)
        try:
            counts = build_vocabulary(part, self.min_count, self.unit).counts
        except ValueError:  # no word is common enough
            return None
        epochs = min(max(math.ceil(TRAINED_TOKENS / counts.sum()), FEWEST_EPOCHS), MOST_EPOCHS)
        return self._untrained(epochs, int(seed)).fit(part) if len(counts) > 1 else None

    def _untrained(self, epochs: int, seed: int) -> WordVectors:
        shared = "dim", "window", "negative", "min_count", "unit"
        return WordVectors(
            **{name: getattr(self, name) for name in shared},
            epochs=epochs if self.epochs is None else self.epochs,
            n_threads=1,
            random_state=seed,
        )

    def _check_outcome(self, names: list[str], sizes: NDArray[Any], trained: State) -> None:
        if not trained:
            raise ValueError(
                f"no topic has two words that occur min_count={self.min_count} times: "
                "lower min_count, or give more text or fewer topics"
            )
        is_everyday = self.seeds is None and self.topic_model is None
        if sizes[-1] > 20 * sizes[:-1].sum():
            remedy = "the default lists are English, so give seeds or a topic_model"
            remedy = remedy if is_everyday else "check that the topics suit these texts"
            warnings.warn(f"nearly all texts went to the background: {remedy}", stacklevel=4)
        elif (empty := [name for name in names if name not in trained]) and not is_everyday:
            warnings.warn(f"too little text for vectors in: {listed(empty)}", stacklevel=4)

    def _read(self, X: Any) -> Corpus:
        """Always with lemmas, which seeds and topic models go by."""
        self._check_fitted("vectors_")
        n_threads = resolve_threads(self.n_threads)
        return apply_mergers(as_corpus(X, self.analyzer_, n_threads), self.mergers_, n_threads)

    def _sort(self, X: Any) -> tuple[Sentences, Members]:
        sentences = split_sentences(self._read(X), self._split_above)
        return sentences, self._rule.members(sentences.corpus, resolve_threads(self.n_threads))

    def _embed(self, sentences: Sentences, members: Members, topic: int) -> NDArray[np.float32]:
        """A row for each text in the topic, from those of its sentences that are."""
        rows = np.flatnonzero(members[:, topic])
        firsts = np.flatnonzero(np.diff(sentences.owners[rows], prepend=-1))
        if (vectors := self.vectors_.get(self.topic_names_[topic])) is None:
            return np.zeros((len(firsts), self._dim), np.float32)
        part = select_documents(sentences.corpus, rows)
        return unit_rows(vectors.embed(replace(part, offsets=part.offsets[[*firsts, -1]])))

    @property
    def _dim(self) -> int:
        return next(iter(self.vectors_.values())).vectors_.shape[1]

    def _number(self, topic: str) -> int:
        if topic not in (names := self.topic_names_):
            raise ValueError(f"there is no topic {topic!r}; the topics are {names}")
        return names.index(topic)

    def _topics_with(self, word: str) -> dict[str, int]:
        if not (topics := self.topics_of(word)):
            raise UnknownWordError(
                f"{word!r} has no vector in any topic: it needs min_count={self.min_count} "
                "occurrences within one"
            )
        return topics

    def __sklearn_clone__(self) -> "TematicVec":
        """A clone keeps a trained topic model or phraser, which scikit-learn would untrain."""
        model = super().__sklearn_clone__()
        for name, mark in (("topic_model", "_model_state"), ("phraser", "mergers_")):
            if hasattr(getattr(self, name), mark):
                setattr(model, name, getattr(self, name))
        return model

    def _state(self) -> State:
        """A topic model is written once, and an untrained one as its parameters."""
        state, topics = super()._state(), self.topic_model
        if topics is not None and not hasattr(topics, "_model_state"):
            state["topic_parameters"] = topics._stored_parameters()
        if "topic_parameters" in state or isinstance(state.get("rule"), ModelRule):
            state["parameters"]["topic_model"] = None
        return state

    @classmethod
    def _restore(cls, state: State) -> "TematicVec":
        model = super()._restore(state)
        model.seeds = saved_paths(model.seeds)
        expect(isinstance(model.topic_model, TopicModel | None), "topic_model")
        if "topic_parameters" in state:
            model.topic_model = TopicModel._from_parameters(state["topic_parameters"])
        elif isinstance(state.get("rule"), ModelRule):
            model.topic_model = copy(state["rule"].model)
        return model

    def _fitted_state(self) -> State:
        return {
            "rule": self._rule,
            "sizes": self.topic_sizes_,
            "vectors": [self.vectors_.get(name) for name in self.topic_names_],
            "split_above": self._split_above,
        }

    def _restore_fitted(self, state: State) -> None:
        self._rule = stored(state, "rule", TopicRule)
        names = [*self._rule.names, BACKGROUND]
        self.vectors_ = {n: v for n, v in zip(names, state["vectors"], strict=True) if v}
        expect(all(isinstance(v, WordVectors) for v in self.vectors_.values()), "vectors")
        shapes = {getattr(v, "vectors_", np.zeros(0)).shape[1:] for v in self.vectors_.values()}
        expect(len(shapes) == 1 and shapes != {()} and len(set(names)) == len(names), "topics")
        for vectors in self.vectors_.values():
            vectors.n_threads = 1
        self.topic_sizes_ = stored_array(state, "sizes", np.int64, (len(names),))
        self._split_above = _check_split(state["split_above"])


def compare(
    left: TextVectors, left_rows: NDArray[Any], right: TextVectors, right_rows: NDArray[Any]
) -> NDArray[np.float32]:
    """`TematicVec.pair_features` for the texts at these rows."""
    a, b = left.rows[left_rows], right.rows[right_rows]
    shared, cosines = (a >= 0) & (b >= 0), np.zeros(a.shape, np.float32)
    cosines[shared] = (left.vectors[a[shared]] * right.vectors[b[shared]]).sum(axis=1).clip(-1, 1)
    return np.hstack([cosines, shared], dtype=np.float32)


def _of_texts(sentences: Sentences, members: Members) -> Members:
    return np.logical_or.reduceat(members, np.flatnonzero(np.diff(sentences.owners, prepend=-1)))


def _check_split(split_above: Any) -> int | None:
    return None if split_above is None else check_integer("split_above", split_above, 0)
