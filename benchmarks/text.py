"""Raw text to a Corpus, beside CountVectorizer and pymorphy3, and how time and memory scale.

python benchmarks/text.py DATA

It rewrites its tables in the docs. Every timing is a fresh process, with the texts in memory.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from harness import CORPORA, THREADS, corpus_files, hardware, markdown_table, run, update_section

PYMORPHY_SAMPLE = 40  # one document in this many; every token is parsed afresh, so time is linear


def read(data: Path, name: str) -> Iterator[str]:
    from plsasim.io.reading import read_documents

    return read_documents(corpus_files(data, name))


def growing(data: Path, copies: int) -> Iterator[str]:
    """Copies of the ACL abstracts, in each of which the words of 12 letters or more are new."""
    long_word = re.compile(r"\b[a-z]{12,}")
    for copy in range(copies):
        for text in read(data, "ACL abstracts"):
            yield long_word.sub(rf"{chr(97 + copy)}\g<0>", text)


def texts_for(data: Path, case: str) -> list[str]:
    kind, _, size = case.partition(":")
    if kind == "copies":
        return list(growing(data, int(size)))
    if kind in ("document", "line"):
        text = "\n".join(islice(read(data, "UN debates"), 60 * int(size)))[: int(size) * 10**6]
        return [text if kind == "document" else ",".join(text.split())]
    return list(read(data, case))


def measure(data: Path, tool: str, case: str) -> dict[str, float]:
    from sklearn.feature_extraction.text import CountVectorizer

    from plsasim import Corpus

    texts = texts_for(data, case)
    start, factor, tokens = time.perf_counter(), 1.0, 0
    if tool == "plsasim":
        tokens = len(Corpus.from_texts(texts, n_threads=THREADS).tokens)
    elif tool == "CountVectorizer":
        CountVectorizer().fit_transform(texts)
    else:
        from pymorphy3 import MorphAnalyzer

        parse, sample = MorphAnalyzer().parse, texts[::PYMORPHY_SAMPLE]
        words = re.findall(r"\w+(?:-\w+)*", " ".join(sample))
        start, factor = time.perf_counter(), sum(map(len, texts)) / sum(map(len, sample))
        for word in words:
            parse(word)
    return {"seconds": (time.perf_counter() - start) * factor, "tokens": tokens}


def stream(data: Path, copies: int) -> dict[str, float]:
    from plsasim import Corpus

    corpus = Corpus.from_texts(growing(data, copies), n_threads=THREADS)
    return {"tokens": len(corpus.tokens), "analyses": len(corpus.lexicon)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    data = arguments.data
    if arguments.child:
        tool, case = arguments.child
        print(
            json.dumps(stream(data, int(case)) if tool == "stream" else measure(data, tool, case))
        )
        return

    def child(tool: str, case: str) -> dict[str, float]:
        done = run([sys.executable, __file__, data, "--child", tool, case])
        return json.loads(done.output) | {"megabytes": done.peak_megabytes}

    rows = []
    for name in CORPORA:
        peer = "pymorphy3" if name == "Russian news" else "CountVectorizer"
        ours, theirs = child("plsasim", name), child(peer, name)["seconds"]
        times = f"{ours['seconds']:.2f} s", f"{peer}, {theirs:.1f} s"
        rows.append([name, f"{ours['tokens']:,}", *times, f"**{theirs / ours['seconds']:.1f}x**"])
    table = markdown_table(["", "Tokens", "plsasim", "Peer", "Faster"], rows)
    update_section("benchmarks/text.md", "speed", f"{table}\n\nHardware: {hardware()}.")

    cases = {
        "ACL abstracts, 1 and 10 copies": ("copies:1", "copies:10"),
        "One document of 10 and 100 MB": ("document:10", "document:100"),
        "One line with no spaces, 10 and 100 MB": ("line:10", "line:100"),
    }
    rows = []
    for label, sizes in cases.items():
        small, large = (child("plsasim", case)["seconds"] for case in sizes)
        rows.append([label, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}x"])
    small, large = child("stream", "1"), child("stream", "10")
    growth = (large["megabytes"] - small["megabytes"]) * 2**20 / (large["tokens"] - small["tokens"])
    memory = (
        f"Streaming 1 and 10 copies peaks at {small['megabytes']:.0f} and "
        f"{large['megabytes']:.0f} MB: {growth:.1f} bytes for each further token, with the "
        f"vocabulary's growth from {small['analyses']:,} to {large['analyses']:,} analyses."
    )
    table = markdown_table(["", "Small", "Ten times", "Growth"], rows)
    update_section("benchmarks/text.md", "scaling", f"{table}\n\n{memory}")


if __name__ == "__main__":
    main()
