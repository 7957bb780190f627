"""The vector files of word2vec, GloVe and fastText."""

from plsasim.vectors.formats.reading import one_file, read_vectors
from plsasim.vectors.formats.writing import write_vectors

__all__ = ["one_file", "read_vectors", "write_vectors"]
