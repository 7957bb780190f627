"""The comparison of Nokel and Loukachevitch (2015), on public corpora.

python benchmarks/nokel.py DATA RESULTS.jsonl [--corpus un] [--seconds N]

Each configuration adds a line to RESULTS, and a later run does only those that are missing.
Once a corpus is done at full size, its tables in docs/benchmarks/published-comparison.md are
rewritten.
"""

import argparse
import json
import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import THREADS, corpus_files, update_section
from nokel_tables import CORPORA, ROUNDS, STEMMERS, read_results, tables

import plsasim as ps

N_TOPICS = 100
REFERENCE_SHARE = 0.3
LDA_OPTIONS = {"effort": "thorough", "contrast": 0}
COHERENCES = ("tc_pmi", "tc_lcp", "tc_pmi_nsim")


class Parts(NamedTuple):
    train: ps.Corpus
    test: ps.Corpus
    reference: ps.Corpus
    words: ps.TopicModel  # fixes the vocabulary on which every model's word perplexity is scored


def configurations(language: str) -> Iterator[dict[str, Any]]:
    """The paper's headline rows come first, so that a short run is already of use."""
    others = [measure for measure in ps.MEASURES if measure not in ("tf", "mi")]
    for measures in (["tf", "mi"], others):
        for algorithm in ("plsa", "lda"):
            base = {"algorithm": algorithm}
            if measures is not others:
                yield base | {"phrases": None}
                for stemmer in STEMMERS[language]:
                    for n_rounds in ROUNDS[1:]:  # round 0 is the fit on words
                        yield base | {
                            "phrases": "iter",
                            "sim_stemmer": stemmer,
                            "n_rounds": n_rounds,
                        }
            for measure in measures:
                for phrases in ("plain", "sim"):
                    yield base | {"phrases": phrases, "measure": measure}


def read_parts(data: Path, corpus_name: str, n_documents: int | None) -> Parts:
    title, language = CORPORA[corpus_name]
    corpus = ps.Corpus.read(
        corpus_files(data, title), language=language, max_df=1.0, n_threads=THREADS
    )
    order = np.random.default_rng(0).permutation(len(corpus))[:n_documents]
    reference, rest = np.split(order, [round(REFERENCE_SHARE * len(order))])
    test, train = np.split(rest, [len(rest) // 10])
    parts = [corpus[np.sort(documents)] for documents in (train, test, reference)]
    return Parts(*parts, ps.TopicModel(1, phrases=None, max_iter=1).fit(parts[0]))


def measure_model(model: ps.TopicModel, parts: Parts) -> dict[str, Any]:
    figures = {
        "n_train": len(parts.train),
        "n_terms": len(model.terms_),
        "n_iter": model.n_iter_,
        "perplexity": model.perplexity(parts.test),
        "word_perplexity": ps.word_perplexity([parts.words, model], parts.test).perplexities[1],
        "top_phrases": sum(" " in t for row in model.top_terms(distinct=False) for t in row),
    }
    for prefix, corpus in ("", parts.train), ("unseen_", parts.reference):
        result = ps.coherence_table(model, corpus, COHERENCES, distinct=False, n_threads=THREADS)
        figures |= {prefix + name: float(scores.mean()) for name, scores in result.scores.items()}
        figures[prefix + "coverage"] = result.coverage
    return figures


def run(options: argparse.Namespace) -> bool:
    """Whether every configuration is now done."""
    deadline = time.monotonic() + options.seconds
    done = read_results(options.results) if options.results.exists() else []
    size = {"documents": options.documents, "topics": options.topics}
    if any(row["size"] != size for row in done):
        raise SystemExit(f"{options.results} was made with other --documents or --topics")
    for name in options.corpus or CORPORA:
        finished = [row["settings"] for row in done if row["corpus"] == name]
        pending = [s for s in configurations(CORPORA[name][1]) if s not in finished]
        parts = None
        for number, settings in enumerate(pending, 1):
            if (start := time.monotonic()) > deadline:
                return False
            parts = parts or read_parts(options.data, name, options.documents)
            model = ps.TopicModel(options.topics, n_threads=THREADS, verbose=False, **settings)
            model.set_params(as_published=True)
            model.set_params(**LDA_OPTIONS if model.algorithm == "lda" else {})
            figures = measure_model(model.fit(parts.train), parts)
            row = {"corpus": name, "size": size, "settings": settings, **figures}
            with options.results.open("a", encoding="utf-8") as file:
                file.write(json.dumps(row) + "\n")
            seconds = time.monotonic() - start
            print(f"{name} {number}/{len(pending)} {settings} {seconds:.1f} s", file=sys.stderr)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--corpus", choices=CORPORA, action="append", help="by default, all")
    parser.add_argument("--seconds", type=float, default=math.inf, help="start no fit after this")
    parser.add_argument("--documents", type=int, help="a random sample, for a quick trial")
    parser.add_argument("--topics", type=int, default=N_TOPICS)
    options = parser.parse_args()
    if not run(options):
        print("Out of time: run the same command again to go on.", file=sys.stderr)
        return
    texts = tables(read_results(options.results))
    for name in options.corpus or CORPORA:
        if options.documents or options.topics != N_TOPICS:
            print(texts[name], end="\n\n")
        else:
            update_section("benchmarks/published-comparison.md", name, texts[name])


if __name__ == "__main__":
    main()
