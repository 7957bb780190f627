import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import plsasim as ps
from plsasim.vectors.adagram.senses import distinct_senses, expected_priors

TOPICS = [
    ["loan", "credit", "deposit", "mortgage", "interest", "account", "teller", "cheque"],
    ["river", "shore", "water", "fish", "reed", "boat", "mud", "willow"],
    ["суп", "каша", "соль", "перец", "тесто", "сковорода", "масло", "лук"],
]
SMALL = {"dim": 16, "window": 4, "sample": 0, "n_threads": 1}


def sample(n, seed=0):
    """ "Bank" is in the first topic twice as often as in the second, and never in the third."""
    random = np.random.default_rng(seed)
    topics = random.choice([0, 0, 1, 2], n)
    texts = [random.choice(TOPICS[topic], 10).tolist() for topic in topics]
    for words, topic in zip(texts, topics, strict=True):
        words.insert(random.integers(11), "bank" if topic < 2 else "соус")
    return list(map(" ".join, texts)), topics


TEXTS, _ = sample(2000)


@pytest.fixture(scope="module")
def model():
    return ps.AdaGram(**SMALL).fit(iter(TEXTS))


def test_two_threads_tell_the_planted_senses_apart(taking_turns):
    model = ps.AdaGram(**SMALL | {"n_threads": 2}).fit(TEXTS)
    texts, topics = sample(200, 1)
    senses, topics = model.occurrences("bank", texts).senses, topics[topics < 2]
    pure = sum(np.bincount(topics[senses == sense]).max() for sense in set(senses))
    assert pure >= 0.9 * len(topics)


def test_it_finds_the_planted_senses_and_no_more(model):
    assert [w for w, n in zip(model.words_, model.n_senses_, strict=True) if n > 1] == ["bank"]
    assert model.priors("bank") == pytest.approx([2 / 3, 1 / 3], abs=0.08)
    for sense, topic in zip(model.senses("Bank", 8), TOPICS[:2], strict=True):
        assert {near.word for near in sense.neighbours} == set(topic)
    texts, topics = sample(200, 1)
    found = model.occurrences("bank", texts)
    assert found.documents.tolist() == np.flatnonzero(topics < 2).tolist()
    assert found.senses.tolist() == topics[topics < 2].tolist()


def test_neighbours_are_the_nearest_senses_of_other_words(model):
    for sense, vector in enumerate(model.vectors("loan")):
        cosines = {
            (word, number): other @ vector / np.linalg.norm(other) / np.linalg.norm(vector)
            for word in model.words_
            for number, other in enumerate(model.vectors(word))
        }
        near = model.most_similar("loan", sense, 1000)
        assert sorted(n.word for n in near) == sorted(set(model.words_) - {"loan"})
        assert [n.cosine for n in near] == pytest.approx([cosines[n[:2]] for n in near], abs=1e-5)
        assert [n.cosine for n in near] == sorted((n.cosine for n in near), reverse=True)
        assert ("bank", 0) in [n[:2] for n in near]


def test_a_context_may_be_text_or_tokens_with_the_word_or_without(model):
    shares = model.disambiguate("bank", "River bank: fish!")
    assert shares[1] > 0.9
    for context in (["river", "bank", "fish"], "river fish", "river unheard bank fish"):
        np.testing.assert_array_equal(model.disambiguate("bank", context), shares)
    for nothing in ("", "bank", "unheard", []):
        assert model.disambiguate("bank", nothing) == pytest.approx(model.priors("bank"))


@given(st.lists(st.lists(st.sampled_from(["bank", "loan", "mud", "x"]), max_size=5), max_size=5))
def test_a_text_gets_the_same_answer_alone_and_in_a_batch(model, documents):
    texts = list(map(" ".join, documents))
    alone = np.array([model.disambiguate("bank", text) for text in texts]).reshape(-1, 2)
    np.testing.assert_array_equal(model.disambiguate_all("bank", texts), alone)
    assert alone.sum(axis=1) == pytest.approx(1)


def test_each_occurrence_has_its_own_sense(model):
    text = "A bank, " + "loan " * 20 + "mud " * 20 + "bank"
    found = model.occurrences("bank", ps.Corpus.from_texts(["", text]))
    assert [each.tolist() for each in (*found[:2], found.senses)] == [[1, 1], [1, 43], [0, 1]]
    assert model.disambiguate("bank", text) == pytest.approx(found.probabilities.mean(axis=0))
    assert model.occurrences("bank", ["loan"]).probabilities.shape == (0, 2)


def test_lemmas_are_found_from_any_form():
    model = ps.AdaGram(**SMALL, unit="lemmas").fit(TEXTS[:300])
    np.testing.assert_array_equal(model.vectors("сковородами"), model.vectors("сковорода"))
    assert len(model.occurrences("сковорода", ["Две сковороды."]).documents) == 1


def test_one_thread_and_one_seed_repeat_exactly(model):
    tokens = list(map(str.split, TEXTS))
    np.testing.assert_array_equal(clone(model).fit(tokens).senses_.nodes, model.senses_.nodes)
    other = clone(model).set_params(random_state=1).fit(tokens)
    assert not np.array_equal(other.senses_.nodes, model.senses_.nodes)


def test_the_end_of_a_long_text_is_trained():
    model = ps.AdaGram(**SMALL).fit([" ".join(TEXTS[:1400]) + " late суп каша" * 30])
    row = model.senses_.vectors[model.senses_.first[model.words_.index("late")]]
    assert np.linalg.norm(row) > 0.5  # it starts under 0.125


def test_refitting_forgets_the_old_words(model):
    copy = pickle.loads(pickle.dumps(model))
    assert copy.senses("bank") == model.senses("bank")
    assert "bank" not in copy.fit(["x y"] * 5)
    assert [near.word for near in copy.most_similar("x")] == ["y"]


def test_priors_are_the_means_of_the_broken_stick():
    first, second = 7 / 10.5, 4 / 4.5
    expected = [first, (1 - first) * second, (1 - first) * (1 - second)]
    assert expected_priors(np.array([[6.0, 3, 0]]), 0.5)[0] == pytest.approx(expected)


def test_near_copies_merge_and_rare_senses_go():
    vectors = np.zeros((5, 16), np.float32)
    vectors[:, :3] = [[9, 9, 9], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 0.2]]
    counts, settings = np.array([5, 4e5, 3e5, 1, 3e5]), ps.AdaGram(dim=3).check_parameters()
    first, mean = np.array([0, 1, 5]), np.full(16, 5, np.float32)
    first, priors, vectors = distinct_senses(first, counts, vectors + mean, mean, settings)
    assert first.tolist() == [0, 1, 3]
    assert priors == pytest.approx([1, 0.6, 0.4], abs=1e-4)
    np.testing.assert_allclose(vectors[:, :3] - 5, [[9, 9, 9], [0, 1, 0.1], [1, 0, 0]], atol=1e-4)


def test_saving_keeps_every_answer(model, tmp_path):
    for saved in (clone(model), model):
        saved.save(tmp_path / "значения")
        loaded = ps.load(tmp_path / "значения")
        assert loaded.window == 4
    assert loaded.senses("bank") == model.senses("bank")
    shares = (each.disambiguate_all("bank", TEXTS) for each in (loaded, model))
    np.testing.assert_array_equal(*shares)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("first", lambda first: first + 1),
        ("first", lambda first: first[::-1]),
        ("first", lambda first: first[1:]),
        ("counts", lambda counts: 0 * counts),
        ("kept", lambda kept: kept * np.nan),
        ("priors", lambda priors: 0 * priors),
        ("vectors", lambda rows: rows[1:]),
        ("vectors", lambda rows: rows * np.nan),
        ("nodes", lambda rows: rows[1:]),
        ("dim", lambda dim: dim + 1),
        ("window", lambda window: 10**9),
        ("words", lambda words: words[1:]),
    ],
)
def test_a_file_that_does_not_add_up_is_refused(model, tmp_path, name, spoil):
    copy = pickle.loads(pickle.dumps(model))
    copy.senses_ = replace(copy.senses_, **{name: spoil(getattr(copy.senses_, name))})
    copy.save(tmp_path / "bad")
    with pytest.raises(ValueError, match="bad is damaged"):
        ps.load(tmp_path / "bad")


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, "a text", "not a single str"),
        ({}, [], "no words"),
        ({}, ["a a a a a b"], "only 'a' occurs"),
        ({"max_senses": 33}, TEXTS, "max_senses must be at most 32"),
        ({"alpha": 0}, TEXTS, "alpha must be"),
        ({"random_state": "x"}, TEXTS, "random_state must be"),
        ({"learning_rate": 5}, TEXTS, "diverged with learning_rate=5"),
        ({"learning_rate": 1e6}, TEXTS, "diverged"),
    ],
)
def test_bad_input_is_explained(options, X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ps.AdaGram(**SMALL | options).fit(X)


def test_bad_queries_are_explained(model):
    with pytest.raises(ValueError, match="did you mean 'bank'"):
        model.priors("bnak")
    with pytest.raises(ValueError, match="the sense of 'bank' must be at most 1"):
        model.most_similar("bank", 2)
    with pytest.raises(TypeError, match="one string"):
        model.senses(["bank"])
    with pytest.raises(TypeError, match="not a single str"):
        model.disambiguate_all("bank", "a river bank")
    with pytest.raises(NotFittedError):
        ps.AdaGram().senses("bank")
