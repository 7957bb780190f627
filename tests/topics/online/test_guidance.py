"""Seeds, labels, modalities and regularisers in a feed."""

import numpy as np
import pytest

import plsasim as ps
from tests.samples import THEMES, planted, themed_texts
from tests.topics.online.test_update import SPORT, TEXTS, assert_sound, fed

LABELS = list(THEMES) * 30


def test_seeds_name_their_topics_even_if_they_come_late():
    seeds = {"sport": ["goalkeepers", "penalty kick"], "energy": ["OPEC"]}
    model = ps.TopicModel(4, seeds=seeds).partial_fit(TEXTS[:12])
    fed(model, themed_texts(THEMES | SPORT), 40)
    assert model.topic_names_[:2] == ["sport", "energy"]
    assert model.transform(["The referee and the striker.", TEXTS[0]]).argmax(1).tolist() == [0, 1]


def test_seeds_steer_named_counts():
    counts, terms = ps.Corpus.from_texts(TEXTS).to_matrix()
    model = ps.TopicModel(3, seeds={"money": ["Inflation"]}).partial_fit(counts, terms=terms)
    assert "bank" in model.top_terms()[0]
    with pytest.raises(ValueError, match="named columns"):
        ps.TopicModel(3, seeds={"money": ["1"]}).partial_fit(counts)


def test_labels_keep_their_topics_and_new_ones_take_a_free_one():
    model = ps.TopicModel(5, n_background=1).partial_fit(TEXTS, labels=LABELS)
    assert model.topic_names_[:3] == sorted(THEMES)
    model.partial_fit(themed_texts(SPORT), labels=["sport"] * 30)
    model.partial_fit(TEXTS[:2], labels=["oil", None])
    assert model.topic_names_ == [*sorted(THEMES), "sport", "background 1"]
    assert model.transform([*TEXTS[:3], *SPORT["sport"][:1]]).argmax(1).tolist() == [2, 1, 0, 3]
    with pytest.raises(ValueError, match="labels need 6 topics"):
        model.partial_fit(TEXTS[:1], labels=["one too many"])


def test_a_new_label_names_the_topic_that_its_documents_have():
    model = ps.TopicModel(3).fit(TEXTS)
    expected = dict(zip(model.transform(TEXTS[:3]).argmax(axis=1).tolist(), THEMES, strict=True))
    assert model.partial_fit(TEXTS, labels=LABELS)._fitted.curation.names == expected
    assert model.reset_topics()._fitted.curation.names == expected


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("algorithm", ["lda", "wntm"])
def test_modalities_gain_values(method, algorithm):
    model = ps.TopicModel(3, algorithm=algorithm, modalities={"desk": 3})
    getattr(model, method)(TEXTS, columns={"desk": LABELS})
    with pytest.raises(ValueError, match=r"no column 'desk'.*modalities.*may be blank"):
        model.partial_fit(TEXTS[:3])
    model.partial_fit(TEXTS[:3], columns={"desk": [None] * 3})
    model.partial_fit(TEXTS[::3], columns={"desk": ["fuel"] * 30})
    values, components = model.modalities_["desk"]
    oil, money, _ = model.transform(TEXTS[:3]).argmax(axis=1)
    assert values == [*sorted(THEMES), "fuel"]
    assert components[money, 1] > 0.9
    assert components[oil, 2:].min() > 0.2
    assert_sound(model)


def test_regularizers_act_as_in_a_batch_fit():
    counts = planted(n_documents=900)[1]

    def trained(*regularizers):
        return fed(ps.TopicModel(5, algorithm="plsa", regularizers=regularizers), counts, 100)

    def overlap(model):
        return np.triu(model.components_ @ model.components_.T, 1).sum()

    plain = trained()
    assert (trained(ps.Sparse(0.3)).components_ == 0).mean() > 0.5 > (plain.components_ == 0).mean()
    assert overlap(trained(ps.Decorrelate(0.1))) < 0.7 * overlap(plain)
    shares = [each.transform(counts) for each in (trained(ps.Sparse(0.5, "documents")), plain)]
    assert (shares[0] == 0).mean() > (shares[1] == 0).mean() + 0.1


@pytest.mark.parametrize("half_life", [None, 5])
def test_an_offset_is_there_once_however_many_batches_there_were(half_life):
    class Eight(ps.Regularizer):
        def term_offsets(self, state):
            return 8 * np.array([[term == "1"] for term in state.terms])

    model = ps.TopicModel(1, algorithm="plsa", regularizers=[Eight()], half_life=half_life)
    fed(model, np.array([[10.0, 0]] * 20), 2)
    assert model.components_[0, 1] * model._fitted.stream.totals[0, 0] == pytest.approx(8, 1e-3)


def test_a_regularizer_that_empties_the_topics_leaves_them_uniform():
    model = ps.TopicModel(2, algorithm="plsa", regularizers=[ps.Sparse(1e6, relative=False)])
    with pytest.warns(UserWarning, match="emptied 2 of the topics"):
        model.partial_fit(np.eye(4))
    np.testing.assert_allclose(model.components_, 0.25)
    assert_sound(model)
