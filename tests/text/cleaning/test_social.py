import pytest

import plsasim as ps
from tests.text.cleaning.test_repairs import terms


@pytest.mark.parametrize(
    "text",
    [
        "RT @user_a1: Oil prices rose",
        "rt @ann: RT @Bob: Oil prices rose",
        "RT: Oil prices rose",
        ".@ann @_bob @50cent Oil prices rose via @Reuters",
        "Oil prices rose (h/t @ann.lee, cc @bob-ray @cy@mastodon.social)",
        "Oil prices rose, please RT",
        "Oil prices rose u/ann_lee /u/bob ＠cy <@U024BE7LH> @иван",
        "#Oil #prices rose",
        "#OilPrices rose",
        "#oil_prices rose",
        "Oil prices rose (@ann) March 3, 2020",
    ],
)
def test_social_markup_is_no_term(text):
    assert terms(text) == ["oil", "price", "rise"]


def test_social_markup_is_no_term_in_other_languages():
    assert terms("RT @ivan_p: #КурсРубля вырос via @rbc") == ["курс", "рубль", "вырасти"]
    assert terms("RT @hans: Die #Regierung ist nicht da") == terms("Die Regierung ist nicht da")


@pytest.mark.parametrize("tag", ["YouTube", "MeToo", "PyeongChang", "iPhone", "COVID19", "G20"])
def test_a_hashtag_that_is_a_name_stays_whole(tag):
    assert terms(f"The #{tag} story") == [tag.lower(), "story"]
    assert tag in [token.text for token in ps.analyze(f"#{tag}")]


def test_rt_is_a_term_where_it_is_a_name():
    assert "rt" in terms("Он дал интервью RT")
    assert "rt" in terms("The channel RT was fined")


@pytest.mark.parametrize(
    "entry", ["@NASA", "nasa", "#MeToo", "metoo", "ClimateChange", "RT", "24/7", ".NET", "8(a)"]
)
def test_keep_terms_keeps_an_entry_as_it_is_written(entry):
    text = "RT @nasa: #MeToo and #ClimateChange, 24/7 on .NET under 8(a). Ask @nasa_jpl of 24/75."
    corpus = ps.Corpus.from_texts([text, "oil", "oil"], keep_terms=[entry], min_df=2)
    assert corpus.terms(0).count(entry.lower()) == 1
    assert set(corpus.to_matrix()[1]) == {"oil", entry.lower()}


def test_stop_words_drop_a_hashtag():
    assert terms("oil #ClimateChange #ad ad", stop_words=["#ClimateChange", "#ad"]) == ["oil", "ad"]
