import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import plsasim as ps
from plsasim.semantics.neighbours import unit_rows
from tests.samples import RUSSIAN_THEMES, THEMES, themed_texts

TEXTS = themed_texts()


def small(method="skipgram", **options):
    return ps.WordVectors(method, **{"dim": 16, "sample": 0, "n_threads": 1} | options)


@pytest.fixture(scope="module")
def vectors():
    return small().fit(TEXTS)


@pytest.fixture(scope="module")
def russian():
    phraser = ps.Phraser(phrases=["ценные бумаги"])
    return small(unit="lemmas").fit(phraser.fit_transform(themed_texts(RUSSIAN_THEMES)))


@pytest.mark.parametrize("method", ["skipgram", "cbow", "fasttext", "glove"])
def test_each_method_trains_and_is_saved(tmp_path, method):
    model = small(method, epochs=25).fit(TEXTS)
    oil = unit_rows(model[["crude", "oil", "opec", "barrel", "refinery", "tanker"]])
    peace = unit_rows(model[["envoy", "treaty", "ambassador", "ceasefire", "peace", "nations"]])
    assert (oil @ oil.T)[np.triu_indices(6, 1)].mean() > (oil @ peace.T).mean() + 0.05
    (folder := tmp_path / "модели").mkdir()
    model.save(folder / "주제 1")
    for copy in ps.load(folder / "주제 1"), pickle.loads(pickle.dumps(model)):
        assert not copy.vectors_.flags.writeable
        assert copy.most_similar("oil") == model.most_similar("oil")
        assert np.array_equal(copy.embed(["oily loans"], "idf"), model.embed(["oily loans"], "idf"))


@pytest.mark.parametrize(
    ("unit", "words"),
    [("words", "banks closed the were"), ("lemmas", "bank be close the"), ("terms", "bank close")],
)
def test_units(unit, words):
    texts = ["The banks were closed."]
    for documents in texts, ps.Corpus.from_texts(texts):
        assert small(unit=unit, min_count=1).fit(documents).words_ == words.split()


def test_texts_a_corpus_and_a_one_shot_iterator_train_alike(vectors):
    for documents in ps.Corpus.from_texts(TEXTS), iter(TEXTS), np.array(TEXTS):
        assert np.array_equal(small().fit(documents).vectors_, vectors.vectors_)
    assert np.array_equal(small().fit_transform(iter(TEXTS)), vectors.transform(TEXTS))


def test_token_lists_are_taken_as_given(tmp_path):
    model = small(min_count=1).fit(iter([["New York", "!", "a\nb"], [], ["!"]]))
    model.save(tmp_path / "m")
    assert ps.load(tmp_path / "m").words_ == ["!", "New York", "a\nb"]
    assert np.array_equal(model.transform([["New York"]]), model[["New York"]])


def test_the_analyzer_applies_to_new_text_too():
    model = small(analyzer=ps.Analyzer(stop_words=["The"], mail=True)).fit(TEXTS)
    assert "the" not in model
    assert np.array_equal(model.transform(["> a quoted bank\noil"]), model[["oil"]])


def test_lemmas_and_phrases_are_found_from_any_form(tmp_path, russian):
    russian.save(tmp_path / "m")
    model = ps.load(tmp_path / "m")
    assert model.words_[model.index("Тренером")] == "тренер"
    assert model.words_[model.index("ценных бумаг")] == "ценный бумага"
    assert np.array_equal(model.transform(["Ценные бумаги!"]), model[["ценный бумага"]])
    assert "тренер и вратарь" not in model


def test_subwords_serve_unseen_words():
    model = small("fasttext").fit(themed_texts(THEMES | RUSSIAN_THEMES))
    assert "стадионами" not in model
    assert model.most_similar("Стадионами", 1)[0][0] == "стадионе"
    assert model.embed(["Стадионами oil"])[0] == pytest.approx(model[["стадионами", "oil"]].mean(0))


def test_text_vectors_are_weighted_means(vectors):
    text = "The oil, the OIL and an emu's barrel"
    words = ["the", "oil", "the", "oil", "and", "an", "barrel"]
    holders = [sum(w in re.findall(r"\w+", t.lower()) for t in TEXTS) for w in words]
    weights = np.log((len(TEXTS) + 1) / np.array(holders))
    assert vectors.embed([text])[0] == pytest.approx(vectors[words].mean(0), abs=1e-6)
    assert vectors.embed([text], "idf")[0] == pytest.approx(
        np.average(vectors[words], 0, weights), abs=1e-6
    )


@pytest.mark.parametrize("weighting", ["mean", "idf"])
def test_every_text_gets_its_own_row_whatever_the_batch(vectors, weighting):
    texts = [TEXTS[0], "", None, "emu", *TEXTS[1:5]]
    rows = vectors.embed(texts, weighting)
    assert rows.dtype == np.float32
    assert rows.any(axis=1).tolist() == [True, False, False, False] + [True] * 4
    assert np.array_equal(rows, [vectors.embed([text], weighting)[0] for text in texts])
    assert vectors.embed([], weighting).shape == (0, 16)


def test_foreign_vectors_keep_case_and_learn_idf():
    model = ps.WordVectors.from_arrays(["us", "US", "the"], np.eye(3))
    assert model.transform(["US", "us", "The"]).tolist() == np.eye(3)[[1, 0, 2]].tolist()
    with pytest.raises(ValueError, match="learn_idf"):
        model.embed(["the US"], "idf")
    model.learn_idf(["the US", "the", "The end"])
    weights = np.log([1, 4 / 1, 4 / 3])
    assert model.embed(["the US"], "idf")[0] == pytest.approx(weights / weights.sum())


def test_scikit_learn_can_clone_and_cross_validate(vectors):
    assert clone(vectors).get_params() == vectors.get_params()
    for step in small(weighting="idf"), FrozenEstimator(vectors):
        pipeline = make_pipeline(step, LogisticRegression())
        assert cross_val_score(pipeline, TEXTS, [0, 1, 2] * 30, cv=2).min() > 0.9


def test_training_and_queries_import_neither_scikit_learn_nor_scipy(tmp_path):
    code = """
import sys, plsasim as ps
ps.WordVectors(dim=4).fit(["crude oil"] * 5).save("m")
ps.load("m").most_similar("oil")
print(sys.modules.keys() & {"sklearn", "scipy"})
"""
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert found == "set()\n"


def test_a_flat_list_of_words_gets_a_warning():
    with pytest.warns(UserWarning, match="no document has two words"):
        small().fit(["red", "fox"] * 5)


def test_fitting_again_forgets_the_old_words():
    model = small(min_count=1).fit(["a b"])
    assert model.most_similar("a")[0][0] == "b"
    assert model.fit(["c d"]).most_similar("c")[0][0] == "d"


def test_a_saved_file_is_read_and_checked(tmp_path, vectors):
    vectors.save(path := tmp_path / "m")
    assert ps.WordVectors.read(path, limit=3).words_ == vectors.words_[:3]
    (tmp_path / "cut").write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="cut is damaged"):
        ps.WordVectors.read(tmp_path / "cut")
    for name in "words", "counts", "document_counts":
        with pytest.raises(ValueError, match="invalid size"):
            ps.WordVectors._restore(vectors._state() | {name: vectors._state()[name][1:]})


@pytest.mark.parametrize(
    ("options", "documents", "error", "message"),
    [
        ({}, "red fox", TypeError, "not a single str"),
        ({}, [["red"], "red fox"], TypeError, "list of lists of strings"),
        ({}, [], ValueError, "no words"),
        ({}, ["red fox"], ValueError, "lower min_count"),
        ({"unit": "stems"}, TEXTS, ValueError, "unit must be one of"),
        ({"weighting": "tf"}, TEXTS, ValueError, "weighting must be one of"),
        ({"analyzer": "en"}, TEXTS, TypeError, "plsasim.Analyzer"),
        ({"learning_rate": 1e4}, TEXTS, ValueError, "diverged"),
    ],
)
def test_mistakes_are_explained(options, documents, error, message):
    with pytest.raises(error, match=message):
        small(**options).fit(documents)
