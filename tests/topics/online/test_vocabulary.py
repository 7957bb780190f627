"""How words, phrases and columns join a model that follows a feed."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.phrases.measures import MEASURES
from plsasim.topics.results.waiting import WaitingCounts, pair_keys, word_keys
from tests.samples import RUSSIAN_THEMES, THEMES, rare_words, themed_texts
from tests.topics.online.test_update import SPORT, TEXTS, assert_sound, saved


def spelling(model, term):
    return model.written_terms_[model.terms_.index(term)]


@pytest.mark.parametrize("fitted", [False, True])
def test_words_and_phrases_join_at_min_count_over_several_days(fitted):
    model = ps.TopicModel(3, half_life=2)
    model = model.fit(TEXTS) if fitted else model
    for day in range(1, 6):
        model = ps.load(saved(model.partial_fit(["A zebra. The solar panel."])))
        assert ("zebra" in model.terms_) == ("solar panel" in model.terms_) == (day == 5)
        assert (b"zebra" in saved(model)) == (b"solar" in saved(model)) == (day == 5)
    assert model.known_share(["A zebra. The solar panel."]) == 1


def test_a_model_without_terms_yet_can_be_used(tmp_path):
    model = ps.TopicModel(2, algorithm="lda").partial_fit(["Zebras graze."])
    assert (model.terms_, model.top_terms()) == ([], [[], []])
    assert model.transform(["Zebras graze."]).tolist() == [[0.5, 0.5]]
    assert model.known_share(["Zebras graze."]) == 0
    with pytest.raises(ValueError, match="terms"):
        ps.write_report(model, ps.Corpus.from_texts(["Zebras graze."]), tmp_path / "report.html")


@pytest.mark.parametrize("measure", MEASURES)
def test_a_first_batch_gets_the_terms_that_fit_gives(measure):
    options = {"measure": measure, "n_phrases": 3, "max_iter": 1}
    model, fitted = ps.TopicModel(3, **options), ps.TopicModel(3, **options).fit(TEXTS)
    assert model.partial_fit(TEXTS).terms_ == fitted.terms_
    assert model.written_terms_ == fitted.written_terms_
    assert_sound(fitted.partial_fit(themed_texts(SPORT)))


def test_a_phrase_joins_a_full_list_once_it_ranks_among_the_best():
    model = ps.TopicModel(2, n_phrases=2, half_life=None).fit([["a", "b"]] * 30 + [["c", "d"]] * 20)
    assert "e f" not in model.partial_fit([["e", "f"]] * 20).terms_
    assert {"a b", "c d", "e f"} <= set(model.partial_fit([["e", "f"]]).terms_)


def test_old_phrases_fade_and_so_make_room():
    model = ps.TopicModel(1, n_phrases=1, half_life=10).fit([["a", "b"]] * 500)
    for _ in range(3):
        model.partial_fit([["e", "f"]] * 10)
    assert "e f" in model.terms_


def test_given_phrases_are_the_only_ones():
    phraser = ps.Phraser(phrases=["crude oil"]).fit(TEXTS)
    listed = ps.TopicModel(3, phraser=["crude oil"]).partial_fit(TEXTS)
    for model in listed, ps.TopicModel(3).partial_fit(phraser.transform(TEXTS)):
        model.partial_fit(themed_texts(THEMES | SPORT)).partial_fit(phraser.transform(TEXTS))
        assert [term for term in model.terms_ if " " in term] == ["crude oil"]


def test_spellings_follow_the_majority():
    model = ps.TopicModel(1, min_count=1).partial_fit(["They sold the OIL."] * 3)
    assert spelling(model.partial_fit(["They sold the oil."] * 2), "oil") == "OIL"
    assert spelling(model.partial_fit(["They sold the oil."] * 2), "oil") == "oil"
    model = ps.TopicModel(2).fit(themed_texts(RUSSIAN_THEMES))
    assert spelling(model.partial_fit(["Рынок ценных бумаг."]), "ценный бумага") == "ценные бумаги"


def named(phrase, name):
    """A model whose only bigram is `phrase`, and which writes it as `name`."""
    texts = [f"We thank the {name} for it."] * 12
    return ps.TopicModel(1, n_phrases=1).partial_fit([*texts, phrase, rare_words()]), texts


@pytest.mark.parametrize(("size", "others"), [(6, rare_words()), (24, "")], ids=["few", "narrow"])
@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("Millennium Development", "Millennium Development Goals"),
        ("Social Council", "Economic and Social Council"),
        ("Democratic People", "Democratic People's Republic of Korea"),
    ],
)
def test_small_batches_do_not_cut_a_name(phrase, name, size, others):
    model, texts = named(phrase, name)
    for _ in range(3):
        model.partial_fit([*texts[:1] * size, phrase, others])
    assert [model.written_terms_[column] for column, _ in model._fitted.topics.endings] == [name]


def test_large_batches_cut_a_name_that_is_no_longer_usual():
    model, _ = named("Prime Minister", "Prime Minister of Peru")
    assert "Prime Minister of Peru" in model.written_terms_
    model.partial_fit([*["We thank the Prime Minister."] * 20, rare_words()])
    assert "Prime Minister" in model.written_terms_
    assert not model._fitted.topics.endings


def test_a_name_is_listed_once_when_another_part_of_it_joins():
    name = "Framework Convention on Climate Change"
    model, texts = named("Framework Convention", name)
    model.partial_fit([*texts, *["Climate Change"] * 5, rare_words()])
    assert "climate change" in model.terms_
    assert model.top_terms()[0].count(name) == 1


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_words_that_were_everywhere_stay_out(method):
    texts = [f"{text} We thank them." for text in themed_texts(per_theme=40)]
    model = ps.load(saved(getattr(ps.TopicModel(3), method)(texts)))
    assert "thank" not in model.partial_fit(texts[:10]).terms_
    assert "goalkeeper" in model.partial_fit(themed_texts(SPORT, 120)).terms_


def test_the_analyzers_limits_count_documents_over_all_batches():
    analyzer = ps.Analyzer(min_df=2, max_df=0.5, keep_terms=["yak"])
    model = ps.TopicModel(2, analyzer=analyzer, min_count=2, phrases=None)
    assert model.partial_fit(["A zebra and a zebra.", "A yak.", "", ""]).terms_ == ["yak"]
    assert model.partial_fit(["A zebra.", *["A camel."] * 6]).terms_ == ["yak", "zebra"]
    assert "camel" in model.partial_fit(["A camel.", "", "", ""]).terms_


def test_the_waiting_counts_are_bounded_and_keep_what_recurs():
    model = ps.TopicModel(2, max_waiting=40, half_life=None, min_count=12, phrases=None)
    for day in range(30):
        noise = [[f"w{day}-{i}"] * (2 if day < 10 else 1) for i in range(10)]
        model.partial_fit([*noise, ["late"] * (day >= 15)])
        assert len(model._fitted.stream.tally.keys) <= 40 + len(model.terms_)
    assert model.terms_ == ["late"]
    assert len(model.set_params(max_waiting=0).partial_fit([["x"]])._fitted.stream.tally.keys) == 1


@given(st.lists(st.lists(st.text("abé\ud800", max_size=2))))
def test_a_tally_counts_as_a_counter_does(batches):
    tally, counter = WaitingCounts.empty(), Counter()
    for words in batches:
        tally = tally.plus(word_keys(words), np.ones(len(words)), np.zeros(len(words)), len(words))
        counter.update(words)
    keys = word_keys([*counter, "absent"])
    assert tally.get("counts", keys).tolist() == [*counter.values(), 0]
    assert len(np.unique(pair_keys(keys[:, None], keys))) == len(keys) ** 2


def test_named_counts_bring_columns_in_any_order():
    model = ps.TopicModel(1, algorithm="plsa", half_life=None)
    model.partial_fit([[1, 2]], terms=["oil", "gas"]).partial_fit([[4, 0, 1]], terms=[*"xy", "oil"])
    model.partial_fit(pd.DataFrame({"gas": [1], "z": [1]})).partial_fit([[0, 0, 0, 0, 2]])
    assert model.terms_ == ["oil", "gas", "x", "y", "z"]
    np.testing.assert_allclose(model.components_[0] * 12, [2, 3, 4, 0, 3], atol=1e-5)
    assert "crude oil" in model.partial_fit(TEXTS).terms_


def test_batches_that_do_not_match_the_model_are_refused():
    unnamed, named = (
        ps.TopicModel(2, algorithm="lda").fit(np.eye(3)),
        ps.TopicModel(2, algorithm="lda").fit(TEXTS),
    )
    for model, X, terms, message in [
        (unnamed, np.eye(4), None, "expecting 3 features"),
        (unnamed, np.eye(3), list("abc"), "unnamed columns"),
        (unnamed, -np.eye(3), None, "not negative"),
        (named, np.eye(3), list("aab"), "each of the 3 columns once"),
        (named, TEXTS, ["a"], "X is not one"),
        (named, ps.Corpus.from_texts(TEXTS, stemmer="porter"), None, "stemmed otherwise"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.partial_fit(X, terms=terms)
    for model, X, message in (unnamed, TEXTS, "cannot read text"), (named, "text", "single"):
        with pytest.raises(TypeError, match=message):
            model.partial_fit(X)
