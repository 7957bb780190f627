"""Topic models beside tomotopy, BigARTM, scikit-learn and gensim, on the same counts and threads.

python benchmarks/topics.py DATA [--corpus NAME]... [--keep-peers]

The peers are installed into an environment of their own on the first run. Figures are kept in
build/benchmarks, so corpora can be run one at a time; their rows in docs/speed.md are rewritten,
and docs/speed.svg once all are there. It needs matplotlib, and about 20 minutes.
"""

import argparse
import json
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import Any

from harness import HERE, RESULTS, THREADS, best_time, corpus_files, hardware, run

NAMES = ("20 Newsgroups", "ACL abstracts", "UN debates")
N_TOPICS = 100
SWEEPS = 500
# The other peers stop after this many seconds: by then they are far behind, not converged.
SECONDS = {
    "tomotopy": 10**6,
    "bigartm10": 30,
    "bigartm10 cheapest": 15,
    "scikit-learn": 30,
    "gensim": 30,
}


def peer_python(given: Path | None) -> Path:
    if given:
        return given
    folder = HERE.parent / ".venv-peers"
    if not folder.exists():
        venv.create(folder, with_pip=True)
    run([folder / "bin/python", "-m", "pip", "install", "-r", HERE / "peer-requirements.txt"])
    return folder / "bin/python"


def time_command(files: list[Path]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--topics", N_TOPICS, "--threads", THREADS, "--output", Path(folder, "model")]
        done = run([sys.executable, "-m", "plsasim", "fit", *files, *options])
    return {"seconds": done.seconds, "megabytes": done.peak_megabytes}


def run_peers(python: Path, split: Any) -> dict[str, list[dict[str, Any]]]:
    import numpy as np
    from scipy.sparse import save_npz
    from topic_scores import score_topics

    curves = {}
    with tempfile.TemporaryDirectory() as folder:
        save_npz(Path(folder, "train.npz"), split.train, compressed=False)
        for peer, seconds in SECONDS.items():
            settings = [peer, N_TOPICS, THREADS, 0, SWEEPS, seconds]
            done = run([python, "-W", "ignore", HERE / "topic_peers.py", *settings], cwd=folder)
            curves[peer] = [
                point | score_topics(np.load(Path(folder, point["file"])), split)
                for point in map(json.loads, done.output.splitlines())
            ]
    return curves


def run_ours(split: Any) -> dict[str, Any]:
    from topic_scores import score_topics

    import plsasim as ps

    def fit(**options: Any) -> dict[str, Any]:
        model = ps.TopicModel(N_TOPICS, phrases=None, n_threads=THREADS, verbose=False, **options)
        start = time.perf_counter()
        model.fit(split.train)
        seconds = time.perf_counter() - start
        return {"passes": model.n_iter_, "seconds": seconds} | score_topics(
            model.components_, split
        )

    def plsa_seconds(n: int) -> float:
        model = ps.TopicModel(N_TOPICS, algorithm="plsa", max_iter=n, tol=0, n_threads=THREADS)
        return best_time(lambda: model.set_params(verbose=False).fit(split.train), repeats=3)

    curve = [fit(max_iter=n, tol=0) for n in (2, 4, 7, 10, 15, 20, 30, 50)]
    return {
        "curve": curve,
        "default": fit(),
        "plsa_iteration": (plsa_seconds(45) - plsa_seconds(5)) / 40,
    }


def sim_gain(corpus: Any) -> dict[str, dict[str, float]]:
    """In-corpus coherence of the raw top ten terms, for PLSA and PLSA-SIM."""
    import plsasim as ps

    scores = {}
    for name, phrases in {"PLSA": None, "PLSA-SIM": "sim"}.items():
        model = ps.TopicModel(N_TOPICS, algorithm="plsa", phrases=phrases, verbose=False).fit(
            corpus
        )
        scores[name] = {
            measure: float(ps.coherence(model, corpus, measure, distinct=False).mean())
            for measure in ("tc_pmi", "tc_pmi_nsim")
        }
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("--corpus", action="append", choices=NAMES)
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has the peers")
    parser.add_argument("--keep-peers", action="store_true", help="reuse the peers' last figures")
    arguments = parser.parse_args()
    files = {name: corpus_files(arguments.data, name) for name in arguments.corpus or NAMES}
    python = peer_python(arguments.peer_python)
    # Before the heavy imports, which would count towards the commands' memory.
    commands = {name: time_command(paths) for name, paths in files.items()}

    from topic_results import plot, write_results
    from topic_scores import split_counts

    import plsasim as ps

    RESULTS.mkdir(parents=True, exist_ok=True)
    saved = {name: RESULTS / f"topics {name}.json" for name in NAMES}
    for name, paths in files.items():
        corpus = ps.Corpus.read(paths)
        split = split_counts(corpus)
        if arguments.keep_peers and saved[name].exists():
            peers = json.loads(saved[name].read_bytes())["peers"]
        else:
            peers = run_peers(python, split)
        result = {
            "hardware": hardware(),
            "size": [*split.train.shape, split.train.nnz, int(split.train.sum())],
            "command": commands[name],
            "peers": peers,
            "ours": run_ours(split),
            "sim": sim_gain(corpus),
        }
        saved[name].write_text(json.dumps(result), encoding="utf-8")
    results = {n: json.loads(p.read_bytes()) for n, p in saved.items() if p.exists()}
    write_results(results)
    if len(results) == len(NAMES):
        plot(results)


if __name__ == "__main__":
    main()
