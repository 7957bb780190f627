import numpy as np
import pytest

import plsasim as ps

THEMES = [
    ["interest rate", "central bank", "loan", "deposit", "inflation", "bank", "credit", "rate"],
    ["football match", "head coach", "goal", "striker", "stadium", "league", "referee", "match"],
    ["space station", "rocket", "orbit", "astronaut", "satellite", "planet", "comet", "moon"],
]


def themed_texts(n, seed):
    rng = np.random.default_rng(seed)
    return [" ".join(f"The {t} is here." for t in rng.choice(THEMES[i % 3], 14)) for i in range(n)]


@pytest.fixture(scope="session")
def corpus():
    return ps.Corpus.from_texts(themed_texts(90, 0), "en")


@pytest.fixture(scope="session")
def held_out():
    return themed_texts(30, 1)


@pytest.fixture(scope="session")
def model(corpus):
    return ps.TopicModel(3, n_threads=1).fit(corpus)
