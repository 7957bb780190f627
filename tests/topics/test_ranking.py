import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from plsasim.topics.results.ranking import top_rows

VALUES = st.sampled_from([0, 0, 2.0**-100, 0.25, 0.5, 0.75, 1])
TABLES = arrays(np.float32, st.tuples(st.integers(1, 60), st.integers(1, 4)), elements=VALUES)


@given(TABLES, st.integers(1, 12))
def test_the_rows_are_those_of_a_stable_sort(table, n):
    order = np.argsort(-table.T, axis=1, kind="stable")[:, :n]
    expected = np.where(np.take_along_axis(table.T, order, axis=1) > 0, order, -1)
    np.testing.assert_array_equal(top_rows(table, n), expected)
