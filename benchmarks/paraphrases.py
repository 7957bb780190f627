"""Fills the tables of docs/benchmarks/paraphrases.md.

python benchmarks/paraphrases.py DATA [accuracy speed similarity duplicates]

Models and MiniLM's vectors are kept in build/benchmarks/paraphrases. `accuracy` trains anew, and
`speed` and `duplicates` use what it has kept.
"""

import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from classifiers import calibration_error, character_tf_idf
from harness import (
    RESULTS,
    THREADS,
    best_time,
    hardware,
    markdown_table,
    parse_parts,
    read_pairs,
    update_section,
)
from minilm import MiniLM
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression

import plsasim as ps
from plsasim.matching.metrics import binary_scores
from plsasim.matching.paraphrases.thresholds import precision_curve

PAGE = "benchmarks/paraphrases.md"
CACHE = RESULTS / "paraphrases"
Pairs = list[tuple[str, str]]


@cache
def read(data: Path, name: str, split: str) -> tuple[Pairs, np.ndarray]:
    pairs, labels = read_pairs(data, name, split)
    return pairs, np.array(labels)


def texts_of(pairs: Pairs) -> list[str]:
    return list(dict.fromkeys(text for pair in pairs for text in pair))


def all_questions(data: Path) -> list[str]:
    return texts_of(read(data, "qqp", "train")[0] + read(data, "qqp", "test")[0])


def kept(name: str) -> Path:
    if not (path := CACHE / name).exists():
        raise SystemExit(f"there is no {path}: run the part `accuracy` first")
    return path


def cached_minilm(name: str, texts: list[str]) -> Any:
    """An encoder of these texts only."""
    if not (path := CACHE / f"{name}.npy").exists():
        np.save(path, MiniLM()(texts))
    vectors, rows = np.load(path), {text: row for row, text in enumerate(texts)}
    return lambda wanted: vectors[[rows[text] for text in wanted]]


def neural_features(encoder: Any, pairs: Pairs) -> np.ndarray:
    a, b = np.split(encoder([pair[side] for side in (0, 1) for pair in pairs]), 2)
    return np.column_stack([np.abs(a - b), a * b, (a * b).sum(axis=1)])


def neural_classifier(encoder: Any, pairs: Pairs, labels: np.ndarray) -> LogisticRegression:
    """C is chosen on a fifth of the training pairs."""
    features, cut = neural_features(encoder, pairs), len(pairs) // 5
    models = [LogisticRegression(C=c, tol=1e-5, max_iter=500) for c in (3, 10, 30, 100, 1000)]
    scores = [
        model.fit(features[cut:], labels[cut:]).score(features[:cut], labels[:cut])
        for model in models
    ]
    print("Accuracy for each C:", np.round(scores, 4))
    return models[np.argmax(scores)].fit(features, labels)


def accuracy_row(labels: np.ndarray, chances: np.ndarray) -> list[str]:
    scores = binary_scores(labels, chances >= 0.5, chances)
    _, precisions, recalls = precision_curve(chances, labels == 1)
    error = calibration_error(chances, labels)
    shares = [*scores[:3], precisions[np.argmax(recalls >= 0.75)]]
    return [*(f"{share:.1%}" for share in shares), f"{scores.auc:.3f}", f"{error:.1%}"]


def accuracy(data: Path) -> None:
    rows = []
    for name in ("qqp", "paraphraser_ru"):
        train, (pairs, labels) = read(data, name, "train"), read(data, name, "test")
        for method in ("stack", "word2vec", "fasttext"):
            model = ps.ParaphraseModel(method, n_threads=THREADS).fit(*train)
            rows.append([name, method, *accuracy_row(labels, model.predict_proba(pairs)[:, 1])])
            model.save(CACHE / f"{name} {method}")
        if name == "qqp":
            encoder = cached_minilm(name, all_questions(data))
            peer = neural_classifier(encoder, *train).predict_proba(neural_features(encoder, pairs))
            rows.append([name, "MiniLM, logistic regression", *accuracy_row(labels, peer[:, 1])])
            model = ps.ParaphraseModel(encoder=encoder, n_threads=THREADS).fit(*train)
            chances = model.predict_proba(pairs)[:, 1]
            rows.append([name, "stack, MiniLM as `encoder`", *accuracy_row(labels, chances)])
            np.save(CACHE / "peer.npy", peer[:, 1])
    header = ["Data", "Method", "Accuracy", "Precision", "Recall", "Precision at 75% recall", "AUC"]
    update_section(PAGE, "accuracy", markdown_table([*header, "Calibration error"], rows))


def first_call(data: Path) -> None:
    """In a process that has analysed none of the test split's words."""
    model, (pairs, _) = ps.load(kept("qqp stack")), read(data, "qqp", "test")
    model.set_params(n_threads=THREADS).predict([("a", "b")])
    print(best_time(lambda: model.predict(pairs)))


def speed(data: Path) -> None:
    train, (pairs, labels) = read(data, "qqp", "train"), read(data, "qqp", "test")
    model, peer_chances = ps.ParaphraseModel(n_threads=THREADS), np.load(kept("peer.npy"))
    training = best_time(lambda: model.fit(*train))
    cold = float(subprocess.check_output([sys.executable, __file__, data, "first_call"]))
    rate = len(pairs) / best_time(lambda: model.predict(pairs), 3)
    alone = np.median([best_time(lambda pair=pair: model.predict([pair])) for pair in pairs[:300]])
    own = f"{model.score(pairs, labels):.1%}"
    rows = [
        ["plsasim", own, f"{rate:,.0f}", "", f"{alone * 1e3:.2f} ms"],
        ["plsasim, every word new to the process", own, f"{len(pairs) / cold:,.0f}", "", ""],
    ]
    # Its accuracy is that of the tuned classifier; any weights take the same time.
    head = LogisticRegression().fit(np.eye(2, 769), [0, 1])
    theirs = f"{np.mean((peer_chances >= 0.5) == labels):.1%}"
    for title, weights in [("MiniLM", "model"), ("MiniLM, 8-bit", "model_quantized")]:
        encoder = MiniLM(weights=f"onnx/{weights}.onnx")

        def predict(some: Pairs, encoder: MiniLM = encoder) -> None:
            head.predict(neural_features(encoder, some))

        alone = np.median([best_time(lambda pair=pair: predict([pair])) for pair in pairs[:50]])
        peer_rate = 1500 / best_time(lambda: predict(pairs[:1500]))
        figures = f"{peer_rate:,.0f}", f"{rate / peer_rate:.0f}×", f"{alone * 1e3:.2f} ms"
        rows.append([title, theirs if weights == "model" else "not measured", *figures])
    header = ["Model", "Accuracy", "Pairs a second", "plsasim's lead", "One pair"]
    size = kept("qqp stack").stat().st_size / 1e6
    note = (
        f"Training on {len(train[0]):,} pairs takes {training:.0f} s, and the file {size:.0f} MB."
    )
    update_section(PAGE, "speed", f"{markdown_table(header, rows)}\n\n{note}\n{hardware()}.")


def similarity(data: Path) -> None:
    columns = []
    for name in ("stsb_en", "stsb_ru"):
        (train, _), (pairs, grades) = read(data, name, "train"), read(data, name, "test")
        tfidf = character_tf_idf().fit(texts_of(train + pairs))
        a, b = (tfidf.transform(texts) for texts in zip(*pairs, strict=True))
        scores = {
            "Character TF-IDF cosine, fitted on both splits": a.multiply(b).sum(axis=1).A1,
            "`similarity`, untrained": ps.ParaphraseModel().similarity(pairs),
            "after `fit` on the training texts": ps.ParaphraseModel().fit(train).similarity(pairs),
        }
        if name == "stsb_en":
            encoder = cached_minilm(name, texts_of(pairs))
            scores["MiniLM cosine"] = neural_features(encoder, pairs)[:, -1]
            scores["`similarity` with MiniLM"] = ps.ParaphraseModel(encoder=encoder).similarity(
                pairs
            )
        columns.append({title: f"{spearmanr(s, grades)[0]:.3f}" for title, s in scores.items()})
    rows = [[title, *(column.get(title, "") for column in columns)] for title in columns[0]]
    update_section(PAGE, "similarity", markdown_table(["Spearman", "English", "Russian"], rows))


def duplicates(data: Path) -> None:
    model = ps.load(kept("qqp stack")).set_params(n_threads=THREADS)
    texts, (pairs, labels) = all_questions(data), read(data, "qqp", "test")
    start = time.perf_counter()
    found = model.find_duplicates(texts)
    seconds = time.perf_counter() - start
    listed = {frozenset([texts[first], texts[second]]) for first, second, _ in found}
    true = [pairs[i] for i in np.flatnonzero(model.predict(pairs) * labels)]
    recall = np.mean([frozenset(pair) in listed for pair in true if pair[0] != pair[1]])
    known = texts_of(read(data, "qqp", "train")[0]) + [known for _, known in pairs]
    index, queries = model.index(known), [query for query, _ in pairs[:500]]
    query = np.median([best_time(lambda text=text: index.match(text)) for text in queries])
    rows = [
        [f"`find_duplicates` on {len(texts):,} questions", f"{seconds:.0f} s"],
        ["Pairs listed", f"{len(found):,}"],
        [f"Of the {len(true):,} true test pairs that the model accepts, listed", f"{recall:.1%}"],
        [f"`match` of one query among {len(index):,} questions", f"{query * 1e3:.1f} ms"],
    ]
    update_section(PAGE, "duplicates", markdown_table(["Measure", "Result"], rows))


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, speed, similarity, duplicates)}
    data, names = parse_parts(__doc__, parts, "first_call")
    CACHE.mkdir(parents=True, exist_ok=True)
    for name in names:
        parts.get(name, first_call)(data)


if __name__ == "__main__":
    main()
