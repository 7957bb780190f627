import numpy as np
import pytest

import plsasim as ps
from plsasim.topics.kernel.rows import new_counters
from plsasim.topics.results.curation import Curation
from plsasim.topics.results.term_lists import without_repeats
from plsasim.topics.results.topics import Topics


@pytest.mark.parametrize(
    ("ranking", "expected"),
    [
        ("bank, central bank, central, loan", "central bank, loan"),
        ("bank, loan, central, central bank, rate", "central bank, loan, rate"),
        ("oil price, oil field, oil well, gas, oil", "oil price, oil field, gas"),
        ("climate change, text, impact climate change", "climate change, text"),
        ("rate interest, interest rate, loan", "rate interest, loan"),
        ("a, b, c, d, a e", "a, b, c, d"),
    ],
)
def test_near_repeats_give_way(ranking, expected):
    terms = ranking.split(", ")
    chosen = without_repeats(list(range(len(terms))), terms, 4)
    assert ", ".join(terms[column] for column in chosen) == expected


def test_a_phrase_that_is_everywhere_is_listed_where_it_is_likeliest():
    terms = ["united nation", "peace", *(f"word{t}" for t in range(6))]
    phi = new_counters(len(terms), 6)
    phi[0, :6] = np.linspace(0.6, 0.5, 6)
    phi[1, :6] = 0.3
    phi[2:, :6] = np.diag(0.7 - phi[0, :6])
    lists = Curation(Topics(phi, np.full(6, 1 / 6), terms, terms, np.ones(len(terms)))).lists
    assert lists.readable(2) == [[0, 1]] * 3 + [[1, 5], [1, 6], [1, 7]]
    assert lists.ranking(5, 9) == [0, 1, 7]


def test_two_terms_with_one_spelling_are_listed_once():
    phi = new_counters(3, 1)
    phi[:, 0] = 0.3, 0.5, 0.2
    terms, written = ["supervise", "supervised", "label"], ["supervised", "supervised", "label"]
    topics = Topics(phi, np.ones(1), terms, written, np.ones(3))
    assert Curation(topics).lists.readable(2) == [[1, 2]]


def test_a_bigram_that_only_starts_a_name_is_written_whole():
    fillers = [[f"w{i}"] for i in range(1000)]
    name, rate = ["Millennium", "Development", "Goals"], ["bank", "rate"]
    documents = [name] * 12 + [rate] * 12 + [["cut"], [*rate, "cut"]] * 12 + fillers
    corpus = ps.Corpus.from_tokens(documents, [["NOUN"] * len(words) for words in documents])
    model = ps.TopicModel(1).fit(corpus)
    assert set(model.top_terms()[0]) == {"Millennium Development Goals", "bank rate", "cut"}
