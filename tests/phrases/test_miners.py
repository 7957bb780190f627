import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.phrases import batches, c_value
from tests.phrases import reference

min_counts, max_words = st.integers(1, 3), st.integers(2, 6)


def scores(docs, method, **options):
    phraser = ps.Phraser(method, top=10**6, **options).fit(ps.Corpus.from_tokens(docs))
    return {phrase.lemmas: phrase.score for phrase in phraser.phrases_}


@given(reference.documents, min_counts, st.sampled_from([-1, 0.1, 0.6, 1]), max_words)
def test_topmine_matches_the_reference(docs, min_count, threshold, max_words):
    phraser = ps.Phraser("topmine", min_count=min_count, threshold=threshold, max_words=max_words)
    expected = reference.topmine(docs, min_count, threshold, max_words)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_TOKENS", 30)
        assert list(phraser.fit_transform(ps.Corpus.from_tokens(docs))) == expected
    units = Counter(unit for doc in expected for unit in doc if " " in unit)
    assert {phrase.text: phrase.count for phrase in phraser.phrases_} == units


def test_topmine_copes_with_one_very_long_run():
    merged = ps.Phraser("topmine", max_words=2).fit_transform([["ping", "pong"] * 100_000])
    assert merged.terms(0) == ["ping pong"] * 100_000


@given(reference.documents, min_counts, max_words)
def test_c_value_matches_the_reference(docs, min_count, max_words):
    actual = scores(docs, "c_value", min_count=min_count, max_words=max_words)
    assert actual == pytest.approx(reference.c_values(docs, min_count, max_words))


@given(reference.documents, min_counts, st.sampled_from([3, 200]))
def test_nc_value_matches_the_reference(docs, min_count, n_top):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(c_value, "N_CONTEXT_TERMS", n_top)
        actual = scores(docs, "nc_value", min_count=min_count, max_words=4)
    assert actual == pytest.approx(reference.nc_values(docs, min_count, 4, n_top))


def test_c_value_takes_adjectives_and_nouns_that_end_in_a_noun():
    words = ["buy", "soft", "contact", "lens", "cheap"]
    tags = ["VERB", "ADJ", "NOUN", "NOUN", "ADJ"]
    corpus = ps.Corpus.from_tokens([words] * 5, [tags] * 5)
    assert [(p.text, p.score) for p in ps.Phraser("c_value").fit(corpus).phrases_] == [
        ("soft contact lens", pytest.approx(5 * math.log2(3))),
        ("contact lens", 0),
        ("soft contact", 0),
    ]


@given(reference.documents, min_counts, st.sampled_from([0.2, 0.5, 1]), st.integers(1, 3))
def test_significance_matches_the_reference(docs, min_count, threshold, window):
    options = {"min_count": min_count, "threshold": threshold, "window": window, "max_words": 8}
    merged = ps.Phraser("significance", **options).fit_transform(ps.Corpus.from_tokens(docs))
    assert list(merged) == reference.significance(docs, min_count, threshold, window)


def test_significance_worked_example():
    docs = [["bank", "rate"]] * 30 + [["bank"]] * 90 + [["rate"]] * 50
    assert scores(docs, "significance") == {("bank", "rate"): 0.625}


@pytest.mark.parametrize(
    ("text", "term", "written"),
    [
        ("The town isn't beautiful.", "not beautiful", "not beautiful"),
        ("Этот телефон уже не работает.", "не работать", "не работает"),
    ],
)
def test_negations_become_terms(text, term, written):
    phraser = ps.Phraser("significance").fit([text] * 5)
    assert term in phraser.transform([text]).terms(0)
    assert written in [phrase.text for phrase in phraser.phrases_]
    assert ps.Phraser("significance", negations=[]).fit([text] * 5).phrases_ == []


def test_idf_is_the_mean_over_a_phrases_words():
    docs = [["a", "b"] * 3, ["a", "c", "d"], ["a", "d"], []]
    weighted = scores(docs, "tf", min_count=1, idf=True)
    assert weighted["a", "b"] == pytest.approx(3 * (math.log(4 / 3) + math.log(4)) / 2)
    assert weighted["c", "d"] == pytest.approx((math.log(4) + math.log(2)) / 2)
    assert list(weighted.values()) == sorted(weighted.values(), reverse=True)


@given(reference.documents, st.sampled_from(["topmine", "significance"]), st.integers(0, 4))
def test_only_listed_phrases_are_merged(docs, method, top):
    phraser = ps.Phraser(method, min_count=1, threshold=0.1, top=top)
    merged = phraser.fit_transform(ps.Corpus.from_tokens(docs))
    assert len(phraser.phrases_) <= top
    assert {t for doc in merged for t in doc if " " in t} <= set(phraser.get_feature_names_out())
    assert [" ".join(doc) for doc in merged] == [" ".join(doc) for doc in docs]


def test_topmine_joins_terms_that_are_phrases_already():
    merged = ps.Phraser(threshold=1).fit_transform([["new york", "stock exchange", "."]] * 9)
    assert merged.terms(0) == ["new york stock exchange", "."]
