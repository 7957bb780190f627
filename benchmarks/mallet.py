"""MALLET's sparse Gibbs sampler on given counts, a hundred sweeps at a time."""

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
    source = ["--input", "corpus", "--num-topics", n_topics, "--optimize-burn-in", 50]
    sweeps, seconds = 0, 0.0
    while True:
        options = [
            *source, "--num-iterations", SWEEPS_AT_ONCE, "--num-threads", THREADS,
            "--optimize-interval", 10, "--show-topics-interval", 0, "--random-seed", sweeps + 1,
            "--output-model", "model", "--word-topic-counts-file", "counts",
        ]  # fmt: skip
        training = command("topics.tui.TopicTrainer", *options)
        with subprocess.Popen(training, cwd=folder, stderr=subprocess.PIPE, text=True) as java:
            marks = [(time.perf_counter(), line) for line in java.stderr]
        if java.returncode:
            raise SystemExit("".join(line for _, line in marks))
        # It logs every ten sweeps. The first ten are taken to be as fast as the rest.
        logged = [moment for moment, line in marks if "LL/token" in line]
        seconds += (logged[-1] - logged[0]) * len(logged) / (len(logged) - 1)
        betas = [float(line.split()[1].strip("]")) for _, line in marks if "[beta:" in line]
        sweeps += SWEEPS_AT_ONCE
        topics = np.full((n_topics, counts.shape[1]), betas[-1] if betas else BETA)
        for line in (folder / "counts").read_text("ascii").splitlines():
            _, name, *cells = line.split()
            for topic, count in (map(int, cell.split(":")) for cell in cells):
                topics[topic, int(name[1:])] += count
        yield sweeps, seconds, topics
        source = ["--input-model", "model", "--optimize-burn-in", 0]
