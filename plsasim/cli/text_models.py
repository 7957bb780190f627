"""What the commands for vectors, intents and paraphrases share."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

import plsasim as ps
from plsasim.cli.options import FileOptions, word_list
from plsasim.cli.printing import remark
from plsasim.cli.topics import check_output

if TYPE_CHECKING:
    from plsasim import Corpus
    from plsasim.vectors.text_estimator import TextEstimator

T = TypeVar("T")
M = TypeVar("M", bound="TextEstimator")

SavedModel = Annotated[Path, Argument(metavar="MODEL", help="What `train` saved.")]
ModelOutput = Annotated[Path, Option("--output", "-o", help="Save the model here.")]
TableOutput = Annotated[
    Path | None, Option("--output", "-o", help="A table: .csv, .tsv, .json(l), .parquet or .xlsx.")
]


@dataclass
class WordOptions:
    unit: Annotated[str, Option(help="words, lemmas, or terms (content lemmas).")] = "words"
    language: Annotated[str, Option(help="auto, en, ru, or another code or name.")] = "auto"
    stop_words: Annotated[str, Option(help="Words to drop: a list with commas, or a file.")] = ""
    mail: Annotated[bool, Option("--mail", help="Remove quoted replies and signatures.")] = False

    def read(self, files: list[str], reading: FileOptions) -> "Corpus":
        from plsasim.vectors.texts import without_tagging

        analyzer = ps.Analyzer(self.language, word_list(self.stop_words), mail=self.mail)
        corpus = reading.read(
            files, without_tagging(analyzer) if self.unit == "words" else analyzer
        )
        remark(f"Read {len(corpus):,} documents, {len(corpus.tokens):,} tokens.")
        return corpus


def load_as(path: Path, kind: type[T]) -> T:
    loaded = ps.load(path)
    if not isinstance(loaded, kind):
        raise ValueError(
            f"{path} holds a model of type {type(loaded).__name__}, not {kind.__name__}"
        )
    return loaded


def load_model(path: Path, kind: type[M], n_threads: int | None = None) -> M:
    model = load_as(path, kind)
    model._check_fitted("analyzer_")
    model.n_threads = n_threads
    return model


def read_for(
    model: "TextEstimator", files: list[str], reading: FileOptions, *, keep_text: bool = False
) -> "Corpus":
    if model.analyzer_.given:
        raise ValueError(
            "this model was trained on tokens prepared outside plsasim, "
            "so prepare new text alike and use the model from Python"
        )
    return reading.read(files, model.analyzer_, keep_text=keep_text)


def check_table(output: Path | None, inputs: Iterable[str | Path]) -> None:
    from plsasim.text.files.writing import check_table_path

    if output:
        check_table_path(output)
    check_output(output, inputs)


def write_results(output: Path | None, columns: Mapping[str, Any], results: dict[str, Any]) -> None:
    from plsasim.text.files.writing import with_results, write_table

    write_table(output or sys.stdout, with_results(columns, results))
