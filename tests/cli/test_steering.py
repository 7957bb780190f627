import json
from pathlib import Path

import pytest

import plsasim as ps
from plsasim._base.runtime.pages import mapped_file
from plsasim.cli.steering import read_seeds
from tests.samples import THEMES, themed_texts


@pytest.fixture(autouse=True)
def documents(plsasim):
    rows = zip(themed_texts(), list(THEMES) * 30, strict=True)
    lines = [
        json.dumps({"text": text, "Desk": desk, "n": i}) for i, (text, desk) in enumerate(rows)
    ]
    Path("in.jsonl").write_text("\n".join(lines), encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("# mine\nНефть: OPEC; crude oil\n\nmoney: inflation,\n", "utf-16"),
        ('{"Нефть": ["OPEC", "crude oil"], "money": ["inflation"]}', "utf-8-sig"),
        ('{"Нефть": ["OPEC"], "money": "inflation, loans", "Нефть": ["crude oil"]}', "utf-8"),
        ('"Нефть: OPEC, crude oil";;\n;;\nmoney: ["inflation", \'loans\']  # mine', "cp1251"),
    ],
)
def test_a_seed_file(plsasim, content, encoding):
    Path("seeds.txt").write_text(content, encoding=encoding)
    oil, money, _ = plsasim("fit", "in.jsonl", "-t", 3, "--seeds", "seeds.txt").splitlines()
    assert read_seeds(Path("seeds.txt"))["Нефть"] == ["OPEC", "crude oil"]
    assert read_seeds(Path("seeds.txt"))["money"] in (["inflation"], ["inflation", "loans"])
    assert "Нефть: " in oil
    assert "barrel" in oil
    assert "money: " in money
    assert "central bank" in money


def test_labels_modalities_and_regularisers(plsasim):
    options = (
        "--labels desk --modality desk=2 --background 1 --sparse-documents 0.3 --decorrelate 0.02"
    )
    plsasim("fit", "in.jsonl", "-t", 4, "-o", "model", "--report", "r.html", *options.split())
    model = ps.load("model")
    assert model.topic_names_ == ["diplomacy", "money", "oil", "background 1"]
    assert model.regularizers == [ps.Sparse(0.3, "documents"), ps.Decorrelate(0.02)]
    assert model.modalities_["desk"].components[:3].argmax(axis=1).tolist() == [0, 1, 2]
    assert "diplomacy" in Path("r.html").read_text(encoding="utf-8")
    assert "NPMI" in plsasim("evaluate", "model", "in.jsonl")
    assert "training used labels" in plsasim.remarks
    listed = json.loads(plsasim("topics", "model", "--json", "--top", 1))
    assert [list(t["modalities"]["desk"]) for t in listed[:3]] == [[t["name"]] for t in listed[:3]]


def test_a_model_with_a_users_regulariser_is_evaluated_without_stability(plsasim):
    ps.TopicModel(3, regularizers=[ps.Regularizer()]).fit(themed_texts()).save("model")
    assert "Perplexity" in plsasim("evaluate", "model", "in.jsonl")
    assert "Stability is left out" in plsasim.remarks


def test_curating_does_not_hold_the_file_that_it_replaces(plsasim, monkeypatch):
    plsasim("fit", "in.jsonl", "-t", 3, "-o", "model")
    saved = []
    monkeypatch.setattr(ps.TopicModel, "save", lambda model, path: saved.append(model))
    plsasim("curate", "model", "--rename", "0=first")
    assert mapped_file(saved[0]._fitted.topics.phi) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--seeds absent.txt", "absent.txt"),
        ("--seeds table.csv", "energy: oil"),
        ("--seeds list.json", "JSON list"),
        ("--seeds table.csv --output table.csv", "would overwrite"),
        ("--labels n", "need 90 topics"),
        ("--labels section", "Desk, n"),
        ("--modality desk=much", "author=5"),
        ("--sparse-terms -1", "strength"),
    ],
)
def test_mistakes(plsasim, options, message):
    Path("table.csv").write_text("oil,money\nOPEC,bank\n", encoding="utf-8")
    Path("list.json").write_text('[{"name": "oil", "seeds": ["OPEC"]}]', encoding="utf-8")
    assert message in plsasim("fit", "in.jsonl", *options.split(), fails=True)


def test_a_label_in_another_case_is_the_same_label(plsasim):
    texts = "I lost my card", "My card is gone", "Send me a card", "A transfer failed", "Send money"
    rows = zip(texts, ["cards", "CARDS", "cards", "transfers", "transfers"], strict=True)
    Path("in.csv").write_text("text,kind\n" + "\n".join(map(",".join, rows)), "utf-8")
    plsasim("fit", "in.csv", "-t", 2, "--labels", "kind", "-o", "m")
    assert ps.load("m").topic_names_ == ["cards", "transfers"]
