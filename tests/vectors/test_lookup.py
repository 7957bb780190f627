import pickle

from hypothesis import given
from hypothesis import strategies as st

from plsasim._kernels.spellings import WordRows
from plsasim.vectors.lookup import WordIndex

WORDS = st.lists(st.text("aAеЁёé- _\u00ad\u0301", max_size=3), unique=True)


@given(WORDS, WORDS)
def test_many_words_are_found_as_each_one_is(known, asked):
    index = WordIndex(known)
    assert index.find_all([None, *asked]).tolist() == [-1, *map(index.find, asked)]


@given(st.lists(st.text("abя", max_size=3)), st.lists(st.text("abя", max_size=3)))
def test_a_word_has_its_first_row(known, asked):
    rows = pickle.loads(pickle.dumps(WordRows(known)))
    assert rows.find_all(asked).tolist() == [known.index(w) if w in known else -1 for w in asked]
    assert rows.repeated == next((w for i, w in enumerate(known) if w in known[:i]), None)
