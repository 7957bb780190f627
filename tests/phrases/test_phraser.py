import pickle

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import plsasim as ps

METHODS = ["topmine", "c_value", "nc_value", "significance", "dice"]
SCIENCE = "They trained the support vector machines. The data and the kernel helped."
MONEY = "The central bank acted. The loan and the market suffered."
TEXTS = [SCIENCE, MONEY] * 60
NEW = ["A support vector machine for the central banks.", "", "Nothing is known."]
MERGED = ["support vector machine", "central bank"]


@pytest.fixture(scope="module")
def corpus():
    return ps.Corpus.from_texts(TEXTS)


def reloaded(thing, folder):
    thing.save(folder / "file")
    return ps.load(folder / "file")


def test_default_finds_long_phrases_reading_once():
    phraser = ps.Phraser()
    assert "support vector machine" in phraser.fit_transform(iter(TEXTS)).terms(0)
    assert any("support vector machines" in phrase.text for phrase in phraser.phrases_)


@pytest.mark.parametrize("method", [*METHODS, lambda table: table.count])
def test_saved_phraser_merges_alike(method, corpus, tmp_path):
    phraser = ps.Phraser(method).fit(corpus)
    expected = list(phraser.transform(TEXTS[:2] + NEW))
    assert expected[0] != corpus.terms(0)
    copies = [reloaded(phraser, tmp_path), clone(phraser).fit(TEXTS)]
    for copy in copies + ([] if callable(method) else [pickle.loads(pickle.dumps(phraser))]):
        assert (copy.phrases_, copy.mergers_) == (phraser.phrases_, phraser.mergers_)
        assert [copy.transform([text]).terms(0) for text in TEXTS[:2] + NEW] == expected
        assert list(copy.transform(phraser.transform(corpus)))[:2] == expected[:2]


@pytest.mark.parametrize("method", METHODS)
def test_threads_change_nothing(method):
    words = np.random.default_rng(0).zipf(1.5, (300, 700)) % 500 + 1000
    corpus = ps.Corpus.from_tokens(words.astype(str).tolist())
    options = {"threshold": 0.3} if method in ("topmine", "significance") else {}
    one, many = (ps.Phraser(method, n_threads=n, **options).fit(corpus) for n in (1, 3))
    assert one.phrases_ == many.phrases_ != []
    assert np.array_equal(one.transform(corpus).tokens, many.transform(corpus).tokens)


@pytest.mark.parametrize("method", METHODS)
def test_no_phrase_is_an_empty_result(method, corpus, tmp_path):
    for texts in ([], [""], ["word"], [[]]):
        assert ps.Phraser(method, idf=True).fit(texts).phrases_ == []
    phraser = reloaded(ps.Phraser(method, threshold=1e9).fit(corpus), tmp_path)
    assert phraser.phrases_ == []
    assert list(phraser.transform(corpus)) == list(corpus)
    assert len(phraser.transform([])) == 0
    assert "bank" in ps.TopicModel(2, phraser=phraser).fit(corpus).terms_


@pytest.mark.parametrize("method", METHODS)
def test_stop_phrases_are_barred(method):
    texts = ["The central bank. The red fox. A cat, a dog, a cow."] * 60
    phraser = ps.Phraser(method, min_letters=3, analyzer=ps.Analyzer(stop_words=["central banks"]))
    assert [phrase.text for phrase in phraser.fit(texts).phrases_] == ["red fox"]


def test_threshold_and_top_of_a_measure():
    docs = [["a", "b"]] * 7 + [["c", "d"]] * 6 + [["e", "f"]] * 5
    for options, expected in ({"threshold": 6}, "ac"), ({"threshold": 6, "top": 1}, "a"):
        phrases = ps.Phraser("tf", **options).fit(docs).phrases_
        assert "".join(phrase.lemmas[0] for phrase in phrases) == expected


@pytest.mark.parametrize("kind", ["list", "unfitted", "fitted", "merged corpus"])
def test_topic_model_keeps_long_phrases(kind, corpus, tmp_path):
    phraser = ps.Phraser("c_value", threshold=1)
    if kind == "list":
        phraser = ["support vector machines", "central bank"]
    elif kind == "fitted":
        phraser.fit(corpus)
    elif kind == "merged corpus":
        phraser, corpus = None, phraser.fit_transform(corpus)
    model = ps.TopicModel(2, phraser=phraser).fit(corpus)
    assert kind != "unfitted" or not hasattr(phraser, "phrases_")
    copy = reloaded(model, tmp_path)
    assert set(MERGED) <= set(copy.terms_)
    assert copy.known_share(NEW)[0] == 1
    assert np.array_equal(copy.transform(NEW), model.transform(NEW))
    assert clone(copy).fit(corpus).terms_ == model.terms_


def test_sim_links_a_long_phrase_to_each_of_its_words():
    docs = [["a", "b", "c", "c", "c", "z"]] * 5
    model = ps.TopicModel(1, algorithm="plsa", phraser=["a b c"], as_published=True).fit(docs)
    weights = dict(zip(model.terms_, model.components_[0] * 7, strict=True))
    assert weights == pytest.approx({"a b c": 3, "c": 3, "z": 1}, rel=1e-4)


def test_pipeline(corpus):
    steps = ps.Phraser("dice", top=1), ps.Phraser("c_value", threshold=1), ps.TopicModel(2)
    pipeline = make_pipeline(*steps).set_output(transform="default").fit(TEXTS, [0, 1] * 60)
    assert set(MERGED) <= set(pipeline[-1].terms_)
    assert np.array_equal(pipeline.transform(NEW), pipeline[-1].transform(NEW))


def test_a_corpus_with_other_phrases_is_refused(corpus):
    merged, other = ps.Phraser("dice").fit_transform(corpus), ps.Phraser().fit(corpus)
    for use in other.transform, ps.TopicModel(2, phraser=other).fit:
        with pytest.raises(ValueError, match="other phrases merged"):
            use(merged)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"method": "magic"}, ValueError, "topmine.*log_likelihood"),
        ({"window": 2}, ValueError, "needs method='significance'"),
        ({"phrases": "central bank"}, TypeError, "list of strings"),
        ({"phrases": iter(["central bank"])}, TypeError, "list of strings"),
        ({"threshold": float("nan")}, ValueError, "finite"),
        ({"max_words": 101}, ValueError, "at most 100"),
    ],
)
def test_bad_parameters(options, error, message):
    with pytest.raises(error, match=message):
        ps.Phraser(**options).fit(TEXTS)


GROUPED = [["a", "b", "c", "c"], ["a", "b"], ["x", "y", "x", "y"], ["a", "b"]]
MEMBERS = np.array([[1, 0], [1, 1], [0, 1], [0, 0]], bool)


@pytest.mark.parametrize("groups", [MEMBERS, csr_matrix(MEMBERS), [0, [0, 1, 1], {1}, None]])
def test_groups_are_mined_apart(groups):
    mined = ps.Phraser("tf", min_count=2).mine_groups(GROUPED, groups)
    assert {
        label: (g.documents.tolist(), [p.text for p in g.phrases], g.share, g.vocabulary_share)
        for label, g in mined.items()
    } == {0: ([0, 1], ["a b"], 2 / 4, 1 / 2), 1: ([1, 2], ["x y"], 2 / 4, 1 / 3)}
    assert mined[1].phraser.transform([["x", "y", "a", "b"]]).terms(0) == ["x y", "a", "b"]


@pytest.mark.parametrize("method", METHODS)
def test_a_group_may_be_empty(method):
    group = ps.Phraser(method).mine_groups(GROUPED, np.zeros((4, 1), bool))[0]
    assert (group.phrases, group.share) == ([], 0)


@pytest.mark.parametrize(
    ("groups", "message"), [(["a"], "1 rows for 4 documents"), (MEMBERS * 0.5, "threshold")]
)
def test_bad_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        ps.Phraser().mine_groups(GROUPED, groups)
