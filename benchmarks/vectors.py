"""Word vectors against gensim and fastText: time, peak memory and quality.

    python benchmarks/vectors.py DATA [--only PATTERN ...] [--tables]

Each run is kept in build/benchmarks/vectors, and made only if it is missing there. `--only` picks
runs by name, as in "plsasim-news-*"; `--tables` makes none. In docs/benchmarks/vectors.md, the rows
that have such runs are rewritten, and the others stay.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from harness import (
    HERE,
    RESULTS,
    THREADS,
    corpus_files,
    hardware,
    merged_table,
    run,
    update_section,
)

PAGE = "benchmarks/vectors.md"
CACHE = RESULTS / "vectors"
CORPORA = {"news": "20 Newsgroups", "un": "UN debates", "quarter": "UN debates, every 4th"}
METHODS = {"skipgram": "skip-gram", "cbow": "CBOW", "fasttext": "subword", "glove": "GloVe"}
SCORES = ("WordSim", "SimLex", "Analogy")
SEEDS = (1, 2, 3)


class Case(NamedTuple):
    corpus: str
    method: str
    dim: int
    epochs: int
    loss: str = "negative"

    @property
    def peers(self) -> list[str]:
        return {"fasttext": ["gensim", "fastText"], "glove": []}.get(self.method, ["gensim"])

    def path(self, library: str, seed: int) -> Path:
        parts = library, self.corpus, self.method, self.loss, self.dim, self.epochs, seed
        return CACHE / ("-".join(map(str, parts)) + ".json")

    def results(self, library: str) -> list[dict[str, float]]:
        paths = [self.path(library, seed) for seed in SEEDS]
        return [json.loads(path.read_text(encoding="utf-8")) for path in paths if path.exists()]

    def cells(self) -> list[Any]:
        method = METHODS[self.method] + ", hierarchical" * (self.loss == "hierarchical")
        return [CORPORA[self.corpus], method, self.dim, self.epochs]


PLAIN = ("skipgram", "cbow")
# The cases whose quality is compared, with each seed.
SCORED = [
    *(Case("news", method, 100, 5) for method in METHODS),
    *(Case("un", method, 100, 1) for method in PLAIN),
    Case("un", "cbow", 100, 5),
    Case("news", "skipgram", 100, 1, "hierarchical"),
    Case("news", "cbow", 100, 5, "hierarchical"),
]
CASES = [
    *SCORED,
    Case("news", "fasttext", 100, 1),
    *(Case("news", method, 400, 5) for method in PLAIN),
    *(Case("news", method, 400, 1) for method in (*PLAIN, "fasttext")),
    Case("quarter", "fasttext", 100, 1),
    *(Case("quarter", method, 400, 1) for method in (*PLAIN, "fasttext")),
    Case("un", "glove", 100, 5),
]
FROM_TEXT = [Case("news", "skipgram", 100, 5), Case("un", "skipgram", 100, 1)]


def prepare(data: Path, corpus_name: str) -> None:
    """Write the same words as a Corpus for us, and as one line a document for the peers."""
    import numpy as np

    import plsasim as ps
    from plsasim.vectors.vocabulary import spell

    if (CACHE / f"{corpus_name}.txt").exists():
        return
    if corpus_name == "quarter":
        prepare(data, "un")
        corpus = ps.load(CACHE / "un.corpus")[::4]
    else:
        corpus = ps.Corpus.read(corpus_files(data, CORPORA[corpus_name]), "text", language="en")
    corpus.save(CACHE / f"{corpus_name}.corpus")
    words = np.array(spell(corpus), object)
    with (CACHE / f"{corpus_name}.txt").open("w", encoding="utf-8") as file:
        for start, end in zip(corpus.offsets, corpus.offsets[1:], strict=False):
            print(" ".join(filter(None, words[corpus.tokens[start:end]])), file=file)


def score(data: Path, words: list[str], vectors: Path) -> dict[str, float]:
    """Spearman correlations and accuracy, worked out alike for every library."""
    import numpy as np
    from gensim.models import KeyedVectors

    rows = np.load(vectors)
    keyed = KeyedVectors(rows.shape[1])
    keyed.add_vectors(words, rows)
    return {
        "WordSim": keyed.evaluate_word_pairs(data / "wordsim353.tsv")[1][0],
        "SimLex": keyed.evaluate_word_pairs(data / "simlex999.txt")[1][0],
        "Analogy": analogy_accuracy(data / "questions-words.txt", keyed),
    }


def analogy_accuracy(path: Path, keyed: Any) -> float:
    """3CosAdd over the whole vocabulary, on the questions whose four words it has."""
    import numpy as np

    lines = map(str.split, path.read_text(encoding="utf-8").lower().splitlines())
    known = [line for line in lines if len(line) == 4 and all(word in keyed for word in line)]
    questions = np.array([list(map(keyed.get_index, line)) for line in known])
    units = keyed.get_normed_vectors()
    asked, places = np.unique(questions[:, :3], return_inverse=True)
    cosines, n_right = units[asked] @ units.T, 0
    for (a, b, c), question in zip(places.reshape(-1, 3), questions, strict=True):
        scores = cosines[b] - cosines[a] + cosines[c]
        scores[question[:3]] = -np.inf
        n_right += scores.argmax() == question[3]
    return n_right / len(questions)


def measure(data: Path, case: Case, library: str, seed: int, helper: ProcessPoolExecutor) -> None:
    """Heavy work goes to `helper`, because this process's memory counts into each run's peak."""
    path, text = case.path(library, seed), CACHE / f"{case.corpus}.txt"
    vectors = path.with_suffix(".npy")
    helper.submit(prepare, data, case.corpus).result()
    options = case.method, case.loss, case.dim, case.epochs, seed
    done = run([sys.executable, HERE / "vector_peers.py", library, text, *options, vectors])
    result = json.loads(done.output) | {"megabytes": done.peak_megabytes}
    words = result.pop("words")
    result |= helper.submit(score, data, words, vectors).result()
    vectors.unlink()
    path.write_text(json.dumps(result), encoding="utf-8")
    print(path.stem, *(f"{name} {value:.3f}" for name, value in result.items()), flush=True)


def measure_command(data: Path, case: Case, helper: ProcessPoolExecutor) -> None:
    """The whole of `plsasim vectors train` on the peers' text file."""
    path, text = case.path("command", SEEDS[0]), CACHE / f"{case.corpus}.txt"
    vectors = path.with_suffix(".plsasim")
    helper.submit(prepare, data, case.corpus).result()
    options = "--method", case.method, "--dim", case.dim, "--epochs", case.epochs, "-o", vectors
    command = sys.executable, "-m", "plsasim", "vectors", "train", text, "--threads", THREADS
    done = run([*command, *options])
    vectors.unlink()
    result = {"seconds": done.seconds, "megabytes": done.peak_megabytes}
    path.write_text(json.dumps(result), encoding="utf-8")


def command_rows() -> Iterator[list[Any]]:
    for case in FROM_TEXT:
        for ours, peer in zip(case.results("command"), case.results("gensim"), strict=False):
            peaks = (f"{result['megabytes']:.0f}" for result in (peer, ours))
            yield [*case.cells(), f"{ours['seconds']:.1f}", *peaks]


def speed_rows() -> Iterator[list[Any]]:
    for case in sorted(CASES, key=lambda case: (case.loss != "negative", case.method, case.corpus)):
        if not (ours := case.results("plsasim")):
            continue
        seconds = ours[0]["seconds"]
        for peer in case.peers:
            if theirs := case.results(peer):
                # A peer is not charged for time in which one of its threads was idle.
                best = min(result["cpu_seconds"] / THREADS for result in theirs)
                times = f"{best:.1f}", f"{seconds:.2f}", f"{best / seconds:.1f}"
                peaks = (f"{runs[0]['megabytes']:.0f}" for runs in (theirs, ours))
                yield [*case.cells(), peer, *times, *peaks]


def quality_rows() -> Iterator[list[Any]]:
    for case in CASES:
        for library in (*case.peers, "plsasim"):
            if results := case.results(library):
                scores = (f"{mean(result[name] for result in results):.3f}" for name in SCORES)
                yield [*case.cells(), library, len(results), *scores]


def write_tables() -> None:
    first = ["Corpus", "Method", "Dimensions", "Epochs"]
    speed = ["Peer", "Peer, s", "plsasim, s", "Times faster", "Peer, MB", "plsasim, MB"]
    table = merged_table(PAGE, "speed", first + speed, speed_rows(), len(first) + 1)
    update_section(PAGE, "speed", f"{table}\n\n{hardware()}.")
    header = [*first, "Command, s", "gensim, MB", "Command, MB"]
    table = merged_table(PAGE, "command", header, command_rows(), len(first))
    update_section(PAGE, "command", table)
    header = [*first, "Library", "Seeds", *SCORES]
    table = merged_table(PAGE, "quality", header, quality_rows(), len(first) + 1)
    update_section(PAGE, "quality", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", default=["*"])
    parser.add_argument("--tables", action="store_true")
    arguments = parser.parse_args()
    CACHE.mkdir(parents=True, exist_ok=True)

    def is_wanted(path: Path) -> bool:
        is_chosen = any(fnmatch(path.stem, pattern) for pattern in arguments.only)
        return is_chosen and not (arguments.tables or path.exists())

    with ProcessPoolExecutor(1) as helper:
        for case in CASES:
            for seed in SEEDS if case in SCORED else SEEDS[:1]:
                for library in (*case.peers, "plsasim"):
                    if is_wanted(case.path(library, seed)):
                        measure(arguments.data, case, library, seed, helper)
            if case in FROM_TEXT and is_wanted(case.path("command", SEEDS[0])):
                measure_command(arguments.data, case, helper)
    write_tables()


if __name__ == "__main__":
    main()
