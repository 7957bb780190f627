import pytest

from plsasim.vectors import epochs, glove, word2vec
from plsasim.vectors.adagram import senses


@pytest.fixture
def taking_turns(monkeypatch):
    """Training on several threads, without the race: each call of a kernel has one piece."""

    def one_by_one(*arguments, **options):
        for pieces in epochs.run_epochs(*arguments, **options):
            for i in range(len(pieces.starts)):
                yield epochs.Pieces(*(column[i : i + 1] for column in pieces))

    for module in senses, glove, word2vec:
        monkeypatch.setattr(module, "run_epochs", one_by_one)
