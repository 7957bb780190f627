import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim.vectors import epochs
from plsasim.vectors.epochs import cut, run_epochs


def schedule(bounds, tables=(), **options):
    options = {"epochs": 3, "learning_rate": 0.5, "n_threads": 1} | options
    calls = list(run_epochs(bounds, tables, random=np.random.default_rng(0), **options))
    return [np.concatenate(column) for column in zip(*calls, strict=True)]


@given(st.lists(st.integers(0, 40)), st.integers(1, 15))
def test_only_long_documents_are_cut(lengths, size):
    offsets = np.cumsum([0, *lengths])
    bounds = cut(offsets, size)
    assert bounds[0] == 0 and bounds[-1] == offsets[-1]
    assert all(0 < length < 2 * size for length in np.diff(bounds))
    inside = np.setdiff1d(bounds, offsets)
    assert all(lengths[document - 1] > size for document in np.searchsorted(offsets, inside))


def test_each_epoch_has_each_piece_beyond_32_bits():
    bounds = cut(np.array([0, 2**33 + 5]), 2**27)
    starts, ends, rates, seeds = schedule(bounds)
    assert (np.sort(starts.reshape(3, -1)) == bounds[:-1]).all()
    assert (ends - starts).sum() == 3 * (2**33 + 5)
    assert len(set(seeds)) == len(seeds)
    assert (np.diff(rates) <= 0).all()
    assert rates[[0, -1]] == pytest.approx([0.5, 0.002], abs=0.002)


def test_slow_calls_get_less_work_but_the_same_in_all(monkeypatch):
    bounds = np.arange(200)
    usual = schedule(bounds)
    monkeypatch.setattr(epochs, "CALL_SECONDS", 0)
    np.testing.assert_equal(schedule(bounds), usual)
    options = {"epochs": 1, "learning_rate": 1, "n_threads": 2, "random": np.random.default_rng(0)}
    assert max(len(pieces.starts) for pieces in run_epochs(bounds, [], **options)) == 2


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e9])
def test_divergence(value):
    with pytest.raises(ValueError, match=r"diverged with learning_rate=0\.5"):
        schedule(np.arange(3), [np.array([[0, value]], np.float32)])
