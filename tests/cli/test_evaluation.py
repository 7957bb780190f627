import json
import sys
from pathlib import Path

import pytest

import plsasim as ps
from plsasim.cli import main
from tests.evaluation.conftest import themed_texts


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, seed in ("train.txt", 0), ("test.txt", 1):
        Path(name).write_text("\n".join(themed_texts(60, seed)), encoding="utf-8")
    ps.TopicModel(3).fit(ps.Corpus.read("train.txt")).save("sim")

    def run(command, status=0):
        monkeypatch.setattr(sys, "argv", ["plsasim", *command.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        assert stopped.value.code == status, err
        return err if status else out

    return run


def test_evaluate(run):
    result = json.loads(run("evaluate sim test.txt --json"))
    assert result["perplexity"] == ps.load("sim").perplexity(ps.Corpus.read("test.txt"))
    assert 0.5 < result["stability"] <= 1
    text = run("evaluate sim test.txt")
    assert f"{result['npmi']:.3f}" in text
    assert "not held out" not in text
    assert "not held out" in run("evaluate sim train.txt --seeds 0")


def test_evaluate_on_too_little_text_to_refit(run):
    Path("one.txt").write_text("The loan and the deposit are here.", encoding="utf-8")
    result = json.loads(run("evaluate sim one.txt --json"))
    assert "stability" not in result
    assert result["coverage"] < 0.2
    assert json.loads(run("evaluate sim one.txt --reference test.txt --json"))["coverage"] == 1


def test_models_are_compared_only_by_a_shared_figure(run):
    run("fit train.txt -t 1 --phrases none -o flat")
    run("fit train.txt -t 3 --stemmer porter -o stems")
    sim, flat = json.loads(run("evaluate sim test.txt --against flat --json"))["comparison"]
    assert "perplexity" not in sim
    assert sim["word_perplexity"] < flat["word_perplexity"] / 2
    assert " none " in run("evaluate sim test.txt --against stems --seeds 0").splitlines()[-1]


def test_sweep(run):
    assert "Recommended: 3 topics" in run("sweep train.txt --topics 2-6 --plot chart.svg")
    assert Path("chart.svg").read_text(encoding="utf-8").startswith("<svg")
    trials = json.loads(run("sweep train.txt -t 4,2 --json"))["trials"]
    assert [trial["n_topics"] for trial in trials] == [2, 4]
    assert "5,10,20" in run("sweep missing.txt -t 0-9", status=1)
    assert ".svg" in run("sweep missing.txt --plot chart.png", status=1)


def test_rating_round_trip(run):
    run("rating-sheet sim --output sheet.csv --key key.csv")
    blank = Path("sheet.csv").read_text(encoding="utf-8")
    for rater in ("ann", "bob"):
        Path(f"{rater}.csv").write_text(blank.replace(",,\n", ",,yes\n"), encoding="utf-8")
    result = json.loads(run("ratings ann.csv bob.csv --key key.csv --json"))
    assert result["counts"]["sim"]["bob"] == {"accepted": 3, "rejected": 0, "unrated": 0}
    assert result["agreement"] == [{"raters": ["ann", "bob"], "kappa": None}]
    assert "undefined" in run("ratings ann.csv bob.csv --key key.csv")
    assert "not a rating key" in run("ratings ann.csv --key sheet.csv", status=1)
