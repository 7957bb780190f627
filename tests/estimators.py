"""A small instance of every public estimator, with data for it, for the tests that cover all."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import plsasim as ps
from tests.matching.questions import labelled_pairs, letter_encoder
from tests.samples import RUSSIAN_THEMES, themed_texts


class Data(NamedTuple):
    X: list
    y: list
    new: list  # to be answered: known, empty and unknown texts, in two languages
    other: tuple[list, list]  # an unrelated X and y


TEXTS = Data(
    themed_texts(per_theme=12),
    ["oil", "money", "diplomacy"] * 12,
    [*themed_texts(per_theme=2, seed=1), "", "Quokkas yodel.", "Курс рубля и crude oil"],
    ([f"{text} Oil." for text in themed_texts(RUSSIAN_THEMES, 6)], [1, 2] * 6),
)
PAIRS = Data(
    *labelled_pairs(60),
    [*labelled_pairs(6, seed=1)[0], ("", "a car"), ("Как дела?", "Как жизнь?")],
    (labelled_pairs(40, seed=2)[0], ["same", "other"] * 20),
)


class Case(NamedTuple):
    kind: str
    options: dict[str, Any]
    answer: Callable[[Any, Any], Any]  # of a trained model: a row for each item
    change: dict[str, Any]  # a parameter that alters the answers
    data: Data = TEXTS
    supervised: bool = False
    races: bool = False  # whether training on several threads gives varying results

    def make(self, **options):
        return getattr(ps, self.kind)(**self.options | {"n_threads": 1} | options)

    def fit(self, model=None, X=None, y=None):
        model = self.make() if model is None else model
        X, y = (self.data.X if X is None else X), (self.data.y if y is None else y)
        return model.fit(X, y) if self.supervised else model.fit(X)

    def answers(self, model, X=None):
        rows = self.answer(model, self.data.new if X is None else X)
        return rows.tolist() if isinstance(rows, np.ndarray) else list(rows)


def transform(model, X):
    return model.transform(X)


def chances(model, X):
    return model.predict_proba(X)


def senses(model, X):
    nearest = model.most_similar("oil", n=1)
    return [(row, nearest) for row in model.disambiguate_all("oil", X).tolist()]


def directions(model, X):
    return model.embed(X, "energy")


TOPICS = {"n_topics": 4, "max_iter": 10, "min_count": 2}
VECTORS = {"dim": 8, "epochs": 2, "sample": 0}
CASES = {
    **{
        name: Case("TopicModel", TOPICS | {"algorithm": name}, transform, {"n_topics": 3})
        for name in ("lda", "plsa", "wntm")
    },
    "phraser": Case("Phraser", {"method": "tf", "top": 8}, transform, {"top": 1}),
    **{
        name: Case("WordVectors", VECTORS | {"method": name}, transform, {"dim": 4}, races=True)
        for name in ("skipgram", "fasttext", "glove")
    },
    "adagram": Case("AdaGram", VECTORS, senses, {"dim": 4}, races=True),
    "starspace": Case("StarSpace", {"dim": 8, "epochs": 5}, chances, {"dim": 4}, supervised=True),
    "tematicvec": Case(
        "TematicVec",
        {"seeds": {"energy": ["oil"], "rest": ["bank", "envoy", "Курс"]}, "dim": 8, "epochs": 2},
        directions,
        {"seeds": {"energy": ["barrel"]}},
    ),
    "paraphrase": Case("ParaphraseModel", {}, chances, {"encoder": letter_encoder}, PAIRS, True),
    "intent": Case("IntentClassifier", {"epochs": 5}, chances, {"max_ngrams": 9}, supervised=True),
}
