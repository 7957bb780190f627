import numpy as np
import pytest

import plsasim as ps
from tests.text.cleaning.texts import SPAM, pasted, varied_texts
from tests.topics.test_measuring import assert_sizes

TEXTS = varied_texts()
WAYS = {
    "lda": {"algorithm": "lda"},
    "default": {},
    "words": {"phrases": None},
    "iter": {"phrases": "iter"},
    "wntm": {"algorithm": "wntm"},
    "phraser": {"phraser": ps.Phraser(min_count=3)},
    "seeds": {"seeds": {"money": ["bank loan"]}},
}


def spam_share(model):
    return model.components_[:, model.terms_.index("casino")].max()


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("way", WAYS)
def test_a_pasted_text_trains_as_one_and_counts_as_many(way, method):
    texts = TEXTS + pasted(400)
    model = getattr(ps.TopicModel(3, **WAYS[way]), method)(texts)
    assert spam_share(model) < 0.005
    tops = model.predict(texts)
    assert len({*tops[:3]}) == 3
    assert (tops[3:300] == tops[:297]).mean() > 0.95
    assert min(tops[300:]) >= 0
    counts = model._applier().count(texts).counts
    assert model._fitted.topics.term_counts.tolist() == np.ravel(counts.sum(axis=0)).tolist()
    assert_sizes(model, ps.Corpus.from_texts(texts), np.ravel(counts.sum(axis=1)))
    assert model._fitted.n_documents == len(texts)


def test_copies_choose_no_phrases_and_make_no_word_too_common():
    analyzer = ps.Analyzer(max_df=0.4)
    one, many = (ps.TopicModel(3, analyzer=analyzer).fit(TEXTS + pasted(n)) for n in (1, 400))
    assert set(many.terms_) - set(one.terms_) <= set(ps.Corpus.from_texts([SPAM]).terms(0))
    assert {"barrel", *one.terms_} <= set(many.terms_)


def test_the_option_and_counts_train_on_every_copy():
    texts = TEXTS + [SPAM] * 400
    counts, terms = ps.Corpus.from_texts(texts, max_df=1.0).to_matrix()
    tokens = [text.lower().replace(",", "").split() for text in texts]
    model = ps.TopicModel(4, phrases=None)
    assert spam_share(model.fit(counts, terms=terms)) > 0.05
    assert spam_share(model.fit(ps.Corpus.from_texts(texts, max_df=1.0, keep_repeats=True))) > 0.05
    assert spam_share(model.fit(ps.Corpus.from_tokens(tokens, keep_repeats=True))) > 0.05
    assert spam_share(model.fit(tokens)) < 0.02


@pytest.mark.parametrize("answer", ["economy", "The economy.", "My card has not arrived"])
def test_a_common_short_answer_gets_a_topic(answer):
    model = ps.TopicModel(4, phrases=None).fit(varied_texts(600, 1) + [answer] * 500)
    (topic,) = model.predict([answer])
    assert model.top_terms(1)[topic][0] in answer


def test_a_short_placeholder_among_paragraphs_gets_none():
    model = ps.TopicModel(4).fit(varied_texts(100, 10) + ["No abstract available"] * 300)
    assert not any("abstract" in term for row in model.top_terms(3) for term in row)


def test_a_collection_that_repeats_as_a_whole_trains_as_it_is():
    texts = TEXTS[:30] * 20
    one, other = (ps.Corpus.from_texts(texts, keep_repeats=keep) for keep in (False, True))
    models = [ps.TopicModel(3).fit(corpus) for corpus in (one, other)]
    np.testing.assert_array_equal(models[0].components_, models[1].components_)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_the_tags_and_labels_of_copies_train_as_one_too(method):
    authors = ["a", "b", "c"] * 100 + ["robot"] * 400
    labels = ["oil", None, None] * 100 + [None] * 400
    model = ps.TopicModel(3, modalities={"author": 1})
    getattr(model, method)(TEXTS + pasted(400), labels=labels, columns={"author": authors})
    values, components = model.modalities_["author"]
    assert components[:, values.index("robot")].max() < 0.05
    assert model.predict(TEXTS[:1]) == [0]
