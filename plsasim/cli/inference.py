"""The command that gives new documents their topics, a batch at a time."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import plsasim as ps
from plsasim.cli.models import load_topics, text_analyzer
from plsasim.cli.options import (
    EncoderName,
    FileOptions,
    Files,
    ModelFile,
    Scheduler,
    TableOutput,
    with_option_groups,
)
from plsasim.cli.output_kinds import RESULTS
from plsasim.cli.outputs import writes
from plsasim.cli.printing import remark, say_read

if TYPE_CHECKING:
    from plsasim import TopicModel
    from plsasim.analysis.tables import Scores
    from plsasim.io.formats import ReadOptions
    from plsasim.io.sources import Source

Row = dict[str, Any]

BATCH_BYTES = 4 << 20  # larger batches analyse each word fewer times
BATCH_SHARE = 0.005  # of the memory budget: the tables for junk take a hundred times its size
ROW_BYTES = 200
HELD_BYTES = 8 << 20  # of results that wait for the end of the input, before they go to disk


@writes(output=RESULTS)
@with_option_groups
def infer(
    model_file: ModelFile,
    files: Files,
    *,
    output: TableOutput = None,
    scheduler: Scheduler = None,
    encoder: EncoderName = None,
    reading: FileOptions,
) -> None:
    """Give each document its topics, as CSV with one row a document, in input order."""
    from plsasim._base.runtime.memory import resolve_memory
    from plsasim.io.sources import find_sources

    size = min(BATCH_BYTES, int(BATCH_SHARE * resolve_memory(reading.memory)))
    model = load_topics(model_file, encoder).set_params(n_threads=reading.threads)
    text_analyzer(model)
    options, sources = reading.options(), find_sources(files)
    with _workers(scheduler, model) as queue:
        _write(partial(_Scorer, model, size, queue), model, sources, options, output)


def _write(
    scorer_for: Callable[..., "_Scorer"],
    model: "TopicModel",
    sources: list["Source"],
    options: "ReadOptions",
    output: Path | None,
) -> None:
    from plsasim.analysis.tables import ScoredDocuments
    from plsasim.io.documents import Summary
    from plsasim.io.reading import read_rows
    from plsasim.io.text_column import column_names
    from plsasim.io.writing import write_parts

    if output:
        # A file's header, types and encoding depend on its last row too.
        scored = ScoredDocuments(model, HELD_BYTES)
        scorer_for(scored.add).run(sources, options, keep_text=True)
        say_read(options.summary)
        summary = scored.summary() if output.suffix.lower() == ".xlsx" else None
        write_parts(output, scored, summary=summary, types=options.summary.types)
        n_without = scored.totals.documents[-1]
        remark(f"Wrote {len(scored):,} rows to {output}; {n_without:,} have no topic.")
        return
    if any(source.is_pipe() for source in sources):
        scorer = scorer_for(_Printer(model, None).print)
        scorer.run(sources, replace(options, before_waiting=scorer.flush))
    else:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the second reading gives them
            rows = read_rows(sources, replace(options, summary=Summary()), trace=True)
            names = column_names(row for _, row in rows)
        scorer_for(_Printer(model, names).print).run(sources, options)
    say_read(options.summary)


@contextmanager
def _workers(scheduler: str | None, model: "TopicModel") -> Iterator[Any]:
    """A queue that scores batches of texts on a cluster, or None."""
    if not scheduler:
        yield None
        return
    from plsasim._base.partitions.cluster import WorkQueue, connect
    from plsasim.analysis.tables import score_documents

    with connect(scheduler) as client:
        yield WorkQueue(client, partial(score_documents, model))


class _Scorer:
    """Hands each batch's columns and scores to `use`, which is called at least once."""

    def __init__(
        self, model: "TopicModel", size: int, queue: Any, use: Callable[[list[Row], "Scores"], None]
    ) -> None:
        self._model, self._analyzer, self._size, self._use = model, model.analyzer_, size, use
        self._texts: list[str] = []
        self._rows: list[Row] = []
        self._filled, self._queue, self._sent = 0, queue, deque[list[Row]]()

    def run(self, sources: list["Source"], options: "ReadOptions", keep_text: bool = False) -> None:
        from plsasim._base.progress import progress
        from plsasim.io.reading import read_rows
        from plsasim.io.records import size_of

        overhead, n_read = ROW_BYTES + 4 * len(self._model.topic_ids_), 0
        with progress("Finding topics", show=keep_text or not sys.stdout.isatty()) as report:
            rows = read_rows(sources, options, keep_text=keep_text, trace=True)
            for n_read, (text, row) in enumerate(rows, 1):
                options.summary.add_text(text)
                self._texts.append(text)
                self._rows.append(row)
                self._filled += overhead + size_of(row) + (0 if keep_text else len(text))
                if self._filled >= self._size:
                    self._score()
                    report(n_read)
        if not n_read:
            self._score()
        self.flush()

    def flush(self) -> None:
        if self._texts:
            self._score()
        self._collect(all_of_them=True)

    def _collect(self, *, all_of_them: bool) -> None:
        for scores in self._queue.results(all_of_them=all_of_them) if self._queue else ():
            self._use(self._sent.popleft(), scores)

    def _score(self) -> None:
        from plsasim.analysis.tables import score_documents

        texts, rows, self._texts, self._rows, self._filled = self._texts, self._rows, [], [], 0
        if self._queue:
            self._sent.append(rows)
            self._queue.put(texts)
            self._collect(all_of_them=False)
            return
        corpus = ps.Corpus.from_texts(
            texts, analyzer=self._analyzer, n_threads=self._model.n_threads
        )
        self._analyzer = corpus.analyzer  # with what the first batch settled, if the model had not
        self._use(rows, score_documents(self._model, corpus))


class _Printer:
    """CSV on standard output, with the input's columns `names`, or else the first batch's."""

    def __init__(self, model: "TopicModel", names: list[str] | None) -> None:
        from plsasim.analysis.tables import DocumentRows

        self._layout, self._names = DocumentRows(model), names
        self._seen: set[str] | None = None

    def print(self, rows: list[Row], scores: "Scores") -> None:
        from plsasim.io.delimited import delimited_lines
        from plsasim.io.text_column import listed

        present = list(dict.fromkeys(chain.from_iterable(rows)))
        names = self._names = present if self._names is None else self._names
        is_first, seen = self._seen is None, self._seen or set(names)
        if late := [name for name in present if name not in seen]:
            warnings.warn(
                f"left out {listed(late)}, which the input first had after the header was "
                "printed: to keep every column of a pipe, use --output",
                stacklevel=1,
            )
        self._seen = seen.union(late)
        table = self._layout.table(
            {name: [row.get(name) for row in rows] for name in names}, scores
        )
        sys.stdout.writelines(delimited_lines([table], header=is_first))
        sys.stdout.flush()
