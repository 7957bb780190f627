"""The command that writes the HTML report."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import plsasim as ps
from plsasim.cli.models import load_topics, read_for
from plsasim.cli.options import EncoderName, FileOptions, ModelFile, with_option_groups
from plsasim.cli.output_kinds import REPORT
from plsasim.cli.outputs import writes
from plsasim.cli.printing import remark

if TYPE_CHECKING:
    from plsasim import Corpus, TopicModel


@dataclass
class ReportOptions:
    no_excerpts: Annotated[
        bool, Option("--no-excerpts", help="Keep document text and ids out of the report.")
    ] = False
    column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Put this column in the report too, even if it identifies people."
        ),
    ] = None

    def check(self, corpus: "Corpus") -> None:
        """Refuse a mistyped column before a long fit."""
        from plsasim.report.columns import named_columns

        named_columns(corpus.columns, self.column, len(corpus))

    def write(
        self, model: "TopicModel", corpus: "Corpus | None", path: Path, title: str | None = None
    ) -> None:
        """Write the report, and say which columns it has."""
        excerpts, columns = not self.no_excerpts, self.column or None
        choice = ps.write_report(
            model, corpus, path, title=title, excerpts=excerpts, columns=columns
        )
        shown, personal, unused = (", ".join(" ".join(n.split()) for n in part) for part in choice)
        sentences = [
            f"Wrote {path}.",
            any(choice) and f"Columns in it: {shown or 'none'}.",
            unused and f"Not used: {unused}.",
            personal and f"Left out, as they may identify people: {personal} (--column adds one).",
            corpus is None and "Name the documents too, for coherence, excerpts and columns.",
        ]
        remark(" ".join(sentence for sentence in sentences if sentence))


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
    encoder: EncoderName = None,
    showing: ReportOptions,
    reading: FileOptions,
) -> None:
    """Write a model's topics as one HTML page that works offline."""
    model = load_topics(model_file, encoder).set_params(n_threads=reading.threads)
    corpus = read_for(model, files, reading) if files else None
    showing.write(model, corpus, output, title)
