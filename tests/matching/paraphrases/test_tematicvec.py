from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone

import plsasim as ps
from plsasim.matching.paraphrases.tematicvec import fit_weights, logits
from tests.vectors.two_banks import SEEDS, bank_texts

TEXTS = bank_texts(300)[:300]
PAIRS = list(zip(TEXTS, TEXTS[2:], strict=False))
LABELS = [a.split()[0] == b.split()[0] for a, b in PAIRS]


def model_of(**options):
    return ps.ParaphraseModel("tematicvec", **{"n_threads": 1} | options)


def test_each_topic_learns_its_own_threshold():
    random = np.random.default_rng(0)
    shared, cosines = np.eye(3)[random.integers(3, size=6000)][:, :2], random.random((6000, 1))
    features = np.hstack([shared * (0.9 + cosines / 10), shared])
    chances = expit(20 * (cosines[:, 0] - shared @ [0.3, 0.7]))
    chances[~shared.any(axis=1)] = 0.1
    found = expit(logits(features, fit_weights(features, random.random(6000) < chances)))
    assert np.abs(found - chances).max() < 0.12


@pytest.mark.parametrize("n_pairs", [0, 1, 5])
def test_few_pairs_of_one_class_give_finite_weights(n_pairs):
    assert np.isfinite(fit_weights(np.ones((n_pairs, 4)), np.ones(n_pairs, bool))).all()


def test_a_pair_with_no_topic_in_common_is_not_a_paraphrase():
    strangers = list(pairwise(TEXTS[:41]))
    with_strangers = [*PAIRS, *strangers], [*LABELS, *[True] * 40]
    for pairs, labels in [(PAIRS, LABELS), with_strangers]:
        model = model_of(seeds=SEEDS).fit(pairs, labels)
        assert model.score(PAIRS, LABELS) > 0.95
        assert not model.predict(strangers).any()
        chances = model.predict_proba(PAIRS)[:, 1]
        assert chances.mean() == pytest.approx(np.mean(LABELS), abs=0.02)


def test_a_trained_tematicvec_is_used_as_it_is_and_saved_once(tmp_path):
    vectors = ps.TematicVec(SEEDS, epochs=3).fit(bank_texts())
    model = clone(model_of(seeds=vectors)).fit(PAIRS, LABELS)
    assert model._trained.method.model.vectors_ is vectors.vectors_
    model.save(tmp_path / "model")
    vectors.save(tmp_path / "vectors")
    assert (tmp_path / "model").stat().st_size < 1.5 * (tmp_path / "vectors").stat().st_size
    loaded = ps.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(PAIRS), model.predict_proba(PAIRS))


def test_an_untrained_tematicvec_gives_the_settings():
    settings = ps.TematicVec(topic_model=ps.TopicModel(2, min_count=1), dim=8, min_count=1)
    model = model_of(seeds=settings).fit(PAIRS, LABELS)
    assert not hasattr(settings, "vectors_")
    assert len(model._trained.method.weights) == 2 * 3 + 2


def test_searches_work():
    model = model_of(seeds=SEEDS).fit(PAIRS, LABELS)
    known = ["Fish swim near a muddy shore.", "The lender approved large loans."]
    assert model.index(known).match("The bank approved large loans.").position == 1
    found = model.find_duplicates([*known, "Fish swim near a muddy bank."])
    assert [pair[:2] for pair in found] == [(0, 2)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "stack", "seeds": SEEDS}, "only for the method 'tematicvec'"),
        ({"vectors": ps.WordVectors()}, "takes no vectors"),
        ({"seeds": {}}, "no lists"),
        ({"seeds": ["loan", "bank"]}, "under their topics' names"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(ValueError, match=message):
        model_of().set_params(**options).check_parameters()
