from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.vectors.vocabulary import build_vocabulary, look_up

TEXTS = ["The cats sat, and the Cat ran!", "", "The dogs ran 5 miles."]


def as_words(corpus, words, word_of):
    return [words[word] for word in word_of[corpus.tokens] if word >= 0]


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("words", "the cats sat and the cat ran the dogs ran 5 miles"),
        ("lemmas", "the cat sit and the cat run the dog run 5 mile"),
        ("terms", "cat sit cat run dog run mile"),
    ],
)
def test_units(unit, expected):
    corpus = ps.Corpus.from_texts(TEXTS, "en")
    vocabulary = build_vocabulary(corpus, 1, unit)
    assert as_words(corpus, vocabulary.words, vocabulary.word_of) == expected.split()


def test_the_users_own_stop_words_go():
    corpus = ps.Corpus.from_texts(TEXTS, "en", stop_words=["The"])
    assert {"the", "and"} & set(build_vocabulary(corpus, 1).words) == {"and"}


@pytest.mark.parametrize("unit", ["words", "lemmas", "terms"])
def test_merged_phrases_are_words(unit):
    corpus = ps.Corpus.from_texts(["The Central Bank is closed."] * 20, "en")
    merged = ps.Phraser(method="tf").fit(corpus).transform(corpus)
    assert "central bank" in build_vocabulary(merged, 1, unit).words


@given(
    st.lists(st.lists(st.sampled_from(["a", "A", "b", ",", "ё", "x y", ""]))),
    st.integers(1, 3),
    st.sampled_from(["words", "terms"]),
)
def test_given_tokens_are_counted_as_they_are(documents, min_count, unit):
    documents = [*documents, ["b"] * 3]
    totals = Counter(token for document in documents for token in document)
    expected = sorted((w for w in totals if totals[w] >= min_count), key=lambda w: (-totals[w], w))
    vocabulary = build_vocabulary(ps.Corpus.from_tokens(documents), min_count, unit)
    assert vocabulary.words == expected
    assert vocabulary.counts.tolist() == [totals[word] for word in expected]
    holders = [sum(word in document for document in documents) for word in expected]
    assert vocabulary.document_counts.tolist() == holders


def test_another_corpus_is_matched_by_text():
    words = ["ran", "the", "emu"]
    other = ps.Corpus.from_texts(["THE fox ran."], "en")
    word_of = look_up(other, {word: number for number, word in enumerate(words)})
    assert word_of.dtype == np.int32
    assert as_words(other, words, word_of) == ["the", "ran"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [(["?!"], "no words"), ([""], "no words"), (["a a b"], r"most is 2\): lower min_count")],
)
def test_nothing_to_train_on(texts, message):
    with pytest.raises(ValueError, match=message):
        build_vocabulary(ps.Corpus.from_texts(texts, "en"))
