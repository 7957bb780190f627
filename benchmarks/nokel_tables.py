"""The results of nokel.py as Markdown tables.

python benchmarks/nokel_tables.py RESULTS.jsonl [--into docs/published-comparison.md]
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import markdown_table

CORPORA = {
    "un": ("UN debates", "en"),
    "acl": ("ACL abstracts", "en"),
    "ru": ("Russian news", "ru"),
}
STEMMERS = {"en": (None, "porter", "lancaster"), "ru": (None, "snowball")}
ROUNDS = range(5)
START, END = "<!-- tables -->", "<!-- end of tables -->"

Row = dict[str, Any]
Models = dict[str, dict[str, Any]]  # a label, and the settings that it stands for

HEADLINE: Models = {
    "Words": {"phrases": None},
    **{
        f"{label}, {measure.upper()}": {"phrases": phrases, "measure": measure}
        for measure in ("mi", "tf")
        for label, phrases in (("Plain bigrams", "plain"), ("SIM", "sim"))
    },
    **{
        f"ITER, {(stemmer or 'no stemmer').capitalize()}": {
            "phrases": "iter",
            "sim_stemmer": stemmer,
            "n_rounds": 1,
        }
        for stemmer in (None, "porter", "snowball", "lancaster")
    },
}
FIGURES = {
    "perplexity": "Perplexity",
    "word_perplexity": "Word perplexity",
    "tc_pmi": "TC-PMI",
    "tc_pmi_nsim": "nSIM",
    "tc_lcp": "TC-LCP",
    "unseen_tc_pmi": "Unseen TC-PMI",
    "unseen_tc_pmi_nsim": "Unseen nSIM",
    "unseen_tc_lcp": "Unseen TC-LCP",
}
BRIEF = ("word_perplexity", "unseen_tc_pmi", "unseen_tc_pmi_nsim")


def read_results(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def tables(results: list[Row]) -> str:
    blocks = []
    for name, (title, language) in CORPORA.items():
        if rows := [row for row in results if row["corpus"] == name]:
            blocks += [f"### {title}", *_corpus_tables(rows, language)]
    return "\n\n".join(blocks)


def _corpus_tables(rows: list[Row], language: str) -> Iterator[str]:
    def cells(algorithm: str, settings: dict[str, Any], figures: Any) -> list[str]:
        found = [row for row in rows if row["settings"] == {"algorithm": algorithm, **settings}]
        return [
            f"{row[figure]:.{0 if 'perplexity' in figure else 1}f}"
            for row in found[:1]
            for figure in figures
        ]

    def brief(algorithm: str, settings: dict[str, Any]) -> str:
        return " / ".join(cells(algorithm, settings, BRIEF))

    algorithms = ("plsa", "lda")
    coverage = min(row["unseen_coverage"] for row in rows)
    yield (
        f"{rows[0]['n_train']:,} training documents. The unseen reference has at least "
        f"{coverage:.1%} of each model's scored terms."
    )
    yield markdown_table(
        ["Model", *FIGURES.values()],
        [
            [f"{algorithm.upper()}: {label}", *found]
            for algorithm in algorithms
            for label, settings in HEADLINE.items()
            if (found := cells(algorithm, settings, FIGURES))
        ],
    )
    yield "Word perplexity / unseen TC-PMI / unseen nSIM, under each measure and in each round:"
    kinds = [(algorithm, phrases) for algorithm in algorithms for phrases in ("plain", "sim")]
    measures = dict.fromkeys(r["settings"]["measure"] for r in rows if "measure" in r["settings"])
    yield markdown_table(
        ["Measure", *(f"{algorithm.upper()}, {phrases}" for algorithm, phrases in kinds)],
        [
            [f"`{measure}`", *(brief(a, {"phrases": p, "measure": measure}) for a, p in kinds)]
            for measure in measures
        ],
    )
    yield markdown_table(
        ["ITER", *(f"Round {number}" for number in ROUNDS)],
        [
            [
                f"{algorithm.upper()}, {stemmer or 'no stemmer'}",
                brief(algorithm, {"phrases": None}),
                *(
                    brief(algorithm, {"phrases": "iter", "sim_stemmer": stemmer, "n_rounds": n})
                    for n in ROUNDS[1:]
                ),
            ]
            for algorithm in algorithms
            for stemmer in STEMMERS[language]
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--into", type=Path, help="a page whose tables to replace")
    options = parser.parse_args()
    text = tables(read_results(options.results))
    if options.into is None:
        print(text)
        return
    before, _, rest = options.into.read_text(encoding="utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"{options.into} needs the lines {START} and {END}")
    options.into.write_text(f"{before}{START}\n\n{text}\n\n{END}{after}", encoding="utf-8")


if __name__ == "__main__":
    main()
