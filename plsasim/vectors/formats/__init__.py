"""The vector files of word2vec, GloVe and fastText."""

from plsasim.vectors.formats.reading import is_saved, read_vectors
from plsasim.vectors.formats.writing import write_vectors

__all__ = ["is_saved", "read_vectors", "write_vectors"]
