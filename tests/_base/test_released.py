"""Files that earlier releases wrote, named by type and format version. Never rewrite one."""

from pathlib import Path

import pytest

import plsasim as ps

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.iterdir()))
def test_every_released_file_opens(name):
    assert type(ps.load(RELEASED / name)).__name__.lower() == name.partition("-")[0]


def test_a_released_corpus_keeps_its_terms_columns_and_options():
    corpus = ps.load(RELEASED / "corpus-1.plsasim")
    assert list(corpus) == [["bank", "rate"], ["курс", "рубль", "вырасти"]]
    assert corpus.columns["id"] == ["007", "008"]
    assert corpus.analyzer == ps.Analyzer(stop_words=["raise"], mail=True)
