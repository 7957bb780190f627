"""Fits from disk and on Dask, beside the ordinary fit of the UN debates.

python benchmarks/large.py DATA disk [--folder F]    ten times the debates under a 2 GB budget
python benchmarks/large.py DATA cluster              two workers with one thread each

The first needs 5 GB of disk and about five minutes.
"""

import argparse
import json
import os
import random
import re
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from harness import (
    THREADS,
    corpus_files,
    hardware,
    markdown_table,
    read_json_lines,
    run,
    update_section,
)

N_TOPICS = 100
N_COPIES = 10
WORD = re.compile(r"([A-Za-z]+)")


def read_texts(data: Path) -> list[str]:
    return [row["text"] for row in read_json_lines(*corpus_files(data, "UN debates"))]


def write_copies(data: Path, folder: Path) -> None:
    """Each copy respells some words, so that the vocabulary follows the debates' own Heaps' law.

    A rarer word is likelier to be respelt: names and misprints are what new text brings.
    """
    import numpy as np

    pieces = [WORD.split(text) for text in read_texts(data)]
    tenth = Counter(
        word for text in random.Random(0).sample(pieces, len(pieces) // 10) for word in text[1::2]
    )
    counts = Counter(word for text in pieces for word in text[1::2])
    exponent = np.log10(len(counts) / len(tenth))
    words, rng = list(counts), np.random.default_rng(0)
    weights = 1 / np.array([counts[word] for word in words])
    for copy in range(N_COPIES):
        n_new = int(len(words) * ((copy + 1) ** exponent - copy**exponent)) if copy else 0
        chosen = rng.choice(len(words), n_new, replace=False, p=weights / weights.sum())
        mark = "q" + "abcdefghij"[copy]
        respelt = {words[i]: words[i][:2] + mark + words[i][2:] for i in chosen}
        with (folder / f"copy {copy}.jsonl").open("w", encoding="utf-8") as file:
            for text in pieces:
                print(json.dumps({"text": "".join(map(respelt.get, text, text))}), file=file)


def on_disk(data: Path, folder: Path) -> None:
    if not (folder / f"copy {N_COPIES - 1}.jsonl").exists():
        run([sys.executable, __file__, data, "write", "--folder", folder])
    rows, seconds = [], []
    for name, pattern in ("One copy", "copy 0.jsonl"), ("Ten copies", "copy *.jsonl"):
        options = ["--topics", N_TOPICS, "--threads", THREADS, "--memory", "2GB"]
        model = folder / f"{name}.plsasim"
        done = run(
            [sys.executable, "-m", "plsasim", "fit", folder / pattern, *options, "-o", model]
        )
        seconds.append(done.seconds)
        rows.append(
            [
                name,
                model,
                f"{done.seconds:.0f} s ({done.seconds / seconds[0]:.1f}x)",
                f"{done.peak_megabytes:,.0f} MB",
            ]
        )

    import plsasim as ps

    for row in rows:
        row[1] = f"{len(ps.load(row[1]).terms_):,}"
    table = markdown_table(["UN debates", "Terms", "`plsasim fit`", "Peak memory"], rows)
    update_section("benchmarks/large.md", "disk", f"{table}\n\nHardware: {hardware()}.")


def on_cluster(data: Path) -> None:
    import dask.bag
    import numpy as np
    import psutil
    from distributed import Client, LocalCluster

    import plsasim as ps
    from plsasim.topics.training.engine import Engine

    texts = read_texts(data)
    random.Random(0).shuffle(texts)
    held_out, texts = texts[: len(texts) // 10], texts[len(texts) // 10 :]
    steps, iterate = [], Engine.iterate

    def measured(engine: Engine, *arguments: object, **options: object) -> None:
        start, sent = time.perf_counter(), psutil.net_io_counters().bytes_sent
        iterate(engine, *arguments, **options)
        if engine.settings.n_topics == N_TOPICS:
            steps.append((time.perf_counter() - start, psutil.net_io_counters().bytes_sent - sent))

    def fit(name: str, documents: object, n_threads: int | None = None) -> np.ndarray:
        steps.clear()
        start = time.perf_counter()
        model = ps.TopicModel(N_TOPICS, n_threads=n_threads, verbose=False).fit(documents)
        seconds.append(time.perf_counter() - start)
        step, traffic = np.median(steps, axis=0)
        rows.append([
            name, f"{seconds[-1]:.1f} s ({seconds[-1] / seconds[0]:.2f}x)",
            f"{model.perplexity(held_out):.1f}", f"{len(model.terms_):,}",
            f"{1000 * step:.0f} ms", f"{traffic / 1e6:.0f} MB",
        ])  # fmt: skip
        return model.components_

    Engine.iterate, rows, seconds = measured, [], []
    fit("Two local threads", texts, THREADS)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster) as client,
    ):
        for number, part in enumerate(np.array_split(range(len(texts)), 4)):
            lines = (json.dumps(texts[i]) + "\n" for i in part)
            Path(folder, f"{number}.jsonl").write_text("".join(lines), "utf-8")
        bag = dask.bag.read_text(f"{folder}/*.jsonl").map(json.loads)
        calm = fit("Two workers", bag)
        victim = min(client.run(os.getpid).values())
        threading.Timer(0.6 * seconds[-1], os.kill, (victim, signal.SIGKILL)).start()
        if not np.array_equal(fit("Two workers, one killed after 60%", bag), calm):
            raise SystemExit("killing a worker changed the topics")
    header = ["UN debates", "`fit`", "Held-out perplexity", "Terms", "An iteration", "Its traffic"]
    update_section("benchmarks/large.md", "cluster", markdown_table(header, rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("job", choices=["disk", "cluster", "write"])
    parser.add_argument("--folder", type=Path, help="keep the copies here for another run")
    arguments = parser.parse_args()
    if arguments.job == "cluster":
        on_cluster(arguments.data)
        return
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.folder or Path(scratch)).mkdir(parents=True, exist_ok=True)
        (write_copies if arguments.job == "write" else on_disk)(arguments.data, folder)


if __name__ == "__main__":
    main()
