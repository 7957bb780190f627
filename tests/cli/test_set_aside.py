from pathlib import Path

import pytest

from tests.text.cleaning.texts import pasted, varied_texts, with_footer

BOILERPLATE = 'boilerplate in 300 documents ("Copyright Acme Publishing All rights reserved")'
COPIES = '99 copies of pasted texts ("Claim the free casino bonus and spin the golden...")'


def set_aside(plsasim):
    return [line for line in plsasim.remarks.splitlines() if line.startswith("Set aside")]


@pytest.fixture(autouse=True)
def files(plsasim):
    Path("clean.txt").write_text("\n".join(varied_texts()), "utf-8")
    Path("dirty.txt").write_text("\n".join(with_footer(varied_texts()) + pasted(100)), "utf-8")


def test_fit_says_what_it_set_aside_and_one_option_keeps_it(plsasim):
    topics = plsasim("fit", "dirty.txt", "-t", 4)
    line = f"Set aside {BOILERPLATE} and {COPIES}; --keep-repeats turns this off."
    assert set_aside(plsasim) == [line]
    assert "Acme" not in topics
    topics = plsasim("fit", "dirty.txt", "-t", 4, "--keep-repeats")
    assert set_aside(plsasim) == []
    assert "casino" in topics.lower()
    assert "Acme Publishing" in plsasim("phrases", "dirty.txt", "--keep-repeats")


def test_update_and_phrases_say_so_too(plsasim):
    plsasim("fit", "clean.txt", "-t", 3, "-o", "model")
    assert set_aside(plsasim) == []
    plsasim("update", "model", "dirty.txt", "-o", "model")
    assert set_aside(plsasim) == [f"Set aside {BOILERPLATE} and {COPIES}."]
    assert "Acme" not in plsasim("phrases", "dirty.txt")
    assert set_aside(plsasim) == [f"Set aside {BOILERPLATE}; --keep-repeats turns this off."]
