"""The commands that tell whether two texts mean the same."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

import plsasim as ps
from plsasim.cli.models import load_as
from plsasim.cli.options import (
    AsJson,
    FileOptions,
    Files,
    ModelOutput,
    TableOutput,
    with_option_groups,
)
from plsasim.cli.output_kinds import RESULTS, Saved
from plsasim.cli.outputs import write_results, writes
from plsasim.cli.printing import print_json, print_scores, remark, say_read
from plsasim.io.seed_files import read_seeds

if TYPE_CHECKING:
    from plsasim import ParaphraseModel
    from plsasim.matching.paraphrases.files import PairTable

app = Typer(no_args_is_help=True, help="Tell whether two texts mean the same, and find duplicates.")

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="What `paraphrase train` saved.")]
OptionalModel = Annotated[
    Path | None, Option("--model", "-m", help="What `train` saved.  [default: go by similarity]")
]
LabelColumn = Annotated[
    str | None, Option(help="The column with the label.  [default: label, is_duplicate...]")
]
Precision = Annotated[
    float | None, Option(min=0, max=1, help="Choose the threshold for this precision, such as 0.9.")
]
Threshold = Annotated[
    float | None, Option(min=0, max=1, help="The lowest score to accept.  [default: the model's]")
]


@app.command()
@writes(output=Saved("ParaphraseModel"))
@with_option_groups
def train(
    files: Files,
    *,
    output: ModelOutput,
    label_column: LabelColumn = None,
    positive: Annotated[str | None, Option(help="The label that means the same.")] = None,
    method: Annotated[str, Option(help="stack, word2vec, fasttext or tematicvec.")] = "stack",
    seeds: Annotated[Path | None, Option(help="For tematicvec, a file or folder of lists.")] = None,
    precision: Precision = None,
    vectors: Annotated[Path | None, Option(help="A file of pretrained word vectors.")] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    reading: FileOptions,
) -> None:
    """Learn from a table with two texts and a label in each row, and save the model."""
    from plsasim._base.labels import as_classes
    from plsasim.matching.paraphrases.files import plain_label

    start = time.monotonic()
    model = ps.ParaphraseModel(
        method,
        precision=precision,
        vectors=ps.WordVectors.read(vectors) if vectors else None,
        seeds=read_seeds(seeds) if seeds else None,
        n_threads=reading.threads,
        random_state=seed,
    )
    model.check_parameters()
    pairs, labels, _ = _read_pairs(files, reading, labelled=True, label_column=label_column)
    if positive is not None:
        (model.positive,) = as_classes([plain_label(positive)], list(set(labels)))
    model.fit(pairs, labels).save(output)
    scores = model.held_out_scores_
    remark(
        f"Learned from {len(pairs):,} pairs in {time.monotonic() - start:.1f} s, taking the label "
        f"{model.positive_!r} to mean the same. Saved to {output}.\n"
        f"Held out, at the threshold {model.threshold_:.3f}: accuracy {scores.accuracy:.3f}, "
        f"precision {scores.precision:.3f}, recall {scores.recall:.3f}."
    )


@app.command()
@with_option_groups
def evaluate(
    model_file: ModelFile,
    files: Files,
    *,
    label_column: LabelColumn = None,
    precision: Precision = None,
    threshold: Threshold = None,
    as_json: AsJson = False,
    reading: FileOptions,
) -> None:
    """Score a model on labelled pairs: accuracy, precision, recall, F1 and AUC."""
    from plsasim._base.labels import as_classes
    from plsasim.matching.paraphrases.files import plain_label

    model = _load(model_file, reading, threshold, precision)
    pairs, labels, _ = _read_pairs(files, reading, labelled=True, label_column=label_column)
    own = {plain_label(label): label for label in getattr(model, "classes_", ())}
    labels = as_classes(labels, list(own))
    if own and (strays := [label for label in labels if label not in own]):
        known = model.classes_.tolist()
        raise ValueError(f"a pair has the label {strays[0]!r}, but the model's labels are {known}")
    scores = model.evaluate(pairs, [own.get(label, label) for label in labels])
    result = {"pairs": len(pairs), "threshold": model.threshold_, **scores._asdict()}
    if as_json:
        print_json(result)
    else:
        print_scores(result)


@app.command()
@writes(output=RESULTS)
@with_option_groups
def predict(
    model_file: ModelFile,
    files: Files,
    *,
    output: TableOutput = None,
    precision: Precision = None,
    threshold: Threshold = None,
    reading: FileOptions,
) -> None:
    """Add to each pair the probability that it means the same, and 1 or 0 for the decision."""
    model = _load(model_file, reading, threshold, precision)
    table = _read_pairs(files, reading, labelled=False)
    chances = model.predict_proba(table.pairs)[:, model.classes_.tolist().index(model.positive_)]
    results = {"paraphrase": (chances >= model.threshold_).astype(int), "probability": chances}
    write_results(output, table.columns, results, reading)


@app.command()
@writes(output=RESULTS)
@with_option_groups
def similarity(
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Tables of pairs; with --texts, two texts.")
    ],
    *,
    texts: Annotated[bool, Option("--texts", help="Compare the two arguments.")] = False,
    model_file: OptionalModel = None,
    output: TableOutput = None,
    reading: FileOptions,
) -> None:
    """Add to each pair how alike its texts are, from 0 to 1. It needs no model."""
    model = _load(model_file, reading)
    if texts:
        if len(files) != 2 or output:
            raise ValueError("with --texts, give exactly two texts in quotes, and no --output")
        print(f"{model.similarity(*files):.4f}")
        return
    table = _read_pairs(files, reading, labelled=False)
    write_results(output, table.columns, {"similarity": model.similarity(table.pairs)}, reading)


@app.command()
@writes(output=RESULTS)
@with_option_groups
def duplicates(
    files: Files,
    *,
    model_file: OptionalModel = None,
    output: TableOutput = None,
    precision: Precision = None,
    threshold: Threshold = None,
    candidates: Annotated[int, Option(min=1, help="Texts to compare each with, at first.")] = 16,
    reading: FileOptions,
) -> None:
    """Group the texts that mean the same, largest group first: a row for each duplicate."""
    import numpy as np

    model = _load(model_file, reading, threshold, precision)
    texts, columns = reading.read_texts(files)
    if not model_file and any(map(str.strip, texts)):
        model.fit(texts)
    groups = model._matches(texts, threshold, candidates).groups()
    found = [link for links in groups for link in links]
    table = {}
    results = {"group": [number for number, links in enumerate(groups, 1) for _ in links]}
    for side, suffix in enumerate("ab"):
        rows = [int(pair[side]) for pair in found]
        results[f"row_{suffix}"] = [row + 1 for row in rows]
        for name, values in columns.items():
            table[f"{name}_{suffix}"] = [values[row] for row in rows]
    write_results(
        output, table, results | {"score": np.array([pair[2] for pair in found])}, reading
    )
    remark(f"Of {len(texts):,} texts, {len(found):,} are duplicates, in {len(groups):,} groups.")


@app.command()
@writes(output=Saved("ParaphraseIndex"))
@with_option_groups
def index(
    files: Files,
    *,
    output: Annotated[Path, Option("--output", "-o", help="Save the index here.")],
    model_file: OptionalModel = None,
    id_column: Annotated[
        str | None, Option(help="What to return with a match, such as its id or its answer.")
    ] = None,
    reading: FileOptions,
) -> None:
    """Save known texts, and the model, for `match` to search."""
    from plsasim.io.text_column import listed, named_column
    from plsasim.io.values import as_text

    model = _load(model_file, reading)
    texts, columns = reading.read_texts(files)
    ids = None
    if id_column is not None:
        if (name := named_column(columns, [id_column])) is None:
            raise ValueError(f"there is no column {id_column!r}; the columns are {listed(columns)}")
        ids = list(map(as_text, columns[name]))
    (model if model_file else model.fit(texts)).index(texts, ids).save(output)
    remark(f"Saved {len(texts):,} texts to {output}.")


@app.command()
@writes(output=RESULTS)
@with_option_groups
def match(
    index_file: Annotated[Path, Argument(metavar="INDEX", help="What `paraphrase index` saved.")],
    files: Files,
    *,
    output: TableOutput = None,
    threshold: Threshold = None,
    reading: FileOptions,
) -> None:
    """Add to each text the known one that means the same, if there is one, and the best score."""
    import numpy as np

    known = load_as(index_file, ps.ParaphraseIndex)
    known.set_threads(reading.threads)
    texts, columns = reading.read_texts(files)
    lowest = known.threshold if threshold is None else threshold
    found = known.search_all(texts, 1)
    matches = [best[0] if best and best[0].score >= lowest else None for best in found]
    results: dict[str, Any] = {
        "match": [match and match.text for match in matches],
        "match_row": [match and match.position + 1 for match in matches],
    }
    if known.ids:
        results["match_id"] = [match and match.id for match in matches]
    results["score"] = np.array([best[0].score if best else 0.0 for best in found])
    write_results(output, columns, results, reading)
    if n_without := matches.count(None):
        remark(f"{n_without:,} of the {len(texts):,} texts have no match.")


def _read_pairs(files: list[str], reading: FileOptions, **labels: Any) -> "PairTable":
    from plsasim.matching.paraphrases.files import read_pairs

    table = read_pairs(files, reading.options(), **labels)
    say_read(reading.summary, noun="pair")
    return table


def _load(
    path: Path | None,
    reading: FileOptions,
    threshold: float | None = None,
    precision: float | None = None,
) -> "ParaphraseModel":
    if precision is not None and (threshold is not None or path is None):
        raise ValueError("--precision needs a trained model, and takes the place of --threshold")
    model = load_as(path, ps.ParaphraseModel) if path else ps.ParaphraseModel()
    if precision is not None:
        threshold = model.threshold_for(precision)
    if threshold is not None:
        model.threshold_ = threshold
    return model.set_params(n_threads=reading.threads)
