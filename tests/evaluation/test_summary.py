import copy
import json

import numpy as np
import pytest

import plsasim as ps
from tests.samples import planted, themed_texts


def test_diversity():
    assert ps.diversity([["a", "b", "c"], ["a", "d", "e"]]) == 5 / 6
    assert ps.diversity([["a", "b", "c"], ["a", "d", "e"]], top=1) == 1 / 2


def test_agreement_pairs_topics_one_to_one():
    topics = [["a", "b"], ["a", "c"], ["x", "y"]]
    assert ps.agreement(topics, [["y", "z"], ["b", "a"]]).tolist() == [1, 0, 0.5]
    assert ps.agreement([[*"ab"], [*"ac"]], [[*"ca"], [*"ad"], [*"e"]]).tolist() == [0.5, 1]


def test_real_topics_are_stable_and_noise_does_not_recur_in_other_documents(model, corpus):
    assert ps.stability(model, corpus, top=5).min() >= 0.8
    counts = planted(n_documents=600)[1]
    assert ps.stability(ps.TopicModel(5).fit(counts[:300]), counts[300:]).min() >= 0.8
    noise, other = np.random.default_rng(0).poisson(0.3, (2, 60, 200))
    assert ps.stability(ps.TopicModel(4, algorithm="plsa").fit(noise), other).mean() < 0.3


def test_stability_refits_with_the_same_phrases_labels_and_modalities():
    texts, desks = themed_texts(), ["a", "b", "c"] * 30
    phraser = ps.Phraser(threshold=1).fit(texts)
    assert ps.stability(ps.TopicModel(3).fit(phraser.transform(texts)), texts).min() >= 0.9
    model = ps.TopicModel(3, modalities={"desk": 1}).fit(
        texts, labels=desks, columns={"desk": desks}
    )
    topics = model.components_
    with pytest.raises(ValueError, match="used labels"):
        ps.stability(model, texts)
    assert ps.stability(model, texts, labels=desks, columns={"desk": desks}).min() >= 0.9
    assert model.components_ is topics


def test_evaluate(model, corpus, held_out):
    result = json.loads(json.dumps(ps.evaluate(model, iter(held_out), n_seeds=1).to_dict()))
    assert result["perplexity"] == model.perplexity(held_out)
    assert [t["c_v"] for t in result["topics"]] == ps.coherence(model, held_out, "c_v").tolist()
    assert not result["is_training_text"]
    assert ps.evaluate(model, corpus).is_training_text


def test_floored_tokens_are_counted():
    counts = np.array([[4, 4, 0], [3, 5, 0]])
    model = ps.TopicModel(1, algorithm="plsa").fit(counts)
    assert ps.evaluate(model, np.array([[0, 0, 6]])).completion[1:] == (3, 3)


def test_hidden_topics_leave_the_table_but_not_the_perplexity(model, held_out):
    result = ps.evaluate(copy.deepcopy(model).hide_topics([0]), held_out).to_dict()
    assert [topic["topic"] for topic in result["topics"]] == [1, 2]
    assert result["perplexity"] == pytest.approx(model.perplexity(held_out))


def test_word_perplexity_does_not_depend_on_how_words_are_grouped(corpus, held_out):
    # One topic is the terms' frequencies, and spelling out its phrases gives the words'.
    words, phrases = (
        ps.TopicModel(1, algorithm="plsa", phrases=mode).fit(corpus) for mode in (None, "plain")
    )
    assert phrases.perplexity(held_out) != pytest.approx(words.perplexity(held_out), rel=0.02)
    result = ps.word_perplexity([words, phrases], held_out)
    assert result.perplexities == pytest.approx([result.perplexities[0]] * 2, rel=1e-4)
    assert result.perplexities[0] == pytest.approx(words.perplexity(held_out), rel=0.05)
    assert result.n_words == len(words.terms_)


def test_no_perplexity_compares_stems_with_lemmas(model, held_out):
    stems = ps.TopicModel(3, analyzer=ps.Analyzer("en", stemmer="porter")).fit(held_out)
    with pytest.raises(ValueError, match="no perplexity compares"):
        ps.word_perplexity([model, stems], held_out)
