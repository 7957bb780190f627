"""The words of texts as features, sketches and cues."""

from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

import plsasim as ps
from plsasim._kernels.features import hash_features, values_of
from plsasim.semantics.space import Reader, Space
from plsasim.semantics.texts import written_texts
from plsasim.semantics.wording import Wording
from tests.samples import themed_texts
from tests.semantics.test_table import listed


def read(corpus):
    wording = Wording(corpus)
    reader = Reader(Space.empty(corpus, None).with_words_of(corpus), wording, 1)
    return reader, wording.chosen(np.arange(len(corpus)))


def vectors_of(corpus):
    reader, texts = read(corpus)
    return reader.vectors(texts, None)


@given(st.lists(st.text("abя ", max_size=9), min_size=1, max_size=4))
def test_features_are_words_and_scikit_learns_ngrams(terms):
    def ngrams(word):
        return CountVectorizer(analyzer="char_wb", ngram_range=(4, 4)).build_analyzer()(word)

    features, shares, offsets = hash_features(terms, 0.5)
    named = [
        [name for w in term.split() for name in [(w,), *ngrams(w) * (len(w) > 1)]] for term in terms
    ]
    assert np.diff(offsets).tolist() == list(map(len, named))
    names = [name for own in named for name in own]
    assert len(set(zip(names, features, strict=True))) == len(set(names)) == len(set(features))
    assert (shares == 1).tolist() == [isinstance(name, tuple) for name in names]


def test_each_ideograph_is_a_feature():
    first, second = map(set, listed(*hash_features(["银行", "行李"], 0.5)[::2]))
    assert len(first & second) == 1


@given(st.sets(st.integers(0, 2**32 - 1)), st.lists(st.integers(0, 2**32 - 1)))
def test_values_are_found_as_in_a_dict(keys, wanted):
    table, wanted = {key: place + 1 for place, key in enumerate(sorted(keys))}, [*wanted, *keys]
    arrays = np.array(list(table), np.uint32), np.array(list(table.values()), np.float32)
    found = values_of(*arrays, np.array(wanted, np.uint32))
    assert found.tolist() == [table.get(key, 0) for key in wanted]


def test_a_sketch_keeps_the_cosines_of_the_features():
    corpus = ps.Corpus.from_texts(themed_texts(), "de")
    reader, texts = read(corpus)
    features, weights, offsets = reader._features
    places = np.unique(features, return_inverse=True)[1]
    exact = np.zeros((len(corpus), places.max() + 1))
    for row, tokens in zip(exact, listed(*texts), strict=True):
        for token in tokens:
            np.add.at(
                row, *(each[offsets[token] : offsets[token + 1]] for each in (places, weights))
            )
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    sketches = reader.vectors(texts, None)
    assert reader.space.dim == 0
    assert abs(sketches @ sketches.T - exact @ exact.T).mean() < 0.05


def test_cues_are_words_and_ordered_pairs_of_them():
    texts = ["card not arrived", "arrived, not cards", "", "card"]
    reader, run = read(ps.Corpus.from_texts(texts))
    first, second, empty, one = map(set, listed(*reader.cues(run)))
    assert [len(first), len(first & second), len(empty), len(one & first)] == [5, 3, 0, 1]


def test_merged_phrases_and_the_size_of_runs_change_no_vector(monkeypatch):
    corpus = ps.Corpus.from_texts(themed_texts(per_theme=5))
    merged = ps.Phraser(phrases=["crude oil", "central bank"]).fit_transform(corpus)
    assert len(merged.tokens) < len(corpus.tokens)
    np.testing.assert_allclose(vectors_of(merged), whole := vectors_of(corpus), atol=1e-6)
    monkeypatch.setattr("plsasim.semantics.wording.TOKENS_AT_ONCE", 20)
    reader, (rows, runs) = read(corpus)[0], zip(*Wording(corpus).runs(), strict=True)
    assert all(a.stop == b.start for a, b in pairwise(rows)) and len(rows) == len(corpus)
    assert np.array_equal(np.vstack([reader.vectors(run, None) for run in runs]), whole)


def test_handles_addresses_and_the_users_stop_words_mean_nothing():
    texts = ["lost card", "RT @ann: lost card", "lost card https://a.example/b", "lost Acme card"]
    clean, *others = vectors_of(ps.Corpus.from_texts(texts, "en", stop_words=["acme"]))
    assert all(np.array_equal(clean, other) for other in others)


def test_an_encoder_gets_a_corpus_as_it_was_written():
    texts = ["I can't pay $5 (yet), so what's next?", "", "Курс рубля вырос."]
    assert written_texts(ps.Corpus.from_texts(texts)) == texts
