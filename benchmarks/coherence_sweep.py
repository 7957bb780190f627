"""How well `choose_n_topics` recovers a planted number of topics, and what it says of real text.

python benchmarks/coherence_sweep.py DATA [--real "UN debates" ...]
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import CORPORA, THREADS, corpus_files, hardware, markdown_table, update_section
from topic_scores import kernel_layout

import plsasim as ps
from plsasim.topics.results.sampling import Sample, draw_documents
from plsasim.topics.results.topics import Topics

# Topics, documents, tokens in each, the documents' prior.
RANDOM = [
    (5, 100, 50, 0.1), (5, 500, 100, 0.5), (8, 200, 80, 0.1), (10, 1000, 20, 0.1),
    (12, 1000, 200, 1.0), (20, 300, 60, 0.1), (25, 2000, 40, 0.05), (40, 1500, 100, 0.1),
    (50, 2000, 80, 0.05),
]  # fmt: skip
FITTED = [(5, 300, 100, 0.1), (12, 1000, 100, 0.2), (24, 3000, 50, 0.05), (50, 4000, 100, 0.05)]
N_WORDS = 1000


def samples(data: Path, seed: int) -> Iterator[tuple[str, tuple[int, int, int, float], Sample]]:
    rng = np.random.default_rng(seed)
    words = [f"w{number}" for number in range(N_WORDS)]
    for n_topics, *shape in RANDOM:
        phi = kernel_layout(rng.dirichlet(np.full(N_WORDS, 0.05), n_topics))
        topics = Topics(phi, np.full(n_topics, 1 / n_topics), words, words, np.ones(N_WORDS))
        yield "random", (n_topics, *shape), draw_documents(topics, *shape, seed)
    corpus = ps.Corpus.read(corpus_files(data, "ACL abstracts"), n_threads=THREADS)
    for setting in FITTED:
        n_topics, n_documents, length, alpha = setting
        model = ps.TopicModel(n_topics, n_threads=THREADS).fit(corpus)
        yield "ACL", setting, model.sample(n_documents, length, alpha=alpha, random_state=seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--real", choices=CORPORA, nargs="+", help="sweep these corpora instead")
    options = parser.parse_args()
    model = ps.TopicModel(n_threads=THREADS)
    print(hardware(), end="\n\n")
    if options.real:
        for name in options.real:
            corpus = ps.Corpus.read(corpus_files(options.data, name), n_threads=THREADS)
            start = time.perf_counter()
            sweep = ps.choose_n_topics(corpus, model=model)
            print(f"{name}, {time.perf_counter() - start:.0f} s\n{sweep}\n", flush=True)
        return
    rows = []
    for source, setting, sample in samples(options.data, options.seed):
        found = ps.choose_n_topics(sample.token_lists(), model=model).n_topics
        rows.append([source, *setting[1:], setting[0], found])
    header = ["Topics", "Documents", "Length", "alpha", "Planted", "Recommended"]
    update_section("benchmarks/evaluation.md", "sweep", markdown_table(header, rows))


if __name__ == "__main__":
    main()
