"""From a corpus's vocabulary to one vector a word."""

import numpy as np
from numpy.typing import NDArray

from plsasim.vectors.glove import train_glove
from plsasim.vectors.settings import VectorSettings
from plsasim.vectors.subwords import Subwords
from plsasim.vectors.vocabulary import Vocabulary
from plsasim.vectors.word2vec import train_word2vec


def train(
    vocabulary: Vocabulary, settings: VectorSettings
) -> tuple[NDArray[np.float32], Subwords | None]:
    """The vectors (words x dim), and for "fasttext" the n-grams that serve unseen words."""
    if settings.method == "glove":
        return train_glove(vocabulary, settings), None
    return train_word2vec(vocabulary, settings)
