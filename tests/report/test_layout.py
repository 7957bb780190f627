import numpy as np
import pytest
from scipy.spatial.distance import pdist

from plsasim.report.layout import HEIGHT, MOST_CIRCLES, WIDTH, place_topics


@pytest.mark.parametrize("identical", [False, True])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 20, 100, MOST_CIRCLES + 1])
def test_circles_are_apart_and_in_the_frame(n, identical):
    rng = np.random.default_rng(n)
    components = np.full((n, 50), 1 / 50) if identical else rng.dirichlet([0.1] * 50, n)
    places = place_topics(components, rng.dirichlet([1] * n))
    assert len(places) == min(n, MOST_CIRCLES)
    x, y, radii = np.array([place[:3] for place in places.values()]).T
    assert ((radii <= x) & (x <= WIDTH - radii) & (radii <= y) & (y <= HEIGHT - radii)).all()
    first, second = np.triu_indices(len(places), 1)
    assert (pdist(np.c_[x, y]) >= radii[first] + radii[second]).all()


def test_similar_topics_are_neighbours():
    blocks = np.kron(np.eye(4), np.ones((6, 10))) * np.random.default_rng(0).random((24, 40))
    places = place_topics(blocks / blocks.sum(axis=1, keepdims=True), np.full(24, 1 / 24))
    distances = pdist([places[row][:2] for row in range(24)])
    related = pdist(np.arange(24)[:, None] // 6) == 0
    assert distances[related].mean() < distances[~related].mean() / 2
    assert all(other // 6 == row // 6 for row in places for other in places[row].similar)
