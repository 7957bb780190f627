"""Topic models beside tomotopy, topica, MALLET and others, on the same counts and threads.

python benchmarks/topics.py DATA [PART]... [--peer-python P] [--bertopic-python P] [--mallet FOLDER]

It rewrites the tables in docs/benchmarks/topics.md. The peers take about two hours; delete
build/benchmarks/topics to run them again. A row that a run leaves out stays as it is.
"""

import argparse
import os
import sys
import tempfile
import time
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from harness import (
    CORPORA,
    RESULTS,
    THREADS,
    corpus_files,
    hardware,
    merged_table,
    run,
    update_section,
)
from peer_fits import Fit, bertopic_fits, mallet_seconds, peer_fits, peer_python
from scipy.sparse import csr_matrix, save_npz
from sklearn.metrics import normalized_mutual_info_score
from topic_scores import Split, score_topics, split_counts, top_columns, top_topics

import plsasim as ps

PAGE = "benchmarks/topics.md"
SIZES, SEEDS = (20, 100), range(3)
OTHERS = {"bigartm10": "BigARTM", "scikit-learn": "scikit-learn", "gensim": "gensim"}
CHOICES = {
    "PLSA, SIM": {"algorithm": "plsa"},
    "LDA, plain phrases": {"phrases": "plain"},
    "LDA, ITER": {"phrases": "iter"},
    "**LDA, SIM**": {},
}
TIMED_WITH_AVX2 = """
import sys, timeit, plsasim, scipy.sparse
counts, model = scipy.sparse.load_npz(sys.argv[1]), plsasim.TopicModel(int(sys.argv[2]))
model.set_params(effort=sys.argv[3], phrases=None, n_threads=int(sys.argv[4]))
print(min(timeit.repeat(lambda: model.fit(counts), number=1, repeat=3)))
"""


def our_fits(counts: csr_matrix, n_topics: int, **options: Any) -> list[Fit]:
    fits = []
    for seed in SEEDS:
        model = ps.TopicModel(n_topics, phrases=None, n_threads=THREADS, random_state=seed)
        start = time.perf_counter()
        model.set_params(verbose=False, **options).fit(counts)
        seconds = time.perf_counter() - start
        fits.append(Fit(model.components_, seconds, model.n_iter_))
    return fits


def summary(fits: list[Fit], split: Split) -> dict[str, float]:
    scores = [score_topics(fit.topics, split) for fit in fits]
    lists = [top_columns(fit.topics, 10).astype(str).tolist() for fit in fits]
    agreements = [ps.agreement(*pair).mean() for pair in combinations(lists, 2)]
    return {name: np.mean([score[name] for score in scores]) for name in scores[0]} | {
        "stability": np.mean(agreements or [np.nan]),
        "seconds": min(fit.seconds for fit in fits),
    }


def cells(name: str, form: str, *summaries: dict[str, float]) -> str:
    return " / ".join(f"{each[name]:{form}}" for each in summaries).replace("nan", "none")


def write(name: str, header: list[str], row: list[Any], n_keys: int = 2) -> None:
    """A row at a time, so that a long run that is stopped keeps what it has measured."""
    update_section(PAGE, name, merged_table(PAGE, name, header, [row], n_keys))


class Comparison:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.python = arguments, cache(partial(peer_python, arguments.peer_python))
        self.prepared = cache(self._prepare)

    def _prepare(self, name: str) -> tuple[ps.Corpus, Split, Path]:
        corpus = ps.Corpus.read(corpus_files(self.arguments.data, name), keep_text=True)
        split, home = split_counts(corpus), RESULTS / "topics" / name
        home.mkdir(parents=True, exist_ok=True)
        save_npz(home / "train.npz", split.train, compressed=False)
        return corpus[split.train_rows], split, home

    def tomotopy(self, home: Path, n_topics: int, sweeps: int) -> list[Fit]:
        runs = (peer_fits(self.python(), home, "tomotopy", n_topics, s, 500, 1000) for s in SEEDS)
        return [fit for fits in runs for fit in fits if fit.passes == sweeps]

    def with_avx2(self, home: Path, n_topics: int, effort: str) -> float:
        """In a process of its own, as the instruction set is chosen on import."""
        command = [sys.executable, "-c", TIMED_WITH_AVX2, home / "train.npz", n_topics, effort]
        return float(run([*command, THREADS], env=os.environ | {"PLSASIM_SIMD": "avx2"}).output)

    def default(self) -> None:
        update_section(PAGE, "hardware", f"Hardware: {hardware()}.")
        for name, n in ((name, n) for name in CORPORA for n in SIZES):
            _, split, home = self.prepared(name)
            tomotopy = summary(self.tomotopy(home, n, 1000), split)
            topica = summary(peer_fits(self.python(), home, "topica", n, 0, 500), split)
            own, plain = (summary(our_fits(split.train, n, contrast=c), split) for c in (None, 0))
            times = own["seconds"], self.with_avx2(home, n, "balanced")
            ratios = (
                f"{peer:.0f} s: **{peer / times[0]:.0f}x** ({peer / times[1]:.0f}x)"
                for peer in (tomotopy["seconds"], topica["seconds"])
            )
            header = ["", "Topics", "plsasim", "tomotopy, 1000 sweeps", "topica, 500"]
            write("speed", header, [name, n, "{:.2f} s ({:.2f})".format(*times), *ratios])
            forms = {"perplexity": ".0f", "npmi": ".3f", "diversity": ".2f"}
            scores = [cells(*form, own, tomotopy, topica) for form in forms.items()]
            stability = cells("stability", ".2f", own, tomotopy)
            header = ["Perplexity", "NPMI", "Diversity", "Stability", "NPMI, no contrast"]
            row = [name, n, *scores, stability, f"{plain['npmi']:.3f}"]
            write("quality", ["", "Topics", *header], row)

    def efforts(self) -> None:
        for name, n in ((name, n) for name in CORPORA for n in SIZES):
            _, split, home = self.prepared(name)
            peer = summary(self.tomotopy(home, n, 500), split)
            goal, best, mallet = peer["perplexity"], peer["seconds"], "not run"
            if folder := self.arguments.mallet:
                seconds = mallet_seconds(folder, home, split, n, goal, best)
                best, mallet = min(best, seconds), f"{seconds:.0f} s".replace("inf s", "slower")
            fast, thorough = (
                summary(our_fits(split.train, n, effort=e), split) for e in ("fast", "thorough")
            )
            own = fast["seconds"], self.with_avx2(home, n, "fast")
            times = f"{peer['seconds']:.0f} s", mallet, f"{own[0]:.2f} s"
            sooner = f"**{best / own[0]:.0f}x** ({best / own[1]:.0f}x)"
            header = ["Perplexity, ours / goal", "tomotopy", "MALLET", "plsasim", "Sooner"]
            row = [name, n, cells("perplexity", ".0f", fast, peer), *times, sooner]
            write("fast", ["", "Topics", *header], row)
            forms = {"seconds": ".1f", "perplexity": ".0f", "npmi": ".3f", "stability": ".2f"}
            row = [name, n, *(cells(*form, thorough) for form in forms.items())]
            write("thorough", ["", "Topics", "Seconds", "Perplexity", "NPMI", "Stability"], row)

    def newsgroups(self) -> None:
        corpus, split, home = self.prepared("20 Newsgroups")
        header = ["Topics", "Model", "Seconds", "Perplexity", "NPMI", "Diversity", "NMI"]
        for n in SIZES:
            fits = {"plsasim": our_fits(split.train, n), "tomotopy": self.tomotopy(home, n, 1000)}
            for peer, label in OTHERS.items():
                fits[label] = peer_fits(self.python(), home, peer, n, 0, 1, 1000, seconds=30)[-1:]
            if python := self.arguments.bertopic_python:
                fits["BERTopic"] = bertopic_fits(python, home, corpus.columns["text"], n)
            for model, own in fits.items():
                scores, nmis = summary(own, split), []
                for fit in own:
                    tops = top_topics(fit.topics, split.train) if fit.tops is None else fit.tops
                    nmis.append(normalized_mutual_info_score(corpus.columns["label"], tops))
                perplexity = f"{scores['perplexity']:.0f}" * (model != "BERTopic")
                rest = f"{scores['npmi']:.3f}", f"{scores['diversity']:.2f}", f"{np.mean(nmis):.3f}"
                row = [n, model, f"{scores['seconds']:.1f}", perplexity, *rest]
                write("newsgroups", header, row)

    def phrases(self) -> None:
        """Trained on most of the training documents, and scored on the rest of them."""
        header = ["Phrases in the lists", "TC-PMI-nSIM", "Diversity", "NMI", "Perplexity"]
        for name in (name for name in CORPORA if name != "UN debates"):  # its labels are countries
            corpus = self.prepared(name)[0]
            train, rest = corpus[: len(corpus) * 7 // 9], corpus[len(corpus) * 7 // 9 :]
            for choice, options in CHOICES.items():
                model = ps.TopicModel(20, verbose=False, **options).fit(train)
                share = np.mean([" " in term for terms in model.top_terms() for term in terms])
                nmi = normalized_mutual_info_score(rest.columns["label"], model.predict(rest))
                coherence = ps.coherence(model, train, "tc_pmi_nsim").mean()
                perplexity = f"{model.perplexity(rest):.0f}" * (model.phrases != "iter")
                scores = f"{share:.0%}", f"{coherence:.1f}", f"{ps.diversity(model):.2f}"
                row = [name, choice, *scores, f"{nmi:.3f}", perplexity]
                write("phrases", ["", "Model", *header], row)

    def command(self) -> None:
        for name in CORPORA:
            with tempfile.TemporaryDirectory() as folder:
                files = corpus_files(self.arguments.data, name)
                options = ["--topics", 100, "--threads", THREADS, "--output", Path(folder, "model")]
                done = run([sys.executable, "-m", "plsasim", "fit", *files, *options])
            row = [name, f"{done.seconds:.1f} s", f"{done.peak_megabytes:.0f} MB"]
            write("command", ["", "`plsasim fit`", "Peak memory"], row, 1)


def main() -> None:
    parts = ["command", "default", "efforts", "newsgroups", "phrases"]  # the first while small
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has the peers")
    parser.add_argument("--bertopic-python", type=Path, help="an interpreter that has bertopic")
    parser.add_argument("--mallet", type=Path, help="the folder that has MALLET's dist folder")
    comparison = Comparison(arguments := parser.parse_args())
    for part in arguments.parts or parts:
        getattr(comparison, part)()


if __name__ == "__main__":
    main()
