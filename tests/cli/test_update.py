from pathlib import Path

import pytest

import plsasim as ps
from tests.samples import themed_texts
from tests.topics.online.test_update import SPORT, TEXTS, saved


@pytest.fixture
def feed(plsasim):
    ps.TopicModel(4).fit(TEXTS).rename_topic(0, "Mine").save("model")
    rows = "".join(f'sport,"{text}"\n' for text in themed_texts(SPORT))
    Path("day.csv").write_text(f"desk,text\n{rows}", encoding="utf-8")


def test_update_gives_what_partial_fit_does(plsasim, feed):
    expected = ps.load("model").set_params(half_life=50.0)
    expected.partial_fit(themed_texts(SPORT), labels=["sport"] * 30)
    printed = plsasim(
        "update", "model", "day.csv", "-o", "model", "--half-life", 50, "--labels", "desk"
    )
    assert Path("model").read_bytes() == saved(expected)
    assert "Mine: " in printed
    assert "sport: " in printed
    assert "penalty kick" in plsasim.remarks


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("model day.csv -o day.csv", "would overwrite"),
        ("model day.csv", "--output"),
        ("model absent.csv -o model", "absent.csv"),
        ("model day.csv -o model --half-life soon", "takes a number"),
        ("model day.csv -o model --half-life nan", "half_life"),
        ("model day.csv -o model --labels author", "no column"),
        ("tokens day.csv -o model", "partial_fit from Python"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_model(plsasim, feed, arguments, message):
    ps.TopicModel(1).fit([["a", "b"]] * 5).save("tokens")
    before = Path("model").read_bytes()
    assert message in plsasim("update", *arguments.split(), fails=True)
    assert Path("model").read_bytes() == before
