import numpy as np
import pytest

import plsasim as ps
from tests.samples import themed_texts

TEXTS = themed_texts()


@pytest.fixture
def model():
    return ps.TopicModel(3, algorithm="lda").fit(TEXTS)


def test_rename(model):
    automatic = model.topic_names_
    assert model.rename_topic(1, "Энергия").topic_names_ == [automatic[0], "Энергия", automatic[2]]
    assert model.rename_topic(1, "").topic_names_ == automatic


def test_merging_adds_shares_and_mixes_terms(model):
    shares, topics, sizes = model.transform(TEXTS), model.components_, model.topic_sizes_
    model.rename_topic(0, "both").merge_topics([2, 0])
    assert model.topic_ids_ == [1, 2]
    assert model.topic_names_[1] == "both"
    np.testing.assert_allclose(model.transform(TEXTS)[:, 1], shares[:, 0] + shares[:, 2])
    mixed = np.average(topics[[0, 2]], axis=0, weights=sizes[[0, 2]])
    np.testing.assert_allclose(model.components_[1], mixed, rtol=1e-5)
    np.testing.assert_allclose(model.merge_topics([1, 2]).transform(TEXTS), 1)


def test_a_hidden_topics_documents_count_as_unknown(model):
    tops, terms = model.transform(TEXTS).argmax(axis=1), model.top_terms()
    shares, sizes = model.transform(TEXTS), model.topic_sizes_
    model.hide_topics([1])
    assert model.predict(TEXTS).tolist() == np.where(tops == 1, -1, tops).tolist()
    assert model.topic_sizes_.tolist() == sizes[[0, 2]].tolist()
    assert model.get_feature_names_out().tolist() == ["topic_0", "topic_2"]
    assert model.top_terms() == [terms[0], terms[2]]
    assert np.array_equal(model.transform(TEXTS), shares[:, [0, 2]])
    assert ((model.known_share(TEXTS) < 0.1) == (tops == 1)).all()


def test_a_barred_term_leaves_the_list_and_the_inference(model):
    topic = model.transform(["OPEC"]).argmax()
    model.bar_term(topic, "opec")
    assert "OPEC" not in model.top_terms(100)[topic]
    assert model.components_[topic, model.terms_.index("opec")] == 0
    assert model.transform(["OPEC"])[0, topic] < 0.05


def test_barring_a_spelling_bars_all_its_lemmas():
    texts = ["They left the house. Turn to the left side."] * 9
    model = ps.TopicModel(1, phrases=None).fit(texts)
    assert model.written_terms_.count("left") == 2
    assert "left" not in model.bar_term(0, "left").top_terms()[0]


def test_edits_are_saved_and_can_be_undone(model, tmp_path):
    trained = model.transform(TEXTS)
    model.rename_topic(0, "first").bar_term(1, "Crude Oil").merge_topics([0, 1]).hide_topics([2])
    model.save(tmp_path / "model")
    loaded = ps.load(tmp_path / "model")
    assert (loaded.topic_ids_, loaded.topic_names_) == ([0], ["first"])
    assert np.array_equal(loaded.components_, model.components_)
    assert loaded.components_[0, loaded.terms_.index("crude oil")] == 0
    assert np.array_equal(loaded.reset_topics().transform(TEXTS), trained)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model: model.rename_topic(3, "x"), "at most 2"),
        (lambda model: model.rename_topic(2, "x"), "is hidden"),
        (lambda model: model.merge_topics([0, 0]), "two different"),
        (lambda model: model.hide_topics([0, 1]), "at least one topic"),
        (lambda model: model.bar_term(0, "zebra"), "no term 'zebra'"),
    ],
)
def test_a_refused_edit_changes_nothing(model, edit, message):
    names = model.hide_topics([2]).topic_names_
    with pytest.raises(ValueError, match=message):
        edit(model)
    assert model.topic_names_ == names
