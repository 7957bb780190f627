import csv
import json
from pathlib import Path

import pytest

import plsasim as ps
from plsasim.cli.senses import SenseOptions
from plsasim.cli.starspace import SpaceOptions
from tests.vectors.adagram import test_model as test_adagram
from tests.vectors.starspace import test_model as test_starspace


def write(name, header, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def table(output):
    return list(csv.DictReader(output.splitlines()))


@pytest.mark.parametrize(
    ("options", "kind"), [(SenseOptions, "AdaGram"), (SpaceOptions, "StarSpace")]
)
def test_the_defaults_are_those_of_the_library(options, kind):
    assert vars(options()).items() <= getattr(ps, kind)().get_params().items()


def test_senses_are_trained_shown_and_told_apart(plsasim):
    def senses(command, **options):
        return plsasim("vectors", "senses", *command.split(), **options)

    write("in.csv", ["text"], zip(test_adagram.TEXTS))
    senses("train in.csv -o m --dim 16 --window 4 --sample 0 --threads 1")
    lines = [line.split("\t") for line in senses("show m bank суп").splitlines()]
    assert [line[:2] for line in lines] == [["bank", "0"], ["bank", "1"], ["суп", "0"]]
    assert set(lines[1][3].split(", ")) == set(test_adagram.TOPICS[1])
    assert len(json.loads(senses("show m bank --json -n 2"))["bank"][1]["neighbours"]) == 2
    write("new.csv", ["sense", "text"], [["a", "Mud, river bank"], ["b", "no"], ["c", "bank loan"]])
    rows = table(senses("disambiguate m bank new.csv"))
    assert [(row["input_sense"], row["sense"]) for row in rows] == [("a", "1"), ("c", "0")]
    assert rows[0]["context"] == "Mud , river bank"
    assert table(senses("disambiguate m суп new.csv")) == []
    assert "did you mean 'bank'" in senses("show m bnak", fails=True)
    assert "overwrite the input" in senses("train in.csv -o in.csv", fails=True)
    assert "not StarSpace" in plsasim("vectors", "starspace", "embed", "m", "in.csv", fails=True)


@pytest.fixture
def starspace(plsasim):
    return lambda line, **options: plsasim("vectors", "starspace", *line.split(), **options)


def test_labels_are_learnt_and_predicted(starspace):
    rows = [*zip(test_starspace.TEXTS, test_starspace.LABELS, strict=True), ("x", "bank ; sport")]
    write("in.csv", ["text", "Label"], rows)
    starspace("train in.csv -o m --separator ; --dim 10")
    assert ps.load("m").classes_.tolist() == ["bank", "sport", "кухня"]
    write("new.csv", ["id", "text"], [["007", "a loan"], ["008", ""], ["009", "Каша"]])
    rows = table(starspace("predict m new.csv --top 2"))
    assert list(rows[0]) == ["id", "label", "cosine", "label_2", "cosine_2"]
    assert [row["label"] for row in rows] == ["bank", "", "кухня"]
    assert len(table(starspace("embed m new.csv"))[2]) == 11
    assert "--target" in starspace("train new.csv -o m", fails=True)
    write("gap.csv", ["text", "label"], [["a b", "1"], ["c d", ""], ["e f", "y"], ["g", "1.0"]])
    for options in ("", "--separator ;"):
        with pytest.warns(UserWarning, match="empty in 1 of the 4 rows|'1.0' as '1'"):
            starspace(f"train gap.csv -o m {options}")
        assert ps.load("m").classes_.tolist() == ["1", "y"]


def test_pairs_are_learnt_and_candidates_ranked(starspace):
    write("in.csv", ["question", "answer"], test_starspace.riddles(800, 0))
    starspace("train in.csv -o m --mode pairs --text-column question --target answer --epochs 30")
    write("q.csv", ["text"], [["q1 q2 q3"], ["q7 q8 q9"], ["?"]])
    write("a.csv", ["text"], [["a7 a8 a9"], ["a4 a5 a6"], ["a1 a2 a3"]])
    rows = table(starspace("rank m q.csv --candidates a.csv --top 2"))
    assert [row["document"] + row["rank"] for row in rows] == ["01", "02", "11", "12", "2"]
    assert [row["candidate_text"] for row in rows[::2]] == ["a1 a2 a3", "a7 a8 a9", ""]
    assert "has no labels" in starspace("predict m q.csv", fails=True)
