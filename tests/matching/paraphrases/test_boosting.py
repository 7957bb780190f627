import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from plsasim._kernels.boosting import BINS, best_splits
from plsasim.matching.paraphrases.boosting import Trees, boost


@given(st.integers(0, 2**32), st.integers(0, 150), st.integers(1, 6))
def test_trees_add_up_their_leaves(seed, n, depth):
    random = np.random.default_rng(seed)
    features = random.integers(4, size=(n, 5)).astype(np.float32)
    columns = random.integers(5, size=(7, depth), dtype=np.int32)
    cuts = random.integers(4, size=columns.shape).astype(np.float32)
    values = random.random((7, 2**depth), np.float32)
    leaves = (features[:, columns] > cuts) @ 2 ** np.arange(depth)[::-1]
    wanted = values[np.arange(7), leaves].sum(axis=1)
    assert Trees(columns, cuts, values, 5)(features) == pytest.approx(wanted, abs=1e-5)


def test_gains_match_their_definition():
    random = np.random.default_rng(0)
    bins = random.integers(BINS, size=(3, 200), dtype=np.uint8)
    leaves, slopes = random.integers(4, size=200, dtype=np.uint8), random.random((200, 2), "f4")
    gains = best_splits(bins, np.int64([2, 0]), leaves, slopes, 4, 1.5)
    for row, column in enumerate([2, 0]):
        for cut in range(BINS):
            halves = 2 * leaves + (bins[column] > cut)
            sums = [slopes[halves == half].sum(axis=0) for half in range(8)]
            assert gains[row, cut] == pytest.approx(sum(g * g / (h + 1.5) for g, h in sums), 1e-4)


def test_boosting_learns_as_well_as_scikit_learns_on_any_threads():
    random = np.random.default_rng(0)
    features = random.normal(size=(6000, 6)).astype(np.float32)
    signal = 2 * np.sign(features[:, 0] * features[:, 1]) + features[:, 2]
    labels = (signal + random.logistic(size=6000) > 0).astype(np.float32)
    train = features[:4000], labels[:4000], np.zeros(4000), np.arange(4000) % 3
    (trees, held_out), (again, _) = (boost(*train, np.random.default_rng(1), n) for n in (1, 3))
    assert np.array_equal(trees(features), again(features))
    loss = log_loss(labels[4000:], 1 / (1 + np.exp(-trees(features[4000:]))))
    with threadpool_limits(1):
        peer = HistGradientBoostingClassifier(max_iter=40, max_depth=4).fit(*train[:2])
        assert loss < log_loss(labels[4000:], peer.predict_proba(features[4000:])) + 0.02
    assert log_loss(labels[:4000], 1 / (1 + np.exp(-held_out))) == pytest.approx(loss, abs=0.04)
