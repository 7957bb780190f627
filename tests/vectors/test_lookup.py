from hypothesis import given
from hypothesis import strategies as st

from plsasim.vectors.lookup import WordIndex

WORDS = st.lists(st.text("aAеЁё _\u00ad\u0301", max_size=3), unique=True)


@given(WORDS, WORDS)
def test_many_words_are_found_as_each_one_is(known, asked):
    index = WordIndex(known)
    assert index.find_all(asked) == list(map(index.find, asked))
