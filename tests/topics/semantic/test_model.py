"""A semantic model, as its users meet it."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics import normalized_mutual_info_score as nmi

import plsasim as ps
from plsasim._kernels.features import hash_features
from plsasim.topics.training import planning
from tests.samples import themed_texts
from tests.topics.online.test_update import saved
from tests.topics.semantic.messages import LABELS, RUSSIAN, SUBJECTS, TEXTS, labelled

pytestmark = pytest.mark.filterwarnings("ignore:.*too many for")
NEW = ["A pharmacist and a clinic", "Sandwiches for lunch", "Volleyball league"]
PARITY = [number % 2 for number in range(len(TEXTS))]


@pytest.fixture(scope="module")
def trained():
    return saved(ps.TopicModel(3).fit(TEXTS))


@pytest.fixture
def model(trained):
    return ps.load(trained)


def by_parity(texts):
    """It sees in the texts what no table would."""
    return [np.eye(2)[TEXTS.index(text) % 2] + 3 for text in texts]


def test_texts_and_words_never_seen_are_placed_by_meaning(model):
    tops = model.predict(TEXTS)
    assert nmi(LABELS, tops) > 0.85
    assert model.predict(NEW).tolist() == tops[1::10].tolist()
    assert "doctor" in model.top_terms()[tops[0]]


@pytest.mark.parametrize("collections", [[RUSSIAN], [SUBJECTS, RUSSIAN]])
def test_russian_alone_or_among_english_is_grouped_by_subject(collections):
    texts, labels = labelled(*collections)
    assert nmi(labels, ps.TopicModel(3).fit_transform(texts).argmax(axis=1)) > 0.85


def test_another_language_is_grouped_by_its_own_letters():
    stems = ["Bank Konto Geld Kredit", "Fußball Trainer Stadion Torwart", "Regen Wetter Sonne Wind"]
    rng, endings = np.random.default_rng(0), ["", "s", "en", "es", "chen", "lich", "ung"]
    texts = [
        "Das ist " + " und ".join(w + rng.choice(endings) for w in rng.choice(own.split(), 3))
        for own in stems * 30
    ]
    model = ps.TopicModel(3).fit(texts)
    assert "words and their letters" in str(model.plan_)
    assert nmi([0, 1, 2] * 30, model.predict(texts)) == 1


def test_negation_can_be_all_that_parts_two_topics():
    things = "card", "parcel", "letter", "money", "refund", "order", "ticket", "package"
    texts = [f"My {thing} has {no}arrived" for thing in things for no in ("", "not ")] * 2
    model = ps.TopicModel(2).fit(texts, labels=["came", "late"] * 16)
    assert model.predict(["My book has arrived", "My book hasn't arrived"]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("X", "options", "algorithm", "reason"),
    [
        (TEXTS, {}, "semantic", "short"),
        ([*TEXTS, " ".join(TEXTS * 50)], {}, "semantic", "short"),
        (TEXTS, {"regularizers": [ps.Smooth(0.0)]}, "semantic", "short"),
        ([text * 2 for text in themed_texts()], {}, "lda", "30 terms or more"),
        ([text.split() for text in themed_texts()], {}, "lda", "given as terms"),
        (np.eye(9), {}, "lda", "given as terms"),
        (themed_texts(), {"alpha": 0.1}, "lda", "alpha is set"),
    ],
)
def test_auto_says_what_it_took_and_why(X, options, algorithm, reason):
    plan = ps.TopicModel(3, **options).fit(X).plan_
    assert plan.algorithm == algorithm
    assert reason in str(plan)


def test_a_text_gets_the_same_shares_alone_and_in_any_batch(model):
    texts = [*TEXTS[::4], "", None, "卡片", "?!", *NEW]
    together = model.transform(texts * 400)[: len(texts)]
    assert np.array_equal(together, np.vstack([model.transform([text]) for text in texts]))
    np.testing.assert_allclose(together.sum(axis=1), 1)
    assert model.predict(texts[-7:-3]).tolist() == [-1] * 4
    assert (together[-7:-3] == 1 / 3).all()
    assert model.transform([]).shape == (0, 3)


def test_threads_parts_and_sampling_leave_one_model(monkeypatch):
    rng, efforts = np.random.default_rng(0), planning.SEMANTIC_EFFORTS
    texts = [" ".join(rng.choice(own.split("|"), 3)) for own in [*SUBJECTS.values()] * 1700]
    monkeypatch.setitem(efforts, "balanced", efforts["balanced"]._replace(n_sampled=4500))
    corpus = ps.Corpus.from_texts(texts, keep_repeats=True)
    first = ps.TopicModel(3, n_threads=1).fit(corpus)
    assert nmi([0, 1, 2] * 1700, first.predict(corpus)) == 1
    monkeypatch.setattr("plsasim.text.parts.BUDGET_A_TOKEN", 2**13)
    assert saved(ps.TopicModel(3, n_threads=8, memory="256MB").fit(corpus)) == saved(first)


def test_the_order_of_the_documents_plays_no_part(model):
    backwards = ps.TopicModel(3).fit(TEXTS[::-1])
    assert np.array_equal(backwards.transform(NEW), model.transform(NEW))


@pytest.mark.parametrize("n_copies", [0, 40])
def test_sizes_and_weights_count_real_tokens(n_copies):
    corpus = ps.Corpus.from_texts([*themed_texts(), *[themed_texts()[0]] * n_copies])
    model, lengths = ps.TopicModel(3).fit(corpus), corpus.lengths()
    np.testing.assert_allclose(
        model.topic_sizes_, lengths @ model.transform(corpus) / lengths.sum(), 1e-6
    )
    counts = corpus.to_matrix(terms=model.terms_)[0]
    for edited in model, ps.load(saved(model)).merge_topics([0, 2]):
        listed = zip(edited.topic_ids_, edited.top_columns(), edited.top_weights(), strict=True)
        for topic, columns, weights in listed:
            own = np.ravel(counts[edited.predict(corpus) == topic].sum(axis=0))
            np.testing.assert_allclose(weights, own[columns] / own.sum(), 0.01)


def test_edits_change_what_they_name_and_nothing_else(model):
    shares, tops, sizes = model.transform(TEXTS), model.predict(TEXTS), model.topic_sizes_
    model.bar_term(tops[0], "doctor")
    assert "doctor" not in model.top_terms()[tops[0]]
    assert np.array_equal(model.topic_sizes_, sizes)
    model = ps.load(saved(model.merge_topics([0, 1]).hide_topics([2]).rename_topic(0, "both")))
    assert model.topic_names_ == ["both"]
    np.testing.assert_allclose(model.transform(TEXTS)[:, 0], shares[:, :2].sum(axis=1))
    assert model.predict(TEXTS).tolist() == np.where(tops == 2, -1, 0).tolist()


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_seeds_may_be_descriptions_and_labels_may_be_few(method):
    model = ps.TopicModel(3, seeds={"food": "cooking a meal", "health": ["illness", "clinics"]})
    getattr(model, method)(TEXTS, labels=[None] * 29 + [["sport"]])
    assert np.mean(np.take(model.topic_names_, model.predict(TEXTS)) == LABELS) > 0.9


def test_seeds_about_nothing_in_the_texts_are_refused():
    with pytest.raises(ValueError, match="no text is about the seeds of 'tax': income tax"):
        ps.TopicModel(3, seeds={"tax": ["income tax"]}).fit(TEXTS)


def test_a_feed_keeps_its_topics_and_learns_new_terms(model):
    tops = model.rename_topic(0, "mine").predict(TEXTS)
    for _ in range(5):
        model = ps.load(saved(model.partial_fit(["Volleyball league", "", "A volleyball team"])))
    assert model.predict(TEXTS).tolist() == tops.tolist()
    assert model.topic_names_[0] == "mine"
    assert model.top_terms()[tops[-1]][0].lower().startswith("volleyball")
    assert model.plan_.n_rows == 45
    assert saved(model.partial_fit([])) == saved(model)


def test_a_feed_that_begins_with_next_to_nothing_fills_its_topics_later():
    model = ps.TopicModel(3)
    for batch in [""], TEXTS[:2], TEXTS:
        model.partial_fit(batch)
    assert nmi(LABELS, model.predict(TEXTS)) > 0.7


def test_an_encoder_decides_and_is_asked_for_again():
    model = clone(ps.TopicModel(2, encoder=by_parity))
    assert nmi(PARITY, model.fit_transform(iter(TEXTS)).argmax(axis=1)) == 1
    with pytest.raises(ValueError, match="needs its encoder, <function by_parity>"):
        ps.load(saved(model))
    for again in ps.load(saved(model), encoder=by_parity), pickle.loads(pickle.dumps(model)):
        assert np.array_equal(again.transform(ps.Corpus.from_texts(TEXTS)), model.transform(TEXTS))
    assert nmi(PARITY, model.partial_fit(TEXTS).predict(TEXTS)) == 1


def test_embeddings_do_as_their_encoder_does(tmp_path):
    vectors = by_parity(TEXTS)
    model = ps.load(saved(ps.TopicModel(2).fit(TEXTS, embeddings=vectors)))
    shares = ps.TopicModel(2, encoder=by_parity).fit(TEXTS).transform(TEXTS)
    assert np.array_equal(model.transform(TEXTS, embeddings=vectors), shares)
    ps.write_report(model, TEXTS, tmp_path / "page.html", embeddings=vectors)
    assert "Semantic, since the texts come with vectors" in (tmp_path / "page.html").read_text(
        "utf-8"
    )
    with pytest.raises(ValueError, match="new texts need theirs"):
        model.predict(TEXTS)
    with pytest.raises(ValueError, match="have 3 numbers, but those in training had 2"):
        model.predict(TEXTS, np.ones((30, 3)))
    assert np.array_equal(model.set_params(encoder=by_parity).transform(TEXTS), shares)


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({"algorithm": "semantic", "beta": 0.1}, {}, "beta has no meaning"),
        ({"algorithm": "semantic", "n_background": 1}, {}, "n_background has no meaning"),
        ({"algorithm": "semantic"}, {"start": np.ones((2, 2))}, "start has no meaning"),
        ({"algorithm": "semantic"}, {"X": np.eye(9)}, "X is counts"),
        ({"algorithm": "lda", "encoder": by_parity}, {}, "an encoder would go unused"),
        ({"algorithm": "lda"}, {"embeddings": np.eye(30)}, "embeddings would go unused"),
        ({"encoder": "MiniLM"}, {}, "must be a function"),
        ({"encoder": lambda texts: [[1]]}, {}, "a vector for each text"),
        ({}, {"embeddings": np.eye(29)}, "each of the 30 documents"),
        ({}, {"embeddings": np.full((30, 2), np.nan)}, "NaN"),
        ({}, {"embeddings": [["a"]] * 30}, "dense array"),
    ],
)
def test_what_cannot_apply_is_refused(options, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ps.TopicModel(2, **options).fit(**{"X": TEXTS} | arguments)


def test_what_has_no_meaning_for_a_trained_model_says_so(model):
    with pytest.raises(AttributeError, match="semantic model has no alpha_"):
        _ = model.alpha_
    with pytest.raises(TypeError, match="X is counts"):
        model.transform(np.ones((1, len(model.terms_))))
    with pytest.raises(ValueError, match="without embeddings"):
        model.transform(TEXTS, np.eye(30))
    with pytest.raises(ValueError, match="cannot change"):
        model.set_params(algorithm="lda").partial_fit(TEXTS)


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([*TEXTS[::5], "", "the", "卡片", "😀", "42"]), max_size=9),
    st.integers(1, 3),
)
def test_any_small_collection_gives_a_sound_model_or_a_reason(texts, n_topics):
    try:
        model = ps.TopicModel(n_topics, algorithm="semantic").fit(texts)
    except ValueError as error:
        assert "no " in str(error) or "too many" in str(error)
        return
    model.save(file := io.BytesIO())
    np.testing.assert_allclose(ps.load(file.getvalue()).transform(texts).sum(axis=1), 1)
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    assert any(model.top_terms())


def test_a_released_model_keeps_its_answers():
    model = ps.load(Path(__file__).parents[2] / "_base/released/topicmodel-semantic-3.plsasim")
    assert [model.topic_names_[top] for top in model.predict(NEW)] == list(SUBJECTS)
    shares = model.transform(["A chicken sandwich at the game"])[0]
    assert np.log(shares) == pytest.approx([-0.34, -2.24, -1.69], abs=0.01)


def test_real_messages_are_grouped_well_whatever_the_seed(data_file):
    corpus = ps.Corpus.read(data_file("banking77.jsonl.xz"))
    first, second = (ps.TopicModel(77, random_state=s).fit(corpus).predict(corpus) for s in (0, 1))
    assert nmi(corpus.columns["label"], first) > 0.77
    assert nmi(first, second) > 0.93


def test_a_pasted_text_shapes_no_list():
    texts = themed_texts()
    clean, pasted = (ps.TopicModel(3).fit(own) for own in (texts, texts + texts[:1] * 40))
    assert ps.agreement(clean, pasted, 5).min() == 1


def test_a_new_seed_in_a_feed_names_the_topic_that_is_about_it(model):
    with pytest.raises(ValueError, match="no topic without a name is about the seeds of 'tax'"):
        model.set_params(seeds={"tax": "income tax"}).partial_fit(TEXTS)
    for name, seed, text in zip(SUBJECTS, ["illness", "cooking", "hockey"], NEW, strict=True):
        model.set_params(seeds={name: seed}).partial_fit(TEXTS)
        assert model.topic_names_[model.predict([text])[0]] == name


def test_a_blank_first_batch_settles_nothing():
    model = ps.TopicModel(3).partial_fit([""]).partial_fit([text * 2 for text in themed_texts()])
    assert model.plan_.algorithm == "lda"


@pytest.mark.parametrize(
    ("texts", "has_table"), [(TEXTS, True), (["银 行", "足 球", "银 球"] * 3, False)]
)
def test_tokens_are_read_by_the_table_only_in_its_languages(texts, has_table):
    model = ps.TopicModel(2, algorithm="semantic").fit([text.split() for text in texts])
    assert ("meanings" in model.plan_.vectors) == has_table


def test_topics_that_no_text_is_left_for_are_shown_as_empty(tmp_path):
    with pytest.warns(UserWarning, match="1 of the 4 topics are empty"):
        model = ps.TopicModel(4).fit(TEXTS, labels=LABELS)
    assert (model.top_terms()[3], model.topic_names_[3]) == ([], "topic 3")
    ps.write_report(model, TEXTS, tmp_path / "page.html")
    assert np.isfinite(ps.evaluate(model, TEXTS).completion.perplexity)


def test_a_number_that_a_few_texts_share_leaves_no_hash():
    space = ps.TopicModel(3).fit([*TEXTS, "pin 4821", "my pin 4821"])._fitted.placement.space
    held = np.isin([hash_features([word], 0.5)[0][0] for word in ("pin", "4821")], space.features)
    assert held.tolist() == [True, False]


def test_refits_need_the_embeddings_again_and_a_late_encoder_is_refused(model):
    given = ps.TopicModel(2).fit(TEXTS, embeddings=by_parity(TEXTS))
    assert ps.stability(given, TEXTS, embeddings=by_parity(TEXTS)).min() == 1
    with pytest.raises(ValueError, match="pass them again as embeddings"):
        ps.stability(given, TEXTS)
    with pytest.raises(ValueError, match="without embeddings or an encoder"):
        model.set_params(encoder=by_parity).transform(TEXTS)


def test_a_rare_phrase_does_not_stand_in_for_a_common_answer():
    answers = (
        ["economy"] * 90 + ["global economy"] * 6 + ["health care"] * 50 + ["war", "troops"] * 9
    )
    assert [terms[0] for terms in ps.TopicModel(3).fit(answers).top_terms()[:2]] in (
        ["economy", "health care"],
        ["health care", "economy"],
    )
