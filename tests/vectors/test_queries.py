import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import plsasim as ps

WORDS = ["bank", "Bank", "Paris", "new_york", "crude oil", "ёлка", *(f"w{i}" for i in range(300))]
ROWS = np.random.default_rng(0).standard_normal((len(WORDS), 20)).astype(np.float32)


@pytest.fixture
def vectors():
    return ps.WordVectors.from_arrays(WORDS, ROWS)


def assert_same(ours, theirs):
    assert list(dict(ours)) == list(dict(theirs))
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-6)


def test_answers_are_those_of_gensim(vectors):
    peer = pytest.importorskip("gensim.models").KeyedVectors(20)
    peer.add_vectors(WORDS, ROWS)
    assert vectors.similarity("bank", "w1") == pytest.approx(
        peer.similarity("bank", "w1"), abs=1e-6
    )
    for query in "bank", ["w1", "w2"], ROWS[7]:
        assert_same(vectors.most_similar(query), peer.most_similar(query))
    assert_same(vectors.most_similar([], negative="w1"), peer.most_similar(negative=["w1"]))
    assert_same(vectors.most_similar("w99", among=30), peer.most_similar("w99", restrict_vocab=30))
    assert_same(vectors.analogy("w1", "w2", "w3", 4), peer.most_similar(["w2", "w3"], ["w1"], 4))


def test_a_batch_gives_the_lists_of_single_queries(vectors):
    queries = [*WORDS[:60], ROWS[3]]
    assert vectors.neighbours(queries, 5) == [vectors.most_similar(query, 5) for query in queries]
    assert vectors.neighbours([]) == []
    assert len(vectors.most_similar("bank", 10**9)) == len(WORDS) - 1


@pytest.mark.parametrize(
    ("typed", "row"),
    [("Bank", 1), ("BANK", 0), ("paris", 2), ("New York", 3), ("Crude_Oil", 4), ("Елка", 5)],
)
def test_words_are_found_as_people_type_them(vectors, typed, row):
    assert typed in vectors
    assert vectors.index(typed) == row
    assert np.array_equal(vectors[typed], ROWS[row])


def test_an_unknown_word_gets_suggestions(vectors):
    assert "bnak" not in vectors
    assert 3 not in vectors
    with pytest.raises(KeyError, match=r"^'Bnak' is not among the 306 words: did you mean 'bank'"):
        vectors.most_similar("Bnak")
    with pytest.raises(ValueError, match=r"embed\(\[text\]\)"):
        vectors["a whole sentence"]


def test_a_zero_vector_has_cosines_of_zero():
    vectors = ps.WordVectors.from_arrays(["none", "a", "b"], [[0, 0], [1, 0], [-1, 0]])
    assert vectors.similarity("none", "a") == 0
    assert vectors.most_similar("a") == [("none", 0), ("b", -1)]
    assert vectors.most_similar("none") == [("a", 0), ("b", 0)]


def test_a_word_less_itself_is_zero(vectors):
    assert vectors.most_similar("w1", 2, negative="w1") == [("bank", 0), ("Bank", 0)]


def test_a_vector_may_have_any_type_and_layout(vectors):
    expected = vectors.most_similar(ROWS[7])
    for query in ROWS[7].astype(float), np.asfortranarray(ROWS)[7], ROWS[7].tolist():
        assert vectors.most_similar(query) == expected
        assert vectors.similarity(query, WORDS[7]) == 1


def test_words_and_vectors_of_different_lengths_are_not_read_past_their_ends(vectors):
    vectors.vectors_ = ROWS[:5]
    with pytest.raises(IndexError):
        vectors.similarity("bank", "w9")
    vectors.words_, vectors.vectors_ = WORDS[:5], ROWS
    with pytest.raises(IndexError):
        vectors.most_similar("bank")


def test_numpy_strings_are_words_like_any(vectors):
    assert np.str_("nowhere") not in vectors
    assert vectors.most_similar(np.array(["PARIS", "w1"])) == vectors.most_similar(["Paris", "w1"])
    expected = vectors.most_similar("paris")
    vectors.words_ = np.array(WORDS)
    assert vectors.most_similar("paris") == expected


def test_searches_follow_the_vectors_and_stay_out_of_pickles(vectors):
    size, before = len(pickle.dumps(vectors)), vectors.most_similar(ROWS[0], 1)
    vectors["bank"][:] = 0
    assert len(pickle.dumps(vectors)) == size
    assert pickle.loads(pickle.dumps(vectors)).most_similar(ROWS[0], 1) == before
    with pytest.raises(ValueError, match="read-only"):
        vectors.vectors_[0] = 0
    vectors.vectors_ = ROWS[::-1]
    assert vectors.most_similar(ROWS[0], 1)[0][0] == WORDS[-1]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda v: v.most_similar([]), ValueError, "at least one word"),
        (lambda v: v.most_similar("bank", -1), ValueError, "n must be at least 0"),
        (lambda v: v.most_similar(None), TypeError, "a word or a vector"),
        (lambda v: v.most_similar(np.ones(3)), ValueError, "20 numbers, not 3"),
        (lambda v: v.similarity("bank", np.full(20, np.nan)), ValueError, "NaN"),
        (lambda v: v.neighbours("bank"), TypeError, "most_similar"),
        (lambda v: v.index(0), TypeError, "one string"),
        (lambda v: v.most_similar("bank", True), TypeError, "n must be an integer"),
        (lambda v: v.from_arrays(["a", 1], np.eye(2)), TypeError, "only strings"),
        (lambda v: v[0], TypeError, "list of strings"),
        (lambda v: v.from_arrays(["a", "a"], np.eye(2)), ValueError, "'a' is repeated"),
        (lambda v: v.from_arrays(["a"], np.eye(2)), ValueError, "1 words x dim"),
        (lambda v: v.from_arrays(["a"], [[1e300]]), ValueError, "'a' holds NaN or infinity"),
        (lambda v: ps.WordVectors().most_similar("a"), NotFittedError, "call fit first"),
    ],
)
def test_mistakes_are_explained(vectors, call, error, message):
    with pytest.raises(error, match=message):
        call(vectors)
