"""Accuracy of tags and lemmas on treebank test sets, beside other taggers.

python benchmarks/tagging.py DATA [--peer-python PYTHON]... [--split dev] [--genres]

Every tagger gets the treebank's own words, one sentence at a time. Peers run in any of the given
interpreters (default: this one) that has them; the rest are named on standard error. On the test
sets without --genres, the rows that were measured are rewritten in docs/benchmarks/text.md.

Phrase F1 compares the positions that match any of the language's phrase patterns; the next column
also wants the same pattern. "Lemma and tag" is the share of nouns, adjectives and verbs with both
right; the last column adds proper nouns.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import HERE, markdown_table, merged_table, update_section

from plsasim.text.languages import english, russian

sys.path.append(str(HERE.parent / "scripts"))
from treebank import Word, annotate, lemma_accuracy, phrase_f1, read_conllu

PAGE = "benchmarks/text.md"
TREEBANKS = (
    ("EWT", "en_ewt", english.LANGUAGE, ("en_core_web_sm",)),
    ("GSD", "ru_gsd", russian.LANGUAGE, ("ru_core_news_sm", "natasha")),
)
HEADER = "Treebank", "Tagger", "Phrase F1", "F1, same pattern", "Lemma and tag", "With PROPN"


def run_peers(
    peers: tuple[str, ...], pythons: list[str], sentences: list[list[str]]
) -> Iterator[tuple[str, list[list[Word]]]]:
    for peer in peers:
        for python in pythons:
            run = subprocess.run(
                [python, HERE / "tagging_peers.py", peer],
                input=json.dumps(sentences),
                capture_output=True,
                text=True,
            )
            if run.returncode == 0:
                name, found = json.loads(run.stdout)
                yield name, [[Word(*word) for word in sentence] for sentence in found]
                break
        else:
            print(f"left out {peer}: {run.stderr.strip().splitlines()[-1]}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with en_ewt_test.conllu.xz and others")
    parser.add_argument("--peer-python", action="append", help="an interpreter that has peers")
    parser.add_argument("--split", default="test", choices=("test", "dev"))
    parser.add_argument("--genres", action="store_true", help="add a row for each genre of EWT")
    arguments = parser.parse_args()

    rows = []
    for title, treebank, language, peers in TREEBANKS:
        sentences = read_conllu(arguments.data / f"{treebank}_{arguments.split}.conllu.xz")
        forms = [[word.form for word in sentence.words] for sentence in sentences]
        results = [("plsasim", annotate(language.tagger(), forms))]
        results += run_peers(peers, arguments.peer_python or [sys.executable], forms)
        parts = {title: list(range(len(sentences)))}
        if arguments.genres and treebank == "en_ewt":
            for number, sentence in enumerate(sentences):
                parts.setdefault(f"{title} {sentence.id.partition('-')[0]}", []).append(number)
        for part, numbers in parts.items():
            gold = [sentences[number].words for number in numbers]
            for name, result in results:
                found = [result[number] for number in numbers]
                scores = (
                    phrase_f1(gold, found, language.patterns),
                    phrase_f1(gold, found, language.patterns, strict=True),
                    lemma_accuracy(gold, found),
                    lemma_accuracy(gold, found, ("NOUN", "PROPN", "ADJ", "VERB")),
                )
                rows.append([part, name, *(f"{score:.1f}" for score in scores)])
    if arguments.split == "test" and not arguments.genres:
        update_section(PAGE, "accuracy", merged_table(PAGE, "accuracy", HEADER, rows, 2))
    else:
        print(markdown_table(HEADER, rows))


if __name__ == "__main__":
    main()
