import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from plsasim.phrases.similarity import boost_similar, term_components

TERMS = st.lists(
    st.lists(st.sampled_from("abcde"), min_size=1, max_size=4).map(" ".join), min_size=1
)


@given(
    TERMS,
    st.sampled_from([0, 0.5, 1]),
    st.integers(0, 1000),
    st.sampled_from([1, 3]),
    st.booleans(),
)
def test_boost_follows_the_formula(terms, weight, seed, n_threads, links_phrases):
    counts = np.random.default_rng(seed).poisson(0.8, (40, len(terms)))
    words = [set(term.split()) for term in terms]
    similar = np.array([[bool(a & b) for a in words] for b in words]) & ~np.eye(
        len(terms), dtype=bool
    )
    is_phrase = np.array([len(own) > 1 for own in words])
    similar &= links_phrases | ~np.outer(is_phrase, is_phrase)
    boosted = boost_similar(
        csr_matrix(counts), term_components(terms), weight, links_phrases, n_threads
    )
    assert (boosted.toarray() == (counts > 0) * (counts + weight * counts @ similar)).all()


def test_each_script_gets_its_own_stemmer():
    components = term_components(["banking system", "ценный ценность", "ценная"], "porter", "ru")
    assert components == [("bank", "system"), ("цен", "ценност"), ("цен",)]
