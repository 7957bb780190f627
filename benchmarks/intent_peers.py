"""The peers of intents.py, each behind `fit(texts, labels)` and `predict(texts)`."""

import json
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from classifiers import tf_idf
from harness import RESULTS, THREADS
from minilm import MiniLM
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def svm(C: float = 1.0) -> Any:
    return make_pipeline(tf_idf(), LinearSVC(C=C, random_state=0))


class FastText:
    def __init__(self, chars: tuple[int, int], thread: int = THREADS, **settings: Any) -> None:
        self.settings = {"minn": chars[0], "maxn": chars[1], "thread": thread, **settings}

    def fit(self, texts: list[str], labels: np.ndarray) -> "FastText":
        import fasttext

        self.classes, numbers = np.unique(labels, return_inverse=True)
        order = np.random.default_rng(0).permutation(len(texts))  # fastText does not shuffle
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            lines = (f"__label__{numbers[i]} {self.tokens(texts[i])}\n" for i in order)
            path.write_text("".join(lines), encoding="utf-8")
            self.model = fasttext.train_supervised(
                str(path), bucket=200_000, verbose=0, **self.settings
            )
        return self

    def predict(self, texts: list[str]) -> np.ndarray:
        answers, _ = self.model.predict([self.tokens(text) for text in texts])
        return self.classes[[int(best[0].removeprefix("__label__")) for best in answers]]

    @staticmethod
    def tokens(text: str) -> str:
        return " ".join(re.findall(r"\w+|\S", text.lower()))


class MiniLMClassifier:
    remember = True  # whether a text is encoded only once; off for timing

    def __init__(self, C: float, weights: str = "onnx/model.onnx") -> None:
        self.encoder, self.known = _encoder(weights)
        self.head = LogisticRegression(C=C, max_iter=1000)

    def encode(self, texts: list[str]) -> np.ndarray:
        if not self.remember:
            return self.encoder(texts)
        new = [text for text in texts if text not in self.known]
        self.known.update(zip(new, self.encoder(new), strict=True))
        return np.array([self.known[text] for text in texts])

    def fit(self, texts: list[str], labels: np.ndarray) -> "MiniLMClassifier":
        self.head.fit(self.encode(texts), labels)
        return self

    def predict(self, texts: list[str]) -> np.ndarray:
        scores = self.encode(texts) @ self.head.coef_.T + self.head.intercept_
        return self.head.classes_[scores.argmax(axis=1)]


@cache
def _encoder(weights: str) -> tuple[MiniLM, dict[str, np.ndarray]]:
    return MiniLM(weights=weights), {}


# The first value of each setting is where the search starts.
PEERS: dict[str, tuple[Callable[..., Any], dict[str, list[Any]]]] = {
    "Linear SVM": (svm, {"C": [1.0, 0.5, 2.0]}),
    "fastText": (
        FastText,
        {
            "loss": ["softmax", "ova"],
            "chars": [[3, 5], [0, 0], [2, 5], [4, 6]],
            "wordNgrams": [2, 1, 3],
            "lr": [1.0, 0.5, 0.2],
            "epoch": [50, 25, 100],
            "dim": [64, 128],
        },
    ),
    "MiniLM": (MiniLMClassifier, {"C": [30.0, 10.0, 100.0]}),
}


def tuned(peer: str, name: str, texts: list[str], labels: np.ndarray) -> dict[str, Any]:
    """Settings chosen one after another on a fifth of the training split, and cached."""
    path = RESULTS / f"intents {name} {peer}.json"
    if not path.exists():
        make, grid = PEERS[peer]
        parts = train_test_split(texts, labels, test_size=0.2, random_state=0, stratify=labels)

        def accuracy(settings: dict[str, Any]) -> float:
            model = make(**settings).fit(parts[0], parts[2])
            return float(np.mean(model.predict(parts[1]) == parts[3]))

        best = {setting: values[0] for setting, values in grid.items()}
        highest = accuracy(best)
        for setting, values in grid.items():
            for value in values[1:]:
                if (found := accuracy(trial := {**best, setting: value})) > highest:
                    best, highest = trial, found
        RESULTS.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(best), encoding="utf-8")
    return json.loads(path.read_text(encoding="utf-8"))
