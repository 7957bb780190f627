import csv
import lzma
import pickle
from copy import copy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import plsasim as ps
from plsasim.matching.paraphrases import pair_features, scorer
from plsasim.matching.paraphrases.methods import METHODS
from tests._base.test_storage import rewrite
from tests.matching.questions import THINGS, labelled_pairs, letter_encoder

PAIRS, LABELS = labelled_pairs(120, seed=2)
NEW_PAIRS, NEW_LABELS = labelled_pairs(300, seed=1)
AT_CHANCE = pytest.mark.filterwarnings("ignore:on held-out pairs")


def model_of(*args, **options):
    return ps.ParaphraseModel(*args, **{"n_threads": 1} | options)


def read_split(path, split):
    with lzma.open(path, "rt", encoding="utf-8", newline="") as file:
        rows = [
            r for r in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if r[3] == split
        ]
    return [(a, b) for a, b, *_ in rows], [float(row[2]) for row in rows]


def test_it_learns_which_differences_matter(paraphraser):
    assert paraphraser.score(NEW_PAIRS, NEW_LABELS) > 0.95
    pairs = [
        ("How do I clean my car?", "What is the way to scrub a car?"),
        ("How do I clean my car?", "Why should I clean my car?"),
        ("How do I clean my car?", "Курс рубля вырос"),
    ]
    assert paraphraser.predict(pairs).tolist() == [1, 0, 0]


def test_numbers_names_and_order_are_learnt():
    def example(random):
        a, b, c = random.choice(["Smith", "Jones", "Garcia", "Chen", "Novak", "Okafor"], 3, False)
        n, m = random.choice(np.arange(100, 9999), 2, False)
        thing, kind = random.choice(THINGS), random.integers(6)
        x, y, number = [(c, b, n), (b, a, n), (a, b, m), *[(a, b, n)] * 3][kind]
        return (
            f"On Monday the court said that {a} paid {b} {n} dollars for the stolen {thing}.",
            f"The court heard that {x} paid {y} {number} dollars for a {thing} that was stolen.",
        ), kind >= 3

    random = np.random.default_rng(0)
    pairs, labels = zip(*(example(random) for _ in range(800)), strict=True)
    assert model_of().fit(pairs[:600], labels[:600]).score(pairs[600:], labels[600:]) > 0.97


def test_probabilities_are_calibrated_and_a_threshold_gives_its_precision():
    model = model_of(precision=0.8).fit(*labelled_pairs(2000, noise=0.15))
    pairs, labels = labelled_pairs(2000, seed=1, noise=0.15)
    same, labels = model.predict_proba(pairs)[:, 1], np.array(labels)
    for part in (same < 0.5, same >= 0.5):
        assert same[part].mean() == pytest.approx(labels[part].mean(), abs=0.04)
    assert model.held_out_scores_.precision >= 0.8
    assert model.evaluate(pairs, labels).precision == pytest.approx(0.8, abs=0.05)
    assert np.array_equal(model.predict(pairs), same >= model.threshold_)
    model.threshold_ = model.threshold_for(0.7, pairs, labels)
    assert model.evaluate(pairs, labels).precision >= 0.7


@pytest.mark.parametrize("method", METHODS)
@AT_CHANCE
def test_every_method_keeps_the_contract(method, tmp_path, monkeypatch):
    monkeypatch.setattr(scorer, "PAIRS_A_JOB", 64)
    monkeypatch.setattr(pair_features, "LEAST_TOKENS", 0)
    model = model_of(method).fit(PAIRS, LABELS)
    chances = model.predict_proba(NEW_PAIRS)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert model.evaluate(NEW_PAIRS, NEW_LABELS).auc > 0.55 or method != "stack"
    assert np.array_equal(model.predict_proba([pair[::-1] for pair in NEW_PAIRS]), chances)
    assert np.array_equal([model.predict_proba([p])[0] for p in NEW_PAIRS[:20]], chances[:20])
    odd = [("", "a car"), (None, " "), ("Zzz?", "Zzz? ")]
    assert model.predict_proba(odd)[:, 1].tolist() == [0, 0, 1]
    assert model.predict_proba([]).shape == (0, 2)
    model.save(tmp_path / "model")
    refitted = model_of(method, n_threads=3).fit([pair[::-1] for pair in PAIRS], LABELS)
    for other in (refitted, ps.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(other.predict_proba(NEW_PAIRS), chances)


@AT_CHANCE
def test_a_cosine_method_ranks_by_the_cosine_of_mean_vectors():
    vectors = ps.WordVectors(dim=10, min_count=1, epochs=30, unit="lemmas", n_threads=1)
    model = model_of("word2vec", vectors=vectors).fit(PAIRS, LABELS)
    own = model._trained.method.own
    assert own.vectors_.shape[1] == 10
    assert not hasattr(vectors, "vectors_")
    a, b = (own.embed(texts) for texts in zip(*NEW_PAIRS, strict=True))
    cosines = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    labels = cosines > np.median(cosines)
    model = model_of("word2vec", vectors=own).fit(NEW_PAIRS, labels)
    assert model.score(NEW_PAIRS, labels) > 0.9
    assert spearmanr(model.predict_proba(NEW_PAIRS)[:, 1], cosines)[0] > 0.99


@given(*[st.text(max_size=40)] * 2)
def test_any_texts_get_scores_from_0_to_1_in_either_order(paraphraser, a, b):
    one, other = paraphraser.predict_proba([(a, b), (b, a)])[:, 1]
    assert 0 <= one == other <= 1
    assert 0 <= paraphraser.similarity(a, b) == paraphraser.similarity(b, a) <= 1


def test_long_texts_that_only_begin_alike_are_told_apart(paraphraser):
    start = "How do I fix my car? " * 40
    one, other = (start + " ".join(f"{word}{n}" for n in range(900)) for word in ("part", "item"))
    for score in paraphraser.similarity, lambda pairs: paraphraser.predict_proba(pairs)[:, 1]:
        alike, unlike, short = score([(one, one + "!"), (one, other), PAIRS[0]])
        assert unlike < 0.2 * alike
        assert [score([pair])[0] for pair in [(other, one), PAIRS[0]]] == [unlike, short]
    assert paraphraser.similarity(one, one + "!") > 0.99


def test_a_word_in_angle_brackets_is_read_unless_it_is_markup():
    alike = model_of().similarity
    assert alike("Reset my <password>", "Reset my <username>") < 0.8
    assert alike("Reset my <b>password</b>", "Reset my<br>password") > 0.98


def test_labels_that_teach_nothing_get_a_warning():
    with pytest.warns(UserWarning, match="no better than chance"):
        model_of().fit(PAIRS[:20] * 2, [0] * 20 + [1] * 20)


def test_refitting_the_given_vectors_spoils_no_model():
    texts = [text for pair in PAIRS for text in pair]
    vectors = ps.WordVectors(dim=8, min_count=1, epochs=1, n_threads=1).fit(texts)
    model = model_of(vectors=vectors).fit(PAIRS, LABELS)
    before, index = model.predict_proba(PAIRS), model_of(vectors=vectors).index(texts)
    vectors.set_params(dim=64).fit(texts)
    assert np.array_equal(model.predict_proba(PAIRS), before)
    with pytest.raises(ValueError, match="make a new index"):
        index.search(texts[0])


def secret_pairs(n, seed):
    """Pairs of nonsense words that mean the same if their first letters agree."""
    random = np.random.default_rng(seed)
    words = [
        random.choice(["p", "q"]) + "".join(random.choice(list("bdfgkx"), 7)) for _ in range(2 * n)
    ]
    pairs = list(zip(words[:n], words[n:], strict=True))
    return pairs, [a[0] == b[0] for a, b in pairs]


def first_letters(texts):
    return [[text.startswith(letter) for letter in "pq"] for text in texts]


@pytest.mark.parametrize("extra", ["encoder", "vectors"])
def test_pretrained_knowledge_is_used_saved_and_cloned(extra, tmp_path):
    train, test = secret_pairs(200, 0), secret_pairs(100, 1)
    words = sorted({word for pair in train[0] + test[0] for word in pair})
    vectors = ps.WordVectors.from_arrays(words, first_letters(words))
    model = clone(model_of(**{extra: first_letters if extra == "encoder" else vectors}))
    alike = model.similarity(test[0])
    assert alike[test[1]].min() > alike[np.logical_not(test[1])].max()
    model.fit(*train).save(tmp_path / "model")
    loaded = ps.load(tmp_path / "model", encoder=model.encoder)
    assert loaded.score(*test) == 1
    assert np.array_equal(loaded.predict_proba(test[0]), model.predict_proba(test[0]))


def test_a_file_needs_the_same_encoder_again(paraphraser, tmp_path):
    model_of(encoder=letter_encoder).fit(PAIRS, LABELS).save(path := tmp_path / "model")
    with pytest.raises(ValueError, match=r"^this model needs its encoder.*letter_encoder"):
        ps.load(path)
    with pytest.raises(ValueError, match="2 numbers, but those in training had 16"):
        ps.load(path, encoder=first_letters).predict(PAIRS)
    paraphraser.save(path)
    with pytest.raises(ValueError, match="made without an encoder"):
        ps.load(path, encoder=letter_encoder)


@pytest.mark.parametrize(
    ("same", "other", "options"),
    [
        (True, False, {}),
        (1, -1, {}),
        ("duplicate", "not duplicate", {}),
        ("ДА", "нет", {}),
        ("alike", "unlike", {}),
        ("0", "-1", {}),
        ("2", "1", {}),
        ("2 - same", "1 - different", {}),
        (0, 1, {"positive": 0}),
    ],
)
def test_labels_of_any_type_keep_their_meaning(same, other, options, tmp_path):
    labels = [same if label else other for label in LABELS]
    model_of(**options).fit(PAIRS, labels).save(tmp_path / "model")
    model = ps.load(tmp_path / "model")
    pairs = [("a car", "a car"), ("a car", "")]
    assert model.predict(pairs).tolist() == [same, other]
    assert model.classes_[model.predict_proba(pairs).argmax(axis=1)].tolist() == [same, other]
    assert model.evaluate(pairs, [same, same])[:3] == (0.5, 1, 0.5)


def test_pairs_come_in_any_container(paraphraser):
    wanted = paraphraser.predict_proba(PAIRS)
    table = pd.DataFrame(PAIRS)
    for pairs in (iter(PAIRS), np.array(PAIRS), table, table.to_records(index=False)):
        assert np.array_equal(paraphraser.predict_proba(pairs), wanted)
    assert cross_val_score(model_of(), NEW_PAIRS, NEW_LABELS, cv=2, scoring="roc_auc").min() > 0.8


@pytest.mark.parametrize(
    "pairs", [[("a car", "the car"), ("a car", "a boat")], [("a", ""), ("", "")], [("?", "?")] * 2]
)
@AT_CHANCE
def test_two_pairs_are_enough_to_run(pairs):
    assert np.isfinite(model_of().fit(pairs, [1, 0]).predict_proba(PAIRS)).all()


@pytest.mark.parametrize(
    ("options", "pairs", "labels", "message"),
    [
        ({}, PAIRS[:2], [1, 1], "every label is 1"),
        ({}, [], [], "there are no pairs"),
        ({}, PAIRS[:3], [0, 1], "3 pairs but 2 labels"),
        ({}, PAIRS[:2], [0, np.nan], "label 1 is missing"),
        ({}, PAIRS[:3], [0, 2.5, 5], "3 different labels"),
        ({}, ["ab", "cd"], [0, 1], "item 0 is 'ab'"),
        ({}, "ab", [0, 1], "not a single str"),
        ({}, [("a", "b", "c")], [0], "item 0 has 3"),
        ({}, [("a", 7)], [0], "item 0 holds 7"),
        ({}, [("", None)] * 2, [0, 1], "no text"),
        ({"method": "bert"}, PAIRS, LABELS, "method must be one of"),
        ({"precision": 90}, PAIRS, LABELS, "precision must be"),
        ({"positive": "yes"}, PAIRS, LABELS, r"the labels are \[0, 1\]"),
        ({"vectors": "glove.txt"}, PAIRS, LABELS, "WordVectors.read"),
        ({"vectors": ps.WordVectors()}, PAIRS, LABELS, "not trained"),
        ({"encoder": "MiniLM"}, PAIRS, LABELS, "must be a function"),
        ({"encoder": len, "method": "word2vec"}, PAIRS, LABELS, "takes no encoder"),
        ({"encoder": len}, PAIRS, LABELS, "a vector for each text"),
        ({"encoder": lambda texts: [[np.nan]] * len(texts)}, PAIRS, LABELS, "NaN"),
    ],
)
def test_a_mistake_is_named_and_spoils_nothing(paraphraser, options, pairs, labels, message):
    model = copy(paraphraser).set_params(**options)
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(pairs, labels)
    assert np.array_equal(model.predict_proba(PAIRS), paraphraser.predict_proba(PAIRS))


def test_predicting_needs_labels(paraphraser):
    with pytest.raises(NotFittedError, match="call fit first"):
        model_of().predict(PAIRS)
    with pytest.raises(NotFittedError, match="without labels"):
        copy(paraphraser).fit(PAIRS).predict(PAIRS)
    with pytest.raises(ValueError, match="y holds 2"):
        paraphraser.evaluate(PAIRS[:1], [2])


def part(state, *names):
    for name in ("method", *names):
        state = state[name]["state"]
    return state


@pytest.mark.parametrize(
    "change",
    [
        lambda state, arrays: arrays[part(state, "trees")["columns"]["$array"]].fill(999),
        lambda state, arrays: arrays[part(state, "linear")["weights"]["$array"]].fill(np.nan),
        lambda state, _: part(state, "vocabulary").update(rarities=state["held_out"]),
        lambda state, _: part(state, "networks").update(layers=state["held_out"]),
        lambda state, _: state.update(positive=5),
        lambda state, _: state.update(encoder_dim=16),
        lambda state, _: state.pop("similarity"),
        lambda state, _: state.update(method={"$kind": "Cosine", "state": {"own": None}}),
        lambda state, _: part(state, "linear").update(dense=state["held_out"]),
        lambda state, _: part(state, "trees").update(n_features=10**6),
    ],
)
def test_a_files_parts_are_checked(paraphraser, tmp_path, change):
    paraphraser.save(tmp_path / "model")
    rewrite(tmp_path / "model", change)
    with pytest.raises(ValueError, match="is damaged"):
        ps.load(tmp_path / "model")


@pytest.mark.parametrize(
    "texts",
    [
        [
            "A man is buying a car.",
            "The man purchases a car",
            "A man washes a car.",
            "Stocks fell.",
        ],
        ["Умер известный актёр", "Известного актера не стало", "Актер дал интервью", "Курс рубля"],
    ],
)
def test_similarity_is_graded_without_training(texts):
    model = model_of()
    scores = model.similarity(texts[0], texts)
    assert scores[0] == 1 > scores[1] > scores[2] > 0.1 > scores[3]
    assert [model.similarity(text, texts[0]) for text in texts] == scores.tolist()
    assert np.array_equal(model.similarity([texts[0]] * 4, texts), scores)
    with pytest.raises(ValueError, match="a has 2 texts but b has 4"):
        model.similarity(texts[:2], texts)
    with pytest.raises(TypeError, match="not a single str"):
        model.similarity(texts[0])


def test_similarity_learns_common_words_from_texts_or_pairs_and_ignores_labels(tmp_path):
    pair = "scrub the kettle", "scrub the zebra"
    model_of().fit(PAIRS).save(tmp_path / "model")
    learnt = ps.load(tmp_path / "model").similarity(*pair)
    assert learnt < model_of().similarity(*pair)
    assert model_of().fit(text for both in PAIRS for text in both).similarity(*pair) == learnt
    assert model_of().fit(PAIRS, LABELS).similarity(*pair) == learnt


@pytest.mark.parametrize(("name", "least"), [("stsb_en", 0.82), ("stsb_ru", 0.78)])
def test_similarity_agrees_with_people(data_file, name, least):
    pairs, grades = read_split(data_file(f"{name}.tsv.xz"), "dev")
    assert spearmanr(model_of().similarity(pairs), grades)[0] > least


def test_russian_headlines(data_file):
    pairs, labels = read_split(data_file("paraphraser_ru.tsv.xz"), "train")
    assert model_of().fit(pairs[::3], labels[::3]).held_out_scores_.accuracy > 0.8
