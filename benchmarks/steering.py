"""Regularisers beside BigARTM, seed words on newsgroups, and short texts beside tomotopy.

python benchmarks/steering.py DATA [--peer-python PYTHON]

It rewrites the tables in docs/benchmarks/steering.md.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from harness import (
    HERE,
    THREADS,
    best_time,
    corpus_files,
    hardware,
    markdown_table,
    run,
    update_section,
)
from peer_fits import peer_python
from scipy.sparse import save_npz
from sklearn.metrics import normalized_mutual_info_score, recall_score

import plsasim as ps

SEEDS = {  # model-labelled
    "comp.graphics": ["image", "graphics", "format"],
    "rec.autos": ["car", "engine", "dealer"],
    "rec.sport.hockey": ["hockey", "team", "NHL"],
    "sci.crypt": ["encryption", "key", "security"],
    "sci.med": ["doctor", "disease", "patient"],
    "sci.space": ["space", "NASA", "orbit"],
    "soc.religion.christian": ["God", "church", "Jesus"],
    "talk.politics.mideast": ["Israel", "Arab", "Turkish"],
}
SHORT_TEXT_MODELS = {
    "LDA, default": {"algorithm": "lda"},
    "LDA, words": {"algorithm": "lda", "phrases": None},
    "WNTM, default": {"algorithm": "wntm"},
    "WNTM, words": {"algorithm": "wntm", "phrases": None},
}


def run_peer(python: Path, folder: Path, *arguments: object) -> str:
    return run([python, "-W", "ignore", HERE / "steering_peers.py", *arguments], cwd=folder).output


def parity(corpus: ps.Corpus, python: Path, folder: Path, passes: int) -> list[object]:
    counts, _ = corpus.to_matrix(5)
    save_npz(folder / "train.npz", counts)
    theirs = float(run_peer(python, folder, "artm", 100, THREADS, 15, passes))
    start, subjects = np.load(folder / "start.npy"), range(95)
    regularizers = [
        ps.Smooth(0.1, topics=range(95, 100), relative=False),
        ps.Sparse(0.01, topics=subjects, relative=False),
        ps.Sparse(0.005, "documents", topics=subjects, relative=False),
        ps.Decorrelate(1000, topics=subjects, relative=False),
    ]
    model = ps.TopicModel(100, algorithm="plsa", regularizers=regularizers, document_passes=passes)
    model.set_params(max_iter=15, tol=0, n_threads=THREADS, verbose=False)
    ours = best_time(lambda: model.fit(counts, start=start), repeats=2)
    difference = abs(model.components_ - np.load(folder / "end.npy")).max()
    return [
        passes,
        f"{difference:.0e}",
        f"{theirs:.1f} s",
        f"{ours:.2f} s",
        f"{theirs / ours:.0f}x",
    ]


def seeded_recall(corpus: ps.Corpus) -> str:
    labels, splits = np.array(corpus.columns["label"]), np.array(corpus.columns["split"])
    train, test = (np.isin(labels, list(SEEDS)) & (splits == name) for name in ("train", "test"))
    recalls = []
    for seed in range(3):
        model = ps.TopicModel(8, seeds=SEEDS, random_state=seed).fit(corpus[np.flatnonzero(train)])
        tops = model.transform(corpus[np.flatnonzero(test)]).argmax(axis=1)
        recalls.append(recall_score(labels[test], np.take(list(SEEDS), tops), average="macro"))
    return f"Mean recall is **{np.mean(recalls):.2f}**, as the mean of three seeds."


def short_texts(path: Path, python: Path, folder: Path) -> list[str]:
    corpus = ps.Corpus.read(path)
    intents = corpus.columns["label"]
    n_topics = len(set(intents))
    save_npz(folder / "train.npz", corpus.to_matrix(5)[0])
    scores = []
    for seed in range(3):
        models = (
            ps.TopicModel(n_topics, random_state=seed, **o) for o in SHORT_TEXT_MODELS.values()
        )
        tops = [model.fit_transform(corpus).argmax(axis=1) for model in models]
        run_peer(python, folder, "tomotopy", n_topics, seed)
        tops.append(np.load(folder / "tops.npy"))
        scores.append([normalized_mutual_info_score(intents, found) for found in tops])
    return [path.name.split(".")[0], *(f"{score:.3f}" for score in np.mean(scores, axis=0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has the peers")
    arguments = parser.parse_args()
    python = peer_python(arguments.peer_python)
    newsgroups = ps.Corpus.read(corpus_files(arguments.data, "20 Newsgroups"))
    update_section("benchmarks/steering.md", "seeds", seeded_recall(newsgroups))

    rows = []
    for passes in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(parity(newsgroups, python, Path(folder), passes))
    header = ["Document passes", "Largest difference", "BigARTM", "plsasim", "Faster"]
    table = markdown_table(header, rows)
    update_section("benchmarks/steering.md", "bigartm", f"{table}\n\nHardware: {hardware()}.")

    with tempfile.TemporaryDirectory() as folder:
        files = (arguments.data / f"{name}.jsonl.xz" for name in ("banking77", "ru_intents"))
        rows = [short_texts(path, python, Path(folder)) for path in files]
    header = ["NMI", *SHORT_TEXT_MODELS, "tomotopy LDA"]
    update_section("benchmarks/steering.md", "short", markdown_table(header, rows))


if __name__ == "__main__":
    main()
