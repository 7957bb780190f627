import pytest

import plsasim as ps


@pytest.mark.parametrize(
    ("texts", "term", "expected"),
    [
        (["They met OPEC."], "opec", "OPEC"),
        (["Barrels leak.", "Barrels leak.", "We sold a barrel."], "barrel", "barrel"),
        (["We saw refugees."] * 9 + ["We saw a refugee."], "refugee", "refugees"),
        (["It joined the United Nations."], "united nation", "United Nations"),
        (["They cut the rate of interest."], "rate interest", "rate of interest"),
        (["Он следит за ценными бумагами."], "ценный бумага", "ценные бумаги"),
        (["Он следит за курсом рубля."], "курс рубль", "курс рубля"),
        (["Он живёт на территории."] * 9, "территория", "территория"),
        (["Это видно на курсе рубля.", "Курс рубля вырос."], "курс рубль", "курс рубля"),
        (["Он говорил о зелёной, а не о другой."], "зеленый", "зеленый"),
    ],
)
def test_written_forms(texts, term, expected):
    model = ps.TopicModel(1, min_count=1).fit(texts)
    assert model.written_terms_[model.terms_.index(term)] == expected


@pytest.mark.parametrize("order", [1, -1])
def test_a_tie_goes_to_the_first_spelling_in_the_alphabet(order):
    texts = ["They met UNESCO in Hong Kong.", "They met Unesco in HONG KONG."][::order]
    model = ps.TopicModel(1, min_count=1).fit(texts)
    assert {"UNESCO", "HONG KONG"} <= set(model.written_terms_)
