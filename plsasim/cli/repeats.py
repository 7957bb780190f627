"""Reading files for a topic model, less what it has already learnt from them.

A file is known by digests of its rows, not of its bytes, so its name, format, encoding and
compression do not matter, and one that has grown is known by how it begins.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from plsasim import Analyzer, Corpus, TopicModel
from plsasim._base.partitions.parts import Parts
from plsasim.cli.options import FileOptions, saved_file
from plsasim.cli.printing import remark, say_read
from plsasim.io.columns import Columns
from plsasim.io.documents import FILE_COLUMN, split_records
from plsasim.io.formats import ReadOptions
from plsasim.io.reading import documents_of, read_inputs
from plsasim.io.records import size_of
from plsasim.io.sources import Source, find_sources

Row = tuple[str, dict[str, Any]]  # a document, and its other columns

MOST_DIGESTS = 2**20  # two a file, of 8 bytes each; the oldest go first
OPENING_BYTES = 64
WAITING_BYTES = 4 << 20  # of rows in one part
N_NAMED = 3


class Ledger:
    """The files that a model has learnt from, and those that this command reads for it."""

    def __init__(self, model: TopicModel) -> None:
        self._model, self._trained = model, vars(model).get("_model_state")
        self._earlier = dict.fromkeys(self._trained.file_digests.tolist() if self._trained else ())
        self._present: dict[int, bool] = {}  # whether a later copy is a repeat
        self._skipped: dict[str, int] = {}

    def read(self, files: list[str], reading: FileOptions, analyzer: Analyzer) -> Corpus:
        """`FileOptions.read`, without the repeats."""
        if saved := saved_file(files):
            corpus = reading.read(files, analyzer)
            is_repeat = self.note_saved(Path(saved))
        else:
            corpus = reading.analyse(partial(self.documents, files, reading), analyzer)
            say_read(reading.summary, corpus)
            is_repeat = False
        if is_repeat or self._is_training_text(corpus):
            _say_skipped(len(corpus), files)
            return corpus[:0]
        return corpus

    def documents(self, files: list[str], reading: FileOptions, columns: Columns) -> Iterator[str]:
        """`read_documents`, without the repeats."""
        options = reading.options()
        return documents_of(self._rows(find_sources(files), options), options, columns)

    def _rows(self, sources: list[Source], options: ReadOptions) -> Generator[Row, None, None]:
        with closing(read_inputs(sources, options)) as inputs:
            for _, found in inputs:
                yield from self._unlearnt(found.name, split_records(found, options.summary))
        if self._skipped:
            _say_skipped(sum(self._skipped.values()), list(self._skipped))

    def note_saved(self, path: Path) -> bool:
        """Remember a saved corpus, and say whether the model has learnt it before."""
        content = sha256()
        with path.expanduser().open("rb") as file:
            while block := file.read(1 << 20):
                content.update(block)
        self._present[_short(content)] = True
        return _short(content) in self._earlier

    def record(self) -> None:
        """Put the digests in the model, once it is trained."""
        digests = [*(each for each in self._earlier if each not in self._present), *self._present]
        latest = np.array(digests[-MOST_DIGESTS:], np.uint64)
        self._model._model_state = replace(self._model._fitted, file_digests=latest)

    def _unlearnt(self, name: str, rows: Iterator[Row]) -> Iterator[Row]:
        head, start = [], b""
        while len(start) < OPENING_BYTES and (row := next(rows, None)):
            head.append(row)
            start += _content(row)
        opening = _short(sha256(b"\n" + start[:OPENING_BYTES]))
        is_short = len(start) < OPENING_BYTES
        may_repeat = bool(start) if is_short else self._knows(opening)
        content, n_rows, n_learnt = sha256(), 0, 0

        def digested() -> Iterator[Row]:
            nonlocal n_rows, n_learnt
            for row in chain(head, rows):
                content.update(_content(row))
                n_rows += 1
                if may_repeat and self._knows(_short(content)):
                    n_learnt = n_rows
                yield row

        if may_repeat:  # how much of it is a repeat shows only at its end, and it may be a pipe
            waiting = Parts(_batches(digested()), WAITING_BYTES)
            yield from islice(chain.from_iterable(waiting), n_learnt, None)
        else:
            yield from digested()
        if n_learnt:
            self._skipped[name] = n_learnt
        if not is_short:
            self._present[opening] = True
        if start:  # in one collection, two files of a single document are two documents
            self._present[_short(content)] = n_rows > 1

    def _knows(self, digest: int) -> bool:
        return digest in self._earlier or self._present.get(digest, False)

    def _is_training_text(self, corpus: Corpus) -> bool:
        """A model from Python or from an older release has no digests, but its counts can tell."""
        if not (self._trained and 0 < len(corpus) == self._trained.n_documents):
            return False
        counts = np.asarray(
            self._model._applier().count(corpus).counts.sum(axis=0, dtype=float)
        ).ravel()
        learnt = self._trained.curation.all_topics.term_counts
        return bool(counts.any() and np.allclose(counts, learnt))


def _content(row: Row) -> bytes:
    """Without white space, so that a file is the same whole as it is line by line."""
    text, columns = row
    values = [
        str(value) for name, value in columns.items() if name != FILE_COLUMN and value is not None
    ]
    return "".join([text, *values]).encode(errors="surrogatepass").translate(None, b" \t\r\n")


def _short(content: Any) -> int:
    return int.from_bytes(content.digest()[:8], "little")


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        if (size := size + 300 + len(row[0]) + size_of(row[1])) >= WAITING_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _say_skipped(n_documents: int, names: list[str]) -> None:
    others = f" and {len(names) - N_NAMED:,} more files" * (len(names) > N_NAMED)
    remark(
        f"Skipped {n_documents:,} documents that are already counted, "
        f"in {', '.join(names[:N_NAMED])}{others}."
    )
