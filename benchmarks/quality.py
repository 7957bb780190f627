"""Default topics beside 1000 tomotopy sweeps and BERTopic, as the mean of three seeds.

python benchmarks/quality.py DATA [--peer-python PYTHON] [--bertopic-python PYTHON]

It rewrites the tables in docs/quality.md. The peers take over an hour, so their runs are kept in
build/benchmarks/quality and only the missing ones are made. A row that a run leaves out, such as
BERTopic's, stays as it is.
"""

import argparse
import json
import shutil
import time
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import (
    CORPORA,
    HERE,
    RESULTS,
    THREADS,
    corpus_files,
    hardware,
    markdown_table,
    merged_table,
    run,
    update_section,
)
from scipy.sparse import csr_matrix, save_npz
from sklearn.metrics import normalized_mutual_info_score
from topic_scores import Split, score_topics, split_counts, top_columns, top_topics
from topics import peer_python

import plsasim as ps

SIZES = (20, 100)
SEEDS = range(3)
SWEEPS = 1000
CHOICES = {
    "PLSA, SIM": {"algorithm": "plsa"},
    "LDA, plain phrases": {"phrases": "plain"},
    "LDA, ITER": {"phrases": "iter"},
    "LDA, SIM weight 0.3": {"sim_weight": 0.3},
    "**LDA, SIM weight 1**": {},
}


class Fit(NamedTuple):
    topics: np.ndarray  # topics x terms
    seconds: float
    tops: np.ndarray | None = None  # each training document's topic, if not by the shared fold-in


def ours(counts: csr_matrix, n_topics: int, seed: int, **options: Any) -> Fit:
    model = ps.TopicModel(n_topics, n_threads=THREADS, random_state=seed, verbose=False, **options)
    start = time.perf_counter()
    model.fit(counts)
    return Fit(model.components_, time.perf_counter() - start)


def tomotopy_fits(arguments: argparse.Namespace, folder: Path, n_topics: int) -> list[Fit]:
    folders = {seed: folder / f"{n_topics} topics, seed {seed}" for seed in SEEDS}
    return [
        tomotopy(arguments.peer_python, own, n_topics, seed)
        for seed, own in folders.items()
        if not arguments.kept or (own / "points.jsonl").exists()
    ]


def tomotopy(python: Path | None, folder: Path, n_topics: int, seed: int) -> Fit:
    if not (points := folder / "points.jsonl").exists():
        folder.mkdir(exist_ok=True)
        shutil.copy(folder.parent / "train.npz", folder)
        settings = ["tomotopy", n_topics, THREADS, seed, SWEEPS, 10**6]
        done = run([peer_python(python), HERE / "topic_peers.py", *settings], cwd=folder)
        points.write_text(done.output, encoding="utf-8")
    stops = list(map(json.loads, points.read_bytes().splitlines()))
    pace = min(
        (end["seconds"] - start["seconds"]) / (end["passes"] - start["passes"])
        for start, end in pairwise(stops)
        if start["passes"] >= 50
    )
    return Fit(np.load(folder / stops[-1]["file"]), SWEEPS * pace)


def bertopic(python: Path, folder: Path, texts: list[str], n_topics: int, seed: int) -> Fit:
    if not (path := folder / f"bertopic {n_topics} topics, seed {seed}.npz").exists():
        (folder / "texts.json").write_text(json.dumps(texts), encoding="utf-8")
        run([python, HERE / "quality_bertopic.py", len(SEEDS), *SIZES], cwd=folder)
    saved = np.load(path)
    return Fit(saved["topics"], float(saved["seconds"]) / THREADS, saved["tops"])


def summary(fits: list[Fit], split: Split) -> dict[str, float]:
    scores = [score_topics(fit.topics, split) for fit in fits]
    lists = [top_columns(fit.topics, 10).astype(str).tolist() for fit in fits]
    agreements = [ps.agreement(*pair).mean() for pair in combinations(lists, 2)]
    return {name: np.mean([score[name] for score in scores]) for name in scores[0]} | {
        "stability": np.mean(agreements or [np.nan]),
        "seeds": len(fits),
        "seconds": min(fit.seconds for fit in fits),
    }


def tomotopy_row(own: dict[str, float], peer: dict[str, float]) -> list[str]:
    def both(name: str, form: str) -> str:
        return f"{own[name]:{form}} / {peer[name]:{form}}".replace("nan", "none")

    return [
        both("seeds", "d"),
        both("perplexity", ".0f"),
        f"{both('npmi', '.3f')} ({own['npmi'] / peer['npmi'] - 1:+.0%})",
        both("diversity", ".2f"),
        both("stability", ".2f"),
        f"{both('seconds', '.1f')} ({peer['seconds'] / own['seconds']:.0f}x)",
    ]


def newsgroups_row(fits: list[Fit], split: Split, groups: np.ndarray) -> list[str]:
    scores = summary(fits, split)
    tops = (top_topics(fit.topics, split.train) if fit.tops is None else fit.tops for fit in fits)
    nmi = np.mean([normalized_mutual_info_score(groups, found) for found in tops])
    perplexity = f"{scores['perplexity']:.0f}" if fits[0].tops is None else ""
    cells = f"{scores['seconds']:.1f}", perplexity, f"{scores['npmi']:.3f}"
    return [*cells, f"{scores['diversity']:.2f}", f"{nmi:.3f}"]


def choice_row(corpus: ps.Corpus, options: dict[str, Any]) -> list[str]:
    """Trained on most of the training documents, and scored on the rest of them."""
    train, development = corpus[: len(corpus) * 7 // 9], corpus[len(corpus) * 7 // 9 :]
    model = ps.TopicModel(SIZES[0], verbose=False, **options).fit(train)
    tops = model.transform(development).argmax(axis=1)
    return [
        f"{np.mean([' ' in term for terms in model.top_terms(10) for term in terms]):.0%}",
        f"{ps.coherence(model, train, 'tc_pmi_nsim').mean():.1f}",
        f"{ps.diversity(model):.2f}",
        f"{normalized_mutual_info_score(development.columns['label'], tops):.3f}",
        "" if model.phrases == "iter" else f"{model.perplexity(development):.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has tomotopy")
    parser.add_argument("--bertopic-python", type=Path, help="an interpreter that has bertopic")
    parser.add_argument("--kept", action="store_true", help="use only tomotopy's finished runs")
    arguments = parser.parse_args()
    rows, newsgroups, choices = [], [], []
    for name in CORPORA:
        corpus = ps.Corpus.read(corpus_files(arguments.data, name), keep_text=True)
        split, folder = split_counts(corpus), RESULTS / "quality" / name
        folder.mkdir(parents=True, exist_ok=True)
        save_npz(folder / "train.npz", split.train, compressed=False)
        training = corpus[split.train_rows]
        if name != "UN debates":  # whose labels, the countries, are not subjects
            choices += [[name, c, *choice_row(training, o)] for c, o in CHOICES.items()]
        for n in SIZES:
            fits = {
                "plsasim": [ours(split.train, n, seed) for seed in SEEDS],
                "tomotopy": tomotopy_fits(arguments, folder, n),
            }
            if not fits["tomotopy"]:  # --kept has found none
                continue
            rows.append([name, n, *tomotopy_row(*(summary(f, split) for f in fits.values()))])
            if name != "20 Newsgroups":
                continue
            columns = training.columns
            fits["plsasim, `contrast=0`"] = [ours(split.train, n, s, contrast=0) for s in SEEDS]
            if python := arguments.bertopic_python:
                fits["BERTopic"] = [bertopic(python, folder, columns["text"], n, s) for s in SEEDS]
            for model, found in fits.items():
                newsgroups.append([n, model, *newsgroups_row(found, split, columns["label"])])

    header = ["plsasim / tomotopy", "Topics", "Seeds", "Perplexity", "NPMI", "Diversity"]
    table = merged_table("quality.md", "tomotopy", [*header, "Stability", "Seconds"], rows, 2)
    update_section("quality.md", "tomotopy", f"{table}\n\nHardware: {hardware()}.")
    header = ["Topics", "Model", "Seconds", "Perplexity", "NPMI", "Diversity", "NMI"]
    table = merged_table("quality.md", "newsgroups", header, newsgroups, 2)
    update_section("quality.md", "newsgroups", table)
    header = ["", "Model", "Phrases in the lists", "TC-PMI-nSIM", "Diversity", "NMI", "Perplexity"]
    update_section("quality.md", "choices", markdown_table(header, choices))


if __name__ == "__main__":
    main()
