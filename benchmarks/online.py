"""Online training beside the batch fit and gensim, on the same counts and threads.

python benchmarks/online.py DATA [--corpus NAME]... [--peer-python PYTHON]

Corpora can be run one at a time; each rewrites its own rows in docs/benchmarks/online.md.
gensim's fits are kept in build/benchmarks/online.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import (
    RESULTS,
    THREADS,
    best_time,
    corpus_files,
    hardware,
    merged_table,
    update_section,
)
from peer_fits import peer_fits, peer_python
from scipy.sparse import csr_matrix, save_npz
from topic_scores import Split, score_topics, split_counts

import plsasim as ps
from plsasim.topics.results.perplexity import complete_documents

N_TOPICS, NAMES = 100, ("20 Newsgroups", "ACL abstracts", "UN debates")
BATCH_SIZES = (200, 500, 2000)
GENSIM_PASSES = 5
CHECKS_A_PASS = 16
REPEATS = 2


def each_call(batches: list[csr_matrix]) -> Iterator[tuple[float, ps.TopicModel]]:
    """The model after each batch, with all the time spent in `partial_fit` so far."""
    model, seconds = ps.TopicModel(N_TOPICS, phrases=None, n_threads=THREADS, verbose=False), 0.0
    for batch in batches:
        start = time.perf_counter()
        model.partial_fit(batch)
        seconds += time.perf_counter() - start
        yield seconds, model


def one_pass(split: Split, size: int, goal: float) -> dict[str, Any]:
    """One pass is scored, and then the same pass is timed."""
    batches = [split.train[start : start + size] for start in range(0, split.train.shape[0], size)]
    step, reached = max(len(batches) // CHECKS_A_PASS, 1), None
    for i, (_, model) in enumerate(each_call(batches)):
        if reached is None and (i + 1) % step == 0:
            found = complete_documents(split.test, model._fitted.topics.phi, N_TOPICS, THREADS)
            reached = i if found.perplexity <= goal else None
    runs = [[seconds for seconds, _ in each_call(batches)] for _ in range(REPEATS)]
    times = min(runs, key=max)
    figures = {"seconds": times[-1], "to_goal": None if reached is None else times[reached]}
    return {"size": size} | figures | score_topics(model.components_, split)


def batch_fit(split: Split) -> dict[str, float]:
    model = ps.TopicModel(N_TOPICS, phrases=None, n_threads=THREADS, verbose=False)
    seconds = best_time(lambda: model.fit(split.train), REPEATS)
    return {"seconds": seconds} | score_topics(model.components_, split)


def gensim_fit(split: Split, python: Path, home: Path) -> dict[str, float]:
    home.mkdir(parents=True, exist_ok=True)
    save_npz(home / "train.npz", split.train, compressed=False)
    [fit] = peer_fits(python, home, "gensim", N_TOPICS, 0, GENSIM_PASSES)
    return {"seconds": fit.seconds} | score_topics(fit.topics, split)


def table_rows(
    name: str, batch: dict[str, Any], gensim: dict[str, Any], runs: list[dict[str, Any]]
) -> list[list[str]]:
    def row(model: str, point: dict[str, Any], to_goal: str = "") -> list[str]:
        excess = point["perplexity"] / batch["perplexity"] - 1
        scores = f"{point['perplexity']:.0f}", f"{excess:+.1%}", f"{point['npmi']:.3f}"
        return [name, model, *scores, f"{point['seconds']:.2f}", to_goal]

    rows = [row("`fit`", batch), row(f"gensim, {GENSIM_PASSES} passes", gensim)]
    for run in runs:
        at = run["to_goal"]
        sooner = (
            "not reached" if at is None else f"{at:.2f} s, {gensim['seconds'] / at:.0f}x sooner"
        )
        rows.append(row(f"batches of {run['size']}", run, sooner))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("--corpus", action="append", choices=NAMES)
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has the peers")
    arguments = parser.parse_args()
    python = peer_python(arguments.peer_python)
    header = "Corpus", "Training", "Perplexity", "Over `fit`", "NPMI", "Seconds", "To gensim's"
    for name in arguments.corpus or NAMES:
        split = split_counts(ps.Corpus.read(corpus_files(arguments.data, name)))
        gensim = gensim_fit(split, python, RESULTS / "online" / name)
        runs = [one_pass(split, size, gensim["perplexity"]) for size in BATCH_SIZES]
        rows = table_rows(name, batch_fit(split), gensim, runs)
        table = merged_table("benchmarks/online.md", "figures", header, rows, 2)
        update_section("benchmarks/online.md", "figures", f"{table}\n\n{hardware()}.")


if __name__ == "__main__":
    main()
