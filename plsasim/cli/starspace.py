"""The commands that put texts and labels in one space, and look things up in it."""

import time
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option, Typer

import plsasim as ps
from plsasim.cli.models import load_vector_model, text_analyzer
from plsasim.cli.options import (
    FileOptions,
    Files,
    ModelOutput,
    SavedModel,
    TableOutput,
    WordOptions,
    with_option_groups,
)
from plsasim.cli.output_kinds import RESULTS, Saved
from plsasim.cli.outputs import write_results, writes
from plsasim.cli.printing import remark

app = Typer(help="Embed texts near their labels or their matches (StarSpace).")

Top = Annotated[int, Option("--top", "-n", min=1, help="How many to give for each document.")]


@dataclass
class SpaceOptions:
    mode: Annotated[
        str, Option(help="labels, pairs, or for groups: item-item, rest-item or item-rest.")
    ] = "labels"
    dim: Annotated[int, Option(help="Numbers in a text's vector.")] = 100
    epochs: Annotated[int, Option(help="Passes over the examples.")] = 10
    learning_rate: Annotated[float, Option(help="At the start.")] = 0.02
    loss: Annotated[str, Option(help="softmax or hinge.")] = "softmax"
    scale: Annotated[float, Option(help="Turns cosines into logits.")] = 10.0
    margin: Annotated[float, Option(help="Of the hinge loss.")] = 0.2
    batch_size: Annotated[int, Option(help="Examples in one update.")] = 64
    dropout: Annotated[float, Option(help="The share of features left out of an update.")] = 0.5
    word_pairs: Annotated[bool, Option(help="Whether two words in a row are a feature.")] = True
    min_count: Annotated[int, Option(help="Leave out rarer features.")] = 1
    max_features: Annotated[int, Option(help="The most features of each kind.")] = 200_000


@app.command()
@writes(output=Saved("StarSpace"))
@with_option_groups
def train(
    files: Files,
    *,
    output: ModelOutput,
    target: Annotated[
        str, Option(help="The column with each text's label, matching text or group.")
    ] = "label",
    separator: Annotated[str, Option(help="Splits a cell into several labels.")] = "",
    training: SpaceOptions,
    subwords: Annotated[
        bool | None, Option(help="Use character n-grams.  [default: for short texts]")
    ] = None,
    words: WordOptions,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = 0,
    reading: FileOptions,
) -> None:
    """Train on a table of texts with their labels, matches or groups, and save the model."""
    from plsasim._base.labels import labelled
    from plsasim.topics.inputs.labels import find_column

    start = time.monotonic()
    model = ps.StarSpace(**vars(training), unit=words.unit, random_state=seed)
    model.set_params(subwords="auto" if subwords is None else subwords, n_threads=reading.threads)
    model.check_parameters()
    if separator and training.mode != "labels":
        raise ValueError("--separator splits labels, so it needs --mode labels")
    corpus = words.read(files, reading)
    try:
        y = find_column(corpus.columns, target)
    except ValueError as error:
        raise ValueError(f"{error}. Choose with --target, and --text-column for the text") from None
    if training.mode == "pairs":
        y = [cell if cell is None else str(cell) for cell in y]
    else:
        y = [_labels(cell, separator) for cell in y]
        rows = labelled(y, repr(target))
        corpus, y = corpus if len(rows) == len(y) else corpus[rows], _alike([y[i] for i in rows])
    model.fit(corpus, y).save(output)
    labels = f" and {len(model.classes_):,} labels" if training.mode == "labels" else ""
    remark(
        f"{len(model.features_):,} features{labels} in {time.monotonic() - start:.1f} s. "
        f"Saved to {output}."
    )


@app.command()
@writes(output=RESULTS)
@with_option_groups
def predict(
    model_file: SavedModel,
    files: Files,
    *,
    top: Top = 1,
    output: TableOutput = None,
    reading: FileOptions,
) -> None:
    """Give each document its nearest labels, as CSV with one row a document, in input order."""
    model = load_vector_model(model_file, ps.StarSpace, reading.threads)
    corpus = reading.read_rows(files, text_analyzer(model), keep_text=output is not None)
    found = model.predict_top(corpus, top)
    results: dict[str, Any] = {}
    for place in range(min(top, len(model.classes_))):
        suffix = f"_{place + 1}" if place else ""
        results[f"label{suffix}"] = [row[place][0] if row else None for row in found]
        results[f"cosine{suffix}"] = [round(row[place][1], 4) if row else None for row in found]
    write_results(output, corpus.columns, results, reading)
    if n_without := found.count([]):
        remark(f"{n_without:,} of the {len(found):,} documents got no label.")


@app.command()
@writes(output=RESULTS)
@with_option_groups
def rank(
    model_file: SavedModel,
    files: Files,
    *,
    candidates: Annotated[list[str], Option(metavar="FILE", help="The texts to choose from.")],
    candidate_column: Annotated[str | None, Option(help="The column with their text.")] = None,
    top: Top = 5,
    output: TableOutput = None,
    reading: FileOptions,
) -> None:
    """Find the nearest candidates for each document, as CSV with one row a match."""
    model = load_vector_model(model_file, ps.StarSpace, reading.threads)
    queries = reading.read_rows(files, text_analyzer(model), keep_text=True)
    column = [candidate_column] if candidate_column else None
    texts, _ = FileOptions(column, reading.encoding).read_texts(candidates)
    if not texts:
        raise ValueError(f"there are no texts in {', '.join(candidates)}")
    matches: list[tuple[Any, ...]] = []
    for query, row in enumerate(model.rank(queries, texts, top)):
        matches += [
            (query, place + 1, candidate, round(cosine, 4), texts[candidate])
            for place, (candidate, cosine) in enumerate(row)
        ] or [(query, None, None, None, None)]
    names = "document", "rank", "candidate", "cosine", "candidate_text"
    results = {name: [match[i] for match in matches] for i, name in enumerate(names)}
    write_results(output, queries.columns.select([match[0] for match in matches]), results, reading)


@app.command()
@writes(output=RESULTS)
@with_option_groups
def embed(
    model_file: SavedModel, files: Files, *, output: TableOutput = None, reading: FileOptions
) -> None:
    """Give each document its vector, as CSV with one row a document, in input order."""
    model = load_vector_model(model_file, ps.StarSpace, reading.threads)
    corpus = reading.read_rows(files, text_analyzer(model))
    results = dict(zip(model.get_feature_names_out(), model.embed(corpus).T, strict=True))
    write_results(output, corpus.columns, results, reading)


def _labels(cell: Any, separator: str) -> Any:
    if not isinstance(cell, str):
        return cell
    if not separator:
        return cell.strip()
    return [label.strip() for label in cell.split(separator) if label.strip()] or None


def _alike(cells: list[Any]) -> list[Any]:
    """The same cells, of one label or several, with one spelling for each label."""
    from plsasim._base.labels import spelled_alike

    found = [label for cell in cells for label in (cell if isinstance(cell, list) else [cell])]
    if not all(isinstance(label, str | int | float) for label in found):
        return cells  # for training to refuse
    labels = iter(spelled_alike(found))
    return [[next(labels) for _ in c] if isinstance(c, list) else next(labels) for c in cells]
