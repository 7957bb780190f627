"""The command that gives new documents their topics."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from plsasim.cli.options import FileOptions, Files, ModelFile, with_option_groups
from plsasim.cli.printing import remark
from plsasim.cli.topics import check_output, load_model, read_for


@with_option_groups
def infer(
    model_file: ModelFile,
    files: Files,
    *,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .csv, .tsv, .jsonl, .json, .parquet or .xlsx file."),
    ] = None,
    reading: FileOptions,
) -> None:
    """Give each document its topics, as CSV with one row a document, in input order."""
    from plsasim.text.files.writing import check_table_path, write_table
    from plsasim.topics.tables import document_table, topic_table

    if output:
        check_table_path(output)
    check_output(output, [model_file, *files])
    model = load_model(model_file).set_params(n_threads=reading.threads)
    corpus = read_for(model, files, reading, keep_text=output is not None)
    table = document_table(model, corpus)
    summary = topic_table(model, table) if output and output.suffix.lower() == ".xlsx" else None
    write_table(output or sys.stdout, table, summary=summary)
    if output:
        remark(f"Wrote {len(corpus):,} rows to {output}.")
