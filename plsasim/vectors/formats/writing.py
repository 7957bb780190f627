"""Writing word2vec and GloVe files."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_choice, check_flag
from plsasim._base.progress import progress
from plsasim._base.storage.atomic import PathLike, replacing
from plsasim._kernels.vector_files import write_lines, write_records

BATCH_FLOATS = 1 << 16
# What ends a word for word2vec, GloVe, fastText or gensim.
_SEPARATOR = re.compile(r"[ \t\n\r\v\f\0]")
_COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 1, file, mtime=0),  # floats gain little from more
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb", preset=1),  # noqa: SIM115
}


def write_vectors(
    path: PathLike,
    words: Sequence[str],
    vectors: NDArray[np.float32],
    format: str = "word2vec",
    binary: bool | None = None,
    space: str = "_",
) -> None:
    check_choice("format", format, ("word2vec", "glove"))
    name = Path(Path(path).name.lower())
    if binary is None:
        binary = (Path(name.stem) if name.suffix in _COMPRESSORS else name).suffix == ".bin"
    if check_flag("binary", binary) and format == "glove":
        raise ValueError("GloVe files are text: for a binary file, use the format 'word2vec'")
    keys = _keys(words, space)
    vectors = np.ascontiguousarray(vectors, np.float32)
    size = max(BATCH_FLOATS // vectors.shape[1], 1)
    with (
        replacing(path) as temporary,
        temporary.open("wb") as raw,
        _COMPRESSORS.get(name.suffix, nullcontext)(raw) as file,
        progress("Writing vectors", len(keys)) as report,
    ):
        if format == "word2vec":
            file.write(b"%d %d\n" % vectors.shape)
        for start in range(0, len(keys), size):
            batch, rows = keys[start : start + size], vectors[start : start + size]
            file.write(write_records(batch, rows) if binary else write_lines(batch, _as_json(rows)))
            report(start)


def _as_json(rows: NDArray[np.float32]) -> bytes:
    import pyarrow as pa  # prints the shortest digits that give each float32 back
    from pyarrow.compute import binary_join

    numbers = pa.array(rows.ravel()).cast(pa.string())
    starts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    lines = binary_join(pa.ListArray.from_arrays(starts, numbers), ",")
    return f"[[{'],['.join(lines.to_pylist())}]]".encode()


def _keys(words: Sequence[str], space: str) -> list[bytes]:
    """The words with `space` for white space, which none of the formats can hold."""
    if not isinstance(space, str) or _SEPARATOR.search(space):
        raise ValueError(f"space must be a string without white space, such as '_', not {space!r}")
    if _SEPARATOR.search("".join(words)):
        owners: dict[str, str] = {}
        for word in words:
            key = space.join(_SEPARATOR.split(word))
            if owners.setdefault(key, word) != word:
                raise ValueError(
                    f"{owners[key]!r} and {word!r} would both be written as {key!r}: choose "
                    "another stand-in for white space with space= (--space), or use save"
                )
        words = list(owners)
    try:
        return list(map(str.encode, words))
    except UnicodeEncodeError as error:
        raise ValueError(
            f"the word {error.object!r} cannot be written as UTF-8: use save"
        ) from None
