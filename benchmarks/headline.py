"""How much sooner LDA reaches tomotopy's 500-sweep perplexity. It fills tables in docs/speed.md.

python benchmarks/headline.py DATA [--corpus NAME]... [--topics N]... [--mallet FOLDER]
                                   [--peers-only | --kept]

The peers take about an hour, so their runs are kept in build/benchmarks/headline: delete that
folder to repeat them, or pass --kept to start no new one.
MALLET runs until it is as good as tomotopy, or has taken as long.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import (
    CORPORA,
    HERE,
    RESULTS,
    THREADS,
    best_time,
    corpus_files,
    markdown_table,
    merged_table,
    run,
    update_section,
)
from mallet import train_mallet
from scipy.sparse import load_npz, save_npz
from topic_scores import Split, kernel_layout, split_counts
from topics import SWEEPS, peer_python

import plsasim as ps
from plsasim.topics.inference import complete_documents

KEPT = RESULTS / "headline"
SIZES = 100, 500
MOST_ITERATIONS = 199
COST_ITERATIONS = 20

Point = dict[str, float]


def kept_split(data: Path, name: str) -> Split:
    paths = [KEPT / name / f"{side}.npz" for side in ("train", "test")]
    if not paths[1].exists():
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        split = split_counts(ps.Corpus.read(corpus_files(data, name)))
        for path, counts in zip(paths, split, strict=False):
            save_npz(path, counts, compressed=False)
    return Split(*map(load_npz, paths), np.zeros(0, int))


def perplexity(topics: np.ndarray, split: Split) -> float:
    return complete_documents(split.test, kernel_layout(topics), len(topics), THREADS).perplexity


def kept(path: Path, measure: Any) -> Point | None:
    if not path.exists() and measure:
        path.write_text(json.dumps(measure()), encoding="utf-8")
    return json.loads(path.read_bytes()) if path.exists() else None


def tomotopy(python: Path | None, split: Split, n_topics: int) -> Point:
    with tempfile.TemporaryDirectory() as folder:
        save_npz(Path(folder, "train.npz"), split.train, compressed=False)
        settings = ["tomotopy", n_topics, THREADS, 0, SWEEPS, 10**6]
        done = run([peer_python(python), HERE / "topic_peers.py", *settings], cwd=folder)
        last = json.loads(done.output.splitlines()[-1])
        return last | {"perplexity": perplexity(np.load(Path(folder, last["file"])), split)}


def mallet(home: Path, split: Split, n_topics: int, goal: Point) -> Point:
    points: list[Point] = []
    with tempfile.TemporaryDirectory() as folder:
        for passes, seconds, topics in train_mallet(home, split.train, n_topics, Path(folder)):
            point = {"passes": passes, "seconds": seconds, "perplexity": perplexity(topics, split)}
            print("MALLET", point, file=sys.stderr)
            points.append(point)
            if point["perplexity"] <= goal["perplexity"] or seconds >= goal["seconds"]:
                break
    if len(points) == 1 or point["perplexity"] > goal["perplexity"]:
        return point
    # Between two checkpoints, perplexity is taken to fall as 1 / time: quickly at first.
    known = [(each["perplexity"], 1 / each["seconds"]) for each in (point, points[-2])]
    seconds = 1 / np.interp(goal["perplexity"], *zip(*known, strict=True))
    return point | {"seconds": float(seconds), "perplexity": goal["perplexity"]}


def fit(split: Split, n_topics: int, n: int) -> ps.TopicModel:
    options = {"phrases": None, "max_iter": n, "tol": 0, "n_threads": THREADS, "verbose": False}
    return ps.TopicModel(n_topics, algorithm="lda", **options).fit(split.train)


def fewest_iterations(split: Split, n_topics: int, goal: float) -> int | None:
    """By doubling and then halving, so a shorter fit that is good by luck may be passed over."""
    low, high = 0, 10
    while perplexity(fit(split, n_topics, high).components_, split) > goal:
        if high == MOST_ITERATIONS:
            return None
        low, high = high, min(2 * high, MOST_ITERATIONS)
    while high - low > 1:
        middle = (low + high) // 2
        reached = perplexity(fit(split, n_topics, middle).components_, split) <= goal
        low, high = (low, middle) if reached else (middle, high)
    return high


def ours(data: Path, name: str, n_topics: int, n: int, instructions: str | None) -> Point:
    """In a process of its own, as the instruction set is chosen on import."""
    wanted = {"PLSASIM_SIMD": instructions} if instructions else {}
    command = [sys.executable, __file__, data, "--corpus", name, "--topics", n_topics, "--time", n]
    return json.loads(run(command, env=os.environ | wanted).output)


def row(arguments: argparse.Namespace, name: str, n_topics: int) -> list[Any]:
    split, stem = kept_split(arguments.data, name), f"{name}/{n_topics} topics"
    goal = kept(
        KEPT / f"{stem}, tomotopy.json", lambda: tomotopy(arguments.peer_python, split, n_topics)
    )
    measure = arguments.mallet and (lambda: mallet(arguments.mallet, split, n_topics, goal))
    other = kept(KEPT / f"{stem}, MALLET.json", measure)
    fastest, cell = goal["seconds"], "not run"
    if other and other["perplexity"] <= goal["perplexity"]:
        fastest, cell = min(fastest, other["seconds"]), f"{other['seconds']:.0f} s"
    elif other:
        cell = f"{other['perplexity']:.0f} after {other['seconds']:.0f} s"
    cells = [name, n_topics, f"{goal['perplexity']:.0f}", f"{goal['seconds']:.0f} s", cell]
    if arguments.peers_only:
        return cells
    if not (n := fewest_iterations(split, n_topics, goal["perplexity"])):
        return [*cells, "not reached", "", "", ""]
    best, narrow = (ours(arguments.data, name, n_topics, n, each) for each in (None, "avx2"))
    # Rounding differs between instruction sets, and with it the last digits of perplexity.
    while narrow["perplexity"] > goal["perplexity"]:
        narrow = ours(arguments.data, name, n_topics, int(narrow["passes"]) + 1, "avx2")
    ratios = f"**{fastest / best['seconds']:.0f}x**", f"{fastest / narrow['seconds']:.0f}x"
    return [*cells, f"{best['seconds']:.2f} s", n, *ratios]


def cost_of_topics(data: Path, name: str) -> list[str]:
    split = kept_split(data, name)
    few, many = (best_time(partial(fit, split, n, COST_ITERATIONS), 3) for n in (100, 1000))
    return [name, f"{few:.2f} s", f"{many:.2f} s", f"**{many / few:.1f}x**"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--topics", action="append", type=int)
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has tomotopy")
    parser.add_argument("--mallet", type=Path, help="the folder that has MALLET's dist folder")
    parser.add_argument("--peers-only", action="store_true")
    parser.add_argument("--kept", action="store_true", help="leave out what the peers have not run")
    parser.add_argument("--time", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    names, sizes = arguments.corpus or CORPORA, arguments.topics or SIZES
    if n := arguments.time:
        split, start = kept_split(arguments.data, names[0]), time.perf_counter()
        model = fit(split, sizes[0], n)
        seconds = min(time.perf_counter() - start, best_time(lambda: fit(split, sizes[0], n), 2))
        quality = perplexity(model.components_, split)
        print(json.dumps({"passes": n, "seconds": seconds, "perplexity": quality}))
        return
    header = [
        "",
        "Topics",
        "Perplexity",
        "tomotopy",
        "MALLET",
        "plsasim",
        "Iterations",
        "Sooner",
        "With AVX2",
    ]
    rows = [
        row(arguments, name, n)
        for n in sizes
        for name in names
        if not arguments.kept or (KEPT / f"{name}/{n} topics, tomotopy.json").exists()
    ]
    if arguments.peers_only or arguments.corpus or arguments.topics:
        print(markdown_table(header, rows))
    else:
        table = merged_table("speed.md", "speed-to-quality", header, rows, 2)
        update_section("speed.md", "speed-to-quality", table)
        costs = [cost_of_topics(arguments.data, name) for name in names]
        header = ["", "100 topics", "1,000 topics", "Cost"]
        update_section("speed.md", "many-topics", markdown_table(header, costs))


if __name__ == "__main__":
    main()
