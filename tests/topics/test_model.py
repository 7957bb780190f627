import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_matrix, csr_array, csr_matrix
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import plsasim as ps
from tests.samples import RUSSIAN_THEMES, planted, themed_texts

TEXTS = themed_texts()


@pytest.fixture(scope="module")
def model():
    return ps.TopicModel(3).fit(TEXTS)


def topic_with(model, term):
    [terms] = [terms for terms in model.top_terms() if term in terms]
    return set(terms)


def test_topics_read_as_people_write(model):
    assert {"OPEC", "barrel"} <= topic_with(model, "crude oil")
    assert {"rate of interest", "inflation"} & topic_with(model, "central bank")
    assert "peace treaty" in topic_with(model, "United Nations")
    assert not {"bank", "central"} & topic_with(model, "central bank")
    assert {"crude oil", "rate interest", "opec"} <= set(model.terms_)


def test_russian_topics_are_inflected():
    model = ps.TopicModel(2).fit(themed_texts(RUSSIAN_THEMES))
    assert {"курс рубля", "биржа"} <= topic_with(model, "ценные бумаги")
    assert "стадион" in topic_with(model, "главный тренер")
    assert "ценный бумага" in model.terms_


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
@pytest.mark.parametrize("phrases", [None, "plain", "sim", "iter"])
def test_every_combination_separates_the_themes(algorithm, phrases):
    model = ps.TopicModel(3, algorithm=algorithm, phrases=phrases).fit(TEXTS)
    tops = model.transform(themed_texts(seed=1)).argmax(axis=1).reshape(-1, 3)
    assert (tops == tops[0]).all()
    assert len(set(tops[0])) == 3
    assert ("crude oil" in model.terms_) == (phrases is not None)
    assert model.components_.shape == (3, len(model.terms_))
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)


def test_one_seed_gives_identical_arrays_on_any_threads(monkeypatch):
    monkeypatch.setattr("plsasim.topics.kernel.rows.THREAD_WORK", 1)
    texts = themed_texts(per_theme=1500)
    models = [ps.TopicModel(7, n_threads=n, max_iter=25).fit(texts) for n in (1, 2, 8)]
    for other in models[1:]:
        assert other.terms_ == models[0].terms_
        assert np.array_equal(other.components_, models[0].components_)
        assert np.array_equal(other.transform(texts), models[0].transform(texts))
    reseeded = ps.TopicModel(7, random_state=1, max_iter=25).fit(texts)
    assert not np.array_equal(reseeded.components_, models[0].components_)


def test_texts_corpus_and_one_shot_iterator_agree(model):
    for source in (ps.Corpus.from_texts(TEXTS), iter(TEXTS), np.array(TEXTS)):
        assert np.array_equal(ps.TopicModel(3).fit(source).components_, model.components_)
    assert np.array_equal(ps.TopicModel(3).fit_transform(iter(TEXTS)), model.transform(TEXTS))


def test_a_document_gets_the_same_topics_alone_and_in_any_batch(model):
    texts = [*TEXTS[:5], "", "Курс рубля вырос", "OPEC", "Der Ölpreis ist wieder gestiegen"]
    before = pickle.dumps(model.components_)
    together = model.transform(texts)
    assert np.array_equal(together[::-1], model.transform(texts[::-1]))
    assert np.array_equal(together, np.vstack([model.transform([text]) for text in texts]))
    assert pickle.dumps(model.components_) == before


def test_another_corpus_is_matched_by_text(model):
    texts = ["Zebras graze.", *TEXTS[::-1]]
    assert np.array_equal(model.transform(ps.Corpus.from_texts(texts)), model.transform(texts))


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
def test_empty_and_unknown_documents_keep_their_rows(algorithm):
    model = ps.TopicModel(3, algorithm=algorithm).fit(["", *TEXTS, None, "the of"])
    texts = ["", None, "zebras and giraffes", "crude oil and zebras", "crude oil"]
    np.testing.assert_allclose(model.transform(texts)[:3], 1 / 3)
    assert model.known_share(texts).tolist() == [0, 0, 0, 0.5, 1]
    assert model.transform([]).shape == (0, 3)


def test_sim_weights_of_the_worked_example():
    text = "central bank rate . central bank . bank rate . bank . bank loan . rate"
    corpus = ps.Corpus.from_tokens([text.split()])
    terms = ["bank", "rate", "loan", "central bank", "bank rate"]
    for weight, expected in {
        0: [2, 2, 1, 2, 1],
        0.5: [3.5, 2.5, 1, 3.5, 4],
        1: [5, 3, 1, 5, 7],
    }.items():
        model = ps.TopicModel(1, algorithm="plsa", min_count=1, n_phrases=2, sim_weight=weight)
        real = ps.TopicModel(**model.get_params()).fit(corpus)
        np.testing.assert_allclose(real.components_[0], real._fitted.topics.term_counts / 13, 1e-5)
        model.set_params(as_published=True)
        weights = dict(zip(model.fit(corpus).terms_, model.components_[0], strict=True))
        assert set(weights) == {*terms, "."}
        np.testing.assert_allclose([weights[t] / weights["loan"] for t in terms], expected, 1e-5)


@pytest.mark.parametrize("algorithm", ["lda", "plsa", "wntm"])
def test_sizes_are_shares_of_the_real_tokens(algorithm):
    documents = [["central", "bank", ".", "bank"]] * 10 + [["oil", "gas", "coal"]] * 30
    model = ps.TopicModel(2, algorithm=algorithm, phraser=["central bank"], sim_weight=9)
    np.testing.assert_allclose(model.fit(documents).topic_sizes_, [0.75, 0.25], atol=0.01)


def test_merging_does_not_reapply_the_cut_off():
    documents = [["new", "york"]] * 5 + [["york"], ["rare"]]
    model = ps.TopicModel(1, phrases="plain").fit(documents)
    assert model.terms_ == ["new york", "york"]


def test_no_phrase_is_no_obstacle():
    model = ps.TopicModel(2).fit(["cats, dogs, birds", "cats, dogs"] * 9)
    assert sorted(model.terms_) == ["bird", "cat", "dog"]


def test_iter_adds_pairs_of_top_words():
    words = ps.TopicModel(3, phrases=None).fit(TEXTS).top_columns(10, distinct=False)
    terms = ps.TopicModel(3, phrases=None).fit(TEXTS).terms_
    tops = [{terms[column] for column in columns} for columns in words]
    candidates = {phrase.lemmas: phrase for phrase in ps.collocations(TEXTS, top=None)}
    expected = [phrase for pair, phrase in candidates.items() if any(set(pair) <= t for t in tops)]
    model = ps.TopicModel(3, phrases="iter").fit(TEXTS)
    assert model.phrase_rounds_ == [expected]
    assert {t for t in model.terms_ if " " in t} == {" ".join(p.lemmas) for p in expected}
    assert len(ps.TopicModel(3, phrases="iter", n_rounds=50).fit(TEXTS).phrase_rounds_) < 10
    assert ps.TopicModel(3, phrases="iter", n_rounds=0).fit(TEXTS).terms_ == terms


def test_iter_takes_the_commoner_order_and_boosts_only_top_terms():
    fillers = [[f"w{i}"] * 20 for i in range(8)]
    documents = [["bank", "rate", ".", "bank", ".", "banks"]] * 7 + [["rate", "bank"]] * 5
    documents += [[word] for words in fillers for word in words[:9]]
    documents = [[word for word in words if word != "."] for words in documents]
    model = ps.TopicModel(1, algorithm="plsa", phrases="iter", sim_stemmer="porter")
    model.set_params(as_published=True).fit(documents)
    assert [phrase.lemmas for phrase in model.phrase_rounds_[0]] == [("rate", "bank")]
    weights = dict(zip(model.terms_, model.components_[0], strict=True))
    assert weights["banks"] / weights["w0"] == pytest.approx(7 / 9)
    assert weights["bank"] / weights["w0"] == pytest.approx(14 / 9)


@pytest.mark.parametrize("stemmer", ["porter", "lancaster", "snowball"])
def test_a_stemmer_widens_similarity(stemmer):
    model = ps.TopicModel(1, algorithm="plsa", n_phrases=0, sim_stemmer=stemmer, as_published=True)
    model.fit([["bank", "banking", "river"]] * 5)
    np.testing.assert_allclose(model.components_[0], [0.4, 0.4, 0.2], rtol=1e-5)


def test_counts_in_any_container_are_used_as_they_are():
    _, counts = planted()
    expected = ps.TopicModel(4).fit(counts)
    assert expected.components_.shape == (4, counts.shape[1])
    cells = counts.tocoo()
    repeated = coo_matrix(
        (np.tile(cells.data / 2, 2), np.tile([cells.row, cells.col], 2)), counts.shape
    )
    read_only = counts.copy()
    for array in (read_only.data, read_only.indices, read_only.indptr):
        array.flags.writeable = False
    dense = counts.toarray()
    for form in (counts.tocsc(), csr_array(counts), dense, dense.tolist(), repeated, read_only):
        assert np.array_equal(ps.TopicModel(4).fit(form).components_, expected.components_)


def test_named_counts_can_read_text():
    counts, terms = ps.Corpus.from_texts(TEXTS).to_matrix(5)
    model = ps.TopicModel(3).fit(counts, terms=terms)
    assert np.array_equal(model.transform(TEXTS), model.transform(counts))
    with pytest.raises(TypeError, match="unnamed columns"):
        ps.TopicModel(3).fit(counts).transform(TEXTS)
    with pytest.raises(ValueError, match="has 2 features"):
        model.transform(csr_matrix((1, 2)))


def test_a_data_frame_names_its_columns():
    assert ps.TopicModel(1).fit(pd.DataFrame({"oil": [1, 2], "gas": [3, 0]})).terms_ == [
        "oil",
        "gas",
    ]


def test_a_corpus_analysed_otherwise_is_pointed_out(model):
    stemmed = ps.Corpus.from_texts(TEXTS, stemmer="lancaster")
    with pytest.raises(ValueError, match="stemmed otherwise"):
        model.transform(stemmed)
    with pytest.raises(ValueError, match="other text options"):
        ps.TopicModel(2, analyzer=ps.Analyzer(stop_words=["oil"])).fit(stemmed)


def out_of_range():
    counts = csr_matrix([[1, 2]])
    counts.indices[1] = 99
    return counts


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        ([], ValueError, "no documents"),
        (csr_matrix((0, 3)), ValueError, "no documents"),
        (["", None], ValueError, "documents are empty"),
        (["the of and"] * 9, ValueError, "only stop words"),
        (["crude oil"], ValueError, "lower min_count"),
        (csr_matrix((3, 3)), ValueError, "every count is zero"),
        (csr_matrix([[1, 0], [0, -1]]), ValueError, "not negative.*row 1, column 1"),
        (csr_matrix([[1, np.nan]]), ValueError, "NaN"),
        (csr_matrix([[np.inf, -np.inf]]), ValueError, "finite"),
        (csr_matrix([[1e300]]), ValueError, "scale them"),
        (csr_matrix([[1j]]), ValueError, "real numbers"),
        (out_of_range(), ValueError, "ind"),
        ("crude oil prices", TypeError, "not a single str"),
        (None, TypeError, "list of strings"),
        (["oil", 3], TypeError, "document 1 is of type int"),
        ([b"oil"], TypeError, "Decode bytes"),
    ],
)
def test_bad_input_is_named(X, error, message):
    with pytest.raises(error, match=message):
        ps.TopicModel(2, algorithm="lda").fit(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_topics", 0),
        ("n_topics", 2.5),
        ("n_topics", 10**9),
        ("algorithm", "nmf"),
        ("phrases", "yes"),
        ("measure", "best"),
        ("sim_weight", -1),
        ("sim_stemmer", "stem"),
        ("alpha", 0),
        ("beta", float("nan")),
        ("max_iter", 0),
        ("tol", -1),
        ("min_count", 0),
        ("n_threads", 0),
        ("random_state", "seed"),
        ("analyzer", "en"),
    ],
)
def test_bad_parameters_are_named_before_any_text_is_read(name, value):
    texts = iter(TEXTS)
    with pytest.raises((ValueError, TypeError), match=name):
        ps.TopicModel(**{name: value}).fit(texts)
    assert next(texts) == TEXTS[0]


def test_scikit_learn_can_classify_by_topics_and_choose_their_number(model):
    assert not hasattr(clone(model), "components_")
    assert model.get_feature_names_out().tolist() == ["topic_0", "topic_1", "topic_2"]
    labels = [0, 1, 2] * 30
    pipeline = make_pipeline(ps.TopicModel(3, analyzer=ps.Analyzer("en")), LogisticRegression())
    assert pipeline.fit(TEXTS, labels).score(themed_texts(seed=1), labels) == 1
    search = GridSearchCV(ps.TopicModel(), {"n_topics": [1, 3]}, cv=2).fit(TEXTS)
    assert search.best_params_ == {"n_topics": 3}


def test_a_saved_model_analyses_new_text_alike(tmp_path):
    analyzer = ps.Analyzer(stop_words=["tanker"], stemmer="porter", pos=["NOUN", "PROPN", "ADJ"])
    model = ps.TopicModel(3, phrases="iter", analyzer=analyzer, measure=lambda pairs: pairs.count)
    model.fit(TEXTS).save(tmp_path / "model")
    loaded = ps.load(tmp_path / "model")
    texts = themed_texts(seed=2)
    assert np.array_equal(loaded.transform(texts), model.transform(texts))
    assert np.array_equal(loaded.components_, model.components_)
    assert loaded.known_share(["a tanker of crude oil"]) == [1]
    for name in ("terms_", "topic_names_", "phrase_rounds_", "history_", "analyzer_", "analyzer"):
        assert getattr(loaded, name) == getattr(model, name)
    assert not loaded._fitted.topics.phi.flags.owndata
    assert not loaded._fitted.topics.phi.flags.writeable


def test_a_saved_model_holds_no_document_text(tmp_path):
    ps.TopicModel(3).fit([*TEXTS, "My password is swordfish."]).save(tmp_path / "model")
    content = (tmp_path / "model").read_bytes()
    assert b"crude oil" in content
    assert b"swordfish" not in content


def test_real_topics(data_file):
    corpus = ps.Corpus.read(data_file("20newsgroups.jsonl.xz"))
    topics = [set(" ".join(terms).split()) for terms in ps.TopicModel(20).fit(corpus).top_terms()]
    for pair in ({"God", "Jesus"}, {"game", "team"}, {"key", "encryption"}, {"Israel", "Arab"}):
        assert any(pair <= terms for terms in topics), pair
