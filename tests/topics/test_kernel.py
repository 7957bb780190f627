import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim.topics.kernel import rows
from plsasim.topics.kernel import slots as active
from plsasim.topics.kernel.rows import Rows, copied, new_counters
from tests.topics import reference


@pytest.fixture(scope="module", params=instruction_sets(), autouse=True)
def each_instruction_set(request):
    with pytest.MonkeyPatch.context() as patch:
        for module in rows, active:
            patch.setattr(module, "kernel", load_kernel("em", request.param))
        yield


def problem(seed, n_topics, n_rows=7, n_columns=90):
    rng = np.random.default_rng(seed)
    counts = rng.choice([0.3, 1, 2, 17], (n_rows, n_columns))
    counts *= rng.random(counts.shape) < rng.choice([0, 0.03, 0.4, 1], (n_rows, 1))
    own, others = new_counters(n_rows, n_topics), new_counters(n_columns, n_topics)
    own[:, :n_topics] = 0.05 + rng.gamma(0.5, 3, (n_rows, n_topics))
    others[:, :n_topics] = 0.02 + rng.gamma(0.5, 3, (n_columns, n_topics))
    return counts, own, others, 1 / rng.uniform(50, 500, n_topics)


@given(
    seed=st.integers(0, 10**6),
    n_topics=st.sampled_from([1, 2, 3, 4, 7, 15, 16, 17, 33, 100, 257, 600]),
    held_out=st.sampled_from([0, 1, 1.5]),
    ratio=st.sampled_from([1, 3]),
    relaxation=st.sampled_from([1, 2.5]),
)
def test_update_follows_the_formulas(seed, n_topics, held_out, ratio, relaxation):
    counts, own, others, scales = problem(seed, n_topics)
    options = {"own_prior": 0.05, "other_prior": 0.02, "held_out": held_out}
    options |= {"relaxation": relaxation, "other_held_out": ratio * held_out}
    expected = reference.update(counts, own[:, :n_topics], others[:, :n_topics], scales, **options)
    result = Rows(csr_matrix(counts), n_topics, 1).update(own, others, scales, **options)
    np.testing.assert_allclose(own[:, :n_topics], expected, rtol=2e-4, atol=1e-5)
    np.testing.assert_allclose(result.totals, expected.sum(axis=0), rtol=2e-4)


@pytest.mark.parametrize("n_rows", [1, 7])
@pytest.mark.parametrize("n_topics", [3, 21])
def test_offsets_are_added_and_clipped(n_rows, n_topics):
    counts, own, others, scales = problem(4, n_topics)
    offsets = new_counters(n_rows, n_topics)
    offsets[:, :n_topics] = np.random.default_rng(0).normal(0, 3, (n_rows, n_topics))
    x, y, r = (array[:, :n_topics] for array in (own, others, offsets))
    expected = reference.update(counts, x, y, scales, 0.05, relaxation=2, offsets=r)
    Rows(csr_matrix(counts), n_topics, 1).update(
        own, others, scales, own_prior=0.05, relaxation=2, offsets=offsets
    )
    np.testing.assert_allclose(x, expected, rtol=2e-4, atol=1e-4)


def test_a_row_that_offsets_would_empty_goes_without_them():
    own, others, offsets = new_counters(3, 2), new_counters(1, 2), new_counters(1, 2)
    own[:], others[0, :2], offsets[0, :2] = 1, [3, 1], -5
    emptied = np.zeros(3, np.uint8)
    Rows(csr_matrix([[4], [8], [0]]), 2, 1).update(
        own, others, 1.0, offsets=offsets, emptied=emptied
    )
    np.testing.assert_allclose(own[:, :2], [[3, 1], [1, 0], [0, 0]], atol=1e-6)
    assert emptied.tolist() == [1, 0, 0]


def test_score_is_the_log_likelihood():
    counts, own, others, scales = problem(1, 20)
    theta = reference.norm(own[:, :20].astype(float))
    expected = (counts * np.log(theta * scales @ others[:, :20].T)).sum()
    result = Rows(csr_matrix(counts), 20, 1).update(own, others, scales, score=True)
    assert result.score == pytest.approx(expected, rel=1e-5)


@given(seed=st.integers(0, 10**6), width=st.sampled_from([1, 7, 16, 34, 154, 600]))
def test_rows_times_a_table_is_the_matrix_product(seed, width):
    counts, _, table, _ = problem(seed, width)
    product = Rows(csr_matrix(counts), width, 2).times(table)
    np.testing.assert_allclose(product, counts @ table, rtol=1e-4)


def test_one_step_of_the_worked_example():
    phi, theta = new_counters(6, 2), new_counters(1, 2)
    phi[:, :2] = np.transpose([[0.1, 0.3, 0.1, 0.1, 0.3, 0.1], [0.1, 0.1, 0.3, 0.2, 0.1, 0.2]])
    theta[:] = 0.5
    Rows(csr_matrix([[0, 5, 3, 1, 5, 7]]), 2, 1).update(theta, phi, 1.0)
    np.testing.assert_allclose(theta[0, :2], [10.9167, 10.0833], rtol=1e-5)


def test_threads_and_call_size_change_nothing(monkeypatch):
    counts, own, others, scales = problem(2, 40, n_rows=3000)
    monkeypatch.setattr(rows, "THREAD_WORK", 1)

    def run(n_threads):
        out = copied(own)
        result = Rows(csr_matrix(counts), 40, n_threads).update(
            out, others, scales, own_prior=0.05, other_prior=0.02, held_out=1, score=True
        )
        return out.tobytes(), result.totals.tobytes(), result.score

    expected = run(1)
    assert run(2) == run(8) == expected
    monkeypatch.setattr(rows, "CALL_WORK", 1)
    assert run(2) == expected


def test_a_cell_that_no_topic_explains_adds_nothing():
    own, others = new_counters(1, 2), new_counters(2, 2)
    own[0, :2], others[0, :2] = 1, [3, 1]
    Rows(csr_matrix([[4, 1e15]]), 2, 1).update(own, others, 1.0)
    np.testing.assert_allclose(own[0, :2], [3, 1], rtol=1e-6)


def test_the_callers_float_mode_is_restored():
    counts, own, others, scales = problem(3, 5)
    Rows(csr_matrix(counts), 5, 2).update(own, others, scales)
    assert np.float32(1e-38) / np.float32(100) > 0


@given(seed=st.integers(0, 10**6), n_topics=st.sampled_from([1, 5, 16, 37]))
def test_momentum_follows_the_formula(seed, n_topics):
    counts, own, others, scales = problem(seed, n_topics)
    earlier = problem(seed + 1, n_topics)[1]
    now = reference.update(counts, own[:, :n_topics], others[:, :n_topics], scales, 0.05) - 0.05
    expected = 0.05 + np.maximum(now + 0.8 * (now - earlier[:, :n_topics]), now / 5)
    result = Rows(csr_matrix(counts), n_topics, 1).update(
        own, others, scales, own_prior=0.05, earlier=earlier, momentum=0.8
    )
    np.testing.assert_allclose(own[:, :n_topics], expected, rtol=1e-3, atol=1e-4)
    np.testing.assert_allclose(earlier[:, :n_topics], now, rtol=2e-4, atol=1e-5)
    np.testing.assert_allclose(result.totals, expected.sum(axis=0), rtol=1e-3)


def with_slots(seed, n_topics, prior):
    """A problem whose columns have from none to 60 topics, of sizes that a slot can tell apart."""
    counts, own, others, scales = problem(seed, n_topics)
    rng, sizes = np.random.default_rng(seed), np.zeros((len(others), n_topics))
    for row, n_used in zip(sizes, rng.choice([0, 3, min(60, n_topics)], len(sizes)), strict=True):
        row[rng.choice(n_topics, n_used, replace=False)] = 1.05 ** np.arange(n_used)
    others[:] = 7  # as padding may hold a prior at first
    others[:, :n_topics] = sizes + prior
    return counts, own, others, scales, sizes


def unpacked(slots, n_topics):
    table = np.zeros((len(slots), n_topics))
    np.add.at(table, (np.arange(len(slots))[:, None], slots.view(np.uint32) & 0xFFFF), slots)
    return table * (table > 1e-6)


SLOTS = {
    "seed": st.integers(0, 10**6),
    "n_topics": st.sampled_from([20, 70, 129, 300]),
    "n_slots": st.sampled_from([16, 32]),
}


@given(**SLOTS)
def test_slots_hold_the_largest_counters(seed, n_topics, n_slots):
    alpha = np.linspace(0.02, 0.1, n_topics)
    *_, documents, scales, n_td = with_slots(seed, n_topics, alpha)
    found = active.documents_slots(documents, alpha, scales, n_slots, 2).largest
    np.testing.assert_allclose(unpacked(found, n_topics), reference.slots(n_td, n_slots), rtol=0.01)


@given(**SLOTS)
def test_votes_of_slots_follow_the_formulas(seed, n_topics, n_slots):
    alpha = np.linspace(0.02, 0.1, n_topics)
    counts, terms, documents, scales, _ = with_slots(seed, n_topics, alpha)
    slots = active.documents_slots(documents, alpha, scales, n_slots, 2)
    x, v = terms[:, :n_topics], unpacked(slots.largest, n_topics)
    expected = 0.05 + reference.votes_of_slots(counts, x, v, scales, 0.05, alpha, 0.8, 2.5)
    options = {"own_prior": 0.05, "held_out": 0.8, "other_held_out": 2.5}
    by_term = Rows(csr_matrix(counts), n_topics, 2)
    by_term.update(terms, slots, scales, row_sums=counts.sum(axis=1), **options)
    np.testing.assert_allclose(x, expected, rtol=1e-3, atol=1e-4)


@given(**SLOTS)
def test_documents_see_terms_that_have_kept_their_totals(seed, n_topics, n_slots):
    counts, documents, terms, scales, _ = with_slots(seed, n_topics, 0.02)
    x, y = documents[:, :n_topics], terms[:, :n_topics]
    slots = active.terms_slots(terms, 0.02, y.sum(axis=0, dtype=float), n_slots, 2)
    seen = unpacked(slots.largest, n_topics) + np.outer(slots.levels, slots.profile)
    for axis in 0, 1:
        np.testing.assert_allclose(seen.sum(axis), y.sum(axis), rtol=0.02, atol=0.2)
    expected = reference.update(counts, x, seen, scales, 0.05, relaxation=2)
    options = {"own_prior": 0.05, "relaxation": 2, "row_sums": counts.sum(axis=1)}
    Rows(csr_matrix(counts), n_topics, 2).update(documents, slots, scales, **options)
    np.testing.assert_allclose(x, expected, rtol=1e-3, atol=2e-4)


def test_with_slots_only_frequent_rows_have_momentum():
    counts, terms, documents, scales, _ = with_slots(3, 70, 0.1)
    slots = active.documents_slots(documents, np.full(70, 0.1), scales, 16, 1)
    by_term, sums = Rows(csr_matrix(counts), 70, 1), counts.sum(axis=1)
    without, earlier = copied(terms), new_counters(*terms.shape)
    by_term.update(without, slots, scales, row_sums=sums)
    by_term.update(terms, slots, scales, row_sums=sums, earlier=earlier, momentum=0.5)
    assert ((sums > 0) & (sums < 30)).any() and (sums >= 30).any()
    np.testing.assert_allclose(terms, without * np.where(sums < 30, 1, 1.5)[:, None], rtol=1e-5)
