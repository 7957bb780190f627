"""How well boilerplate and copies are kept out of topics, and at what cost.

python benchmarks/boilerplate.py DATA [agreement] [grouping] [cost]

It rewrites the tables in docs/benchmarks/text.md.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
from harness import (
    THREADS,
    best_time,
    hardware,
    markdown_table,
    parse_parts,
    read_json_lines,
    update_section,
)

import plsasim as ps
from plsasim.text.repeats.boilerplate import NO_PASSAGES, set_aside
from plsasim.text.repeats.copies import without_copies
from plsasim.text.repeats.learning import learn_boilerplate

PAGE = "benchmarks/text.md"
SEEDS = range(8)
FOOTER = " Copyright {} Acme Publishing. All rights reserved."
RETWEET = "RT @user_a1: "
N_TOPICS = {
    "banking77": 77,
    "bill_titles": 20,
    "stackoverflow_titles": 20,
    "ru_intents": 79,
    "20newsgroups": 20,
    "ru_news": 20,
}


def column(data: Path, name: str, key: str = "text") -> list[str]:
    return [row[key] for row in read_json_lines(data / f"{name}.jsonl.xz")]


def fits(corpus: ps.Corpus, n_topics: int, seeds: range = SEEDS) -> list[ps.TopicModel]:
    return [ps.TopicModel(n_topics, random_state=s, n_threads=THREADS).fit(corpus) for s in seeds]


def spoilt(texts: list[str]) -> dict[str, list[str]]:
    pasted = texts[len(texts) // 2]
    copies = [f"{pasted if i % 2 else pasted.lower()} {i}" for i in range(len(texts) // 3)]
    return {
        "A footer on each": [text + FOOTER.format(2000 + i % 23) for i, text in enumerate(texts)],
        "A handle in 40%": [RETWEET * (i % 5 < 2) + text for i, text in enumerate(texts)],
        "A quarter pasted": texts + copies,
    }


def agreement(data: Path) -> None:
    def mean(pairs: Iterable[Sequence[ps.TopicModel]]) -> str:
        return f"{np.mean([ps.agreement(*pair) for pair in pairs]):.2f}"

    rows = []
    for name in "bill_titles", "acl_abstracts":
        texts = column(data, name)
        clean = fits(ps.Corpus.from_texts(texts), 20)
        for kind, dirty in spoilt(texts).items():
            rows.append([f"`{name}`", kind, mean(combinations(clean, 2))])
            for keep in False, True:
                models = fits(ps.Corpus.from_texts(dirty, keep_repeats=keep), 20)
                pairs = product(clean, models)
                rows[-1].append(mean((a, b) for a, b in pairs if a.random_state != b.random_state))
    header = ["Collection", "Added", "Two seeds, clean", "Default", "`keep_repeats`"]
    update_section(PAGE, "agreement", markdown_table(header, rows))


def grouping(data: Path) -> None:
    from sklearn.metrics import normalized_mutual_info_score as nmi

    rows = []
    for name, n_topics in N_TOPICS.items():
        texts, labels = column(data, name), column(data, name, "label")
        corpora = [ps.Corpus.from_texts(texts, keep_repeats=keep) for keep in (False, True)]
        default, kept = (corpus.lengths().sum() for corpus in corpora)
        rows.append([f"`{name}`", n_topics, f"{1 - default / kept:.2%}"])
        for corpus in corpora:
            scores = [100 * nmi(labels, model.predict(corpus)) for model in fits(corpus, n_topics)]
            rows[-1].append(f"{np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f}")
    header = ["Collection", "Topics", "Terms set aside", "Default", "`keep_repeats`"]
    update_section(PAGE, "grouping", markdown_table(header, rows))


def cost(data: Path) -> None:
    names = "bill_titles", "acl_abstracts", "20newsgroups", "un_debates_1990_2022", "ru_news"
    rows = [[f"`{name}`", *costs_of(column(data, name))] for name in names]
    table = markdown_table(["Collection", "Analysing, ms", "Boilerplate", "Copies"], rows)
    update_section(PAGE, "cost", f"{table}\n\nHardware: {hardware()}.")


def costs_of(texts: list[str]) -> list[str]:
    def analysed() -> ps.Corpus:
        return ps.Corpus.from_texts(texts, analyzer=ps.Analyzer(boilerplate=NO_PASSAGES))

    def clean() -> None:
        own = unused.pop()
        analyzer = replace(own.analyzer, boilerplate=learn_boilerplate(own))
        set_aside(replace(own, analyzer=analyzer), THREADS, in_place=True)

    corpus, whole = analysed(), best_time(analysed, 3)
    unused = [replace(corpus, tokens=corpus.tokens.copy()) for _ in range(5)]
    parts = best_time(clean, 5), best_time(lambda: without_copies(corpus), 5)
    return [f"{1000 * whole:,.0f}", *(f"{part / whole:.1%}" for part in parts)]


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (agreement, grouping, cost)}
    folder, chosen = parse_parts(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
