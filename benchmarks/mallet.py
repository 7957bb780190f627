"""MALLET's sparse Gibbs sampler on given counts, a hundred sweeps at a time."""

import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import THREADS
from scipy.sparse import csr_matrix

SWEEPS_AT_ONCE = 100
BETA = 0.01  # its default


def train_mallet(
    home: Path, counts: csr_matrix, n_topics: int, folder: Path
) -> Iterator[tuple[int, float, np.ndarray]]:
    """(sweeps, seconds, topics x terms) so far. Only sampling is timed, not Java's start or files.

    It learns its priors every ten sweeps, as tomotopy does, after a burn-in of fifty.
    """

    def command(tool: str, *options: object) -> list[str]:
        java = home / "bin/java" if (home / "bin/java").exists() else "java"
        jars = ":".join(map(str, (home / "dist").glob("*.jar")))
        return list(map(str, [java, "-Xmx8g", "-cp", jars, f"cc.mallet.{tool}", *options]))

    names = np.char.add("w", np.arange(counts.shape[1]).astype(str))
    with (folder / "texts").open("w", encoding="ascii") as file:
        for number, row in enumerate(counts):
            print(number, "x", *names[np.repeat(row.indices, row.data)], file=file)
    reading = ["--input", "texts", "--output", "corpus", "--keep-sequence", "--token-regex", r"\w+"]
    subprocess.run(command("classify.tui.Csv2Vectors", *reading), cwd=folder, check=True)
    options = [
        "--input", "corpus", "--num-topics", n_topics, "--num-threads", THREADS,
        "--num-iterations", 10**4, "--optimize-interval", 10, "--optimize-burn-in", 50,
        "--show-topics-interval", 0, "--random-seed", 1,
        "--output-model", "model", "--output-model-interval", SWEEPS_AT_ONCE,
    ]  # fmt: skip
    training = command("topics.tui.TopicTrainer", *options)
    java = subprocess.Popen(training, cwd=folder, stderr=subprocess.PIPE, text=True)
    spans, beta, last = [], BETA, 0.0  # a span is ten sweeps
    try:
        for line in java.stderr:
            if "Exception" in line:
                raise SystemExit(line)
            if line.startswith("[beta:"):
                beta = float(line.split()[1].strip("]"))
            if "LL/token" in line:
                spans.append(time.perf_counter() - last)
            if "LL/token" in line and (sweeps := 10 * len(spans)) % SWEEPS_AT_ONCE == 0:
                java.send_signal(signal.SIGSTOP)
                spans[-1] = spans[-2]  # which has no saving of the model in it
                dump = ["--input-model", f"model.{sweeps}", "--no-inference"]
                dump = command(
                    "topics.tui.TopicTrainer", *dump, "--word-topic-counts-file", "counts"
                )
                subprocess.run(dump, cwd=folder, check=True, capture_output=True)
                yield sweeps, sum(spans), _topics(folder / "counts", n_topics, len(names)) + beta
                java.send_signal(signal.SIGCONT)
            if "LL/token" in line or line.startswith("total tokens"):
                last = time.perf_counter()
    finally:
        java.kill()
        java.wait()


def _topics(path: Path, n_topics: int, n_terms: int) -> np.ndarray:
    topics = np.zeros((n_topics, n_terms))
    for line in path.read_text("ascii").splitlines():
        _, name, *cells = line.split()
        for topic, count in (map(int, cell.split(":")) for cell in cells):
            topics[topic, int(name[1:])] = count
    return topics
