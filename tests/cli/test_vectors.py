import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import plsasim as ps
from plsasim.cli import main
from tests.samples import themed_texts

ROYALS = "man 1 0 0\nking 1 1 0\nwoman 0 0 1\nqueen 0 1 1\nёж -1 0 0\n"


@pytest.fixture
def vectors(plsasim):
    Path("texts.txt").write_text("\n".join(themed_texts()), encoding="utf-8")
    Path("royals.txt").write_text(ROYALS, encoding="utf-8")

    def run(*arguments, **options):
        return plsasim("vectors", *arguments, **options)

    return run


def test_training_matches_the_api(vectors):
    options = "--dim", 8, "--method", "cbow", "--seed", 3, "--threads", 1
    expected = ps.WordVectors("cbow", dim=8, random_state=3, n_threads=1).fit(themed_texts())
    for name in "m", "m.bin":
        assert vectors("train", "texts.txt", "-o", name, *options) == ""
        assert np.array_equal(ps.WordVectors.read(name).vectors_, expected.vectors_)
    assert Path("m.bin").read_bytes().startswith(b"%d 8\n" % len(expected))


def test_lemmas_and_phrases(vectors):
    vectors(
        "train", "texts.txt", "-o", "m", "--unit", "lemmas", "--phrases", "c_value", "--threads", 1
    )
    assert vectors("query", "m", "Central Banks", "-n", 1).startswith("Central Banks\t")


def test_queries(vectors, monkeypatch):
    assert vectors("similarity", "royals.txt", "King", "man") == "0.7071\n"
    assert vectors("analogy", "royals.txt", "man", "king", "woman").startswith("queen\t0.9586\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("man\n\nеж\n".encode())))
    found = vectors("neighbours", "royals.txt", "-", "-n", 1)
    assert found == "man\tking\t0.7071\nеж\twoman\t0.0000\n"
    found = vectors("query", "royals.txt", "man", "--limit", 2, "--json")
    assert json.loads(found) == {"man": [{"word": "king", "cosine": 0.707107}]}


def test_embed_gives_a_row_for_each_document(vectors):
    Path("new.csv").write_text("id,text\n007,The king and queen\n008,An emu\n")
    assert vectors("embed", "royals.txt", "new.csv", "--weighting", "idf").splitlines() == [
        "id,wordvectors0,wordvectors1,wordvectors2",
        "007,0.5,1.0,0.5",
        "008,0.0,0.0,0.0",
    ]


def test_evaluate_tells_the_tests_apart(vectors):
    Path("pairs").write_text("man king 8\nman woman 3\nman emu 1\n")
    Path("questions").write_text("man king woman queen\n")
    assert vectors("evaluate", "royals.txt", "pairs", "questions").splitlines() == [
        "pairs: Spearman 1.000, Pearson 1.000, on 2 of 3 pairs (67%)",
        "questions: accuracy 1.000, on 1 of 1 questions (100%)",
    ]
    assert json.loads(vectors("evaluate", "royals.txt", "questions", "--json"))[0]["accuracy"] == 1


def test_export_converts_between_formats(vectors):
    vectors("export", "royals.txt", "-o", "m", "--format", "plsasim")
    vectors("export", "m", "-o", "m.bin.gz")
    vectors("export", "m.bin.gz", "-o", "back.txt", "--format", "glove")
    assert ps.load("m").words_[-1] == "ёж"
    assert Path("back.txt").read_text("utf-8").replace(".0", "") == ROYALS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("query royals.txt kign", "error: 'kign' is not among the 5 words: did you mean 'king'?"),
        ("query texts.txt oil", "not a word2vec, GloVe or fastText file"),
        ("query absent oil", "there is no file"),
        ("query . oil", "name one file"),
        ("train absent -o m --method bert", "method must be one of"),
        ("train texts.txt -o texts.txt", "would overwrite the input"),
        ("export royals.txt -o royals.txt", "would overwrite the input"),
        ("export royals.txt -o m.bin --format glove", "GloVe files are text"),
    ],
)
def test_a_mistake_gets_one_line(vectors, arguments, message):
    assert message in vectors(*arguments.split(), fails=True)


def test_ctrl_c_while_saving_leaves_no_file(vectors, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    monkeypatch.setattr(sys, "argv", ["plsasim", "vectors", "train", "texts.txt", "-o", "m"])
    with pytest.raises(SystemExit, match="130"):
        main()
    assert sorted(path.name for path in Path().iterdir()) == ["royals.txt", "texts.txt"]


def test_help_loads_no_heavy_library(vectors):
    assert "neighbours" in vectors()
    code = "import sys, plsasim.cli; print({'numpy', 'sklearn'} & set(sys.modules))"
    root = Path(ps.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root) == "set()\n"
