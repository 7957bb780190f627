"""Queries and vector files, against gensim. Rewrites the tables in docs/benchmarks/vectors.md.

python benchmarks/vector_queries.py DATA [queries] [files] [scores]
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from harness import (
    THREADS,
    best_time,
    corpus_files,
    hardware,
    markdown_table,
    parse_parts,
    update_section,
)
from threadpoolctl import threadpool_limits

import plsasim as ps

PAGE = "benchmarks/vectors.md"
HEADER = "gensim", "plsasim", "Times faster"


def random_models(n_words: int, dim: int) -> tuple[ps.WordVectors, KeyedVectors]:
    """Random directions are the hard case for a search: the best rows hardly stand out."""
    rows = np.random.default_rng(0).standard_normal((n_words, dim), np.float32) / 4
    ours = ps.WordVectors.from_arrays([f"word{i}" for i in range(n_words)], rows)
    return ours.set_params(n_threads=THREADS), to_gensim(ours)


def to_gensim(ours: ps.WordVectors) -> KeyedVectors:
    theirs = KeyedVectors(ours.dim)
    theirs.add_vectors(ours.words_, ours.vectors_)
    theirs.expandos["count"] = np.arange(len(ours), 0, -1)
    return theirs


def cells(theirs: float, ours: float, unit: str = "s") -> list[str]:
    scale = {"s": 1, "ms": 1e3}[unit]
    return [f"{theirs * scale:.3g} {unit}", f"{ours * scale:.3g} {unit}", f"{theirs / ours:.1f}"]


def time_each(work: Callable[[str], Any], words: list[str]) -> float:
    time.sleep(0.3)  # the other program's threads spin for a while after their work
    return best_time(lambda: list(map(work, words)), 3) / len(words)


def queries() -> Iterator[list[str]]:
    for n_words, dim in (30_000, 100), (400_000, 100), (400_000, 300):
        ours, theirs = random_models(n_words, dim)
        size, words = f"{n_words:,} x {dim}", ours.words_[:1000]
        first = [best_time(partial(model.most_similar, words[0])) for model in (theirs, ours)]
        peer, alone = (time_each(model.most_similar, words[:40]) for model in (theirs, ours))
        batched = best_time(partial(ours.neighbours, words), 2) / len(words)
        yield [size, "the first query", *cells(*first, "ms")]
        yield [size, "each later query", *cells(peer, alone, "ms")]
        yield [size, "each of 1,000 at once", *cells(peer, batched, "ms")]


def files() -> Iterator[list[str]]:
    for n_words, dim in (100_000, 100), (50_000, 300):
        ours, theirs = random_models(n_words, dim)
        for kind, binary in ("text", False), ("binary", True):
            with tempfile.TemporaryDirectory() as folder:
                path, repeats = Path(folder, "vectors"), 3 if binary else 1
                steps = {
                    "write": (
                        partial(save_to_disk, theirs, path, binary),
                        partial(ours.export, Path(folder, "ours"), binary=binary),
                    ),
                    "read": (
                        partial(KeyedVectors.load_word2vec_format, path, binary=binary),
                        lambda path=path: "word0" in ps.WordVectors.read(path),
                    ),
                }
                for step, (peer, own) in steps.items():
                    times = best_time(peer, repeats), best_time(own, 3)
                    yield [f"{n_words:,} x {dim}", f"{step} {kind}", *cells(*times)]


def save_to_disk(vectors: KeyedVectors, path: Path, binary: bool) -> None:
    """With the wait for the disk that `export` includes."""
    vectors.save_word2vec_format(path, binary=binary)
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def scores(data: Path) -> Iterator[list[str]]:
    corpus = ps.Corpus.read(corpus_files(data, "20 Newsgroups"), language="en")
    ours = ps.WordVectors(n_threads=THREADS).fit(corpus)
    theirs = to_gensim(ours)
    for name in "wordsim353.tsv", "simlex999.txt":
        peer, own = theirs.evaluate_word_pairs(data / name), ours.evaluate_similarity(data / name)
        yield [name, f"{own.coverage:.0%}", f"{peer[1][0]:.4f}", f"{own.spearman:.4f}", ""]
    path, found = data / "questions-words.txt", []
    peer_time = best_time(lambda: found.append(theirs.evaluate_word_analogies(path)[0]))
    own_time = best_time(lambda: found.append(ours.evaluate_analogies(path)))
    yield [
        path.name,
        f"{found[1].coverage:.0%}",
        f"{found[0]:.4f} in {peer_time:.2f} s",
        f"{found[1].accuracy:.4f} in {own_time:.2f} s",
        f"{peer_time / own_time:.1f}",
    ]


def main() -> None:
    titles = {
        "queries": ("Vectors", "Ten neighbours"),
        "files": ("Vectors", "word2vec file"),
        "scores": ("Test", "Coverage"),
    }
    data, names = parse_parts(__doc__, titles)
    parts = {"queries": queries, "files": files, "scores": partial(scores, data)}
    with threadpool_limits(THREADS):
        for name in names:
            table = markdown_table([*titles[name], *HEADER], parts[name]())
            update_section(PAGE, name, table)
    update_section(PAGE, "hardware", f"Measured on {hardware()}.")


if __name__ == "__main__":
    main()
