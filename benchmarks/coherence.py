"""Coherence beside gensim's: the largest difference, and the speed on the same cores.

python benchmarks/coherence.py DATA

Both libraries get the same token lists (the kept lemmas of 20 Newsgroups) and the same 100
topics. Our time includes reading those lists; gensim's leaves out building its dictionary.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from harness import THREADS, best_time, corpus_files, hardware, markdown_table, update_section

import plsasim as ps

GENSIM_NAMES = {"c_v": "c_v", "npmi": "c_npmi", "umass": "u_mass"}
TOLERANCE = 1e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--top", type=int, default=10, help="terms a topic")
    parser.add_argument("--documents", type=int, help="use only the first so many")
    options = parser.parse_args()
    texts = list(ps.Corpus.read(corpus_files(options.data, "20 Newsgroups")))[: options.documents]
    corpus = ps.Corpus.from_tokens(texts)
    model = ps.TopicModel(100, phrases=None, n_threads=THREADS).fit(corpus)
    topics = model.top_terms(options.top)
    dictionary = Dictionary(texts)
    bags = [dictionary.doc2bow(text) for text in texts]
    rows, differences = [], []
    for measure, name in GENSIM_NAMES.items():
        ours = partial(ps.coherence, topics, measure=measure, n_threads=THREADS)
        start = time.perf_counter()
        theirs = CoherenceModel(
            topics=topics,
            texts=texts,
            corpus=bags,
            dictionary=dictionary,
            coherence=name,
            topn=options.top,
            processes=THREADS,
        ).get_coherence_per_topic()
        peer = time.perf_counter() - start
        from_lists, from_corpus = (best_time(partial(ours, X), 3) for X in (texts, corpus))
        differences.append(np.abs(ours(corpus, gensim_windows=True) - theirs).max())
        exact = np.abs(ours(corpus) - theirs).max()
        times = [f"{peer:.1f}", f"{from_lists:.3f}", f"{peer / from_lists:.0f}x"]
        rows.append(
            [measure, *times, f"{from_corpus:.3f}", f"{differences[-1]:.0e}", f"{exact:.3f}"]
        )
    header = ["Measure", "gensim, s", "plsasim, s", "Faster", "From a `Corpus`, s"]
    table = markdown_table([*header, "Difference with `gensim_windows`", "Without"], rows)
    if options.documents or options.top != parser.get_default("top"):
        print(table)
    else:
        update_section("benchmarks/evaluation.md", "gensim", f"{table}\n\nHardware: {hardware()}.")
    if not np.max(differences) <= TOLERANCE:
        raise SystemExit(f"the scores differ from gensim's by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
