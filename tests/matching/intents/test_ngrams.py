import math
import pickle
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

import plsasim as ps
from plsasim.matching.intents import ngrams
from plsasim.matching.intents.ngrams import Grams, NgramVocabulary

WORD, PHRASE, PAIR, CHARS = range(4)  # the top two bits of a key
TEXTS = st.lists(st.text("abAБб1  ?", max_size=24), min_size=1, max_size=6)
GRAMS = st.builds(
    Grams,
    st.integers(1, 3),
    st.integers(0, 3),
    st.integers(1, 2),
    st.integers(2, 5),
    st.booleans(),
    st.booleans(),
    st.integers(0, 3),
)


def matrix(vocabulary, texts):
    indptr, columns, values = vocabulary.rows(texts)
    return csr_array((values, columns, indptr), shape=(len(texts), len(vocabulary)))


def reference(text, grams):
    """(kind, n-gram, first word, last word) for each occurrence."""
    words = re.findall(r"\w+|\S" if grams.punctuation else r"\w+", text.lower())
    stems, n = [word[: grams.stem or None] for word in words], len(words)
    found = [(WORD, form, i, i) for i in range(n) for form in {words[i], stems[i]}]
    edged = ["", *stems, ""] if words else []
    for size in range(2, grams.max_words + 1):
        for i in range(len(edged) - size + 1):
            found.append(
                (PHRASE, tuple(edged[i : i + size]), max(i - 1, 0), min(i + size - 2, n - 1))
            )
    for i in range(n):
        for j in range(i + 1, min(i + grams.window + 1, n)):
            found.append((PAIR, tuple(sorted((stems[i], stems[j]))), i, j))
        run = f" {' '.join(words[i:] if grams.across else [words[i]])} "
        for start in range(len(words[i]) + 1):
            for end in range(start + grams.min_chars, min(start + grams.max_chars, len(run)) + 1):
                found.append((CHARS, run[start:end], i, i + run[1 : end - 1].count(" ")))
    return found


@given(TEXTS, GRAMS)
def test_occurrences_match_the_reference(texts, grams):
    for text in texts:
        keys, first, last = grams.reader().locate(text)
        found = Counter(
            zip((keys >> np.uint64(62)).tolist(), first.tolist(), last.tolist(), strict=True)
        )
        assert found == Counter((kind, i, j) for kind, _, i, j in reference(text, grams))


@given(TEXTS, TEXTS, GRAMS, st.integers(1, 2))
def test_rows_match_the_reference(known, new, grams, min_count):
    shares = (0.1, 0.2, 0.3, 0.4)
    counts = [Counter(gram[:2] for gram in reference(text, grams)) for text in known + new]
    holders = Counter(gram for row in counts[: len(known)] for gram in row)
    holders = Counter({gram: n for gram, n in holders.items() if n >= min_count})
    expected = np.zeros((len(counts), len(holders)))
    for row, found in zip(expected, counts, strict=True):
        values = {
            gram: (1 + math.log(n)) * (1 + math.log((1 + len(known)) / (1 + holders[gram])))
            for gram, n in found.items()
        }
        squares = [sum(v * v for gram, v in values.items() if gram[0] == k) for k in range(4)]
        for column, gram in enumerate(holders):
            if gram in values:
                row[column] = values[gram] * math.sqrt(shares[gram[0]] / squares[gram[0]])
    vocabulary = NgramVocabulary.learn(known, grams, shares, min_count=min_count)
    rows = matrix(vocabulary, known + new).toarray()
    assert rows.shape == expected.shape
    np.testing.assert_allclose(rows @ rows.T, expected @ expected.T, atol=1e-5)


def test_word_rows_are_those_of_scikit_learn():
    texts = ["my card my card is lost", "Lost money", "the card is new", "money is money"]
    vocabulary = NgramVocabulary.learn(texts, Grams(1, 0, 0, 0), (1, 0, 0, 0))
    ours, theirs = (
        matrix(vocabulary, texts),
        TfidfVectorizer(sublinear_tf=True).fit_transform(texts),
    )
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-6)


@pytest.mark.parametrize("count", [1, 2, 64, 65, 5000])
def test_a_repeated_word_counts_by_its_logarithm(count):
    vocabulary = NgramVocabulary.learn(["a b"], Grams(1, 0, 0, 0))
    repeated, single = vocabulary.rows(["a " * count + "b"]).values
    assert repeated / single == pytest.approx(1 + math.log(count))


def test_words_are_whole():
    split = Grams(punctuation=True).reader().split
    assert split("Don’t pay £3.50, 'Ёж'") == ["don't", "pay", "£", "3.50", ",", "'", "ёж", "'"]
    assert split("मानक हिन्दी") == ["मानक", "हिन्दी"]
    assert split("银行卡 ok") == ["银", "行", "卡", "ok"]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Don’t", "dont"), ("ЁЖ", "еж"), ("за\u0301мок", "замок"), ("cafe\u0301", "café"),
     ("a\xa0\n b", "a b"), ("ca\xadrd", "card")],
)  # fmt: skip
def test_spellings_that_read_alike_have_the_same_ngrams(one, other):
    indptr, keys, _ = Grams().reader().count([one, other])
    assert keys[: indptr[1]].tolist() == keys[indptr[1] :].tolist() != []


@given(st.text(st.characters(exclude_categories=())))
def test_any_string_gives_a_row_no_longer_than_one(text):
    vocabulary = NgramVocabulary.learn([text, "a b"], Grams(3, 3, 1, 6, True, True, 2))
    assert np.sum(vocabulary.rows([text]).values ** 2) <= 1.0001


def test_batches_change_nothing(monkeypatch):
    texts = [f"word{i % 97} and {i * i}" for i in range(3000)]
    whole = NgramVocabulary.learn(texts)
    rows = matrix(whole, texts)
    monkeypatch.setattr(ngrams, "BATCH_CHARACTERS", 300)
    pieces = NgramVocabulary.learn(texts)
    assert np.array_equal(pieces.keys, whole.keys)
    assert np.array_equal(pieces.idf, whole.idf)
    assert (rows[[2999]] != matrix(whole, texts[-1:])).nnz == 0


def test_size_limits_keep_the_commonest():
    texts, words = ["a b c d", "a b c", "a b", "a"], Grams(1, 0, 0, 0)

    def known(**limits):
        vocabulary = NgramVocabulary.learn(texts, words, **limits)
        return "".join(word for word in "abcd" if matrix(vocabulary, [word]).nnz)

    assert known(min_count=3) == known(max_size=2) == "ab"
    assert known(min_count=4, min_size=3) == "abc"


def test_word_totals_share_amounts_among_words():
    vocabulary = NgramVocabulary.learn(["x y"], Grams(1, 1, 0, 0), (1, 0, 1, 0))
    text = "x y z x"
    columns = vocabulary.rows([text]).columns  # x, y, and their pair
    assert vocabulary.word_totals(text, columns, np.array([1, 10, 100])) == {
        "x": 51,
        "y": 60,
        "z": 0,
    }


def test_a_vocabulary_survives_saving_and_pickling(tmp_path):
    vocabulary = NgramVocabulary.learn(["lost card", "новая карта"], Grams(window=2, stem=3))
    vocabulary.save(tmp_path / "v")
    for copy in ps.load(tmp_path / "v"), pickle.loads(pickle.dumps(vocabulary)):
        assert (matrix(copy, ["lost карта"]) != matrix(vocabulary, ["lost карта"])).nnz == 0


@pytest.mark.parametrize("grams", [Grams(max_words=-1), Grams(min_chars=6), Grams(window=99)])
def test_impossible_ngrams_are_refused(grams):
    with pytest.raises(ValueError, match="must be at"):
        NgramVocabulary.learn(["a"], grams)
