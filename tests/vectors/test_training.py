import numpy as np
import pytest

import plsasim as ps
from plsasim.vectors.settings import VectorSettings
from plsasim.vectors.training import train
from plsasim.vectors.vocabulary import build_vocabulary

PREDICTIVE = [
    {"method": method, "loss": loss}
    for method in ("skipgram", "cbow", "fasttext")
    for loss in ("negative", "hierarchical")
]
each_method = pytest.mark.parametrize(
    "method", [*PREDICTIVE, {"method": "glove"}], ids=lambda options: "-".join(options.values())
)


def planted(n_documents, length, n_words=20, prefix=""):
    """Even documents draw on the words that end in "a", and odd ones on those that end in "b"."""
    picks = np.random.default_rng(0).integers(n_words, size=(n_documents, length)).tolist()
    return [[f"{prefix}{i}{'ab'[row % 2]}" for i in picks[row]] for row in range(n_documents)]


def fit(documents, method, **options):
    corpus = documents if isinstance(documents, ps.Corpus) else ps.Corpus.from_tokens(documents)
    vocabulary = build_vocabulary(corpus, 1)
    settings = VectorSettings(**{"dim": 12, "sample": 0, "n_threads": 1} | method | options)
    return vocabulary.words, *train(vocabulary, settings)


def purity(words, vectors):
    """The share of words whose nearest neighbour is of their own kind."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    kinds = np.array([word[-1] for word in words])
    return (kinds[(units @ units.T - 3 * np.eye(len(words))).argmax(1)] == kinds).mean()


@each_method
@pytest.mark.parametrize(
    "documents",
    [
        planted(200, 30),
        planted(4000, 2),
        [[word for document in planted(100, 200) for word in document]],
        planted(200, 30, prefix="thesameverylongprefix"),
    ],
    ids=["plain", "two words each", "one document", "shared n-grams"],
)
def test_planted_kinds_are_found(method, documents):
    words, vectors, _ = fit(documents, method, epochs=20)
    assert vectors.shape == (40, 12) and vectors.dtype == np.float32
    assert purity(words, vectors) >= 0.9


@each_method
@pytest.mark.parametrize("n_threads", [2, 12])
def test_many_threads(method, n_threads, taking_turns):
    words, vectors, _ = fit(planted(3000, 40, 60), method, n_threads=n_threads, epochs=4)
    assert purity(words, vectors) >= 0.9 and abs(vectors).max() < 5


@pytest.mark.parametrize("method", ["skipgram", "cbow", "glove"])
def test_racing_threads_train_every_piece(method):
    """Each document has words of its own, whose vectors move whoever wins the race."""
    documents = [[f"{row}-{i % 8}" for i in range(200)] for row in range(200)]
    start, end = (
        fit(documents, {"method": method}, n_threads=2, learning_rate=rate)[1]
        for rate in (1e-9, None)
    )
    assert np.isfinite(end).all() and abs(end - start).max(axis=1).min() > 1e-4


@each_method
def test_one_thread_repeats_exactly(method):
    first, again, other = (fit(planted(300, 30), method, seed=seed)[1] for seed in (5, 5, 6))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@each_method
@pytest.mark.parametrize("options", [{}, {"learning_rate": 0.1, "window": 15, "negative": 20}])
@pytest.mark.parametrize(
    "documents", [[["a"]], [["a"], [], ["b"]], [["a"] * 3000], planted(60, 40, 1, "prefix")]
)
def test_tiny_vocabularies_stay_small(method, options, documents):
    _, vectors, _ = fit(documents, method, **options)
    assert 0 < abs(vectors).max() < 5


@pytest.mark.parametrize("method", PREDICTIVE)
def test_a_word_far_into_a_document_is_trained(method):
    documents = [["x", "y"] * 7500 + ["late", "x", "y"]]
    _, untrained, _ = fit(documents, method, epochs=1, learning_rate=1e-9, min_n=9, max_n=9)
    words, vectors, _ = fit(documents, method, epochs=2, min_n=9, max_n=9)
    assert abs(vectors - untrained)[words.index("late")].max() > 1e-4


@each_method
def test_divergence_is_an_error(method):
    with pytest.raises(ValueError, match="diverged with learning_rate=5000"):
        fit(planted(100, 30), method, learning_rate=5000)


def test_unseen_words_follow_their_ngrams():
    documents = [[word + word[-1] * 3 for word in document] for document in planted(200, 30)]
    words, vectors, subwords = fit(documents, {"method": "fasttext"})
    for kind in "ab":
        assert words[(vectors @ subwords.vectors(["new" + kind * 4])[0]).argmax()][-1] == kind


def test_a_mapped_corpus_gives_the_same(tmp_path):
    corpus = ps.Corpus.from_tokens(planted(5000, 30))
    corpus.save(tmp_path / "corpus")
    for method in {"method": "skipgram"}, {"method": "glove"}:
        mapped = fit(ps.load(tmp_path / "corpus", mmap=True), method)
        np.testing.assert_array_equal(mapped[1], fit(corpus, method)[1])


@pytest.mark.parametrize(
    "options",
    [
        *({name: 0} for name in ("dim", "window", "negative", "epochs", "buckets", "n_threads")),
        {"method": "word2vec"},
        {"loss": "softmax"},
        {"learning_rate": float("nan")},
        {"sample": -1},
        {"max_n": 2},
        {"dim": 2.5},
    ],
)
def test_bad_settings_are_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        VectorSettings(**options)
