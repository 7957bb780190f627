import pytest

import plsasim as ps
from plsasim.report.prose import spaced


@pytest.mark.parametrize(
    "text",
    [
        'He said: "I don\'t know (really)", and left.',
        "It's John's 3.5% plan, at $5 and/or less... Why?!",
        "The boys' toys are 'new' and “well-made”.",
        "Он сказал: «Это „новый“ план» — и ушёл.",
    ],
)
def test_tokens_go_back_together(text):
    corpus = ps.Corpus.from_texts([text], "en")
    assert "".join(spaced(corpus.lexicon.forms[token] for token in corpus.tokens)) == text


def test_a_paragraph_break_is_a_space():
    assert "".join(spaced(["\n", "One", ".", "\n", "Two"])) == "One. Two"
