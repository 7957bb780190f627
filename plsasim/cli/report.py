"""The command that writes the HTML report."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import plsasim as ps
from plsasim.cli.models import load_topics, read_for
from plsasim.cli.options import FileOptions, ModelFile, NoExcerpts, with_option_groups
from plsasim.cli.output_kinds import REPORT
from plsasim.cli.outputs import writes
from plsasim.cli.printing import remark


@writes(output=REPORT)
@with_option_groups
def report(
    model_file: ModelFile,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Documents, for coherence, excerpts and columns."),
    ] = None,
    *,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    title: Annotated[str | None, Option(help="The report's heading.")] = None,
    no_excerpts: NoExcerpts = False,
    reading: FileOptions,
) -> None:
    """Write a model's topics as one HTML page that works offline."""
    model = load_topics(model_file).set_params(n_threads=reading.threads)
    corpus = read_for(model, files, reading) if files else None
    ps.write_report(model, corpus, output, title=title, excerpts=not no_excerpts)
    hint = "" if files else " Name the documents too, for coherence, excerpts and columns."
    remark(f"Wrote {output}.{hint}")
