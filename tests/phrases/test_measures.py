import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.phrases.measures import score_pairs
from tests.phrases import reference

WORKED_EXAMPLE = {
    "tf": 30, "mi": 4.96578, "augmented_mi": 6.05889, "normalized_mi": 0.592518,
    "true_mi": 148.974, "cubic_mi": 14.7796, "scp": 0.09375, "dice": 0.3, "modified_dice": 1.47207,
    "gravity_count": 5.39874, "simple_matching": 0.986, "yule": 0.96994, "kulczynski": 0.3125,
    "jaccard": 0.176471, "t_score": 5.30195, "chi_square": 896.3, "log_likelihood": 168.557,
}  # fmt: skip


def scores(a, fx, fy, n, right=1, left=1):
    a, fx, fy, right, left = (np.array([value], float) for value in (a, fx, fy, right, left))
    table = ps.PairCounts(a, fx, fy, float(n), right, left)
    return {name: score_pairs(table, name, 2)[0] for name in ps.MEASURES}


def test_worked_example():
    assert scores(30, 120, 80, 10_000, 25, 18) == pytest.approx(WORKED_EXAMPLE, rel=5e-6)


cells = st.sampled_from([0, 1, 2, 977, 2**31 + 5, 2**32 + 1, 2**45])


@given(cells.filter(bool), cells, cells, cells)
def test_scores_are_finite_for_any_table(a, b, c, d):
    assert np.isfinite(list(scores(a, a + b, a + c, a + b + c + d).values())).all()


def test_counts_above_32_bits_stay_exact():
    table = 2**32 + 5, 2**34 + 1, 2**33 + 7, 2**40 + 3, 9, 4
    assert scores(*table)["tf"] == 2**32 + 5
    assert scores(*table) == pytest.approx(reference.measures(*table), rel=1e-9)


def test_unknown_measure_lists_the_valid_ones():
    with pytest.raises(ValueError, match=", ".join(ps.MEASURES)):
        ps.collocations(["text"], "magic")


@pytest.mark.parametrize("measure", [lambda t: t.count * np.nan, lambda t: 1.0])
def test_own_measure_must_give_a_finite_score_for_each_pair(measure):
    with pytest.raises(ValueError, match="one finite number"):
        ps.collocations([["a", "b"]], measure, min_count=1)
