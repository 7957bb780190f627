import numpy as np
import pytest
from scipy.special import expit

from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim._kernels.pair_features import MATCHED, N_TRAITS, WORD
from plsasim.matching.paraphrases.cues import NETWORK_CUES as TEMPLATES

N_ROWS, N_DENSE, WIDTH = 4096, 3, 32
STARTS = np.int64([0, 4, 9, 9, 12, 30, 50])
ROWS = np.arange(3, dtype=np.int64)
LABELS = np.float32([1, 0, 1])
RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(size=(3, N_DENSE)).astype(np.float32)
TRAITS = RANDOM.integers(50, size=(50, N_TRAITS)).astype(np.uint16)
TRAITS[:, MATCHED] %= 2


@pytest.fixture(params=instruction_sets())
def kernel(request):
    return load_kernel("cues", request.param)


@pytest.fixture
def pairs(kernel):
    return kernel.Pairs(FEATURES, TRAITS, STARTS, TEMPLATES, N_ROWS, 64)


def row_of(code):
    code = code * 0x9E3779B97F4A7C15 % 2**64
    return ((code ^ code >> 32) * 0x9E3779B97F4A7C15 % 2**64 >> 32) % N_ROWS


def tokens_of(pair):
    """Each token's text, whether it is matched, its word and its cues."""
    for text in (0, 1):
        own = TRAITS[STARTS[2 * pair + text] : STARTS[2 * pair + text + 1]].tolist()
        for i, traits in enumerate(own):
            cues = []
            for code, template in enumerate(TEMPLATES.tolist()):
                for offset, trait in template:
                    inside = 0 <= i + offset < len(own)
                    value = 0 if trait < 0 else own[i + offset][trait] if inside else 0xFFFF
                    code = code << 16 | value
                cues.append(row_of(code))
            yield text, traits[MATCHED], traits[WORD], cues


def all_cues(pair):
    tokens = list(tokens_of(pair))
    a, b = ([w for text, matched, w, _ in tokens if text == t and not matched] for t in (0, 1))
    crosses = [~(min(x, y) << 16 | max(x, y)) for x in a for y in b if max(len(a), len(b)) <= 5]
    return [cue for *_, cues in tokens for cue in cues] + list(map(row_of, crosses))


def network_logit(pair, table, layer):
    pools = np.zeros((3, WIDTH))
    for text, matched, _, cues in tokens_of(pair):
        pools[0 if matched else 1 + text] += np.maximum(table[cues].sum(axis=0), 0)
    pools = 2 * pools / (2 + pools)
    inputs = np.concatenate([*pools, pools[1] * pools[2], FEATURES[pair], [1]])
    return np.maximum(inputs @ layer[:-1], 0) @ layer[-1]


def network(seed):
    random = np.random.default_rng(seed)
    table = random.normal(0, 0.1, (N_ROWS, WIDTH)).astype(np.float32)
    table[0] = 0
    return table, random.normal(0, 0.2, (4 * WIDTH + N_DENSE + 2, WIDTH)).astype(np.float32)


def test_linear_training_and_scores_match_the_reference(kernel, pairs):
    weights, dense, squares = np.zeros(N_ROWS), np.zeros(N_DENSE + 1), np.ones(N_ROWS)
    own = [array.astype(np.float32) for array in (weights, dense, squares)]
    order, inputs = np.tile(ROWS, 3), np.column_stack([FEATURES, np.ones(3)])
    kernel.train_linear(pairs, order, LABELS, *own, 0.02, 0.1)
    for pair in order:
        error = LABELS[pair] - expit(weights[all_cues(pair)].sum() + dense @ inputs[pair])
        for cue in all_cues(pair):
            squares[cue] += error**2
            weights[cue] += 0.02 * error / np.sqrt(squares[cue])
        dense += 0.1 * error * inputs[pair]
    scores = kernel.linear_scores(pairs, ROWS, *own[:2])
    totals = [weights[all_cues(pair)].sum() + dense @ inputs[pair] for pair in ROWS]
    assert scores[:, kernel.TOTAL] == pytest.approx(totals, abs=1e-4)
    lost = [weights[cues].sum() for _, matched, _, cues in tokens_of(0) if not matched]
    parts = [kernel.UNMATCHED_SUM, kernel.LOWEST, kernel.HIGHEST]
    assert scores[0, parts] == pytest.approx([sum(lost), min(0, *lost), max(0, *lost)], abs=1e-5)


def test_networks_are_averaged(kernel, pairs):
    tables, layers = map(np.array, zip(network(0), network(1), strict=True))
    logits = [[network_logit(pair, *network(seed)) for pair in ROWS] for seed in (0, 1)]
    scores = kernel.network_scores(pairs, ROWS, tables, layers)
    assert scores == pytest.approx(np.mean(logits, axis=0), abs=1e-4)


@pytest.mark.parametrize("pair", ROWS)
def test_a_step_follows_the_gradient(kernel, pairs, pair):
    before, after = network(2), network(2)
    kernel.train_network(pairs, ROWS[[pair]], LABELS, *after, 1, 1, 0, 0)

    def likelihood(arrays):
        return -np.logaddexp(0, (1 - 2 * LABELS[pair]) * network_logit(pair, *arrays))

    for part in (0, 1):
        direction = np.random.default_rng(3).normal(size=before[part].shape)
        direction[0] *= part  # row 0 of the table is never trained
        up, down = ([array.astype(float) for array in before] for _ in "ud")
        up[part] += 1e-7 * direction
        down[part] -= 1e-7 * direction
        slope = (likelihood(up) - likelihood(down)) / 2e-7
        assert np.sum((after[part] - before[part]) * direction) == pytest.approx(slope, abs=1e-3)


def test_dropped_cues_do_not_learn(kernel, pairs):
    changed = []
    for dropout in (0, 0.5):
        table, layer = network(2)
        kernel.train_network(pairs, ROWS[2:], LABELS, table, layer, 1, 1, dropout, 0)
        changed.append((table != network(2)[0]).any(axis=1).sum())
        assert not table[0].any()
    assert 0.4 < changed[1] / changed[0] < 0.65
