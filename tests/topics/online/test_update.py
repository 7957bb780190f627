"""`partial_fit`: what it learns and forgets, and what it promises to leave alone."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix, hstack, vstack
from sklearn.exceptions import NotFittedError

import plsasim as ps
from plsasim.topics.training.online import mini_batch, schedule
from tests.samples import THEMES, planted, themed_texts, worst_match
from tests.topics import reference

RELEASED = Path(__file__).parents[2] / "_base" / "released"
TEXTS = themed_texts()
SPORT = {
    "sport": [
        "The goalkeeper saved a penalty kick in the stadium.",
        "A striker scored with a penalty kick, and the referee whistled.",
        "The referee warned the goalkeeper and the striker.",
    ]
}


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


def fed(model, X, size):
    for start in range(0, np.shape(X)[0], size):
        model.partial_fit(X[start : start + size])
    return model


def assert_sound(model):
    topics = model._fitted.curation.trained
    assert topics.phi.min(initial=0) >= 0
    if topics.terms:
        np.testing.assert_allclose(topics.phi[:, : topics.n_topics].sum(axis=0), 1, atol=1e-4)
    assert saved(ps.load(saved(model))) == saved(model)


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
@pytest.mark.parametrize("size", [1, 50, 3000])
def test_planted_topics_are_found(algorithm, size):
    topics, counts = planted(n_documents=3000 if size > 1 else 250)
    model = fed(ps.TopicModel(5, algorithm=algorithm), counts, size)
    assert worst_match(topics, model.components_) > (0.95 if size > 1 else 0.85)
    assert_sound(model)


@pytest.mark.parametrize("algorithm", ["lda", "plsa", "wntm"])
@pytest.mark.parametrize("phrases", [None, "plain", "sim", "iter"])
def test_every_combination_separates_the_themes(algorithm, phrases):
    model = fed(ps.TopicModel(3, algorithm=algorithm, phrases=phrases), TEXTS, 30)
    tops = model.transform(themed_texts(seed=1)).argmax(axis=1).reshape(-1, 3)
    assert (tops == tops[0]).all()
    assert len(set(tops[0])) == 3
    assert ("crude oil" in model.terms_) == (phrases is not None)
    assert_sound(model)


def test_a_step_follows_the_formulas():
    counts = planted(n_documents=600, n_terms=60)[1]
    counts = counts[:, counts[:500].getnnz(axis=0) > 0]
    model = ps.TopicModel(5, half_life=4000, beta=0.05, alpha=0.1, max_iter=2, random_state=1)
    stream = model.partial_fit(counts[:500])._fitted.stream
    kept, batch = 0.5 ** (100 / 4000), counts[500:].toarray().astype(float)
    assert batch.any(axis=1).all()
    old = kept * (model.components_.T * stream.totals[0] - 0.05)
    more = np.sqrt(100 * batch.sum() / 100)
    pace = schedule.Pace.at(stream.experience, more, model.plan_)

    def scales():
        return (terms.sum(axis=0).mean() / terms.sum(axis=0)) ** pace.balancing / terms.sum(axis=0)

    terms, documents = old + 0.05, np.tile(batch.sum(axis=1)[:, None] / 5 + 0.1, 5)
    for _ in range(3):
        documents = reference.update(batch, documents, terms, scales(), 0.1)
    terms = reference.update(batch.T, terms, documents, scales(), 0.05, offsets=old)
    documents = reference.update(batch, documents, terms, scales(), 0.1, 0.05, 1.5)
    terms = reference.update(batch.T, terms, documents, scales(), 0.05, 0.1, 0.6, 2.1, old)
    documents = reference.update(batch, documents, terms, scales(), 0.1, 0.05, 1.5, 2.1)
    votes = reference.update(batch.T, terms, documents, scales(), 0.05, 0.1, 0.6) - 0.05
    votes = reference.norm(votes.clip(0) ** (1 - pace.softening)) * batch.sum(axis=0)[:, None]
    sums = old.sum(axis=1) + batch.sum(axis=0)
    expected = reference.norm((reference.norm(old + pace.boost * votes) * sums[:, None] + 0.05).T)
    np.testing.assert_allclose(model.partial_fit(counts[500:]).components_, expected, rtol=0.01)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"random_state": None, "algorithm": "wntm", "max_waiting": 3},
        {"phrases": "iter", "regularizers": [ps.Decorrelate()], "n_background": 1},
        {"seeds": {"energy": ["crude oil"]}, "modalities": {"day": 2}},
    ],
)
def test_saving_between_batches_and_threads_change_nothing(options, monkeypatch):
    monkeypatch.setattr("plsasim.topics.kernel.rows.THREAD_WORK", 1)
    monkeypatch.setattr("plsasim.topics.kernel.rows.BLOCK_CELLS", 16)
    model = ps.TopicModel(4, n_threads=1, **options).partial_fit(TEXTS[:1], columns={"day": [0]})
    twin = model
    for day, batch in enumerate([TEXTS[1:9], TEXTS[9:], themed_texts(SPORT)]):
        twin = ps.load(saved(twin)).set_params(n_threads=day + 2)
        for each in model, twin:
            each.partial_fit(batch, columns={"day": [day] * len(batch)})
    assert saved(twin) == saved(model) == saved(pickle.loads(pickle.dumps(model)))


def test_counts_fade_by_the_half_life():
    first, second = np.eye(2)[[0] * 100] * 50, np.eye(2)[[1] * 4] * 50
    for half_life, share in (None, 1), (100, 0.5 ** (4 / 100)), (8, 8 / np.log(2) / 100):
        model = ps.TopicModel(1, algorithm="plsa", half_life=half_life).partial_fit(first)
        old, new = model.partial_fit(second).components_[0]
        assert old / new == pytest.approx(25 * share, rel=1e-4)


def test_a_small_batch_does_not_wreck_a_large_fit():
    counts, strange = planted(n_documents=3000)[1], planted(n_documents=10, seed=1)[1]
    model = ps.TopicModel(5, max_iter=30).fit(counts)
    before = model.components_
    model.partial_fit(strange).partial_fit(counts[:1])
    assert np.sqrt(before * model.components_).sum(axis=1).min() > 0.99


@pytest.mark.parametrize("hidden", [[], [3]])
def test_a_new_subject_shows_within_a_few_batches(hidden):
    model = ps.TopicModel(4, algorithm="lda", max_iter=30)
    model.fit(themed_texts(per_theme=500)).hide_topics(hidden)
    for day in range(3):
        model.partial_fit(themed_texts(THEMES | SPORT, 15, day))
    assert any({"goalkeeper", "referee"} <= set(terms) for terms in model.top_terms(15))
    assert all(
        word in str(model.top_terms(20, distinct=False)) for word in ("OPEC", "inflation", "envoy")
    )


def test_curation_and_columns_stay():
    model = ps.TopicModel(6).fit(TEXTS)
    oil = int(model.transform(TEXTS[:1]).argmax())
    a, b, c = sorted(set(range(6)) - {oil})[:3]
    model.rename_topic(oil, "Energy").bar_term(oil, "OPEC").merge_topics([a, b]).hide_topics([c])
    ids, terms = model.topic_ids_, list(model.terms_)
    model.partial_fit(themed_texts(THEMES | SPORT))
    assert (model.topic_ids_, model._fitted.curation.names) == (ids, {oil: "Energy"})
    assert model.terms_[: len(terms)] == terms != model.terms_
    assert ids[model.transform(TEXTS[:1]).argmax()] == oil
    assert model.components_[ids.index(oil), terms.index("opec")] == 0
    assert model.reset_topics().components_[oil, terms.index("opec")] > 0.01


@pytest.mark.parametrize("path", sorted(RELEASED.glob("topicmodel-*")), ids=lambda path: path.stem)
def test_released_models_learn_on(path):
    model, texts = ps.load(path, mmap=True), themed_texts(THEMES | SPORT, 10)
    names, terms = model._fitted.curation.names, model.terms_
    model.partial_fit(texts, columns={name: ["new"] * 40 for name in model.modalities_})
    assert model._fitted.curation.names == names
    assert model.terms_[: len(terms)] == terms
    assert model.known_share(SPORT["sport"]).min() > 0.9
    assert_sound(model)


def test_a_released_feed_still_counts_its_rare_words():
    model = ps.load(RELEASED / "topicmodel-online-2.plsasim")
    assert "zebra" not in model.terms_
    assert "zebra" in model.partial_fit(["A zebra."]).terms_


def test_batches_with_nothing_to_learn_from():
    model = ps.TopicModel(3, algorithm="lda").partial_fit([])
    with pytest.raises(NotFittedError):
        model.transform(TEXTS)
    before = model.fit(TEXTS).components_
    for batch in [], [""], [None, "the of"], ["Zebras graze."], csr_matrix((0, before.shape[1])):
        np.testing.assert_array_equal(model.partial_fit(batch).components_, before)
    zeros = ps.TopicModel(2, algorithm="lda").partial_fit(np.zeros((3, 4)))
    np.testing.assert_allclose(zeros.components_, 0.25)
    assert_sound(zeros.partial_fit(np.eye(4)))


def test_a_model_with_no_terms_yet_says_so(tmp_path):
    model = ps.TopicModel(3).partial_fit(["Zebras graze."])
    for use in (
        lambda: model.sample(2),
        lambda: model.to_pyldavis(TEXTS),
        lambda: ps.write_report(model, TEXTS, tmp_path / "report.html"),
    ):
        with pytest.raises(ValueError, match="no terms yet"):
            use()


def test_an_interrupted_call_leaves_the_model_as_it_was(monkeypatch):
    model = ps.TopicModel(3, algorithm="lda").partial_fit(TEXTS)
    before, learn, calls = saved(model), mini_batch.MiniBatch.learn, []

    def interrupted(*arguments, **options):
        calls.append(learn(*arguments, **options))
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(mini_batch.MiniBatch, "learn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.partial_fit(themed_texts(THEMES | SPORT, 400))
    assert saved(model) == before


@pytest.mark.parametrize("method", ["transform", "known_share", "perplexity"])
def test_a_call_under_way_keeps_the_model_that_it_began_with(method):
    model, texts = ps.TopicModel(4).fit(TEXTS), themed_texts(THEMES | SPORT, 5)
    expected = getattr(model, method)(texts)

    def updated_midway():
        yield from texts
        model.partial_fit(texts)

    np.testing.assert_array_equal(getattr(model, method)(updated_midway()), expected)
    assert not np.array_equal(getattr(model, method)(texts), expected)


def test_a_large_batch_is_cut_up_alike_whatever_its_parts(monkeypatch):
    corpus = ps.Corpus.from_texts(themed_texts(per_theme=700))
    whole = ps.TopicModel(3, algorithm="lda").partial_fit(corpus)
    monkeypatch.setattr("plsasim.text.parts.BUDGET_A_TOKEN", 2**14)
    parts = ps.TopicModel(3, algorithm="lda", memory="256MB").partial_fit(corpus)
    assert whole.n_iter_ > 3
    assert saved(parts) == saved(whole)


def test_mostly_unused_columns_do_not_drown_the_text():
    topics, counts = planted(n_documents=600)
    model = fed(ps.TopicModel(5), hstack([counts, csr_matrix((600, 100_000))], "csr"), 200)
    assert worst_match(topics, model.components_[:, :200]) > 0.9


def test_fit_starts_anew():
    model = ps.TopicModel(3).partial_fit(themed_texts(SPORT)).fit(TEXTS)
    assert saved(model) == saved(ps.TopicModel(3).fit(TEXTS))


@settings(max_examples=20)
@given(
    st.lists(st.lists(st.lists(st.sampled_from("abcdef"), max_size=6), max_size=4), max_size=5),
    st.sampled_from(["lda", "plsa", "wntm"]),
    st.sampled_from(["sim", "iter"]),
    st.sampled_from([1, 3, 17]),
    st.sampled_from([None, 1]),
)
def test_any_feed_gives_a_sound_model(batches, algorithm, phrases, n_topics, half_life):
    options = {"algorithm": algorithm, "phrases": phrases, "half_life": half_life}
    model = ps.TopicModel(n_topics, min_count=2, **options).partial_fit([["a"]])
    for batch in batches:
        assert_sound(model.partial_fit(batch))
    np.testing.assert_allclose(model.transform([["a", "b"], []]).sum(axis=1), 1)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_extreme_counts_give_a_sound_model(scale):
    counts = planted()[1]
    assert_sound(fed(ps.TopicModel(5), vstack([counts * scale, counts], "csr"), 150))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"n_topics": 4}, ValueError, "has 3 topics"),
        ({"algorithm": "wntm"}, ValueError, "cannot change"),
        ({"modalities": {"a": 1}}, ValueError, "began with"),
        ({"half_life": 0}, ValueError, "half_life must be a finite number of at least 1, not 0"),
        ({"half_life": "long"}, ValueError, "half_life"),
        ({"max_waiting": 1.5}, TypeError, "max_waiting"),
    ],
)
def test_parameters_that_cannot_apply_are_refused(change, error, message):
    with pytest.raises(error, match=message):
        ps.TopicModel(3, algorithm="lda").partial_fit(TEXTS).set_params(**change).partial_fit(TEXTS)


def test_a_loaded_model_asks_for_the_code_that_its_file_lacks():
    def measure(pairs):
        return pairs.count

    model = ps.load(saved(ps.TopicModel(3, measure=measure).partial_fit(TEXTS)))
    with pytest.raises(TypeError, match=r"set_params\(measure="):
        model.partial_fit(TEXTS)
    assert_sound(model.set_params(measure=measure).partial_fit(themed_texts(SPORT)))
