import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.phrases import batches
from plsasim.phrases.phrase_set import PhraseSet
from tests.phrases import reference

phrase_lists = st.lists(st.lists(st.sampled_from(reference.WORDS[:3]), min_size=2, max_size=4))


@given(reference.documents, phrase_lists, st.booleans())
def test_leftmost_longest_match_wins(docs, phrases, by_pattern):
    phrases = list(set(map(tuple, phrases)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_TOKENS", 30)
        merged = PhraseSet(phrases, by_pattern).merge(ps.Corpus.from_tokens(docs), 2)
    assert list(merged) == [reference.merge_longest(doc, phrases) for doc in docs]


def test_worked_example():
    text = "central bank rate . central bank . bank rate . bank . bank loan . rate"
    merged = ps.Phraser(phrases=["bank rate", "central bank"]).fit_transform([text.split()])
    terms = ["central", "bank", "rate", "loan", "central bank", "bank rate"]
    assert merged.to_matrix(terms=terms)[0].toarray().tolist() == [[0, 2, 2, 1, 2, 1]]


def test_own_list_is_written_as_people_write():
    own = ["Rates of Interest", "war on drugs", "interest  rates", "rate of interest"]
    phraser = ps.Phraser(phrases=own).fit(["The rate of interest rose, as did the war on drugs."])
    assert [(p.text, p.count) for p in phraser.phrases_] == [
        ("Rates of Interest", 1),
        ("war on drugs", 1),
        ("interest rates", 0),
    ]
    merged = phraser.transform(["Interest rates matter in the wars on drugs."])
    assert merged.terms(0) == ["interest rate", "matter", "war on drug"]


def test_own_russian_list_matches_any_case():
    phraser = ps.Phraser(phrases=["ценные бумаги"]).fit(["Он говорил о ценных бумагах."])
    assert phraser.transform(["Это рынок ценных бумаг."]).terms(0) == ["рынок", "ценный бумага"]


@pytest.mark.parametrize("phrase", ["bank", "", "bank " * 101])
def test_own_phrase_needs_a_possible_length(phrase):
    with pytest.raises(ValueError, match="from 2 to 100 words"):
        ps.Phraser(phrases=[phrase]).fit(["The bank."])


def test_a_phrase_of_link_words_is_matched_without_trying_every_way():
    words = ["of"] * 200
    corpus = ps.Corpus.from_texts([" ".join(words)], "en")
    found = PhraseSet([(*words[:90], "end")], by_pattern=False).find(corpus, 1)
    assert not len(found.positions)
