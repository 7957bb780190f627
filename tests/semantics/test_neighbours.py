import pickle
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim._base.runtime import simd
from plsasim._kernels.cpu import instruction_sets
from plsasim.semantics import neighbours
from plsasim.semantics.neighbours import NeighbourIndex, unit_rows


def reference(table, queries):
    table = table.astype(float)
    lengths = np.linalg.norm(table, axis=1)
    return unit_rows(queries).astype(float) @ table.T / np.where(lengths, lengths, 1)


def hard_table(random, kind, shape):
    table = random.standard_normal(shape)
    if kind == "crowded":  # closer together than 8 bits can tell
        table = random.standard_normal(shape[1]) + table / 300
    elif kind == "spiky":
        table = table**7
    elif kind == "scaled":
        table *= 10.0 ** random.integers(-30, 30, (shape[0], 1))
    elif kind == "tied":
        table = random.integers(-1, 2, shape)
    return table.astype(np.float32)


@pytest.mark.parametrize("variant", instruction_sets())
@given(
    kind=st.sampled_from(["plain", "crowded", "spiky", "scaled", "tied"]),
    shape=st.tuples(st.integers(1, 150), st.integers(1, 70)),
    has_codes=st.booleans(),
    n_queries=st.sampled_from([1, 3, 6, 50]),
    n=st.integers(1, 12),
    seed=st.integers(0, 99),
)
def test_search_is_exact(variant, kind, shape, has_codes, n_queries, n, seed):
    random = np.random.default_rng(seed)
    table = hard_table(random, kind, shape)
    queries = table[random.integers(len(table), size=n_queries)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simd, "instruction_set", lambda: variant)
        patch.setattr(neighbours, "THREAD_PRODUCTS", 1)
        patch.setattr(neighbours, "SCANS_BEFORE_CODES", 1 if has_codes else 100)
        index = NeighbourIndex(table)
        found = index.search(queries, n, n_threads=1 + seed % 2)
        everything = index.search(queries, len(table))
    expected = reference(table, queries)
    assert everything.cosines == pytest.approx(-np.sort(-expected), abs=2e-7)
    assert everything.cosines == pytest.approx(
        np.take_along_axis(expected, everything.rows, 1), abs=2e-7
    )
    assert np.array_equal(found.rows, everything.rows[:, :n])


@pytest.mark.parametrize("variant", instruction_sets())
@pytest.mark.parametrize("kind", ["plain", "crowded", "spiky", "scaled", "tied"])
@pytest.mark.parametrize("dim", [3, 16, 100])
def test_long_tables_give_the_same_before_and_after_the_codes(monkeypatch, variant, kind, dim):
    monkeypatch.setattr(simd, "instruction_set", lambda: variant)
    table = hard_table(np.random.default_rng(dim), kind, (4500, dim))
    index, queries = NeighbourIndex(table), np.vstack([table[:4], -table[4]])
    everything = NeighbourIndex(table).search(queries, len(table))
    assert everything.cosines == pytest.approx(-np.sort(-reference(table, queries)), abs=2e-7)
    for _ in range(neighbours.SCANS_BEFORE_CODES // len(queries) + 1):
        for ours, expected in zip(index.search(queries, 10), everything, strict=True):
            assert np.array_equal(ours, expected[:, :10])


def test_codes_are_made_once_and_only_after_many_single_queries():
    table = hard_table(np.random.default_rng(0), "plain", (50, 20))
    index = NeighbourIndex(table)
    index._rows = kernel = Mock(wraps=index._rows)
    index.search(table, 1)
    for n_scans in range(1, 2 * neighbours.SCANS_BEFORE_CODES + 2):
        index.search(table[:1], 1)
        assert kernel.add_codes.call_count == (n_scans >= neighbours.SCANS_BEFORE_CODES)


def test_a_short_vector_is_not_read_past_its_end():
    with pytest.raises(ValueError, match="must have 3 numbers"):
        NeighbourIndex(np.eye(3)).cosine(0, np.ones(2, np.float32))


def test_an_index_can_be_pickled():
    index = pickle.loads(pickle.dumps(NeighbourIndex([[1, 0], [0, 1], [1, 1]])))
    assert index.nearest([0], 1, ["x", "y", "xy"], 1) == [("xy", pytest.approx(0.5**0.5))]


def test_batches_and_threads_change_nothing(monkeypatch):
    table = hard_table(np.random.default_rng(0), "crowded", (3001, 100))
    index = NeighbourIndex(table)
    alone = [index.search(row[None], 7) for row in table[:110]]
    monkeypatch.setattr(neighbours, "BATCH_FLOATS", 1)
    for n_threads in 1, 2, 8:
        together = index.search(table[:110], 7, n_threads=n_threads)
        assert np.array_equal(together.rows, np.vstack([one.rows for one in alone]))
        assert np.array_equal(together.cosines, np.vstack([one.cosines for one in alone]))


@pytest.mark.parametrize("copies", [1, 10])
def test_ties_exclusions_and_limits(copies):
    index, queries = NeighbourIndex([[0, 1], [1, 0], [0, 0], [2, 0]]), [[3, 0]] * copies
    assert index.search(queries, 9).rows[0].tolist() == [1, 3, 0, 2]
    assert index.search(queries, 9, exclude=[[1, -1]] * copies).rows[0].tolist() == [3, 0, 2, -1]
    assert index.search(queries, 9, among=2).rows[0].tolist() == [1, 0]
    assert index.search(queries, 0).rows.shape == (copies, 0)


@pytest.mark.parametrize(
    ("queries", "options", "message"),
    [
        ([[1, 2, 3]], {}, "vectors of 2 numbers"),
        ([[1, np.nan]], {}, "NaN"),
        ([[1, 2]], {"exclude": [[0], [1]]}, "a row for each query"),
        ([[1, 2]], {"among": 0}, "among must be at least 1"),
    ],
)
def test_bad_searches_are_refused(queries, options, message):
    with pytest.raises(ValueError, match=message):
        NeighbourIndex(np.eye(2)).search(queries, 1, **options)
