import csv
import io
import json
from functools import partial

import pytest

import plsasim as ps

MONEY = "The central bank acted. The central bank waited. The rate of interest is low."
SCIENCE = "They like the support vector machines."


@pytest.fixture
def run(tmp_path, plsasim):
    rows = [(MONEY, "=money()")] * 8 + [(SCIENCE, "[bold]science\x1b[0m")] * 6
    lines = [json.dumps({"text": text, "desk": desk}) for text, desk in rows]
    (tmp_path / "in.jsonl").write_text("\n".join(lines), encoding="utf-8")
    return partial(plsasim, "phrases", "in.jsonl")


def test_table(run):
    assert run("--measure", "tf", "--top", "2").splitlines() == [
        "phrase            count",
        "central bank         16",
        "rate of interest      8",
    ]


def test_json_agrees_with_the_library(run):
    rows = json.loads(run("--measure", "mi", "--json"))
    expected = ps.collocations([MONEY] * 8 + [SCIENCE] * 6, "mi")
    assert [(row["phrase"], row["count"], row["score"]) for row in rows] == [
        (p.text, p.count, pytest.approx(p.score, rel=1e-5)) for p in expected
    ]


def test_all_measures(run):
    rows = list(csv.DictReader(io.StringIO(run("--all-measures", "--csv", "--top", "0"))))
    assert list(rows[0]) == ["phrase", "lemmas", "count", "score", *ps.MEASURES]
    assert [row["score"] for row in rows] == [row["log_likelihood"] for row in rows] != []
    assert run("--all-measures").split()[3:20] == list(ps.MEASURES)


def test_groups_and_their_names_stay_text(run, tmp_path):
    printed = run("--by", "desk", "--method", "c_value", "--top", "1")
    assert "[bold]science [0m  support vector machines" in printed
    assert run("--by", "desk", "--top", "1", "--output", "out.csv") == ""
    row = next(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert (row["group"], row["phrase"]) == ("'=money()", "central bank")
    assert 0 < float(row["group_share"]) < 1


def test_no_phrases(run):
    assert run("--min-count", "99") == ""
    assert json.loads(run("--min-count", "99", "--json")) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--measure magic", "log_likelihood"),
        ("--method topmine --measure mi", "leave out --method"),
        ("--by year", "desk"),
        ("--csv --json", "choose one"),
        ("--output in.jsonl", "overwrite"),
    ],
)
def test_mistakes_get_one_line(run, plsasim, arguments, message):
    assert message in run(*arguments.split(), fails=True)
    assert sum(not line.startswith("Read ") for line in plsasim.remarks.splitlines()) == 1
