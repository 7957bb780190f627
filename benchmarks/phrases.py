"""Phrase mining against NLTK and gensim, and against publishers' tags.

python benchmarks/phrases.py DATA bigrams|apply|topmine|keywords [--corpus NAME] [--only REGEX]
"""

import argparse
import ctypes
import gc
import json
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from harness import (
    CORPORA,
    THREADS,
    best_time,
    corpus_files,
    hardware,
    markdown_table,
    merged_table,
    run,
    update_section,
)

import plsasim as ps
from plsasim.io.reading import read_documents
from plsasim.phrases.written import parse_phrases

PAGE = "benchmarks/phrases.md"
MIN_COUNT, TOP = 5, 1000
Work = Callable[[], Any]
Documents = Iterable[list[str]]


def token_lists(files: list[Path]) -> Documents:
    """The same lower-cased words for every program, with one string object a word."""
    texts = read_documents(files, text_column="text")
    return (list(map(sys.intern, re.findall(r"\w+", text.lower()))) for text in texts)


def rank(corpus: ps.Corpus | Documents) -> Any:
    return ps.collocations(corpus, "mi", TOP, MIN_COUNT, n_threads=THREADS)


def rank_encoded(documents: Documents) -> Work:
    corpus = ps.Corpus.from_tokens(documents)
    return lambda: rank(corpus)


def rank_tokens(documents: Documents) -> Work:
    return lambda: rank(documents)


def encode_and_rank(documents: Documents) -> Work:
    return lambda: rank(ps.Corpus.from_tokens(documents))


def rank_nltk(documents: Documents) -> Work:
    from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

    def work() -> Any:
        finder = BigramCollocationFinder.from_documents(documents)
        finder.apply_freq_filter(MIN_COUNT)
        return finder.nbest(BigramAssocMeasures.pmi, TOP)

    return work


def count_gensim(documents: Documents) -> Work:
    """Counting only: `export_phrases`, which scores, would add to gensim's time."""
    from gensim.models.phrases import Phrases

    return lambda: Phrases(documents, min_count=MIN_COUNT)


def apply_gensim(documents: Documents) -> Work:
    frozen = count_gensim(documents)().freeze()
    print(f"{len(frozen.phrasegrams):,} phrases", end="")
    return lambda: [frozen[document] for document in documents]


def applying(method: str, **options: Any) -> Callable[[Documents], list[Work]]:
    def prepare(documents: Documents) -> list[Work]:
        corpus = ps.Corpus.from_tokens(documents)
        phraser = ps.Phraser(method, n_threads=THREADS, **options).fit(corpus)
        phraser.transform([["word"]])  # builds the look-up tables, as gensim's freeze does
        print(f"{len(phraser.phrases_):,} phrases; token lists / a corpus", end="")
        return [lambda: phraser.transform(documents), lambda: phraser.transform(corpus)]

    return prepare


def fit_topmine(documents: Documents) -> Work:
    phraser = ps.Phraser("topmine", n_threads=THREADS)
    return lambda: phraser.fit(documents)


def fit_topmine_on_text(files: list[Path]) -> Work:
    phraser = ps.Phraser("topmine", n_threads=THREADS)
    texts = list(read_documents(files, text_column="text"))
    return lambda: phraser.fit(texts)


PROGRAMS: dict[str, dict[str, Callable[[Any], Any]]] = {
    "bigrams": {
        "plsasim, encoded corpus": rank_encoded,
        "plsasim, token lists": rank_tokens,
        "plsasim, token lists kept as a corpus": encode_and_rank,
        "gensim": count_gensim,
        "NLTK": rank_nltk,
    },
    "apply": {
        "plsasim mi": applying("mi", threshold=5),
        "plsasim topmine": applying("topmine"),
        "plsasim c_value": applying("c_value", top=20_000),
        "plsasim significance": applying("significance"),
        "gensim": apply_gensim,
    },
    "topmine": {"plsasim, token lists": fit_topmine, "plsasim, raw text": fit_topmine_on_text},
}


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) / 1024


def measure(prepare: Callable[[Any], Any], files: list[Path], stream: bool) -> None:
    """Print the time of each cold run, its memory beyond the input, and the process's (Linux)."""
    ps.collocations([["load", "modules"]])
    if prepare is fit_topmine_on_text:
        works = prepare(files)
    else:
        works = prepare(token_lists(files) if stream else list(token_lists(files)))
    gc.collect()
    gc.freeze()  # or collections would walk the input, at the expense of whoever sets one off
    times, added, peak = [], [], megabytes("VmHWM")
    for work in works if isinstance(works, list) else [works]:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5", encoding="utf-8")  # resets the peak
        before = megabytes("VmRSS")
        times.append(f"{best_time(work):.3f}")
        added.append(f"{megabytes('VmHWM') - before:,.0f}")
        peak = max(peak, megabytes("VmHWM"))
    print("\n" + json.dumps([" / ".join(times), " / ".join(added), f"{peak:,.0f}"]))


def keywords(data: Path) -> None:
    corpus = ps.Corpus.read(corpus_files(data, "Russian news"), "text")
    written = sorted({tag for tags in corpus.columns["keywords"] for tag in tags})
    tags = {tag for tag in parse_phrases(written, corpus) if len(tag) > 1}
    settings: list[dict[str, Any]] = [
        *({"method": method} for method in ("topmine", "c_value", "nc_value", "significance")),
        *({"method": "topmine", "threshold": threshold} for threshold in (3, 8)),
        {"method": "topmine", "patterns": ["* *"]},
        *({"method": "significance", "window": window} for window in (2, 3)),
        *({"method": measure} for measure in ps.MEASURES),
    ]
    rows = []
    for options in settings:
        shares = []
        for idf in (False, True):
            phraser = ps.Phraser(**options, idf=idf, n_threads=THREADS).fit(corpus)
            top = [phrase.lemmas for phrase in phraser.phrases_[:TOP]]
            shares.append(f"{sum(map(tags.__contains__, top)) / len(top):.1%}")
        label = ", ".join(f"`{k}={v}`" if k != "method" else f"`{v}`" for k, v in options.items())
        rows.append([label, *shares])
    print(f"{len(tags):,} distinct tags of several words\n")
    header = ["Method", "Tags in the top 1000", "With `idf=True`"]
    update_section(PAGE, "keywords", markdown_table(header, rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=[*PROGRAMS, "keywords"])
    parser.add_argument("--corpus", choices=CORPORA, default="20 Newsgroups")
    parser.add_argument("--only", default="", help="programs whose names match this")
    parser.add_argument(
        "--stream", action="store_true", help="for bigrams: tokenise each document as it is needed"
    )
    parser.add_argument("--child", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.stream and args.task != "bigrams":
        parser.error("--stream is only for bigrams: the other tasks read their input twice")
    if args.child:
        measure(PROGRAMS[args.task][args.child], corpus_files(args.data, args.corpus), args.stream)
        return
    if args.task == "keywords":
        keywords(args.data)
        return
    rows = []
    for name in PROGRAMS[args.task]:
        if re.search(args.only, name):
            note, result = run([sys.executable, *sys.argv, "--child", name]).output.splitlines()
            rows.append([args.corpus, name + ", streamed" * args.stream, *json.loads(result), note])
    header = ["Corpus", "Program", "Seconds", "Added peak MB", "Process peak MB", "Note"]
    table = merged_table(PAGE, args.task, header, rows, 2)
    update_section(PAGE, args.task, f"{table}\n\nHardware: {hardware()}.")


if __name__ == "__main__":
    main()
