from dataclasses import replace

import pytest

import plsasim as ps
from plsasim.text.languages.interface import TAG_IDS
from tests.samples import rare_words

ASEAN = "We thank the Association of {} Asian Nations."


def spelling(phrase, texts):
    """`phrase` is made the commonest bigram, and so the only one."""
    model = ps.TopicModel(1, n_phrases=1, max_iter=1).fit([*texts * 12, phrase, rare_words()])
    (column,) = (column for column, term in enumerate(model.terms_) if " " in term)
    return model.written_terms_[column]


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("Democratic People", "Democratic People's Republic of Korea"),
        ("Social Council", "Economic and Social Council"),
        ("Monetary Fund", "International Monetary Fund"),
        ("Côte d'", "Côte d'Ivoire"),
        ("Framework Convention", "Vienna Framework Convention on Climate Change"),
    ],
)
def test_a_part_of_a_name_is_written_whole(phrase, name):
    assert spelling(phrase, [f"We thank the {name} for it."]) == name


def test_hyphens_do_not_divide_the_vote():
    texts = [ASEAN.format(word) for word in ("South-East", "Southeast")]
    for ordered in (texts, texts[::-1]):
        assert spelling("Asian Nations", ordered) == "Association of South-East Asian Nations"


@pytest.mark.parametrize(
    ("phrase", "texts"),
    [
        ("Prime Minister", [f"We thank the Prime Minister of {c}." for c in ("Peru", "Chad")]),
        ("Security Council", ["Ask the Security Council", "Members agree"]),
        ("Red Cross", ["We thank the Red Cross Alpha Beta Gamma Delta Sigma Omega."]),
        ("central bank", ["We thank the central bank of Peru."]),
    ],
)
def test_what_is_unusual_endless_or_no_part_of_a_name_is_left_out(phrase, texts):
    assert spelling(phrase, texts) == phrase


def test_a_russian_title_does_not_gain_half_of_a_name():
    texts = [f"Выступил президент Турции Реджеп Тайип {name}." for name in ("Эрдоган", "Демир")]
    model = ps.TopicModel(1, max_iter=1).fit([*texts * 12, rare_words("бдклмнпрст", "о")])
    assert model.written_terms_[model.terms_.index("президент турция")] == "президент Турции"


def test_parts_of_the_corpus_give_the_same_names(monkeypatch):
    monkeypatch.setattr("plsasim.text.parts.BUDGET_A_TOKEN", 2**28 // 20)
    texts = [ASEAN.format(word) for word in ("Southeast", "South-East")] * 12 + ["Asian Nations"]
    texts.append(rare_words())
    whole, cut = (
        ps.TopicModel(1, n_phrases=1, max_iter=1).fit(ps.Corpus.from_texts(texts, memory=memory))
        for memory in (2**40, 2**28)
    )
    assert cut.written_terms_ == whole.written_terms_
    assert "Association of South-East Asian Nations" in cut.written_terms_


def test_a_link_in_a_name_does_not_count_for_a_term_spelt_like_it():
    words, tags = ["Red", "Cross", "plus", "Peru"], ["PROPN", "PROPN", "CCONJ", "PROPN"]
    rare = rare_words().split(", ")
    corpus = ps.Corpus.from_tokens(
        [words] * 12 + [["plus"]] * 5 + [rare],
        [tags] * 12 + [["NOUN"]] * 5 + [["NOUN"] * len(rare)],
    )
    kept = corpus.lexicon.tags != TAG_IDS["CCONJ"]
    lexicon = replace(corpus.lexicon, kept=kept, grammars=[("en", ("NOUN NOUN",))])
    topics = ps.TopicModel(1, max_iter=1).fit(replace(corpus, lexicon=lexicon))._fitted.topics
    assert "Red Cross plus Peru" in topics.written
    assert topics.term_counts[topics.columns["plus"]] == 5


def test_a_list_repeats_only_what_lies_beyond_a_link():
    texts = ["We thank the Vienna Framework Convention on Ozone."] * 12 + ["Framework Convention"]
    (top,) = ps.TopicModel(1, n_phrases=1, max_iter=1).fit([*texts, rare_words()]).top_terms()
    assert {"Vienna Framework Convention on Ozone", "Ozone"} <= set(top)
    assert "Vienna" not in top


def test_a_list_has_a_name_once_and_whole_though_two_phrases_are_parts_of_it():
    name = "Democratic People's Republic of Korea"
    model = ps.TopicModel(1).fit([*[f"We thank the {name} for it."] * 12, rare_words()])
    assert {"democratic people", "republic korea"} <= set(model.terms_)
    assert [term for term in model.top_terms()[0] if " " in term] == [name]
