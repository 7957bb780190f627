import json
from pathlib import Path

import pytest

import plsasim as ps
from tests.vectors.two_banks import bank_texts

TRAIN = "vectors", "tematicvec", "train", "in.txt", "-o", "model", "--dim", 16
SHOW = "vectors", "tematicvec", "show", "model"


@pytest.fixture(autouse=True)
def files(plsasim):
    Path("in.txt").write_text("\n".join(bank_texts()))
    Path("lists").mkdir()
    Path("lists/finance.txt").write_text("loan\ninterest rate")
    Path("lists/реки.txt").write_text("fish, boat")


def test_train_from_a_folder_and_show_a_word_by_topic(plsasim):
    table = [line.split("\t") for line in plsasim(*TRAIN, "--seeds", "lists").splitlines()]
    assert [row[:2] for row in table] == [["finance", "300"], ["реки", "300"], ["background", "30"]]
    rows = [line.split("\t") for line in plsasim(*SHOW, "bank", "-n", 2).splitlines()]
    assert {row[1]: set(row[3].split(", ")) for row in rows} == {
        "finance": {"lender", "creditor"},
        "реки": {"shore", "riverside"},
    }
    (found,) = json.loads(plsasim(*SHOW, "bank", "--topic", "реки", "--json"))
    assert found["count"] == ps.load("model").topics_of("bank")["реки"]
    assert found["neighbours"][0]["word"] in ("shore", "riverside")
    assert "no vector in any topic" in plsasim(*SHOW, "zzz", fails=True)
    assert "no topic 'space'" in plsasim(*SHOW, "bank", "--topic", "space", fails=True)


def test_train_from_a_topic_model_with_phrases_or_from_the_everyday_lists(plsasim):
    plsasim("fit", "in.txt", "-t", 3, "--algorithm", "lda", "--seeds", "lists", "-o", "topics")
    assert len(plsasim(*TRAIN, "--topic-model", "topics", "--phrases", "tf").splitlines()) == 4
    assert "large loans\tfinance" in plsasim(*SHOW, "large loans")
    assert "brings its own" in plsasim(*TRAIN, "--topic-model", "topics", "--mail", fails=True)
    assert "not both" in plsasim(*TRAIN, "--topic-model", "topics", "--seeds", "lists", fails=True)
    assert len(plsasim(*TRAIN, "--epochs", 1).splitlines()) == 28


def test_the_output_may_not_be_a_list(plsasim):
    error = plsasim(*TRAIN, "--seeds", "lists", "-o", "lists/finance.txt", fails=True)
    assert "would overwrite" in error


def test_paraphrase_training_takes_seeds(plsasim):
    texts = bank_texts(100)[:100]
    rows = [f"{a}\t{b}\t{int(a[0] == b[0])}" for a, b in zip(texts, texts[2:], strict=False)]
    Path("pairs.tsv").write_text("\n".join(["text_a\ttext_b\tlabel", *rows]))
    train = "paraphrase", "train", "pairs.tsv", "-o", "model", "--seeds", "lists"
    plsasim(*train, "--method", "tematicvec")
    assert ps.load("model")._trained.method.model.topic_names_ == ["finance", "реки", "background"]
    assert (
        json.loads(plsasim("paraphrase", "evaluate", "model", "pairs.tsv", "--json"))["auc"] > 0.9
    )
    assert "only for the method" in plsasim(*train, fails=True)
