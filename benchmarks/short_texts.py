"""Topics of short texts, beside BERTopic and GSDMM.

python benchmarks/short_texts.py DATA [PART]...

It rewrites the tables in docs/benchmarks/short-texts.md. BERTOPIC_PYTHON names a Python that has
bertopic and topica. They take a quarter of an hour; delete build/benchmarks/short to run them anew.
"""

import json
import os
import sys
import tempfile
import time
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import (
    HERE,
    RESULTS,
    THREADS,
    best_time,
    hardware,
    markdown_table,
    parse_parts,
    read_json_lines,
    run,
    update_section,
)
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import plsasim as ps

PAGE, FOLDER, SEEDS = "benchmarks/short-texts.md", RESULTS / "short", range(3)
ENGLISH = (
    "banking77", "stackoverflow_titles", "search_snippets", "ag_news", "trec_tweets", "bill_titles"
)  # fmt: skip
RUSSIAN = "ru_intents", "sib200 ru"
FEWER = "stackoverflow_titles 5000"
OTHER_LANGUAGES = "sib200 de", "sib200 es", "sib200 uk", "sib200 ar", "sib200 ja", "zh_headlines"
PEERS = "k-means", "HDBSCAN", "GSDMM"
COLD = "import sys, plsasim; plsasim.load(sys.argv[1]).transform(['My card has not arrived.'])"


class Labelled(NamedTuple):
    texts: list[str]
    labels: list[str]

    @property
    def n_topics(self) -> int:
        return len(set(self.labels))


@cache
def read_set(data: Path, name: str) -> Labelled:
    """A file's name may be followed by a language, or by a number of texts to draw."""
    file, _, choice = name.partition(" ")
    rows = list(read_json_lines(data / f"{file}.jsonl.xz"))
    if choice.isdecimal():
        rows = [rows[i] for i in np.random.default_rng(0).permutation(len(rows))[: int(choice)]]
    elif choice:
        rows = [row for row in rows if row["language"] == choice]
    return Labelled([row["text"] for row in rows], [str(row["label"]) for row in rows])


def peers(data: Path) -> dict[str, Any]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    paths = {name: FOLDER / f"{name}.json" for name in (*ENGLISH, *RUSSIAN, FEWER)}
    new = {name: path for name, path in paths.items() if not path.with_suffix(".npz").exists()}
    for name, path in new.items():
        own = read_set(data, name)
        job = {
            "texts": own.texts,
            "terms": [terms or ["-"] for terms in ps.Corpus.from_texts(own.texts)],
            "n_topics": own.n_topics,
            "language": "ru" if name in RUSSIAN else "en",
        }
        path.write_text(json.dumps(job), encoding="utf-8")
    if new:
        python = os.environ.get("BERTOPIC_PYTHON", sys.executable)
        run([python, HERE / "short_text_peers.py", THREADS, len(SEEDS), *new.values()])
    return {name: np.load(path.with_suffix(".npz")) for name, path in paths.items()}


def grouped(corpus: ps.Corpus, n_topics: int, embeddings: Any = None, **options: Any) -> list[Any]:
    """For each seed, the largest share of each document."""
    models = (ps.TopicModel(n_topics, random_state=s, verbose=False, **options) for s in SEEDS)
    return [model.fit_transform(corpus, embeddings=embeddings).argmax(axis=1) for model in models]


def nmi(labels: list[str], groupings: Any) -> float:
    return 100 * np.mean([normalized_mutual_info_score(labels, own) for own in groupings])


def staying(first: np.ndarray, second: np.ndarray) -> float:
    """The percentage of documents that keep their topic, once the topics are matched."""
    table = contingency_matrix(first, second)
    return 100 * table[linear_sum_assignment(-table)].sum() / len(first)


def write(name: str, header: list[str], rows: list[list[Any]], note: str = "") -> None:
    cells = [[f"{cell:.1f}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    update_section(PAGE, name, f"{markdown_table(header, cells)}\n\n{note}".strip())


def quality(data: Path) -> None:
    rows, theirs = [], peers(data)
    for name in (*ENGLISH, *RUSSIAN):
        own, peer = read_set(data, name), theirs[name]
        fits = partial(grouped, ps.Corpus.from_texts(own.texts), own.n_topics)
        groupings = fits(), fits(peer["embeddings"]), fits(algorithm="lda"), *map(peer.get, PEERS)
        scores = [nmi(own.labels, each) for each in groupings]
        stable = np.mean([staying(*pair) for pair in combinations(groupings[0], 2)])
        rows.append([name, *scores[:3], max(scores[3:5]), *scores[3:], stable])
    means = np.mean([row[1:] for row in rows[: len(ENGLISH)]], axis=0).tolist()
    rows.insert(len(ENGLISH), ["**Mean of those six**", *means])
    header = ["Set", "**Default**", "With the peer's vectors", "LDA", "**BERTopic's better**"]
    write("quality", [*header, *PEERS, "Same topic, %"], rows)


def from_raw_text(own: Labelled) -> None:
    ps.TopicModel(own.n_topics, n_threads=THREADS).fit(own.texts).top_terms()


def speed(data: Path) -> None:
    rows, theirs = [], peers(data)
    for name in ("stackoverflow_titles", FEWER, "banking77", "bill_titles", "ru_intents"):
        ours = best_time(partial(from_raw_text, own := read_set(data, name)), 4)
        *bertopic, gsdmm = (theirs[name][f"{peer} seconds"].min() for peer in PEERS)
        ratio = f"{min(bertopic) / ours:.0f}x"
        rows.append([name, f"{len(own.texts):,}", f"{ours:.2f}", min(bertopic), ratio, gsdmm])
    header = ["Set", "Texts", "plsasim, s", "BERTopic, s", "Sooner by", "GSDMM, s"]
    write("speed", header, rows, f"{hardware()}.")


def scale(data: Path) -> None:
    """Each text is the start of one real text and the end of another with the same label."""
    by_label: dict[tuple[str, str], list[list[str]]] = {}
    for name in "banking77", "stackoverflow_titles":
        for text, label in zip(*read_set(data, name), strict=True):
            by_label.setdefault((name, label), []).append(text.split())
    rng, groups, rows = np.random.default_rng(0), list(by_label.values()), []
    with tempfile.TemporaryDirectory() as folder:
        texts, model = Path(folder, "texts.txt"), Path(folder, "model")
        for size, options in (20_000, []), (10**5, []), (10**6, []), (3 * 10**6, ["--memory=1GB"]):
            with texts.open("w", encoding="utf-8") as file:
                for group, *picks in rng.integers(2**31, size=(size, 3)):
                    own = groups[group % len(groups)]
                    a, b = (own[i % len(own)] for i in picks)
                    file.write(" ".join(a[: len(a) // 2 + 1] + b[len(b) // 2 :]) + "\n")
            command = "plsasim", "fit", texts, "-t", len(groups), "-o", model, "--threads", THREADS
            seconds, peak, _ = run([sys.executable, "-m", *command, *options])
            rows.append([f"{size:,}", " ".join(options), seconds, round(peak)])
    write("scale", ["Texts", "Options", "Seconds", "Peak memory, MB"], rows)


def serving(data: Path) -> None:
    own = read_set(data, "banking77")
    model, times = ps.TopicModel(own.n_topics).fit(own.texts[:10_003]), []
    for text in own.texts[10_003:]:
        start = time.perf_counter()
        model.transform([text])
        times.append(1000 * (time.perf_counter() - start))
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model"))
        # pip compiles what it installs, so Python may cache its bytecode here too.
        cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        cold = min(run([sys.executable, "-c", COLD, path], env=cached).seconds for _ in range(8))
        row = [*np.percentile(times, [50, 99]), cold, path.stat().st_size / 1e6]
    header = ["One text, median ms", "99th percentile", "Cold start, s", "File, MB"]
    write("serving", header, [[f"{cell:.2f}" for cell in row]])


def lengths(data: Path) -> None:
    rows, rng = [], np.random.default_rng(0)
    for name, n_topics in ("20newsgroups 6000", 20), ("ru_news 3000", 20):
        texts, labels = read_set(data, name)
        for limits in [20], [50], [100], [200], [8, 8, 15, 400, 400]:
            cut = [" ".join(text.split()[: rng.choice(limits)]) for text in texts]
            corpus, algorithms = ps.Corpus.from_texts(cut), ("semantic", "lda")
            scores = [nmi(labels, grouped(corpus, n_topics, algorithm=a)) for a in algorithms]
            chosen = ps.TopicModel(n_topics, verbose=False).fit(corpus).plan_.algorithm
            words = " or ".join(map(str, dict.fromkeys(limits)))
            rows.append([name.split()[0], words, corpus.lengths().mean(), *scores, chosen])
    write("lengths", ["Set", "First words", "Mean terms", "Semantic", "LDA", "Default"], rows)


def languages(data: Path) -> None:
    rows = []
    for name in OTHER_LANGUAGES:
        own = read_set(data, name)
        fits = partial(grouped, ps.Corpus.from_texts(own.texts), own.n_topics)
        rows.append([name, *(nmi(own.labels, fits(algorithm=a)) for a in ("semantic", "lda"))])
    write("languages", ["Set", "Semantic", "LDA"], rows)


# Scale comes first, since a child's peak memory includes this process's.
PARTS = {part.__name__: part for part in (scale, quality, speed, serving, lengths, languages)}

if __name__ == "__main__":
    folder, parts = parse_parts(__doc__, PARTS)
    for part in parts:
        PARTS[part](folder)
