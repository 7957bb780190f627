import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.topics.semantic.messages import TEXTS
from tests.topics.semantic.test_model import PARITY, by_parity


@pytest.fixture(autouse=True)
def texts(plsasim):
    Path("in.txt").write_text("\n".join(TEXTS), "utf-8")


def test_fit_says_which_algorithm_it_took(plsasim):
    plsasim("fit", "in.txt", "-t", 2)
    assert "semantic, since the texts are short" in plsasim.remarks


def test_an_encoder_is_named_wherever_text_is_read(plsasim, monkeypatch):
    def transformer(name):
        if name != "parity":
            raise OSError(f"{name} is not a model. Log in.")
        return SimpleNamespace(encode=lambda texts, **_: by_parity(texts))

    module = SimpleNamespace(SentenceTransformer=transformer)
    monkeypatch.setitem(sys.modules, "sentence_transformers", module)
    plsasim("fit", "in.txt", "-t", 2, "--encoder", "parity", "-o", "m")
    plsasim("curate", "m", "--rename", "0=even", "--rename", "1=odd")
    assert "'parity': name it with --encoder" in plsasim("infer", "m", "in.txt", fails=True)
    rows = plsasim("infer", "m", "in.txt", "--encoder", "parity").splitlines()[1:]
    assert [int(",odd," in row) for row in rows] in (PARITY, [1 - each for each in PARITY])
    plsasim("report", "m", "in.txt", "--encoder", "parity", "-o", "r.html")
    message = plsasim("infer", "m", "in.txt", "--encoder", "other", fails=True)
    assert message.endswith("cannot open the encoder 'other': other is not a model")


def test_without_the_extra_the_error_says_what_to_install(plsasim, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert "[encoder]" in plsasim("fit", "in.txt", "--encoder", "any", fails=True)
