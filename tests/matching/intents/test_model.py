import json
import lzma
import pickle
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score

import plsasim as ps
from tests.matching.messages import LABELS, MESSAGES, NEW, TEXTS

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def model():
    return ps.IntentClassifier().fit(TEXTS, LABELS)


def test_five_examples_an_intent_are_enough_in_both_languages(model):
    assert model.classes_.tolist() == sorted(MESSAGES)
    assert model.predict(NEW).tolist() == list(MESSAGES)
    assert model.score(NEW, ["lost card", "balance", "x", "x"], sample_weight=[1, 2, 0, 1]) == 0.75


def test_typos_are_tolerated(model):
    mistyped = ["my crad is stolne", "chek ballance", "make a trasnfer", "прагноз пагоды"]
    assert model.predict(mistyped).tolist() == list(MESSAGES)


def test_one_example_an_intent_works_and_abstaining_says_what_it_lacks():
    model = ps.IntentClassifier().fit(["lost card", "my balance"], ["card", "balance"])
    assert model.predict(["a card", "balance?"]).tolist() == ["card", "balance"]
    with pytest.warns(UserWarning, match="second example"):
        assert model.set_params(abstain=0.1).predict(["a card", ""]).tolist() == ["card", None]


@given(st.lists(st.text() | st.sampled_from(NEW), max_size=5))
def test_a_message_gets_the_same_probabilities_alone_and_in_a_batch(model, texts):
    chances = model.predict_proba(texts)
    assert chances.shape == (len(texts), 4)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert model.predict(texts).tolist() == model.classes_[chances.argmax(axis=1)].tolist()
    for text, row in zip(texts, chances, strict=True):
        assert np.array_equal(model.predict_proba([text])[0], row)


def test_many_batches_keep_their_order(model):
    assert model.predict(NEW * 2000).tolist() == list(MESSAGES) * 2000


def test_empty_messages_get_the_frequencies_of_the_intents():
    model = ps.IntentClassifier().fit(["a", "b", "", None], ["x", "y", "y", "y"])
    empty = ["", " \n", None, np.nan, "银"]
    assert model.predict_proba(empty).tolist() == [[0.25, 0.75]] * 5
    assert model.predict(empty).tolist() == ["y"] * 5
    assert model.familiarity(empty).tolist() == [0] * 5
    assert model.explain("") == model.explain("银") == []


def test_top_k_ranks_the_probabilities(model):
    for ranked, row in zip(model.top_k(NEW, 2), model.predict_proba(NEW), strict=True):
        assert ranked == sorted(zip(model.classes_, row, strict=True), key=lambda p: -p[1])[:2]
    assert len(model.top_k(NEW, 99)[0]) == 4
    assert model.top_k([]) == []


def test_abstaining_is_opt_in_and_needs_no_new_training(model):
    texts = ["I lost my card", "zebra xylophone quiz", ""]
    assert set(model.predict(texts)) <= set(MESSAGES)
    wary = copy(model).set_params(abstain=0.2)
    assert wary.predict(texts).tolist() == ["lost card", None, None]
    wary.set_params(abstain_label="none of these intents")
    assert wary.score(texts, ["lost card", *["none of these intents"] * 2]) == 1


@pytest.mark.parametrize(("labels", "other"), [(np.arange(4).repeat(5), -1), (LABELS, "other")])
def test_scikit_learn_can_score_a_model_that_abstains(labels, other):
    model = ps.IntentClassifier(abstain=0.01, abstain_label=other).fit(TEXTS, labels)
    assert f1_score([*labels, other], model.predict([*TEXTS, ""]), average="macro") == 1


def test_labels_that_look_mistaken_are_pointed_out(model):
    with pytest.raises(TypeError, match="y holds 0, but the intents are like 'balance'"):
        model.score(NEW, range(4))
    with pytest.warns(UserWarning, match="600 different labels"):
        ps.IntentClassifier(epochs=1).fit(TEXTS * 30, range(600))


def test_explanations_are_whole_words_that_add_up(model):
    text = "Hello, my card was STOLEN, my card"
    assert {word for word, _ in model.explain(text, n=2)} == {"card", "stolen"}
    assert model.explain("ну что с погодой")[0][0] == "погодой"
    logs = np.log(model.predict_proba([text])[0])
    for intent, lead in zip(model.classes_, logs - logs.mean(), strict=True):
        weights = dict(model.explain(text, intent, n=None))
        assert set(weights) == {"hello", ",", "my", "card", "was", "stolen"}
        assert sum(weights.values()) == pytest.approx(lead, abs=1e-3)
    with pytest.raises(ValueError, match="not among the intents"):
        model.explain(text, "refund")


def test_the_end_of_a_long_text_counts():
    filler = "word " * 20_000
    model = ps.IntentClassifier(epochs=200).fit([filler + "refund", filler + "invoice"], [0, 1])
    assert model.predict([filler + "refund now", filler + "an invoice"]).tolist() == [0, 1]


def test_contradictory_labels_give_honest_probabilities():
    model = ps.IntentClassifier(epochs=300).fit(["same text"] * 200, [0, 1] * 100)
    assert model.predict_proba(["same text"])[0] == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize("classes", [["007", "7"], [-3, 2**70], [False, True], [0.5, 2.0], [4, 9]])
def test_labels_and_answers_survive_saving(tmp_path, classes):
    model = ps.IntentClassifier(abstain=0.01, abstain_label=-1, epochs=30)
    model.fit(TEXTS[:10], [classes[0]] * 5 + [classes[1]] * 5).save(path := tmp_path / "модель 1")
    for other in ps.load(path), pickle.loads(pickle.dumps(ps.load(path))):
        assert other.get_params() == model.get_params()
        assert repr(other.predict([TEXTS[0], TEXTS[5], ""]).tolist()) == repr([*classes, -1])
        assert np.array_equal(other.predict_proba(NEW), model.predict_proba(NEW))


@pytest.mark.parametrize(
    "name", ["codes", "scales", "outputs", "classes", "class_counts", "usual", "scale"]
)
def test_an_inconsistent_file_is_refused(tmp_path, model, name):
    state, broken = model._state(), copy(model)
    wrong = {"usual": state["usual"][::-1], "scale": -1, "codes": state["codes"][:, 1:]}
    state[name] = wrong[name] if name in wrong else state[name][1:]
    broken._state = lambda: state
    broken.save(tmp_path / "broken")
    with pytest.raises(ValueError, match="broken is damaged"):
        ps.load(tmp_path / "broken")


def test_a_released_model_keeps_its_answers():
    model = ps.load(ROOT / "tests/_base/released/intentclassifier-2.plsasim")
    assert model.predict([*NEW, ""]).tolist() == [*MESSAGES, "other"]
    logs = np.log(model.predict_proba(NEW)[:, 0])
    assert logs == pytest.approx([-17.916, 0, -22.227, -19.272], abs=0.01)


@pytest.mark.parametrize(
    ("texts", "labels", "error", "message"),
    [
        (["a", "b"], ["x", "x"], ValueError, "every label is 'x'"),
        ([], [], ValueError, "no messages"),
        (["a", "b"], ["x"], ValueError, "2 texts but 1 labels"),
        (["a", "b"], ["x", None], ValueError, "label 1 is missing"),
        (["", None], ["x", "y"], ValueError, "every message is empty"),
        ("ab", ["x", "y"], TypeError, "not a single str"),
        ([["a"], ["b"]], ["x", "y"], TypeError, "document 0 is of type list"),
    ],
)
def test_bad_data_is_refused(texts, labels, error, message):
    with pytest.raises(error, match=message):
        ps.IntentClassifier().fit(texts, labels)


@pytest.mark.parametrize(
    ("name", "value"),
    [("abstain", True), ("abstain", 2), ("abstain_label", []), ("n_members", 0), ("epochs", 0),
     ("dropout", 1), ("max_ngrams", 0), ("n_threads", 0), ("random_state", -1)],
)  # fmt: skip
def test_bad_parameters_are_named(name, value):
    with pytest.raises((TypeError, ValueError), match=f"{name} must"):
        ps.IntentClassifier(**{name: value}).fit(TEXTS, LABELS)


def test_an_untrained_model_says_so(model, tmp_path):
    fresh = clone(model)
    for call in fresh.predict, fresh.predict_proba, fresh.top_k, fresh.familiarity:
        with pytest.raises(NotFittedError):
            call(NEW)
    with pytest.raises(NotFittedError):
        fresh.save(tmp_path / "model")


def read_splits(path):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        table = pd.DataFrame(map(json.loads, file))
    return table[table.split == "train"], table[table.split == "test"]


def test_five_examples_of_many_intents_are_learnt_to_the_end(data_file):
    table, _ = read_splits(data_file("ru_intents.jsonl.xz"))
    few = table.groupby("label").sample(5, random_state=0)
    rest = table.drop(few.index)
    assert ps.IntentClassifier().fit(few.text, few.label).score(rest.text, rest.label) > 0.3


@pytest.mark.parametrize(("name", "least"), [("banking77", 0.92), ("ru_intents", 0.74)])
def test_real_intents_are_accurate_calibrated_and_seldom_turned_away(data_file, name, least):
    train, test = read_splits(data_file(f"{name}.jsonl.xz"))
    model = ps.IntentClassifier().fit(train.text, train.label)
    accuracy = model.score(test.text, test.label)
    assert accuracy >= least
    assert model.predict_proba(test.text).max(axis=1).mean() == pytest.approx(accuracy, abs=0.03)
    assert np.mean(model.familiarity(test.text) < 0.1) == pytest.approx(0.1, abs=0.04)
