"""How well each coherence measure ranks topics as people rated them.

python benchmarks/ratings.py DATA

The rated topics come from Wikipedia and newspapers, which are not among the data sets, so the
reference is all the English corpora together, or the most general one alone.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import THREADS, corpus_files, markdown_table, update_section
from scipy.stats import spearmanr

import plsasim as ps
from plsasim.evaluation.measures import MEASURES

RATINGS = {
    "Lau and Baldwin": "coherence_ratings_lau_baldwin.tsv",
    "Hoyle et al.": "coherence_ratings_hoyle.tsv",
}
REFERENCES = {
    "All three": ["20 Newsgroups", "UN debates", "ACL abstracts"],
    "20 Newsgroups": ["20 Newsgroups"],
}


def rated_topics(data: Path) -> dict[str, list[tuple[list[str], float]]]:
    sets = defaultdict(list)
    for source, name in RATINGS.items():
        with (data / name).open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                topic = row["words"].split(), float(row["mean_rating"])
                sets[f"{source}, {row['corpus']}"].append(topic)
    return sets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    sets, rows = rated_topics(data), []
    for reference, names in REFERENCES.items():
        files = [path for name in names for path in corpus_files(data, name)]
        corpus = ps.Corpus.read(files, language="en", n_threads=THREADS)
        for name, rated in sets.items():
            topics, ratings = [words for words, _ in rated], np.array([r for _, r in rated])
            result = ps.coherence_table(topics, corpus, n_threads=THREADS)
            whole = np.array([not absent for absent in result.absent])
            for label, chosen in ("all", np.ones_like(whole)), ("fully covered", whole):
                if chosen.sum() >= 30:
                    ranks = [
                        spearmanr(s[chosen], ratings[chosen])[0] for s in result.scores.values()
                    ]
                    coverage = f"{result.coverage:.0%}" if label == "all" else "100%"
                    cells = [name, f"{chosen.sum()} ({label})", coverage]
                    rows.append([reference, *cells, *(f"{rank:.2f}" for rank in ranks)])
    titles = [measure.title for measure in MEASURES.values()]
    table = markdown_table(["Reference", "Ratings", "Topics", "Terms found", *titles], rows)
    update_section("benchmarks/evaluation.md", "people", table)


if __name__ == "__main__":
    main()
