from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.base import clone

import plsasim as ps
from tests.samples import planted, themed_texts
from tests.topics import reference
from tests.topics.test_contrast import counts as with_general_words

COUNTS = planted(n_documents=80, n_terms=60)[1]
START = np.random.default_rng(0).dirichlet(np.ones(60), 4)


def fit(*regularizers, counts=COUNTS, **options):
    options = {"algorithm": "plsa", "max_iter": 40, "tol": 0} | options
    return ps.TopicModel(4, regularizers=regularizers, **options).fit(counts, start=START)


@pytest.mark.parametrize("passes", [None, 1, 4])
def test_absolute_regularisers_follow_the_formulas(passes):
    regularizers = [
        ps.Smooth(0.3, topics=[3], relative=False),
        ps.Sparse(0.1, topics=[0, 1], iterations=(2, 5), relative=False),
        ps.Sparse(0.4, "documents", topics=[0, 2], relative=False),
        ps.Decorrelate(50, topics=[0, 1, 2], relative=False),
    ]
    counts, phi, theta = COUNTS.toarray()[:, :, None], START.T, np.full((80, 4), 0.25)
    for iteration in range(7):
        theta = np.full((80, 4), 0.25) if passes else theta
        for _ in range(passes or 1):
            n_dwt = counts * reference.norm(theta[:, None] * phi)
            theta = reference.norm(np.maximum(n_dwt.sum(axis=1) - [0.4, 0, 0.4, 0], 0))
        if passes:
            n_dwt = counts * reference.norm(theta[:, None] * phi)
        r = np.array([0, 0, 0, 0.3]) - np.array([0.1, 0.1, 0, 0]) * (2 <= iteration < 5)
        r = r - 50 * phi * (phi[:, :3].sum(axis=1, keepdims=True) - phi) * [1, 1, 1, 0]
        phi = reference.norm(np.maximum(n_dwt.sum(axis=0) + r, 0).T).T
    model = fit(*regularizers, max_iter=7, document_passes=passes)
    np.testing.assert_allclose(model.components_, phi.T, atol=1e-5)


@pytest.mark.parametrize(
    "regularizer", [ps.Smooth(), ps.Sparse(), ps.Sparse(on="documents"), ps.Decorrelate()]
)
def test_a_relative_strength_means_the_same_at_any_size(regularizer):
    small, large = fit(regularizer), fit(regularizer, counts=COUNTS * 1024)
    np.testing.assert_allclose(small.components_, large.components_, atol=1e-5)
    assert abs(small.components_ - fit().components_).max() > 1e-3


@pytest.mark.parametrize("algorithm", ["plsa", "lda"])
def test_each_does_what_its_name_says(algorithm):
    def entropy(rows):
        return -(rows * np.log(rows + 1e-30)).sum(axis=1).mean()

    def overlap(model):
        return np.triu(model.components_ @ model.components_.T, 1).sum()

    def each(on):
        choices = [ps.Sparse(on=on)], [], [ps.Smooth(on=on)]
        return [fit(*choice, algorithm=algorithm) for choice in choices]

    sparse, plain, smooth = each("terms")
    assert entropy(sparse.components_) < entropy(plain.components_) < entropy(smooth.components_)
    assert overlap(fit(ps.Decorrelate(), algorithm=algorithm)) < 0.9 * overlap(plain)
    sparse, plain, smooth = (entropy(model.transform(COUNTS)) for model in each("documents"))
    assert sparse < plain < smooth


@pytest.mark.parametrize("algorithm", ["plsa", "lda"])
@pytest.mark.parametrize("strength", [0.5, 3])
def test_relative_smoothing_is_a_share_of_the_real_tokens(algorithm, strength):
    counts = np.tile([9, 1, 0, 0], (20, 1))
    model = ps.TopicModel(1, algorithm=algorithm, regularizers=[ps.Smooth(strength)], tol=0)
    expected = (counts[0] / 10 + strength / 4) / (1 + strength)
    np.testing.assert_allclose(model.fit(counts).components_[0], expected, atol=1e-3)


def test_a_topics_size_leaves_out_what_smoothing_added():
    model = fit(ps.Smooth(20, topics=[0], relative=False), max_iter=100)
    lengths = np.ravel(COUNTS.sum(axis=1))
    shares = lengths @ model.transform(COUNTS) / lengths.sum()
    np.testing.assert_allclose(model.topic_sizes_, shares, atol=0.01)


def test_a_regulariser_that_never_acts_is_named():
    with pytest.warns(UserWarning, match="Sparse.*never acted.*40 iterations"):
        fit(ps.Sparse(iterations=(40, None)))


def test_a_document_whose_terms_leave_every_topic_is_counted_and_unknown():
    counts = np.array([[50, 50, 0], [60, 40, 0], [0, 0, 2], [1, 0, 1]])
    model = ps.TopicModel(1, algorithm="plsa", regularizers=[ps.Sparse()])
    with pytest.warns(UserWarning, match="every term of 1 documents"):
        model.fit(counts, terms=["oil", "gas", "coal"])
    assert model.known_share(counts).tolist() == [1, 1, 0, 1]
    assert model.known_share(["oil, coal"]).tolist() == [0.5]


def test_training_waits_for_a_late_regulariser():
    assert fit(tol=1e-2, max_iter=200).n_iter_ < 100
    assert fit(ps.Sparse(iterations=(100, None)), tol=1e-2, max_iter=200).n_iter_ > 100


@pytest.mark.parametrize("algorithm", ["plsa", "lda"])
def test_emptied_documents_are_counted_and_keep_their_shares(algorithm):
    with pytest.warns(UserWarning, match="80 of 80 documents"):
        model = fit(ps.Sparse(1000, "documents"), algorithm=algorithm)
    with pytest.warns(UserWarning, match="5 of 5 documents"):
        shares = model.transform(COUNTS[:5])
    np.testing.assert_allclose(shares, fit(algorithm=algorithm).transform(COUNTS[:5]))


@pytest.mark.parametrize("algorithm", ["plsa", "lda"])
@pytest.mark.parametrize("topics", [[2], [0, 1, 2, 3]])
def test_emptied_topics_are_named_and_finite(algorithm, topics):
    with pytest.warns(UserWarning, match=f"emptied {len(topics)} of the topics.*2"):
        model = fit(ps.Sparse(1e9, topics=topics, relative=False), algorithm=algorithm, tol=1e-4)
    np.testing.assert_allclose(model.components_[2], 1 / 60, rtol=1e-4)
    np.testing.assert_allclose(model.transform(COUNTS).sum(axis=1), 1)


def test_background_topics_take_the_words_that_are_everywhere():
    texts = [f"{text} Report, memo, annex." for text in themed_texts()]
    corpus = ps.Corpus.from_texts(texts, keep_repeats=True)
    model = ps.TopicModel(4, n_background=1, regularizers=[ps.Decorrelate()]).fit(corpus)
    assert model.topic_names_[3] == "background 1"
    assert set(model.top_terms(3)[3]) == {"Report", "memo", "annex"}
    assert not any("memo" in terms for terms in model.top_terms(5)[:3])


class Confine(ps.Regularizer):
    """Keeps one term out of all topics but the first."""

    def __init__(self, term):
        self.term = term

    def term_offsets(self, state):
        offsets = np.zeros_like(state.phi)
        offsets[state.terms.index(self.term), 1:] = -1e9
        return offsets


def test_a_users_regulariser_is_needed_only_for_training(tmp_path):
    texts = themed_texts()
    regularizers = [Confine("opec"), ps.Sparse(on="documents", iterations=range(5, 999))]
    model = ps.TopicModel(3, algorithm="plsa", regularizers=regularizers)
    model = clone(model).fit(texts)
    assert (model.components_[:, model.terms_.index("opec")] > 0).tolist() == [True, False, False]
    model.save(tmp_path / "model")
    loaded = ps.load(tmp_path / "model")
    assert np.array_equal(loaded.transform(texts), model.transform(texts))
    assert loaded.regularizers[1] == regularizers[1]
    with pytest.raises(TypeError, match="Confine"):
        loaded.fit(texts)


def test_a_model_with_a_subclass_of_a_built_in_regulariser_opens(tmp_path):
    @dataclass(frozen=True)
    class Noted(ps.Smooth):
        note: str = "mine"

    fit(Noted(0.2)).save(tmp_path / "model")
    assert ps.load(tmp_path / "model").regularizers == [ps.Smooth(0.2)]


@pytest.mark.parametrize("offsets", [np.nan, np.ones(7), 1e300])
def test_bad_offsets_are_named(offsets):
    class Faulty(ps.Regularizer):
        def document_offsets(self, state):
            return offsets

    with pytest.raises(ValueError, match=r"Faulty\.document_offsets.*\(80, 4\)"):
        fit(Faulty())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ps.Sparse(-1), "strength of Sparse"),
        (lambda: ps.Smooth(on="phi"), "'terms'"),
        (lambda: ps.Smooth(topics="some"), "'background'"),
        (lambda: ps.Smooth(iterations=5), "iterations"),
        (lambda: ps.Smooth(iterations=(5, 2)), "iterations"),
        (lambda: ps.Smooth(iterations=(5, 0)), "iterations"),
        (lambda: ps.Smooth(relative="no"), "True or False"),
        (lambda: ps.Smooth(topics="background"), "set n_background"),
        (lambda: ps.Decorrelate(topics=[0, 4]), "a model of 4 lacks"),
        (lambda: ps.Sparse, "instance"),
    ],
)
def test_bad_regularisers_are_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit(make())


def test_offsets_too_large_are_not_called_infinite():
    with pytest.raises(ValueError, match=r"Smooth adds .* lower the strengths"):
        fit(ps.Smooth(1000, "documents"), counts=np.eye(60) * 1e13)


@pytest.mark.parametrize(("strength", "most"), [(0.05, 0.015), (0.2, 0.15)])
def test_decorrelated_lda_settles(strength, most):
    even, odd = (
        ps.TopicModel(10, regularizers=[ps.Decorrelate(strength)], max_iter=n, tol=0)
        .fit(with_general_words())
        .components_
        for n in (120, 121)
    )
    assert abs(even - odd).sum(axis=1).mean() < most


@pytest.mark.parametrize("algorithm", ["plsa", "lda"])
def test_topics_that_start_alike_are_named(algorithm):
    with pytest.warns(UserWarning, match="topics 2 and 3 are the same"):
        ps.TopicModel(4, algorithm=algorithm).fit(COUNTS, start=START * [[1], [1], [0], [0]])


def test_iter_takes_no_start():
    with pytest.raises(ValueError, match="start cannot be used with phrases='iter'"):
        ps.TopicModel(4, phrases="iter").fit(themed_texts(), start=START)
