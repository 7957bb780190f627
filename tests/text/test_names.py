import pytest

import plsasim as ps
from tests.text.cleaning.test_repairs import terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It crashes on iOS and on Windows. Open the window.", "crash ios windows open window"),
        ("Windows crashes. Windows were broken.", "windows crash window break"),
        ("the ios app fails on windows 10", "ios app fail windows"),
        ("Close the windows and feed the pandas.", "close window feed panda"),
        ("I load a pandas dataframe", "load pandas dataframe"),
        ("AIDS patients need hearing aids and aid", "aids patient need hearing aid aid"),
        ("He died of aids", "die aids"),
        ("We run kubernetes in Texas for Reuters", "run kubernetes texas reuters"),
        ("Our teams chat in Teams about Steve Jobs", "team chat teams steve jobs"),
        ("The MARS rover and the CMS", "mars rover cms"),
        ("Heat Maps for Cities\n\nWe draw them", "heat map city draw"),
        ("We sell LOANS and score on PAWS", "sell loan score paws"),
        ("THE BANKS RAISED RATES", "bank raise rate"),
        ("A goal by Chelios, and the Desjardins", "goal chelios desjardins"),
        ("Datasets for LSTMs grow.", "dataset lstm grow"),
        ("Teams is slow in Wales. Teams are slow.", "teams slow wales team slow"),
        ("The Americans joined the United Nations", "american join united nation"),
    ],
)
def test_names_keep_their_s_and_plurals_lose_it(text, expected):
    assert terms(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my 401(k) plan", "401(k) plan"),
        ("my 401K, her 401(K) and his 403b", "401(k) 401(k) 403(b)"),
        ("our 401(k)s", "401(k)"),
        ("a 501(c)(3) charity (a 510(k))", "501(c)(3) charity 510(k)"),
        ("the 10-K and the W-2", "10-k w-2"),
        ("закупки по 44-ФЗ", "закупка 44-фз"),
        ("Figure 1(a) of 2019(b) costs 500k", "figure cost"),
    ],
)
def test_codes_are_terms(text, expected):
    assert terms(text) == expected.split()


def test_a_code_is_a_noun_in_phrases_and_lists():
    texts = ["She has a 401(k) plan.", "The 401(k) plan is good.", "Oil rose."] * 5
    assert "401(k) plan" in [phrase.text for phrase in ps.collocations(texts, min_count=2)]
    assert terms("my 401(k) plan", stop_words=["401(k)"]) == ["plan"]
    assert terms("my 401(k) grew", pos=["VERB"]) == ["grow"]
