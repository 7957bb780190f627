"""word2vec, GloVe and fastText files. An input's last byte chooses how the rest is read."""

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path

import atheris
import numpy as np

from fuzz.harness import fuzz, tally

with atheris.instrument_imports(include=["plsasim.vectors.formats"]):
    import plsasim.vectors.formats

import plsasim as ps
from plsasim._kernels.vector_files import read_lines
from plsasim.io import blocks
from tests.vectors.formats.test_fasttext import model_bytes

FILE = Path(sys.argv[1], "vectors")


def check(data: bytes) -> None:
    content, choice = data[:-1], sum(data[-1:])
    compare_numbers(content, dim=1 + choice % 4)
    blocks.BLOCK_BYTES = (4096, 61)[choice & 1]
    FILE.write_bytes(content)
    try:
        vectors = ps.WordVectors.read(
            FILE,
            (None, None, "word2vec", "glove")[choice >> 1 & 3],
            limit=(None, 2)[choice >> 3 & 1],
            errors=("strict", "replace")[choice >> 4 & 1],
        )
    except ValueError as error:
        assert str(FILE) in str(error)
        return
    tally["accepted"] += 1
    assert len(set(vectors.words_)) == len(vectors.vectors_) > 0
    assert np.isfinite(vectors.vectors_).all()
    assert len(vectors.most_similar(vectors.vectors_[0], 2)) == min(len(vectors), 2)
    if vectors.subwords_ is not None:
        assert np.isfinite(vectors["unseen"]).all()


def compare_numbers(content: bytes, dim: int) -> None:
    """Whatever the kernel takes, Python reads alike."""
    rows, words = np.empty((4, dim), np.float32), []
    read_lines(content, 0, rows, words)
    for line, row in zip(content.split(b"\n")[: len(words)], rows, strict=False):
        expected = np.array(list(map(float, line.split()[-dim:])), np.float32)
        assert (row.view(np.int32) == expected.view(np.int32)).all()


def seeds() -> Iterator[bytes]:
    rows = [[0.5, -1e-8], [3e38, 12.25], [0, 1e-45]]
    vectors = ps.WordVectors.from_arrays(["bank", "ёж", "11"], rows)
    contents = [model_bytes(), model_bytes()[8:], b"\xef\xbb\xbfapollo 11 1.5 +.5E3\r\n\n a 1 nan"]
    for format, binary in (("word2vec", True), ("word2vec", False), ("glove", False)):
        vectors.export(FILE, format, binary=binary)
        contents.append(FILE.read_bytes())
    for content in [*contents, gzip.compress(contents[-1], mtime=0)]:
        yield from (content + bytes([choice]) for choice in (0, 1, 25))


if __name__ == "__main__":
    fuzz(check, seeds(), "-max_len=1024")
