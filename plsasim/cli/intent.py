"""The commands that train an intent classifier, score it and use it."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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

if TYPE_CHECKING:
    from plsasim import IntentClassifier

app = Typer(no_args_is_help=True, help="Learn which intent a message has, and route new ones.")

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model that `intent train` saved.")]
LabelColumn = Annotated[
    str | None, Option(help="The column with the intent.  [default: intent, label, category...]")
]
Abstain = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        help="Also turn away what fits no intent well, losing this share of what does, as 0.05.",
    ),
]


@app.command()
@writes(output=Saved("IntentClassifier"))
@with_option_groups
def train(
    files: Files,
    *,
    output: ModelOutput,
    label_column: LabelColumn = None,
    abstain: Abstain = None,
    members: Annotated[int, Option(min=1, help="Networks to average.")] = 2,
    epochs: Annotated[
        int | None, Option(help="Passes over the messages.  [default: 10-20]")
    ] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    reading: FileOptions,
) -> None:
    """Learn intents from a table of messages and labels, and save the model."""
    start = time.monotonic()
    model = ps.IntentClassifier(
        abstain=abstain or 0.0,
        n_members=members,
        epochs=epochs,
        n_threads=reading.threads,
        random_state=seed,
    )
    model.check_parameters()
    texts, labels = _read_examples(files, label_column, reading)
    model.fit(texts, labels).save(output)
    remark(
        f"Learned {len(model.classes_):,} intents from {len(texts):,} messages in "
        f"{time.monotonic() - start:.1f} s. Saved to {output}."
    )


@app.command()
@with_option_groups
def evaluate(
    model_file: ModelFile,
    files: Files,
    *,
    label_column: LabelColumn = None,
    abstain: Abstain = None,
    by_intent: Annotated[bool, Option("--by-intent", help="Add each intent's scores.")] = False,
    as_json: AsJson = False,
    reading: FileOptions,
) -> None:
    """Score a model on labelled messages: accuracy, and macro precision, recall, F1 and AUC."""
    from plsasim.matching.intents.files import evaluate_examples

    model = _load(model_file, abstain, reading.threads)
    result = evaluate_examples(model, *_read_examples(files, label_column, reading))
    intents = result.pop("intents")
    if as_json:
        result |= {"intents": intents} if by_intent else {}
        print_json(result)
        return
    print_scores(result)
    if by_intent:
        print(f"\n{'messages':>8}{'precision':>11}{'recall':>11}{'f1':>11}  intent")
        for row in sorted(intents, key=lambda row: row["f1"]):
            scores = "".join(f"{row[name]:>11.4f}" for name in ("precision", "recall", "f1"))
            print(f"{row['messages']:>8,}{scores}  {row['intent'] or '(no intent)'}")


@app.command()
@writes(output=RESULTS)
@with_option_groups
def predict(
    model_file: ModelFile,
    files: Files,
    *,
    output: TableOutput = None,
    top: Annotated[int, Option(min=1, help="Intents to give for each message.")] = 1,
    explain: Annotated[bool, Option("--explain", help="Add the words that decided.")] = False,
    abstain: Abstain = None,
    reading: FileOptions,
) -> None:
    """Give each message its intent, as CSV with the input's columns and order."""
    from plsasim.matching.intents.files import answer_columns

    model = _load(model_file, abstain, reading.threads)
    texts, columns = reading.read_texts(files)
    answers = answer_columns(model, texts, top, explain)
    write_results(output, columns, answers, reading)
    if output:
        remark(f"Wrote {len(texts):,} rows to {output}.")
    if n_without := answers["intent"].count(model.abstain_label):
        remark(f"{n_without:,} of the {len(texts):,} messages got no intent.")


def _read_examples(
    files: list[str], label_column: str | None, reading: FileOptions
) -> tuple[list[str], list[str]]:
    from plsasim.matching.intents.files import read_examples

    examples = read_examples(files, label_column, reading.options())
    say_read(reading.summary, noun="message")
    return examples


def _load(path: Path, abstain: float | None, n_threads: int | None) -> "IntentClassifier":
    model = load_as(path, ps.IntentClassifier)
    abstain = model.abstain if abstain is None else abstain
    return model.set_params(abstain=abstain, n_threads=n_threads)
