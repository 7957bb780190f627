from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

import plsasim as ps
from tests.samples import RUSSIAN_THEMES, planted, themed_texts
from tests.topics import reference

TEXTS = themed_texts()
THEME = ["oil", "money", "diplomacy"] * 30


def named_tops(model, texts=TEXTS):
    return [model.topic_names_[top] for top in model.transform(texts).argmax(axis=1)]


@pytest.mark.parametrize("algorithm", ["lda", "plsa", "wntm"])
@pytest.mark.parametrize("phrases", [None, "sim", "iter"])
def test_seeds_as_people_write_them_name_and_hold_topics(algorithm, phrases):
    seeds = {"money": [" Rates of\xa0Interest "], "oil": ["barrels", "OPEC"]}
    model = ps.TopicModel(3, algorithm=algorithm, phrases=phrases, seeds=seeds).fit(TEXTS)
    assert model.topic_names_[:2] == ["money", "oil"]
    assert named_tops(model) == ["oil", "money", model.topic_names_[2]] * 30
    assert "rates of interest" in model.top_terms(5)[0]


def test_russian_seeds_in_any_case():
    seeds = {"спорт": ["вратарей"], "рынок": ["ценных бумаг"]}
    model = ps.TopicModel(2, seeds=seeds).fit(texts := themed_texts(RUSSIAN_THEMES))
    assert named_tops(model, texts) == ["рынок", "спорт"] * 30


def test_a_rare_seed_is_kept_and_a_used_up_one_follows_its_phrase():
    seeds = {"money": ["mortgage"], "oil": ["crude"]}
    model = ps.TopicModel(3, algorithm="lda", seeds=seeds).fit([*TEXTS, f"{TEXTS[1]} A mortgage."])
    assert "mortgage" in model.top_terms(5)[0]
    assert "crude oil" in model.top_terms(3)[1]


@pytest.mark.filterwarnings("error")
def test_a_seed_phrase_is_found_inside_the_phrases_of_a_merged_corpus():
    phraser = ps.Phraser(phrases=["barrel of crude oil", "price of crude oil", "bought crude oil"])
    merged = phraser.fit_transform(TEXTS)
    model = ps.TopicModel(3, seeds={"oil": ["crude oil"]}).fit(merged)
    assert "crude oil" not in model.terms_
    assert named_tops(model)[::3] == ["oil"] * 30


def test_seeds_that_the_corpus_lacks_are_named():
    with pytest.warns(UserWarning, match=r"'natural gas' \(oil\), 'the' \(oil\)"):
        ps.TopicModel(3, algorithm="lda", seeds={"oil": ["OPEC", "natural gas", "the"]}).fit(TEXTS)
    with pytest.raises(ValueError, match=r"none of the seeds of 'zoo'.*zebra"):
        ps.TopicModel(3, algorithm="lda", seeds={"zoo": ["zebra"]}).fit(TEXTS)


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        (["oil"], "seeds must be like"),
        ({"oil": 3}, "list of strings"),
        ({"oil": []}, "lacks one"),
        ({name: ["oil"] for name in "abc"}, "n_topics of 3"),
    ],
)
def test_bad_seeds(seeds, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ps.TopicModel(2, seeds=seeds).fit(TEXTS)


def test_seeds_on_named_counts():
    counts, terms = ps.Corpus.from_texts(TEXTS).to_matrix()
    model = ps.TopicModel(3, seeds={"oil": ["OPEC"]})
    assert named_tops(model.fit(counts, terms=terms))[::3] == ["oil"] * 30
    with pytest.raises(ValueError, match="named columns"):
        model.fit(counts)


@pytest.mark.parametrize("algorithm", ["lda", "plsa", "wntm"])
@pytest.mark.parametrize("unlabelled", [None, np.nan, -1, "", []])
def test_a_few_labels_name_the_topics(algorithm, unlabelled):
    model = ps.TopicModel(3, algorithm=algorithm).fit(TEXTS, labels=THEME[:3] + [unlabelled] * 87)
    assert named_tops(model) == THEME


def test_labels_and_seeds_with_one_name_share_a_topic(tmp_path):
    labels = [["oil", "$array"], "$array", "diplomacy"] + [None] * 87
    model = ps.TopicModel(3, seeds={"oil": {"OPEC"}, "$array": ["inflation"]})
    model.fit(TEXTS, labels=labels)
    model.rename_topic(0, "energy").save(tmp_path / "model")
    loaded = ps.load(tmp_path / "model").reset_topics()
    assert named_tops(loaded) == ["oil", "$array", "diplomacy"] * 30
    assert loaded.seeds == {"oil": ["OPEC"], "$array": ["inflation"]}


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (range(90), "90 topics"),
        ([0.5] * 90, "whole numbers"),
        *((kind(np.eye(90, 3)), "a table") for kind in (np.array, csr_matrix, pd.DataFrame)),
    ],
)
def test_labels_that_cannot_be_topics_are_refused(y, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        ps.TopicModel(3).fit(TEXTS, labels=y)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("y", [THEME, np.arange(90) % 2, np.full(90, 0.5), np.eye(90, 3)])
def test_y_changes_nothing(method, y):
    with_y, without = (getattr(ps.TopicModel(3), method)(TEXTS, each) for each in (y, None))
    assert np.array_equal(with_y.components_, without.components_)
    assert not with_y._fitted.curation.names


@pytest.mark.parametrize("gap", [None, np.nan, "", pd.NA])
def test_a_y_with_gaps_is_told_to_be_labels(gap):
    model, y = ps.TopicModel(3).fit(TEXTS), [*THEME[:89], gap]
    for call in model.fit, model.fit_transform, model.partial_fit, partial(ps.stability, model):
        with pytest.raises(ValueError, match="labels="):
            call(TEXTS, y)


def test_a_pipelines_target_does_not_leak_into_the_features():
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score

    rng = np.random.default_rng(0)
    counts, coins = rng.poisson(0.02, (300, 3000)), rng.integers(2, size=300)
    scores = [
        cross_val_score(
            LogisticRegression(), ps.TopicModel(4).fit_transform(counts, **given), coins
        )
        for given in ({"y": coins}, {"labels": coins})
    ]
    assert scores[0].mean() < 0.62 < 0.8 < scores[1].mean()


def test_a_label_is_one_however_its_number_is_written():
    labels = ["1", "1.0", 1.0, " 1", "007", "-1.0"] * 15
    assert ps.TopicModel(3).fit(TEXTS, labels=labels)._fitted.curation.names == {0: "1", 1: "007"}


def test_labels_must_match_the_documents():
    with pytest.raises(ValueError, match="3 entries for 90 documents"):
        ps.TopicModel(3).fit(TEXTS, labels=THEME[:3])


def test_modalities_follow_the_formulas():
    words, tags = (
        planted(n_documents=30, n_terms=40)[1],
        planted(n_documents=30, n_terms=6, seed=1)[1],
    )
    words, tags = words + csr_matrix(np.eye(30, 40)), (tags.toarray() > 5).astype(float)
    tags = tags[:, tags.any(axis=0)]
    start = reference.norm(np.random.default_rng(0).random((4, 40)))
    model = ps.TopicModel(4, algorithm="plsa", modalities={"tag": 2.5}, max_iter=6, tol=0)
    column = [[f"tag{number}" for number in np.flatnonzero(row)] for row in tags]
    model.fit(words, columns={"tag": column}, start=start)
    phi = np.vstack([start.T, np.tile(reference.norm(tags.sum(axis=0)), (4, 1)).T])
    counts, theta = np.hstack([words.toarray(), 2.5 * tags]), np.full((30, 4), 0.25)
    for _ in range(6):
        phi, theta = reference.plsa_iteration(counts, phi, theta)
        phi = np.vstack([part / part.sum(axis=0) for part in np.split(phi, [40])])
    values, of_tags = model.modalities_["tag"]
    found = np.hstack([model.components_, of_tags[:, np.argsort(values)]])
    np.testing.assert_allclose(found, phi.T, atol=1e-5)


@pytest.mark.parametrize("algorithm", ["lda", "plsa", "wntm"])
def test_a_modality_has_its_own_distribution(algorithm, tmp_path):
    model = ps.TopicModel(3, algorithm=algorithm, modalities={"desk": 3})
    model.fit(TEXTS, columns={"Desk": [None, *THEME[1:]]}).save(tmp_path / "model")
    values, components = ps.load(tmp_path / "model").modalities_["desk"]
    np.testing.assert_allclose(components.sum(axis=1), 1)
    assert [values[i] for i in (model.transform(TEXTS) @ components).argmax(axis=1)] == THEME
    assert model.merge_topics([0, 1]).modalities_["desk"].components.shape == (2, 3)
    with pytest.raises(ValueError, match=r"no column 'desk'.*id"):
        model.fit(TEXTS, columns={"id": range(90)})


def test_given_columns_join_the_corpuss_own_and_may_be_a_data_frame(tmp_path):
    pd.DataFrame({"text": TEXTS, "desk": THEME}).to_csv(tmp_path / "in.csv", index=False)
    corpus, columns = ps.Corpus.read(tmp_path / "in.csv"), pd.DataFrame({"day": [1, 2] * 45})
    model = ps.TopicModel(3, modalities={"desk": 1, "day": 1}).fit(corpus, columns=columns)
    assert [len(values) for values, _ in model.modalities_.values()] == [3, 2]
    model.set_params(modalities={"day": 1}).fit(corpus.to_matrix()[0], columns=columns)
    assert model.modalities_["day"].values == ["1", "2"]
    with pytest.raises(TypeError, match="columns must map"):
        model.fit(corpus, columns=THEME)


def test_a_seed_whose_column_is_empty_is_lacking():
    counts, terms = [[2, 0, 1], [1, 0, 3]], ["oil", "gas", "bank"]
    with pytest.warns(UserWarning, match="lacks these seeds: 'gas'"):
        ps.TopicModel(2, seeds={"energy": ["oil", "gas"]}).fit(counts, terms=terms)
    with pytest.raises(ValueError, match="none of the seeds"):
        ps.TopicModel(2, seeds={"energy": ["gas"]}).fit(counts, terms=terms)
