"""IntentClassifier against its peers. It rewrites the tables in docs/benchmarks/intents.md.

    python benchmarks/intents.py DATA [tune] [peers] [hardship] [confidence] [scale]

`tune` only prints the peers' settings. The peers need fasttext, onnxruntime, tokenizers and
huggingface_hub.
"""

import json
import re
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from classifiers import calibration_error
from harness import (
    RESULTS,
    THREADS,
    best_time,
    hardware,
    markdown_table,
    parse_parts,
    read_json_lines,
    read_pairs,
    update_section,
)
from intent_peers import PEERS, MiniLMClassifier, tuned

import plsasim as ps
from plsasim.matching.metrics import auc

PAGE = "benchmarks/intents.md"
UNRELATED = {"banking77": "stsb_en", "ru_intents": "stsb_ru"}
OURS = "plsasim"
ours = partial(ps.IntentClassifier, n_threads=THREADS)


class Split(NamedTuple):
    texts: list[str]
    labels: np.ndarray

    def where(self, chosen: np.ndarray) -> "Split":
        return Split([self.texts[i] for i in np.flatnonzero(chosen)], self.labels[chosen])

    def accuracy(self, model: Any) -> float:
        return float(np.mean(model.predict(self.texts) == self.labels))


def read(data: Path, name: str) -> list[Split]:
    """The training and test splits."""
    rows = list(read_json_lines(data / f"{name}.jsonl.xz"))
    whole = Split([row["text"] for row in rows], np.array([row["label"] for row in rows]))
    splits = np.array([row["split"] for row in rows])
    return [whole.where(splits == "train"), whole.where(splits == "test")]


def contenders(name: str, train: Split) -> Iterator[tuple[str, Any]]:
    yield OURS, ours
    for peer, (make, _) in PEERS.items():
        if peer != "MiniLM" or name == "banking77":  # it knows only English
            yield peer, partial(make, **tuned(peer, name, *train))


def tune(data: Path) -> None:
    for name in UNRELATED:
        for peer, make in contenders(name, read(data, name)[0]):
            print(name, peer, make.keywords, flush=True)


def measure(make: Any, train: Split, test: Split, repeats: int) -> list[float]:
    """Accuracy, seconds to train, the median seconds for one message, and messages a second."""
    model = make()
    if isinstance(model, MiniLMClassifier):
        model.remember = False
    training = best_time(lambda: model.fit(*train), repeats)
    alone = np.median([best_time(partial(model.predict, [text])) for text in test.texts[::10]])
    batch = best_time(lambda: model.predict(test.texts), 2)
    return [test.accuracy(model), training, float(alone), len(test.texts) / batch]


def peers(data: Path) -> None:
    """The peers' figures are cached: delete build/benchmarks/intents* to measure them again."""
    rows = []
    for name in UNRELATED:
        train, test = read(data, name)
        makers = dict(contenders(name, train))
        if "MiniLM" in makers:
            makers["MiniLM, 8-bit"] = partial(makers["MiniLM"], weights="onnx/model_quantized.onnx")
        for peer, make in makers.items():
            path = RESULTS / f"intents {name} {peer} figures.json"
            if peer == OURS or not path.exists():
                figures = measure(make, train, test, 3 if peer in (OURS, "Linear SVM") else 1)
                path.write_text(json.dumps(figures), encoding="utf-8")
            accuracy, training, alone, rate = json.loads(path.read_text(encoding="utf-8"))
            cells = f"{accuracy:.1%}", f"{training:.2f} s", f"{alone * 1e3:.3f} ms", f"{rate:,.0f}"
            rows.append([name, peer, *cells])
    header = ["Data", "Model", "Accuracy", "Training", "One message", "Messages a second"]
    update_section(PAGE, "peers", f"{markdown_table(header, rows)}\n\n{hardware()}.")


def with_typos(split: Split, share: float) -> Split:
    """Drop, add, change or swap a letter in this share of the words of four letters or more."""
    random = np.random.default_rng(0)
    letters = re.findall(r"[^\W\d_]", " ".join(split.texts).lower())

    def mistype(match: re.Match[str]) -> str:
        word = match[0]
        if random.random() >= share:
            return word
        at, letter = random.integers(len(word) - 1), letters[random.integers(len(letters))]
        this, after = word[at : at + 2]
        edits = after, letter + this + after, letter + after, after + this
        return word[:at] + edits[random.integers(4)] + word[at + 2 :]

    return Split([re.sub(r"[^\W\d_]{4,}", mistype, text) for text in split.texts], split.labels)


def sample(split: Split, each: int, seed: int) -> Split:
    random, chosen = np.random.default_rng(seed), np.zeros(len(split.texts), bool)
    for label in np.unique(split.labels):
        chosen[random.permutation(np.flatnonzero(split.labels == label))[:each]] = True
    return split.where(chosen)


def hardship(data: Path) -> None:
    rows = []
    for name in UNRELATED:
        train, test = read(data, name)
        for peer, make in islice(contenders(name, train), 2):  # plsasim and the SVM
            few = [
                np.mean(
                    [test.accuracy(make().fit(*sample(train, each, seed))) for seed in range(3)]
                )
                for each in (1, 5, 10)
            ]
            model = make().fit(*train)
            typos = [with_typos(test, share).accuracy(model) for share in (0, 0.2, 1)]
            rows.append([name, peer, *(f"{value:.1%}" for value in few + typos)])
    header = ["Data", "Model", "1 example", "5", "10", "All", "Typos in 20%", "in 100%"]
    update_section(PAGE, "hardship", markdown_table(header, rows))


def confidence(data: Path) -> None:
    calibration, scope = [], []
    for name, other in UNRELATED.items():
        train, test = read(data, name)
        for size, examples in (("all", train), ("5 an intent", sample(train, 5, 0))):
            model = ours().fit(*examples)
            chances = model.predict_proba(test.texts)
            hits = model.classes_[np.argsort(-chances, axis=1)[:, :3]] == test.labels[:, None]
            figures = hits[:, 0].mean(), chances.max(axis=1).mean()
            figures += calibration_error(chances.max(axis=1), hits[:, 0]), hits.any(axis=1).mean()
            calibration.append([name, size, *(f"{value:.1%}" for value in figures)])
        intents = np.random.default_rng(0).permutation(np.unique(train.labels))
        known = intents[len(intents) // 4 :]
        model = ours().fit(*train.where(np.isin(train.labels, known)))
        unrelated = [first for first, _ in read_pairs(data, other, "test")[0]]
        inside = np.isin(test.labels, known)
        usual, *outside = map(
            model.familiarity, (test.where(inside).texts, test.where(~inside).texts, unrelated)
        )
        for share in (0.02, 0.05, 0.1, 0.2):
            scope.append([name, share, *(f"{np.mean(f < share):.1%}" for f in (usual, *outside))])
        areas = [auc(np.arange(len(usual) + len(f)) < len(usual), [*usual, *f]) for f in outside]
        scope.append([name, "AUC", "", *(f"{area:.3f}" for area in areas)])
    header = [
        "Data",
        "Examples",
        "Accuracy",
        "Mean confidence",
        "Calibration error",
        "In the top 3",
    ]
    update_section(PAGE, "calibration", markdown_table(header, calibration))
    header = ["Data", "`abstain`", "Known intents", "Held-out intents", "Unrelated text"]
    update_section(PAGE, "scope", markdown_table(header, scope))


def joined(split: Split, size: int, seed: int) -> Split:
    """Two messages as one: a thousand intents, each a pair of the first 25 and the next 40."""
    random = np.random.default_rng(seed)
    numbers = np.unique(split.labels, return_inverse=True)[1]
    first = random.choice(np.flatnonzero(numbers < 25), size)
    second = random.choice(np.flatnonzero((numbers >= 25) & (numbers < 65)), size)
    texts = [f"{split.texts[a]} {split.texts[b]}" for a, b in zip(first, second, strict=True)]
    return Split(texts, numbers[first] * 100 + numbers[second])


def scale(data: Path) -> None:
    train, test = read(data, "banking77")
    jobs = {
        "banking77": (train, test),
        "Pairs of banking77 messages": (joined(train, 100_000, 0), joined(test, 5000, 1)),
        "20 Newsgroups": read(data, "20newsgroups"),
    }
    rows = []
    for name, (train, test) in jobs.items():
        start = time.perf_counter()
        model = ours().fit(*train)
        seconds = time.perf_counter() - start
        with tempfile.TemporaryDirectory() as folder:
            model.save(path := Path(folder, "model"))
            size = path.stat().st_size / 1e6
        sizes = f"{len(train.texts):,}", f"{len(model.classes_):,}"
        rows.append(
            [name, *sizes, f"{test.accuracy(model):.1%}", f"{seconds:.1f} s", f"{size:.0f} MB"]
        )
    header = ["Data", "Messages", "Intents", "Accuracy", "Training", "File"]
    update_section(PAGE, "scale", markdown_table(header, rows))


def main() -> None:
    parts = {part.__name__: part for part in (tune, peers, hardship, confidence, scale)}
    data, names = parse_parts(__doc__, parts)
    for name in names:
        parts[name](data)


if __name__ == "__main__":
    main()
