"""Every model that reads raw text repairs it, unless it was saved before there were repairs."""

import io

import numpy as np
import pytest

import plsasim as ps
from tests._base.test_released import RELEASED

CLEAN = "The central bank didn't raise the interest rate"
DIRTY = "RT @ann_1: The cen\u200btral bаnk didnâ€™t raise the inter- est\\nrate"
TEXTS = [CLEAN, "The bank fears inflation", "Crude oil is sold", "A barrel of crude oil"] * 5
LABELS = ["money", "money", "oil", "oil"] * 5


def reloaded(model):
    model.save(file := io.BytesIO())
    return ps.load(file.getvalue())


def test_topics_phrases_and_vectors():
    phraser = reloaded(ps.Phraser(min_count=2).fit(TEXTS))
    assert list(phraser.transform([DIRTY])) == list(phraser.transform([CLEAN]))
    shares = reloaded(ps.TopicModel(2).fit(TEXTS)).transform([DIRTY, CLEAN])
    vectors = reloaded(ps.WordVectors(dim=4, min_count=1).fit(TEXTS)).embed([DIRTY, CLEAN])
    for dirty, clean in shares, vectors:
        assert dirty == pytest.approx(clean)


def test_intents():
    model = reloaded(ps.IntentClassifier().fit(TEXTS, LABELS))
    assert np.array_equal(model.predict_proba([DIRTY]), model.predict_proba([CLEAN]))
    assert model.explain(DIRTY) == model.explain(CLEAN)
    trained_dirty = ps.IntentClassifier().fit([DIRTY if t == CLEAN else t for t in TEXTS], LABELS)
    assert np.array_equal(trained_dirty.predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_paraphrases():
    model = reloaded(ps.ParaphraseModel().fit(TEXTS))
    assert model.similarity(DIRTY, TEXTS[1]) == model.similarity(CLEAN, TEXTS[1])
    assert model.duplicate_groups([DIRTY, "Crude oil", CLEAN, "RT @ann:"]) == [[0, 2]]
    assert reloaded(model.index([DIRTY, "Crude oil"])).match(CLEAN).text == DIRTY
    assert model.similarity("What does @Override do?", "What does @Autowired do?") < 0.9


# The expected values below are what version 0.3.0 gives.
OLD_TEXT = "RT @ann: the govern- ment didnâ€™t put my 401(k) on Windows\\nfourth"
OLD_TERMS = ["rt", "ann", "govern", "ment", "didnâ", "window", "nfourth"]


@pytest.mark.parametrize("kind", ["topicmodel", "phraser", "corpus"])
def test_an_older_file_keeps_its_rules(kind):
    for saved in (loaded := ps.load(RELEASED / f"{kind}-2.plsasim")), reloaded(loaded):
        analyzer = saved.analyzer if kind == "corpus" else saved.analyzer_
        for texts in [OLD_TEXT], [OLD_TEXT] * 2:
            assert "government" in ps.Corpus.from_texts(texts, "en").terms(0)
            assert ps.Corpus.from_texts(texts, "en", analyzer=analyzer).terms(0) == OLD_TERMS


def test_older_and_newer_analyzers_share_no_cache():
    analyzers = ps.Analyzer("en"), ps.Analyzer("en", rules=1), ps.Analyzer("en")
    new, old, again = (ps.Corpus.from_texts([OLD_TEXT], analyzer=a).terms(0) for a in analyzers)
    assert old == OLD_TERMS != new == again


def test_older_intents_and_paraphrases_keep_their_scores():
    intents = reloaded(ps.load(RELEASED / "intentclassifier-2.plsasim"))
    chances = intents.predict_proba(["my car\u200bd is lo- st, what is my bаlance"])[0]
    assert chances == pytest.approx([0.3457, 0.6543, 0.0, 0.0], abs=1e-4)
    model = reloaded(ps.load(RELEASED / "paraphrasemodel-2.plsasim"))
    assert model.similarity(DIRTY, CLEAN) == pytest.approx(0.4655, abs=1e-4)
    assert model.fit(TEXTS).similarity(DIRTY, TEXTS[1]) == model.similarity(CLEAN, TEXTS[1])
