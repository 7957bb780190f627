"""The commands that train a topic model and use it."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import plsasim as ps
from plsasim.cli.models import load_topics, named_encoder
from plsasim.cli.options import (
    EncoderName,
    FileOptions,
    Files,
    ModelFile,
    ModelOptions,
    Scheduler,
    TextOptions,
    with_option_groups,
)
from plsasim.cli.output_kinds import REPORT, Saved
from plsasim.cli.outputs import writes
from plsasim.cli.printing import print_json, print_topics, remark, saying_what_is_set_aside
from plsasim.cli.report import ReportOptions
from plsasim.cli.saved_inputs import saved_file
from plsasim.cli.steering import SteeringOptions

CHECKPOINT = Saved("Checkpoint", is_result=False)


@writes(
    output=Saved("TopicModel"),
    report=REPORT,
    checkpoint=CHECKPOINT,
    save_corpus=Saved("Corpus"),
)
@with_option_groups
def fit(
    files: Files,
    *,
    topics: Annotated[int, Option("--topics", "-t", help="The number of topics.")] = 20,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the model here.")] = None,
    report: Annotated[Path | None, Option(help="Write an HTML report here.")] = None,
    showing: ReportOptions,
    checkpoint: Annotated[
        Path | None, Option(help="Save progress here; the same command resumes from it.")
    ] = None,
    checkpoint_every: Annotated[float, Option(help="Seconds between checkpoints.")] = 60,
    save_corpus: Annotated[
        Path | None, Option(help="Save the analysed text here, to give later in place of FILE.")
    ] = None,
    scheduler: Scheduler = None,
    encoder: EncoderName = None,
    reading: FileOptions,
    text: TextOptions,
    training: ModelOptions,
    steering: SteeringOptions,
) -> None:
    """Find the topics of some documents, print them, and save the model."""
    from plsasim.cli.repeats import Ledger
    from plsasim.topics.training.checkpoints import Checkpoints

    start = time.monotonic()
    if showing.column and not report:
        raise ValueError("--column chooses the columns of a report: add --report FILE")
    if scheduler and (save_corpus or saved_file(files)):
        raise ValueError(
            "a cluster analyses raw text, so --scheduler cannot go with a saved corpus"
        )
    if scheduler and encoder:
        raise ValueError("an encoder runs on this machine, so --encoder cannot go with --scheduler")
    more = {"memory": reading.memory, "encoder": named_encoder(encoder), **steering.parameters()}
    model = training.model(topics, reading.threads, **more)
    if checkpoint and not CHECKPOINT.is_own(checkpoint := checkpoint.expanduser()):
        checkpoint.resolve().unlink(missing_ok=True)  # it is empty, or --force was given
    checkpoints = Checkpoints(checkpoint, checkpoint_every)
    if checkpoint and checkpoint.exists():
        remark(f"Resuming from {checkpoint}.")
    ledger = Ledger(model)
    corpus: Any
    if scheduler:
        from plsasim.cli.cluster import fit_on_cluster

        model.set_params(analyzer=text.analyzer())
        with saying_what_is_set_aside():
            corpus = fit_on_cluster(
                scheduler, model, files, reading, ledger, steering, checkpoints, bool(report)
            )
    else:
        corpus = ledger.read(files, reading, text.analyzer())
        if save_corpus:
            corpus.save(save_corpus)
        showing.check(corpus)
        labels = steering.labels_of(corpus.columns, len(corpus), topics)
        with saying_what_is_set_aside():
            model.fit(corpus, labels=labels, checkpoint=checkpoints)
    if output:
        ledger.record()
        model.save(output)
    checkpoints.discard()
    print_topics(model)
    if report:
        showing.write(model, corpus, report)
    remark(
        f"{topics} topics over {len(model.terms_):,} terms in {time.monotonic() - start:.1f} s "
        f"({model._fitted.summary()}; {ps.instruction_set()}). "
        + (f"Saved to {output}." if output else "Add --output FILE to save the model.")
    )


def topics(
    model_file: ModelFile,
    top: Annotated[int, Option(min=1, help="Terms to show for each topic.")] = 10,
    as_json: Annotated[bool, Option("--json", help="Print one object a topic.")] = False,
) -> None:
    """Print a model's topics: number, share of the text, and top terms."""
    model = load_topics(model_file)
    if not as_json:
        print_topics(model, top)
        return
    lists = model.top_terms(top), model.top_weights(top)
    rows = zip(model.topic_names_, model.topic_sizes_, *lists, strict=True)
    listed: list[dict[str, Any]] = [
        {
            "topic": model.topic_ids_[row],
            "name": name,
            "size": float(f"{size:.6g}"),
            "terms": terms,
            "weights": [float(f"{weight:.6g}") for weight in weights],
        }
        for row, (name, size, terms, weights) in enumerate(rows)
    ]
    for name, (values, components) in model.modalities_.items():
        for entry, weights in zip(listed, components, strict=True):
            best = (-weights).argsort(kind="stable")[:top]
            shares = {values[i]: float(f"{weights[i]:.6g}") for i in best}
            entry.setdefault("modalities", {})[name] = shares
    print_json(listed)
