import json
import lzma
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

import plsasim as ps
from plsasim.vectors.starspace import training

WORDS = {
    "bank": ["loan", "credit", "deposit", "mortgage", "interest", "account"],
    "sport": ["match", "coach", "goal", "referee", "stadium", "league"],
    "кухня": ["суп", "каша", "соль", "перец", "тесто", "сковорода"],
}


def sample(n, seed=0):
    random = np.random.default_rng(seed)
    labels = random.choice(list(WORDS), n, p=[0.25, 0.5, 0.25]).tolist()
    return [" ".join(["the", *random.choice(WORDS[label], 3)]) for label in labels], labels


def riddles(n, seed):
    """Pairs that share no word: qN stands for aN."""
    numbers = np.random.default_rng(seed).integers(40, size=(n, 3)).tolist()
    return [tuple(" ".join(f"{side}{i}" for i in row) for side in "qa") for row in numbers]


TEXTS, LABELS = sample(120)
NEW, NEW_LABELS = sample(40, 1)


@pytest.fixture(scope="module")
def model():
    return ps.StarSpace(dim=20).fit(TEXTS, LABELS)


@pytest.fixture(scope="module")
def matcher():
    return ps.StarSpace("pairs", dim=48, epochs=30, subwords=False).fit(riddles(800, 0))


@pytest.mark.parametrize("loss", ["softmax", "hinge"])
@pytest.mark.parametrize("unit", ["words", "lemmas"])
def test_it_classifies_new_texts(loss, unit):
    model = ps.StarSpace(loss=loss, unit=unit).fit(iter(TEXTS), iter(LABELS))
    assert model.classes_.tolist() == sorted(WORDS)
    assert model.predict(NEW).tolist() == NEW_LABELS
    assert model.predict(["Mortgages!", "сковороды"]).tolist() == ["bank", "кухня"]


def test_one_example_a_label_is_enough():
    model = ps.StarSpace().fit(["cancel my card", "open an account"], [True, False])
    assert model.predict(["please cancel", "a new account"]).tolist() == [True, False]
    assert model.predict_proba(["cancel my card"])[0, 1] > 0.9


def test_probabilities_top_labels_and_vectors_agree(model):
    cosines = model.embed(NEW) @ model.label_vectors_.T
    shares = model.predict_proba(NEW)
    expected = np.exp(10 * cosines)
    assert shares == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=1e-5)
    for row, top in zip(cosines, model.predict_top(NEW, 99), strict=True):
        assert [label for label, _ in top] == model.classes_[np.argsort(-row)].tolist()
        assert [cosine for _, cosine in top] == pytest.approx(sorted(row)[::-1], abs=1e-5)


def test_a_text_with_nothing_known_gets_no_label(model):
    texts = ["", None, "?!", "日本"]
    assert not model.embed(texts).any()
    texts += ["xqzt vbnm", "Wo ist meine Karte?"]
    assert model.predict(texts).tolist() == [""] * 6
    assert model.predict_top(texts) == model.rank(texts, TEXTS) == [[]] * 6
    assert ps.StarSpace().fit(["a b", "c d"], [0, 1]).predict(["?", "c d"]).tolist() == [-1, 1]
    assert model.predict_proba(texts)[:, 1] == pytest.approx(LABELS.count("sport") / 120)
    assert model.predict([]).shape == (0,)
    assert model.predict_proba([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("labels", "none"), [([False, True], False), ([0, 1], -1), ([0.0, 1.0], -1), (["a", "b"], "")]
)
def test_the_type_of_the_answers_does_not_depend_on_the_batch(labels, none):
    model = ps.StarSpace().fit(["a b", "c d"], labels)
    known, mixed = model.predict(["c d"]), model.predict(["c d", "?"])
    assert known.dtype == mixed.dtype == model.classes_.dtype
    assert mixed.tolist() == [labels[1], none]


def test_labels_like_ids_and_copies_of_one_text_are_pointed_out():
    with pytest.warns(UserWarning, match="600 different labels, which look like ids"):
        ps.StarSpace(epochs=1).fit(TEXTS * 10, np.arange(600).repeat(2))
    with pytest.raises(ValueError, match="every text is the same"):
        ps.StarSpace().fit(["thank you"] * 4, [0, 1] * 2)


def test_a_text_may_have_several_labels_or_none():
    texts = [f"{a} {b}" for a, b in zip(TEXTS, TEXTS[::-1], strict=True)]
    labels = [{a, b} for a, b in zip(LABELS, LABELS[::-1], strict=True)]
    model = ps.StarSpace().fit([*texts, "nothing"], [*labels, []])
    assert {label for label, _ in model.predict_top(["loan суп"], 2)[0]} == {"bank", "кухня"}
    assert model.score(["loan", "goal", "суп"], [["sport", "bank"], ["bank"], []]) == 1 / 3


def test_many_labels_keep_their_priors():
    texts = [f"w{i}" for i in range(300)] * 2 + ["vague"] * 200
    labels = [*range(300)] * 2 + [1000] * 160 + [1001] * 40
    model = ps.StarSpace(subwords=False, epochs=30).fit(texts, labels)
    assert model.score(texts[:300], labels[:300]) == 1
    common, rare = model.predict_proba(["vague"])[0, -2:]
    assert 2.5 < common / rare < 6


@pytest.mark.parametrize("mode", ["labels", "pairs", "rest-item"])
def test_threads_change_nothing(mode, monkeypatch):
    monkeypatch.setattr(training, "THREAD_WORK", 1)
    y = TEXTS[::-1] if mode == "pairs" else LABELS
    first, *others = (
        ps.StarSpace(mode, epochs=2, n_threads=n, random_state=seed).fit(TEXTS, y).embed(NEW)
        for n, seed in [(1, 0), (2, 0), (8, 0), (1, 1)]
    )
    assert [np.array_equal(first, other) for other in others] == [True, True, False]


def test_hash_seeds_change_nothing(tmp_path):
    code = (
        "import sys, plsasim as ps; texts = ['a b c', 'c d e', 'e f a'] * 5;"
        "ps.StarSpace().fit(texts, [{'x', 'y'}, {'y', 'z'}, {'w'}] * 5).save(sys.argv[1])"
    )
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "-c", code, tmp_path / seed], env=environment, check=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_it_learns_to_match_texts_that_share_no_word(matcher):
    questions, answers = zip(*riddles(50, 1), strict=True)
    ranked = matcher.rank(questions, answers, 3)
    accuracy = np.mean([row[0][0] == i for i, row in enumerate(ranked)])
    assert matcher.score(questions, answers) == accuracy > 0.9
    assert matcher.rank(questions, matcher.embed(answers), 3) == ranked
    best = [(question, answers[row[0][0]]) for question, row in zip(questions, ranked, strict=True)]
    assert matcher.similarity(best) == pytest.approx([row[0][1] for row in ranked], abs=1e-5)
    assert matcher.rank(["q1"], []) == [[]]
    with pytest.raises(ValueError, match="has no labels"):
        matcher.predict(["q1"])
    with pytest.raises(ValueError, match="this model's embed"):
        matcher.rank(["q1"], np.ones((2, 3)))


def test_pairs_may_come_in_any_form():
    pairs = riddles(30, 0)
    sides = list(zip(*pairs, strict=True))
    forms = [
        (pairs,),
        (iter(pairs),),
        (np.array(pairs),),
        (pd.DataFrame(pairs),),
        sides,
        map(iter, sides),
        map(ps.Corpus.from_texts, sides),
        ([(a.split(), b.split()) for a, b in pairs],),
    ]
    tables = [ps.StarSpace("pairs", subwords=True).fit(*form).feature_vectors_ for form in forms]
    assert all(np.array_equal(table, tables[0]) for table in tables)


@pytest.mark.parametrize("mode", ["item-item", "rest-item", "item-rest"])
def test_texts_of_one_group_come_together(mode):
    model = ps.StarSpace(mode, subwords=False, epochs=20).fit([*TEXTS, "x"], [*LABELS, "alone"])
    words = [word for words in WORDS.values() for word in words]
    assert model.score(words, np.repeat(range(3), 6)) == 1
    assert not is_classifier(model)


def test_tokens_are_taken_as_given():
    model = ps.StarSpace().fit([["C++"], ["C"], ["c"], ["new york"]] * 3, [1, 2, 3, 4] * 3)
    assert model.predict([["c"], ["new york"], ["C++"], ["C"]]).tolist() == [3, 4, 1, 2]
    assert not model.embed([["york"]]).any()


def test_new_text_is_analysed_as_the_training_text_was():
    analyzer = ps.Analyzer(stop_words=["loan"])
    corpus = ps.Corpus.from_texts(TEXTS, analyzer=analyzer)
    for model, X in ((ps.StarSpace(analyzer=analyzer), TEXTS), (ps.StarSpace(), corpus)):
        vectors = model.fit(X, LABELS).embed(["goal loan", "goal"])
        np.testing.assert_array_equal(*vectors)


def test_features_can_be_limited():
    features = ps.StarSpace(max_features=7).fit(TEXTS, LABELS).features_
    assert (len(features.words), len(features.pairs), len(features.grams)) == (7, 7, 7)
    assert len(ps.StarSpace(word_pairs=False, subwords=False).fit(TEXTS, LABELS).features_) == 19


def test_saving_keeps_every_answer(model, matcher, tmp_path):
    for saved in (clone(model), matcher, model):
        saved.save(tmp_path / "модель")
        loaded = ps.load(tmp_path / "модель")
        assert loaded.get_params() == saved.get_params()
        if saved is matcher:
            assert loaded.rank(["q1 q2"], ["a1", "a3"]) == matcher.rank(["q1 q2"], ["a1", "a3"])
    np.testing.assert_array_equal(loaded.predict_proba(NEW), model.predict_proba(NEW))
    assert loaded.predict_top(NEW) == model.predict_top(NEW)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("feature_vectors_", lambda rows: rows[1:]),
        ("feature_vectors_", lambda rows: rows * np.nan),
        ("label_vectors_", lambda rows: rows[:, 1:]),
        ("classes_", lambda classes: classes[1:]),
        ("class_counts_", lambda counts: 0 * counts),
        ("mode_", str.upper),
        ("pairs", lambda keys: keys[::-1]),
        ("grams", lambda keys: -keys),
        ("idf", lambda idf: idf[1:]),
        ("idf", lambda idf: 0 * idf),
        ("words", lambda words: words[:1] * len(words)),
    ],
)
def test_a_file_that_does_not_add_up_is_refused(model, tmp_path, name, spoil):
    copy = pickle.loads(pickle.dumps(model))
    holder = vars(copy if name.endswith("_") else copy.features_)
    holder[name] = spoil(holder[name])
    copy.save(tmp_path / "bad")
    with pytest.raises(ValueError, match="bad is damaged"):
        ps.load(tmp_path / "bad")


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, ["a", "b"], None, "y is missing"),
        ({}, "ab", [0, 1], "not a single str"),
        ({}, ["a", "b"], "xy", "not a single str"),
        ({}, ["a", "b"], [0], "2 texts but y has 1"),
        ({}, ["a", "b"], [0, 0], "two different labels"),
        ({}, [], [], "two different labels"),
        ({}, ["a", "b"], [[0, 1], None], "label of text 1 is missing"),
        ({}, ["a", "b"], [0, "x"], "mixes strings"),
        ({}, ["a", "b"], np.eye(2), "table of indicators"),
        ({}, ["a", "b"], [0.5, 1.25], "not whole numbers"),
        ({}, ["", "?"], [0, 1], "no words"),
        ({"mode": "pairs"}, ["ab", "cd"], None, "item 0 is not a pair"),
        ({"mode": "pairs"}, [("a", "b"), ("c", "d")], [1, 0], "only the pairs that match"),
        ({"mode": "pairs"}, ["a", "b"], ["c"], "2 first texts but 1 second"),
        ({"mode": "pairs"}, ["a", "b"], ["c", "C"], "two different second texts"),
        ({"mode": "item-item"}, ["a", "b", "c"], [0, 0, 1], "two groups"),
        ({"mode": 0}, ["a", "b"], [0, 1], "mode must be one of"),
        ({"learning_rate": 50}, ["a", "b"], [0, 1], "would diverge"),
        ({"dropout": 1}, ["a", "b"], [0, 1], "dropout must be"),
        ({"subwords": "no"}, ["a", "b"], [0, 1], "subwords must be"),
    ],
)
def test_bad_input_is_explained(options, X, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ps.StarSpace(**options).fit(X, y)


def test_extreme_settings_stay_finite():
    model = ps.StarSpace(learning_rate=1, scale=1000, dim=2, dropout=0.95, batch_size=2)
    assert np.isfinite(model.fit([*TEXTS, ""], [*LABELS, "x"]).predict_proba(NEW)).all()


def test_banking77(data_file):
    with lzma.open(data_file("banking77.jsonl.xz")) as file:
        rows = list(map(json.loads, file))
    train, test = (
        [[row[key] for row in rows if row["split"] == split] for key in ("text", "label")]
        for split in ("train", "test")
    )
    assert ps.StarSpace().fit(*train).score(*test) > 0.89
