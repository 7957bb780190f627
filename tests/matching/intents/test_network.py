import numpy as np
import pytest
from scipy.sparse import random as sparse_random
from scipy.special import softmax

from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim.matching.intents.calibration import USUAL_SCALE, Calibration, held_out_folds
from plsasim.matching.intents.network import LEAK, WIDTH, Network
from plsasim.matching.intents.ngrams import Rows

N_ROWS, N_COLUMNS = 20, 90


@pytest.fixture(params=instruction_sets())
def kernel(request):
    return load_kernel("hidden_layer", request.param)


@pytest.fixture
def matrix():
    found = sparse_random(N_ROWS, N_COLUMNS, 0.5, "lil", np.float32, random_state=0)
    found[3] = 0
    return (found.tocsr() / 4).astype(np.float32)


def rows_of(matrix):
    return Rows(matrix.indptr.astype(np.int64), matrix.indices, matrix.data)


def split_mix(state):
    while True:
        bits = state = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield (bits ^ bits >> 31).to_bytes(8, "little")


def reference(matrix, labels, order, seed, rates, gains, offsets, inputs, outputs, keep, max_move):
    draws = split_mix(int(seed))
    for row, rate, gain in zip(order, rates, gains, strict=True):
        cells, label = matrix[row], labels[row]
        chances = b"".join(next(draws) for _ in range(0, cells.nnz, 8))[: cells.nnz]
        kept = np.array([chance < keep for chance in chances], bool)
        x = np.zeros(N_COLUMNS)
        x[cells.indices[kept]] = cells.data[kept] * cells.nnz / max(kept.sum(), 1)
        units, truth = x @ inputs, np.eye(len(outputs))[label]
        hidden = np.maximum(units, LEAK * units)
        errors = softmax(gain * outputs @ hidden + offsets - 2 * truth) - truth
        wrong = max(-errors[label], 1e-3)
        errors[np.abs(errors) < 1e-3] = 0
        gradient = errors @ outputs * np.where(units >= 0, 1, LEAK)
        move = (
            rate * gain * (x @ x * (gradient @ gradient) / wrong + 0.02 * hidden @ hidden * wrong)
        )
        rate = rate * max_move / max(move, max_move)
        outputs -= rate * 0.02 * np.outer(errors, hidden)
        inputs -= rate * np.outer(x, gradient)


@pytest.mark.parametrize(
    ("n_classes", "keep", "max_move"), [(2, 256, 99), (7, 90, 1), (133, 128, 3)]
)
def test_training_matches_the_reference(kernel, matrix, n_classes, keep, max_move):
    random = np.random.default_rng(0)
    labels = random.integers(n_classes, size=N_ROWS, dtype=np.int32)
    order = random.integers(N_ROWS, size=(2, 40), dtype=np.int32)
    seeds = np.array([1, 2**64 - 5], np.uint64)
    schedule = [random.uniform(0.3, 1, size).astype(np.float32) for size in (40, 40, n_classes)]
    inputs = np.zeros((2, N_COLUMNS, WIDTH), np.float32)
    outputs = random.normal(0, 0.1, (2, n_classes, WIDTH)).astype(np.float32)
    expected = inputs.astype(float), outputs.astype(float)
    settings = {"keep": keep, "max_move": max_move}
    kernel.train(
        *rows_of(matrix), labels, order, seeds, *schedule, inputs, outputs,
        longest=matrix.getnnz(axis=1).max(), margin=2, output_rate=0.02, n_threads=2, **settings,
    )  # fmt: skip
    for member, weights in enumerate(zip(*expected, strict=True)):
        reference(matrix, labels, order[member], seeds[member], *schedule, *weights, **settings)
    assert np.abs(inputs).max() > 0.05
    np.testing.assert_allclose(inputs, expected[0], atol=1e-3)
    np.testing.assert_allclose(outputs, expected[1], atol=1e-3)


def test_quantising_is_off_by_half_a_step_at_most(kernel):
    weights = np.random.default_rng(0).normal(size=(9, WIDTH)).astype(np.float32)
    weights[0] = 0
    codes, scales = np.empty(weights.shape, np.int8), np.empty(9, np.float32)
    kernel.quantise(weights, codes, scales, 2)
    assert np.abs(codes).max(axis=1).tolist() == [0] + [127] * 8
    assert np.all(np.abs(codes * scales[:, None] - weights) <= 0.501 * scales[:, None])


@pytest.mark.parametrize("n_classes", [2, 5, 128, 261])
def test_scores_and_contributions_match_the_formula(kernel, matrix, n_classes):
    random = np.random.default_rng(0)
    codes = random.integers(-127, 128, (3, N_COLUMNS, WIDTH), np.int8)
    scales = random.random((3, N_COLUMNS), np.float32) / 100
    outputs = random.normal(size=(3, n_classes, WIDTH)).astype(np.float32)
    units = matrix.toarray() @ (codes * scales[..., None])
    hidden = np.maximum(units, LEAK * units)
    expected = np.einsum("mru,mcu->rc", hidden, outputs)
    scores = kernel.score(*rows_of(matrix), codes, scales, outputs, 2)
    np.testing.assert_allclose(scores, expected, atol=1e-3)
    network = Network(codes, scales, outputs)
    first = network.first(1).scores(rows_of(matrix), 1)
    np.testing.assert_allclose(first, 3 * hidden[0] @ outputs[0].T, atol=1e-3)
    added = network.contributions(rows_of(matrix[0]), 1)
    assert added.sum() == pytest.approx(expected[0, 1] - expected[0].mean(), abs=1e-3)


@pytest.mark.parametrize(("scale", "damping"), [(0.2, 0), (2.5, 0), (3, 1.2)])
def test_calibration_finds_the_probabilities_that_made_the_labels(scale, damping):
    random = np.random.default_rng(0)
    scores = (random.normal(size=(6000, 4)) * random.uniform(0, 5, (6000, 1))).astype(np.float32)
    logits = scale * scores / (1 + damping * np.sqrt(np.mean(scores**2, axis=1, keepdims=True)))
    labels = (logits + random.gumbel(size=scores.shape)).argmax(axis=1)
    found = Calibration.fit(scores, labels).probabilities(scores)
    assert np.abs(found - softmax(logits, axis=1)).mean() < 0.008
    assert Calibration.fit(scores[:0], labels[:0]).scale == pytest.approx(USUAL_SCALE, rel=0.01)


def test_narrower_scores_of_more_members_are_damped_as_much():
    scores = np.random.default_rng(0).normal(size=(9, 4)).astype(np.float32)
    fitted = Calibration(2, 0.5, scores[0, :0])
    adapted = fitted.for_more_members(scores, 0.8 * scores)
    np.testing.assert_allclose(adapted.factors(0.8 * scores), fitted.factors(scores), rtol=1e-5)
    assert fitted.for_more_members(0 * scores, 0 * scores).damping == 0.5


@pytest.mark.parametrize("sizes", [[1, 1], [1, 2], [2, 2, 2], [5] * 80, [3, 40_000, 1]])
def test_folds_are_apart_and_leave_every_class_to_train_on(sizes):
    labels = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    folds = held_out_folds(labels, np.random.default_rng(0))
    held_out = [example for fold in folds for example in fold]
    assert min(300, sum(n for n in sizes if n > 1)) <= len(held_out) == len(set(held_out)) < 4000
    assert all(len(set(np.delete(labels, fold))) == len(sizes) for fold in folds)
