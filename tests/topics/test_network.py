from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

import plsasim as ps
from plsasim.topics.inputs import word_network as network
from tests.samples import THEMES

TERMS = list("abcde")
DOCUMENTS = st.lists(st.lists(st.sampled_from([*TERMS, "rare"]), max_size=25), max_size=6)


def slow_network(documents, window):
    expected = np.zeros((5, 5))
    for words in documents:
        columns = [TERMS.index(word) for word in words if word in TERMS]
        for start in range(max(len(columns) - window, 0) + 1):
            for u, v in permutations(columns[start : start + window], 2):
                expected[u, v] += u != v
    return expected


@given(DOCUMENTS, st.sampled_from([3, 10**6]))
def test_the_network_counts_pairs_in_sliding_windows(documents, tokens_at_once):
    corpus = ps.Corpus.from_tokens([*documents, TERMS])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(network, "TOKENS_AT_ONCE", tokens_at_once)
        patch.setattr(network, "worth_threads", lambda n_threads, work: n_threads)
        found = network.word_network(corpus, TERMS, 2)
    assert (found.toarray() == slow_network(corpus, 10)).all()
    of_counts = network.network_of_counts(corpus.to_matrix(terms=TERMS)[0])
    assert (of_counts.toarray() == slow_network(corpus, 99)).all()


def test_a_texts_shares_are_the_mean_of_its_terms(tmp_path):
    texts = [line for lines in THEMES.values() for line in lines] * 5
    ps.TopicModel(3, algorithm="wntm").fit(texts).save(tmp_path / "model")
    model = ps.load(tmp_path / "model")
    tops = model.transform(texts[:12]).argmax(axis=1).reshape(3, 4)
    assert (tops == tops[:, :1]).all()
    assert len(set(tops[:, 0])) == 3
    opec, envoy, both, empty = model.transform(["OPEC", "an envoy", "OPEC, OPEC, an envoy", ""])
    np.testing.assert_allclose(both, (2 * opec + envoy) / 3, atol=1e-6)
    np.testing.assert_allclose(empty, 1 / 3)


def test_one_word_documents_have_no_network():
    with pytest.raises(ValueError, match="two different terms"):
        ps.TopicModel(2, algorithm="wntm").fit(["oil", "gas"] * 5)


def test_a_phrase_lends_its_links_to_its_words():
    links = csr_matrix(([2.0, 2.0], ([0, 3], [3, 0])), (4, 4))
    shared = network.share_with_words(links, [("a", "b"), ("a",), ("b",), ("c",)], 0.5)
    assert shared.toarray().tolist() == [[0, 0, 0, 2], [0, 0, 0, 1], [0, 0, 0, 1], [2, 1, 1, 0]]


def test_a_term_with_no_neighbours_is_not_known():
    model = ps.TopicModel(2, algorithm="wntm").fit(["oil, gas", "bank, loan", "zebra"] * 5)
    assert model.known_share(["zebra", "oil, zebra", "oil"]).tolist() == [0, 0.5, 1]


def test_a_network_too_heavy_for_the_counters_is_refused():
    with pytest.raises(ValueError, match="scale the counts down"):
        ps.TopicModel(2, algorithm="wntm").fit([[1e12, 1e12], [1, 1e12]])
