import json
from pathlib import Path

import pytest

import plsasim as ps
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
    ],
)
def test_a_seed_file(plsasim, content, encoding):
    Path("seeds.txt").write_text(content, encoding=encoding)
    oil, money, _ = plsasim("fit", "in.jsonl", "-t", 3, "--seeds", "seeds.txt").splitlines()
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


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--seeds absent.txt", "absent.txt"),
        ("--seeds table.csv", "energy: oil"),
        ("--labels n", "need 90 topics"),
        ("--labels section", "Desk, n"),
        ("--modality desk=much", "author=5"),
        ("--sparse-terms -1", "strength"),
    ],
)
def test_mistakes(plsasim, options, message):
    Path("table.csv").write_text("oil,money\nOPEC,bank\n", encoding="utf-8")
    assert message in plsasim("fit", "in.jsonl", *options.split(), fails=True)
