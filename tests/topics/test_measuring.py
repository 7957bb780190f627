"""Sizes, weights and lists are facts about the text, whatever has guided the training."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plsasim as ps
from tests.samples import planted, themed_texts

TEXTS = [*themed_texts(), "", "Nothing familiar whatsoever."]
WAYS = {
    "default": {},
    "words": {"phrases": None},
    "published": {"as_published": True},
    "iter": {"phrases": "iter"},
    "plsa": {"algorithm": "plsa"},
    "wntm": {"algorithm": "wntm"},
    "seeds": {"seeds": {"money": ["deposits"]}},
    "regularised": {"regularizers": [ps.Smooth(0.5), ps.Sparse(0.2, "documents")]},
}


def counts_of(model, corpus):
    return corpus.to_matrix(terms=model.terms_)[0]


def assert_sizes(model, corpus, lengths):
    """A semantic model reads every word, and not only its terms."""
    lengths = corpus.lengths() if model.plan_.algorithm == "semantic" else lengths
    sizes = lengths @ model.transform(corpus) / lengths.sum()
    np.testing.assert_allclose(model.topic_sizes_, sizes, 1e-3)


def assert_real(model, corpus):
    counts, tops = counts_of(model, corpus), model.predict(corpus)
    lengths, uses = (np.ravel(counts.sum(axis=axis)) for axis in (1, 0))
    assert_sizes(model, corpus, lengths)
    slack = 1.1 if model.plan_.algorithm == "semantic" else 1.02
    listed = zip(model.topic_ids_, model.top_columns(), model.top_weights(), strict=True)
    for (topic, columns, weights), size in zip(listed, model.topic_sizes_, strict=True):
        assert (np.array(weights) * size * lengths.sum() <= slack * uses[columns]).all()
        own = counts[tops == topic]
        assert (
            np.ravel(own[:, columns].sum(axis=0)) / own.sum() > uses[columns] / uses.sum()
        ).all()


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("way", WAYS)
def test_what_is_shown_counts_real_tokens(way, method):
    corpus = ps.Corpus.from_texts(TEXTS)
    assert_real(
        getattr(ps.TopicModel(3, **{"algorithm": "lda"} | WAYS[way]), method)(corpus), corpus
    )


@pytest.fixture(scope="module")
def speeches(data_file):
    corpus = ps.Corpus.read(data_file("un_debates_1990_2022.jsonl.xz"))
    return corpus[np.sort(np.random.default_rng(0).permutation(len(corpus))[:2500])]


def test_the_speeches_lists_are_real_and_rich_in_phrases(speeches):
    model = ps.TopicModel(20).fit(speeches)
    assert_real(model, speeches)
    paper = ps.TopicModel(20, as_published=True).fit(speeches)
    own, boosted = (sum(" " in t for row in m.top_terms() for t in row) for m in (model, paper))
    assert own >= 0.8 * boosted
    assert max(sum(t.startswith("international ") for t in row) for row in model.top_terms()) <= 2


def test_phrases_that_share_an_adjective_make_no_topic():
    rng, n_themes = np.random.default_rng(0), 4
    general = [["international", f"matter{i}"] for i in range(40)]
    documents = []
    for number in range(400):
        units = [[f"theme{number % n_themes}word{i}"] for i in rng.integers(30, size=20)]
        units += [general[i] for i in rng.integers(40, size=rng.choice([2, 12]))]
        documents.append([word for unit in units for word in (*unit, ".")])
    tags = [[{"i": "ADJ", ".": "PUNCT"}.get(w[0], "NOUN") for w in words] for words in documents]
    corpus, themes = ps.Corpus.from_tokens(documents, tags), np.arange(400) % n_themes

    def n_themes_found(**options):
        tops = ps.TopicModel(n_themes, **options).fit(corpus).predict(corpus)
        return sum(
            np.array_equal(tops == t, themes == themes[(tops == t).argmax()]) for t in range(4)
        )

    assert n_themes_found() == n_themes


@settings(max_examples=15)
@given(st.integers(0, 100), st.integers(2, 6), st.sets(st.integers(1, 5), max_size=3))
def test_hiding_changes_no_other_topic(seed, n_topics, hidden):
    counts, hidden = planted(n_documents=60, seed=seed)[1], {t for t in hidden if t < n_topics}
    model = ps.TopicModel(n_topics, max_iter=20).fit(counts)
    shown = [topic for topic in range(n_topics) if topic not in hidden]

    def facts():
        return list(zip(model.topic_names_, model.topic_sizes_, model.top_terms(), strict=True))

    before, tops = facts(), model.predict(counts)
    model.hide_topics(hidden)
    assert facts() == [before[topic] for topic in shown]
    assert model.predict(counts).tolist() == [t if t in shown else -1 for t in tops]


def test_a_document_with_nothing_known_has_no_topic_and_even_shares():
    model = ps.TopicModel(3).fit(TEXTS)
    assert model.predict(TEXTS).tolist()[-2:] == [-1, -1]
    assert model.predict([]).tolist() == []
    for texts in TEXTS[-2:], TEXTS[-1:]:
        assert (model.transform(texts) == 1 / 3).all()


def test_inference_uses_the_alpha_that_was_learnt(tmp_path):
    topics, counts = planted(n_documents=600)
    ps.TopicModel(len(topics)).fit(counts).save(tmp_path / "model")
    model = ps.load(tmp_path / "model")
    assert model.alpha_.min() > 0.04  # it starts from 0.02, and the shares were drawn with 0.1
    rows, theta = counts[:20].toarray(), np.full((20, 5), 0.2)
    for _ in range(30):
        phi = model.components_
        theta = theta * (rows / (theta @ phi) @ phi.T) + model.alpha_
    np.testing.assert_allclose(model.transform(rows), theta / theta.sum(1)[:, None], atol=1e-4)
    alpha = model.alpha_
    assert np.array_equal(model.partial_fit(counts[:50]).alpha_, alpha)


@pytest.mark.filterwarnings("ignore:2 topics are too many")
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_word_seen_only_in_a_phrase_finds_its_topic(method, tmp_path):
    texts = ["The central bank raised its rate.", "Crude oil left the refinery by tanker."] * 20
    getattr(ps.TopicModel(2), method)(texts).save(tmp_path / "model")
    model = ps.load(tmp_path / "model")
    assert "oil" not in model.terms_
    assert model.predict(["bank", "oil"]).tolist() == model.predict(texts[:2]).tolist()
    assert model.transform(["oil"]).max() > 0.9
    assert model.known_share(["oil", "oil or sugar"]).tolist() == [1, 0.5]


@pytest.mark.parametrize("options", [{}, {"phraser": ["OPEC cut", "barrel of crude oil"]}])
def test_to_matrix_counts_a_models_phrases(options):
    corpus = ps.Corpus.from_texts(TEXTS)
    model = ps.TopicModel(3, **options).fit(corpus)
    totals = pd.Series(np.ravel(counts_of(model, corpus).sum(axis=0)), model.terms_)
    assert totals[totals.index.str.contains(" ")].min() > 0
    assert totals.tolist() == model._fitted.topics.term_counts.tolist()


def test_a_phraser_is_never_ignored():
    with pytest.raises(ValueError, match="would go unused"):
        ps.TopicModel(3, phrases=None, phraser=["crude oil"]).fit(TEXTS)
    model = ps.TopicModel(3, phraser=["crude oil"])
    for method in model.fit, model.partial_fit:
        with pytest.raises(ValueError, match="needs text"):
            method(planted()[1])
