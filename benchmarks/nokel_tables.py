"""The results of nokel.py as Markdown tables."""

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


def tables(results: list[Row]) -> dict[str, str]:
    """The text for each corpus that has results."""
    return {
        name: "\n\n".join([f"### {title}", *_corpus_tables(rows, language)])
        for name, (title, language) in CORPORA.items()
        if (rows := [row for row in results if row["corpus"] == name])
    }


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
