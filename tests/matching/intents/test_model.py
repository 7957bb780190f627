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
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import cross_val_score

import plsasim as ps
from plsasim.matching.intents.files import answer_columns
from tests.matching.messages import LABELS, MESSAGES, NEW, TEXTS

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def model():
    return ps.IntentClassifier().fit(TEXTS, LABELS)


def test_five_examples_an_intent_are_enough_in_both_languages(model):
    assert model.classes_.tolist() == sorted(MESSAGES)
    assert model.predict(NEW).tolist() == list(MESSAGES)
    assert model.score(NEW, ["lost card", "balance", "x", "x"], sample_weight=[1, 2, 0, 1]) == 0.75


def test_words_that_no_example_has_count_by_their_meaning():
    texts = ["I want a dog", "I want a cat", "I want a pizza", "I want a burger"]
    model = ps.IntentClassifier().fit(texts, ["pet", "pet", "food", "food"])
    new = ["I want a puppy", "I want a kitten", "I want a sandwich", "I want a salad"]
    assert model.predict(new).tolist() == ["pet", "pet", "food", "food"]
    assert model.explain(new[0])[0][0] == "puppy"


def test_other_languages_do_without_the_table():
    texts = ["Wo ist meine Karte?", "Ich habe die Karte nicht", "Wie ist das Wetter?", "Es regnet"]
    assert "centres" not in ps.IntentClassifier().fit(texts, [0, 0, 1, 1])._state()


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
    for answer, best in zip(model.predict(texts), chances.argmax(axis=1), strict=True):
        assert answer in (model.classes_[best], "")
    for text, row in zip(texts, chances, strict=True):
        assert np.array_equal(model.predict_proba([text])[0], row)


def test_many_batches_keep_their_order(model):
    assert model.predict(NEW * 2000).tolist() == list(MESSAGES) * 2000


def test_empty_messages_get_the_frequencies_of_the_intents():
    model = ps.IntentClassifier().fit(["a", "b", "", None], ["x", "y", "y", "y"])
    empty = ["", " \n", None, np.nan, "银"]
    assert model.predict_proba(empty).tolist() == [[0.25, 0.75]] * 5
    assert model.predict(empty).tolist() == [""] * 5
    assert model.familiarity(empty).tolist() == [0] * 5
    assert model.explain("") == model.explain("银") == []


NOTHING_KNOWN = [
    "", None, "???", "...", "👍", "🙂?", "我的卡丢了", "Πού είναι η κάρτα μου;", "xqzt vbnm?",
    "asdfghjkl", "Wo ist meine Karte?",
]  # fmt: skip


def test_a_message_with_nothing_known_has_no_intent_in_any_call(model):
    assert set(model.predict(NOTHING_KNOWN)) == {model.abstain_label_} == {""}
    assert model.top_k([*NOTHING_KNOWN, NEW[0]], 1)[:-1] == [[]] * len(NOTHING_KNOWN)
    assert not model.familiarity(NOTHING_KNOWN).any()
    assert (model.predict_proba(NOTHING_KNOWN) == 0.25).all()
    assert not any(model.explain(text or "", "balance", n=None) for text in NOTHING_KNOWN)


def test_a_few_known_words_among_unknown_ones_are_enough(model):
    texts = ["I lost my card. Ref 8f3a9c2e-77b1-4d0e-9a55", "could you possibly freeze the card"]
    assert model.predict(texts).tolist() == ["lost card"] * 2


def test_symbols_mean_something_if_they_were_messages(tmp_path):
    texts, labels = ["👍", "yes!", "sure?", "👎", "no!", "?never"], [1, 1, 1, 0, 0, 0]
    ps.IntentClassifier().fit(texts, labels).save(tmp_path / "model")
    assert ps.load(tmp_path / "model").predict(["👍👍", " 👎", "?"]).tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    ("classes", "none"),
    [("ab", ""), ([3, 7], -1), ([-1, 1], -2), ([1.0, 2.0], -1)],
)
def test_scikit_learn_scores_no_intent_as_a_mistake(classes, none):
    texts, labels = [*TEXTS[:10], "", "???"], [*np.repeat(list(classes), 5).tolist(), *classes]
    model = ps.IntentClassifier().fit(texts[:10], labels[:10])
    assert model.predict(texts).tolist() == [*labels[:10], none, none]
    assert accuracy_score(labels, model.predict(texts)) == model.score(texts, labels) == 10 / 12
    scores = cross_val_score(model, texts, labels, scoring="f1_macro", cv=2, error_score="raise")
    assert scores.min() > 0


def test_a_yes_or_no_model_says_no_to_nothing_known():
    model = ps.IntentClassifier().fit(TEXTS[:10], [True] * 5 + [False] * 5)
    texts = [TEXTS[0], TEXTS[5], ""]
    assert repr(model.predict(texts).tolist()) == "[True, False, False]"
    assert model.abstain_label_ is False
    assert answer_columns(model, texts, 1, False)["intent"] == [True, False, None]


@pytest.mark.parametrize("classes", ["ab", [3, 7], [0.5, 2.0], [True, False], [1, 2**64 - 1]])
@pytest.mark.parametrize("none", [None, "something else", -1, np.int32(-1), 0.25, False])
@pytest.mark.parametrize("abstain", [0, 0.01])
def test_the_type_of_the_answers_does_not_depend_on_the_batch(classes, none, abstain):
    labels = [label for label in classes for _ in range(5)]
    model = ps.IntentClassifier(abstain=abstain, abstain_label=none).fit(TEXTS[:10], labels)
    known, mixed, empty = map(model.predict, ([TEXTS[0]], [TEXTS[0], ""], []))
    assert known.dtype == mixed.dtype == empty.dtype
    assert mixed.tolist() == [labels[0], model.abstain_label_]
    assert type(mixed.tolist()[0]) is type(labels[0])


def test_labels_are_scored_however_they_are_spelled():
    model = ps.IntentClassifier().fit(TEXTS[:10], ["1"] * 5 + ["007"] * 5)
    assert model.score(NEW[:2], [1.0, 7]) == model.score(NEW[:2], ["1.0", "7"]) == 0.5


@pytest.mark.parametrize(("n_labels", "n_each"), [(50_000, 2), (2_001, 2), (10_001, 5)])
def test_labels_like_ids_are_refused_before_any_work(n_labels, n_each):
    labels = np.arange(n_labels).repeat(n_each)
    with pytest.raises(ValueError, match=f"{n_labels:,} different labels, which look like ids"):
        ps.IntentClassifier().fit([f"message {i}" for i in range(len(labels))], labels)


def test_top_k_ranks_the_probabilities(model):
    for ranked, row in zip(model.top_k(NEW, 2), model.predict_proba(NEW), strict=True):
        assert ranked == sorted(zip(model.classes_, row, strict=True), key=lambda p: -p[1])[:2]
    assert len(model.top_k(NEW, 99)[0]) == 4
    assert model.top_k([]) == []


def test_abstaining_needs_no_new_training(model):
    texts = ["I lost my card", "zebra xylophone quiz", ""]
    assert model.predict(texts).tolist() == ["lost card", "", ""]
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
    model = ps.IntentClassifier(epochs=300).fit(["same text"] * 200 + ["x"] * 2, [0, 1] * 101)
    assert model.predict_proba(["same text"])[0] == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize("classes", [["007", "7"], [-3, 2**70], [False, True], [0.5, 2.0], [4, 9]])
def test_labels_and_answers_survive_saving(tmp_path, classes):
    model = ps.IntentClassifier(abstain=0.01, abstain_label=-1, epochs=30)
    model.fit(TEXTS[:10], [classes[0]] * 5 + [classes[1]] * 5).save(path := tmp_path / "модель 1")
    for other in ps.load(path), pickle.loads(pickle.dumps(ps.load(path))):
        assert other.get_params() == model.get_params()
        *answers, none = other.predict([TEXTS[0], TEXTS[5], ""]).tolist()
        assert (repr(answers), none) == (repr(classes), -1)
        assert np.array_equal(other.predict_proba(NEW), model.predict_proba(NEW))


@pytest.mark.parametrize(
    "name", ["codes", "scales", "outputs", "classes", "class_counts", "usual", "scale", "centres"]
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
        (["a b", " a b", ""], ["x", "y", "x"], ValueError, "every message is 'a b'"),
        (["a", "b" * 5_000_001], ["x", "y"], ValueError, "text 1, .* the limit is 5,000,000"),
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
    assert ps.IntentClassifier().fit(few.text, few.label).score(rest.text, rest.label) > 0.45


@pytest.mark.parametrize(("name", "least"), [("banking77", 0.92), ("ru_intents", 0.74)])
def test_real_intents_are_accurate_calibrated_and_seldom_turned_away(data_file, name, least):
    train, test = read_splits(data_file(f"{name}.jsonl.xz"))
    model = ps.IntentClassifier().fit(train.text, train.label)
    accuracy = model.score(test.text, test.label)
    assert accuracy >= least
    answers = model.predict(test.text)
    assert np.mean(answers == "") < 0.005
    other = "ru_intents" if name == "banking77" else "banking77"
    assert np.mean(model.predict(read_splits(data_file(f"{other}.jsonl.xz"))[1].text) == "") > 0.85
    assert model.predict_proba(test.text).max(axis=1).mean() == pytest.approx(accuracy, abs=0.03)
    assert np.mean(model.familiarity(test.text) < 0.1) == pytest.approx(0.1, abs=0.04)


def test_an_intents_name_counts_as_an_example_where_names_agree_with_examples():
    texts = ["It is raining.", "Will it snow?", "Play some jazz.", "Put on a song."]
    names = ["weather_or_umbrellas"] * 2 + ["music"] * 2
    named, numbered = (ps.IntentClassifier().fit(texts, y) for y in (names, [1, 1, 0, 0]))
    chances = [model.predict_proba(["Is it an umbrella day?"])[0, 1] for model in (named, numbered)]
    assert chances[0] > max(chances[1], 0.5)
