from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from plsasim._kernels.bigrams import PairCounter
from plsasim._kernels.joining import PairJoiner

numbers = st.integers(0, 6)


def test_counter_adds_up_several_loads_of_a_growing_vocabulary():
    rng, counter, expected = np.random.default_rng(0), PairCounter(), Counter()
    for n_kinds in (50, 900, 900, 4000, 4100):
        firsts, seconds = (rng.zipf(1.3, (2, 120_000)) % (n_kinds + 1) - 1).astype(np.int32)
        counter.add(firsts, seconds, n_kinds)
        expected.update(zip(firsts.tolist(), seconds.tolist(), strict=True))
    expected = {pair: n for pair, n in expected.items() if -1 not in pair}
    for n_partners, side in zip(counter.n_partners(), zip(*expected, strict=True), strict=True):
        assert np.array_equal(n_partners, np.bincount(side, minlength=4100))
    firsts, seconds, counts = (column.tolist() for column in counter.take_frequent(2))
    actual = dict(zip(zip(firsts, seconds, strict=True), counts, strict=True))
    assert actual == {pair: n for pair, n in expected.items() if n >= 2}


@given(st.lists(st.tuples(numbers, numbers), max_size=40), st.lists(st.integers(-1, 6)))
def test_joiner_finds_the_first_listing_of_a_pair(pairs, units):
    joiner = PairJoiner(*np.array(pairs, np.int32).reshape(-1, 2).T.copy())
    neighbours = zip(units, [*units[1:], -1], strict=False)
    expected = [pairs.index(pair) if pair in pairs else -1 for pair in neighbours]
    assert joiner.join_all(np.array(units, np.int32)).tolist() == expected
