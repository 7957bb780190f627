import numpy as np

import plsasim as ps
from plsasim.topics.consensus import merged_topics
from plsasim.topics.inference import normalized
from tests.samples import planted


def test_copies_of_a_topic_merge_by_their_sizes():
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(300, 0.05), 4)
    copies = [normalized(topics * rng.uniform(0.5, 1.5, topics.shape)) for _ in range(3)]
    sizes, orders = rng.dirichlet([5] * 4, 3), [rng.permutation(4) for _ in copies]
    expected = sum(copy * own[:, None] for copy, own in zip(copies, sizes, strict=True))
    phis = [copy[order].T.astype(np.float32) for copy, order in zip(copies, orders, strict=True)]
    merged = merged_topics(phis, np.take_along_axis(sizes, np.array(orders), 1), 4)
    np.testing.assert_allclose(merged[(topics @ merged.T).argmax(axis=1)], expected, atol=1e-6)


def test_identical_topics_still_give_the_number_wanted():
    merged = merged_topics([np.full((4, 6), 0.25, np.float32)], [np.full(6, 1 / 6)], 3)
    np.testing.assert_allclose(normalized(merged), np.full((3, 4), 0.25))
    assert merged.all()


def test_trials_count_towards_max_iter_and_topics_stay_sorted():
    model = ps.TopicModel(5, max_iter=200, tol=1e-15).fit(planted()[1])
    assert model.history_[0][0] == 70
    assert model.history_[-1][0] == model.n_iter_ <= 200
    assert (np.diff(model.topic_sizes_) <= 0).all()
    assert ps.TopicModel(5, max_iter=200, tol=0).fit(planted()[1]).n_iter_ == 200
