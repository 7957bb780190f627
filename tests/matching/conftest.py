import pytest

import plsasim as ps
from tests.matching.questions import labelled_pairs


@pytest.fixture(scope="session")
def paraphraser():
    return ps.ParaphraseModel(n_threads=1).fit(*labelled_pairs(1000))
