"""Reading files so that each counts once, in one command and over the life of a topic model.

A file is known by digests of its rows, not of its bytes, so its name, format, encoding and
compression do not matter, and one that has grown is known by how it begins.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from plsasim._base.partitions.parts import Parts
from plsasim._base.partitions.scratch import Spool
from plsasim.cli.printing import remark, say_read
from plsasim.cli.saved_inputs import saved_file
from plsasim.io.columns import Columns
from plsasim.io.documents import FILE_COLUMN, split_records
from plsasim.io.formats import ReadOptions
from plsasim.io.reading import documents_of, read_inputs
from plsasim.io.records import size_of
from plsasim.io.sources import Source, find_sources

if TYPE_CHECKING:
    from plsasim import Analyzer, Corpus, TopicModel
    from plsasim.cli.options import FileOptions

Row = tuple[str, dict[str, Any]]  # a document, and its other columns

MOST_DIGESTS = 2**20  # two a file and one a command, of 8 bytes each; the oldest go first
OPENING_BYTES = 64
WAITING_BYTES = 4 << 20  # of rows in one part
N_SAMPLED = 1000  # tokens
N_NAMED = 3


class Ledger:
    """The files that a command reads, and those that its model has learnt from."""

    def __init__(self, model: "TopicModel | None" = None) -> None:
        self._model: Any = model
        self._trained = vars(model).get("_model_state") if model is not None else None
        self._earlier = dict.fromkeys(self._trained.file_digests.tolist() if self._trained else ())
        self._present: dict[int, bool] = {}  # whether a later copy is a repeat
        self._skipped: dict[str, int] = {}
        self._files: list[tuple[int, int, int]] = []  # as `Corpus.files`
        # The digest after each row, and by the second of them, where a file's lie among these.
        self._trail = Spool(WAITING_BYTES)
        self._spans: dict[bytes, list[tuple[int, int]]] = {}

    def read(
        self, files: list[str], reading: "FileOptions", analyzer: "Analyzer | None", **where: bool
    ) -> "Corpus":
        """Analyse the files, or open a saved corpus, without the repeats."""
        if saved_file(files):
            corpus = self._unlearnt_part(reading.read_rows(files, analyzer), files)
        else:
            corpus = reading.analyse(partial(self.documents, files, reading), analyzer, **where)
            corpus = replace(corpus, files=np.array(self._files, np.uint64).reshape(-1, 3))
            say_read(reading.summary, corpus)
        if self._model is None or not len(corpus):
            return corpus
        self._present[whole := _corpus_digest(corpus)] = True
        if whole in self._earlier or self._is_training_text(corpus):
            _say_skipped(len(corpus), files)
            return corpus[:0]
        return corpus

    def documents(
        self, files: list[str], reading: "FileOptions", columns: Columns
    ) -> Iterator[str]:
        """`read_documents`, without the repeats."""
        options = reading.options()
        return documents_of(self._rows(find_sources(files), options), options, columns)

    def _rows(self, sources: list[Source], options: ReadOptions) -> Generator[Row, None, None]:
        with closing(read_inputs(sources, options)) as inputs:
            for _, found in inputs:
                yield from self._unlearnt(found.name, split_records(found, options.summary))
        if self._skipped:
            _say_skipped(sum(self._skipped.values()), list(self._skipped))

    def _unlearnt_part(self, saved: "Corpus", names: list[str]) -> "Corpus":
        is_new = [content not in self._earlier for content in saved.files[:, 1].tolist()]
        self._present |= dict.fromkeys(saved.files[:, :2].ravel().tolist(), True)
        if all(is_new):
            return saved
        new = saved[np.repeat(is_new, saved.files[:, 2].astype(np.intp))]
        _say_skipped(len(saved) - len(new), names)
        return new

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
        content, n_rows, n_learnt, first = sha256(), 0, 0, self._trail.size

        def digested() -> Iterator[Row]:
            nonlocal n_rows, n_learnt
            for row in chain(head, rows):
                content.update(_content(row))
                self._trail.append(content.digest()[:8])
                n_rows += 1
                if may_repeat and self._knows(_short(content)):
                    n_learnt = n_rows
                yield row

        if may_repeat:  # how much of it is a repeat shows only at its end, and it may be a pipe
            waiting = Parts(_batches(digested()), WAITING_BYTES)
            n_learnt = n_rows if self._opens_another(first) else n_learnt
            yield from islice(chain.from_iterable(waiting), n_learnt, None)
        else:
            yield from digested()
        if n_learnt:
            self._skipped[name] = n_learnt
        if not is_short:
            self._present[opening] = True
        if start:  # in one collection, two files of a single document are two documents
            self._present[_short(content)] = n_rows > 1
        if n_rows > max(n_learnt, 1):
            self._spans.setdefault(self._before(first + 16), []).append((first, self._trail.size))
        self._files.append((opening, _short(content), n_rows - n_learnt))

    def _opens_another(self, first: int) -> bool:
        """Whether the file just read is how a longer one of this command begins."""
        size, whole = self._trail.size - first, self._before(self._trail.size)
        spans = self._spans.get(self._before(first + 16), []) if size >= 16 else []
        return any(at + size <= end and self._before(at + size) == whole for at, end in spans)

    def _before(self, place: int) -> bytes:
        return bytes(self._trail.view(place - 8, place))

    def _knows(self, digest: int) -> bool:
        return digest in self._earlier or self._present.get(digest, False)

    def _is_training_text(self, corpus: "Corpus") -> bool:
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


def _corpus_digest(corpus: "Corpus") -> int:
    """The same for a file and for a corpus that Python made of it, which lists no files."""
    content = sha256(corpus.offsets.astype("<i8").data)
    sample = corpus.tokens[:: 1 + len(corpus.tokens) // N_SAMPLED].tolist()
    content.update(_content(("".join(corpus.lexicon.forms[token] for token in sample), {})))
    for _, table in islice(corpus.columns.parts(), 1):
        content.update(_content(("", table)))
    return _short(content)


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
