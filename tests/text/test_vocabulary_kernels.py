from itertools import chain, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim._kernels.counting import count_rows
from plsasim._kernels.numbering import number_rows, take_rows
from plsasim._kernels.strings import have_alnum, sort_by_string, start_with_capital


def ragged(rows):
    return np.array([*chain(*rows)], np.int32), np.cumsum([0, *map(len, rows)], dtype=np.int64)


@given(st.lists(st.text(max_size=3) | st.text("-_.²", max_size=3)))
def test_letters_digits_and_capitals_are_found(strings):
    assert have_alnum(strings).tolist() == [any(map(str.isalnum, s)) for s in strings]
    assert start_with_capital(strings).tolist() == [s[:1].isupper() for s in strings]


@pytest.mark.parametrize("prefix", ["", "x" * 2000])
@pytest.mark.parametrize("alphabet", ["", "ab", "\0aÿĀ", "-аяё", "a\ud800\uffff\U0010ffff"])
def test_strings_sort_by_code_point(alphabet, prefix):
    strings = [prefix + "".join(s) for n in range(4) for s in product(alphabet, repeat=n)]
    numbers = np.random.default_rng(0).integers(len(strings), size=200, dtype=np.int32)
    expected = sorted(numbers.tolist(), key=strings.__getitem__)
    sort_by_string(numbers, strings)
    assert numbers.tolist() == expected


@given(st.lists(st.lists(st.integers(-1, 2), max_size=5), max_size=4))
def test_rows_are_taken(rows):
    expected = [["abc"[i] for i in row if i >= 0] for row in rows]
    assert take_rows(list("abc"), *ragged(rows)) == expected


@pytest.mark.parametrize(("limits", "n_read"), [((), 4), ((2,), 1), ((3,), 3), ((9, 2), 3)])
def test_rows_are_numbered_up_to_a_limit(limits, n_read):
    rows, distinct = enumerate([["b", "a"], [], ["a", "c"], ["b"]]), ["a"]
    tokens, ends = number_rows(rows, "rows", {"a": 0}, distinct, *limits)
    expected, offsets = ragged([[1, 0], [], [0, 2], [1]][:n_read])
    np.testing.assert_equal((tokens, ends), (expected, offsets[1:]))
    assert distinct == list("abc")[: expected.max() + 1]
    assert len(list(rows)) == 4 - n_read


@given(st.lists(st.lists(st.integers(0, 8), max_size=20), max_size=70), st.integers(1, 2))
def test_columns_ascend_across_words_and_blocks_of_bits(rows, n_threads):
    column_of = np.array([8191, 64, -1, 4096, 0, 63, 4095, 8192, 65], np.int32)
    counts, columns, indptr = count_rows(*ragged(rows), column_of, 8193, n_threads, ascending=True)
    for row, start, end in zip(rows, indptr[:-1], indptr[1:], strict=True):
        expected = np.unique([c for c in column_of[row] if c >= 0], return_counts=True)
        np.testing.assert_equal((columns[start:end], counts[start:end]), expected)
