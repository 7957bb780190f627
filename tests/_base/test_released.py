"""Files that earlier releases wrote, named by type and format version. Never rewrite one."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import plsasim as ps
from plsasim._base.storage.file_format import _KINDS, FORMAT_VERSION
from tests.text.cleaning.texts import varied_texts, with_footer

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.iterdir()))
def test_every_released_file_opens(name):
    assert type(ps.load(RELEASED / name)).__name__.lower() == name.partition("-")[0]


def test_every_saved_type_is_in_a_file_of_the_present_format():
    content = b"".join(path.read_bytes() for path in RELEASED.glob(f"*-{FORMAT_VERSION}.plsasim"))
    assert {kind.decode() for kind in re.findall(rb'"\$kind":"(\w+)"', content)} == set(_KINDS)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_released_corpus_keeps_its_terms_columns_and_options(version):
    corpus = ps.load(RELEASED / f"corpus-{version}.plsasim")
    assert list(corpus) == [["bank", "rate"], ["курс", "рубль", "вырасти"]]
    assert corpus.columns["id"] == ["007", "008"]
    assert corpus.analyzer == ps.Analyzer(stop_words=["raise"], mail=True)


def test_a_released_corpus_keeps_every_type_of_value_and_saves_them_again(tmp_path):
    values = [1, "a\nя", None, 0.5, True, date(2024, 1, 2), datetime(2024, 1, 2, 3, 4), time(5, 6)]
    values += [timedelta(7, 8), Decimal("1.50"), b"\xff", {"date": [1, {}]}, 10**30]
    expected = {"value": values * 40 + [None], "late": [None] * 520 + ["x"]}
    (corpus := ps.load(RELEASED / "corpus-columns-2.plsasim")).save(tmp_path / "again")
    for columns in corpus.columns, ps.load(tmp_path / "again").columns:
        assert repr(dict(columns)) == repr(expected)


def test_a_released_model_keeps_its_topics_steering_and_edits():
    model = ps.load(RELEASED / "topicmodel-1.plsasim")
    assert model.topic_ids_ == [0, 1, 2]
    assert model.topic_names_ == ["energy", "money", "Дипломатия"]
    assert model.top_terms(2)[0] == ["crude oil", "barrel"]
    assert model.components_[0, model.terms_.index("opec")] == 0
    shares = model.transform(["Crude oil.", "The central bank fears inflation.", "A peace treaty."])
    assert shares.diagonal() == pytest.approx([0.939, 0.965, 0.959], abs=1e-3)
    values, components = model.modalities_["desk"]
    assert [values[i] for i in components.argmax(axis=1)] == ["oil", "money", "diplomacy"]
    assert model.regularizers == [ps.Smooth(0.01, "documents")]
    assert len(model.reset_topics().topic_ids_) == 5


def test_a_released_model_keeps_its_real_sizes_and_its_documents_without_a_topic():
    model = ps.load(RELEASED / "topicmodel-3.plsasim")
    assert model.top_terms(2)[2] == ["central bank", "rates of interest"]
    assert model.top_weights(2)[2] == pytest.approx([0.093, 0.114], abs=1e-3)
    assert model.topic_sizes_ == pytest.approx([0.389, 0.129, 0.321], abs=1e-3)
    assert model.plan_.effort == "balanced"
    texts = ["oil", "The central bank fears inflation.", "A peace treaty.", ""]
    assert model.predict(texts).tolist() == [0, 3, -1, -1]


def test_a_released_model_still_removes_its_repeated_lines_and_nothing_more():
    model, line = ps.load(RELEASED / "topicmodel-mail-2.plsasim"), "Acme accepts no liability."
    texts = [f"Traders bought crude oil\n{line}", f"Traders bought crude oil. {line}"]
    assert model.known_share(texts) == pytest.approx([1, 4 / 7])


@pytest.mark.parametrize("name", ["topicmodel-2", "topicmodel-mail-2"])
def test_a_released_model_learns_no_boilerplate_from_what_it_transforms(name):
    model, texts = ps.load(RELEASED / f"{name}.plsasim"), with_footer(varied_texts())
    alone = np.concatenate([model.known_share([text]) for text in texts[:5]])
    for batch in texts, ps.Corpus.from_texts(texts):
        assert model.known_share(batch)[:5] == pytest.approx(alone)


def test_a_released_model_knows_its_boilerplate():
    model = ps.load(RELEASED / "topicmodel-boilerplate-3.plsasim")
    tails = "© 1999 ACME publishing: all rights reserved", "(она запрещена в России)", "[image]"
    assert model.known_share([f"Crude oil {tail}" for tail in tails]).tolist() == [1, 1, 1]


def test_a_released_phraser_keeps_its_phrases_and_merges_them():
    phraser = ps.load(RELEASED / "phraser-1.plsasim")
    top = [(phrase.text, phrase.count) for phrase in phraser.phrases_[:2]]
    assert top == [("peace treaty", 27), ("rates of interest", 25)]
    merged = phraser.transform(["The central bank bought a barrel of crude oil."])
    assert list(merged) == [["central bank", "buy", "barrel crude oil"]]


def test_released_word_vectors_keep_their_ngrams_phrases_and_frequencies():
    vectors = ps.load(RELEASED / "wordvectors-2.plsasim")
    assert vectors.words_[vectors.index("central banks")] == "central bank"
    assert vectors["banker"] == pytest.approx([-0.7215, 1.0482], abs=1e-4)
    assert vectors.embed(["The central banks"], "idf")[0] == pytest.approx(
        [-0.9626, 1.3704], abs=1e-4
    )


def test_a_released_adagram_keeps_its_senses():
    model = ps.load(RELEASED / "adagram-2.plsasim")
    assert model.priors("bank") == pytest.approx([0.615, 0.385], abs=1e-3)
    assert model.disambiguate("bank", "river bank") == pytest.approx([0.041, 0.959], abs=1e-3)


def test_a_released_starspace_keeps_its_features_and_labels():
    model = ps.load(RELEASED / "starspace-2.plsasim")
    assert model.predict_top(["суп и каша"], 1) == [[("кухня", pytest.approx(0.756, abs=1e-3))]]


def test_a_released_tematicvec_keeps_its_topics_phrases_and_vectors():
    model = ps.load(RELEASED / "tematicvec-2.plsasim")
    features = model.pair_features(["Large loans"], ["The bank approved a loan"])
    assert features[0] == pytest.approx([0.952, 0, 0, 1, 0, 0], abs=1e-3)
    model = ps.load(RELEASED / "tematicvec-topics-2.plsasim")
    assert model.memberships(["fish", "zzz"]).argmax(axis=1).tolist() == [1, 2]


def test_a_released_tematicvec_classifier_keeps_its_scores():
    model = ps.load(RELEASED / "paraphrasemodel-tematicvec-2.plsasim")
    others = ["The lender approved large loans.", "Fish swim near a muddy shore."]
    chances = model.predict_proba([("The bank approved large loans.", text) for text in others])
    assert chances[:, 1] == pytest.approx([0.680, 0.269], abs=1e-3)


def test_a_released_paraphrase_model_and_index_keep_their_scores():
    model = ps.load(RELEASED / "paraphrasemodel-2.plsasim")
    pair = "How do I fix my car?", "Why should I sell a car?"
    assert model.predict_proba([pair])[0] == pytest.approx([0.806, 0.194], abs=1e-3)
    assert model.similarity(*pair) == pytest.approx(0.392, abs=1e-3)
    match = ps.load(RELEASED / "paraphraseindex-2.plsasim").match("How can one repair the car?")
    assert (match.id, match.score) == ("repairs", pytest.approx(0.945, abs=1e-3))


def test_a_released_word_network_model_keeps_its_pairs_and_regularisers():
    model = ps.load(RELEASED / "topicmodel-wntm-2.plsasim")
    assert model.transform(["The central bank fears inflation."])[0, 1] > 0.999
    assert model._fitted.mergers[1].terms == ["opec sell barrel crude"]
    assert model.regularizers == [ps.Sparse(0.01), ps.Decorrelate(0.01)]
