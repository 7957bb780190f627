"""The commands that train a topic model and use it."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import plsasim as ps
from plsasim._base.atomic import check_destination
from plsasim.cli.options import (
    FileOptions,
    Files,
    ModelFile,
    NoExcerpts,
    TextOptions,
    or_none,
    saved_file,
    with_option_groups,
    word_list,
)
from plsasim.cli.printing import describe, print_topics, remark
from plsasim.cli.steering import SteeringOptions

if TYPE_CHECKING:
    from plsasim import Corpus, TopicModel


Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
]


@dataclass
class ModelOptions:
    algorithm: Annotated[str, Option(help="lda, plsa, or wntm for very short texts.")] = "lda"
    phrases: Annotated[str, Option(help="sim, plain, iter or none.")] = "sim"
    measure: Annotated[str, Option(help="How bigrams are ranked: tf, mi, dice...")] = "tf"
    n_phrases: Annotated[int, Option(help="How many bigrams become terms.")] = 1000
    phrase_list: Annotated[
        str, Option(help="Your own phrases, separated by commas, or a file with one a line.")
    ] = ""
    sim_weight: Annotated[float, Option(help="How much similar terms reinforce each other.")] = 1.0
    sim_stemmer: Annotated[str, Option(help="none, porter, lancaster or snowball.")] = "none"
    rounds: Annotated[int, Option(help="Rounds of --phrases iter.")] = 1
    min_count: Annotated[int, Option(help="Leave out rarer words and phrases.")] = 5
    contrast: Annotated[
        float | None, Option(help="Favours each topic's own terms: 0 is off, 0.03 is strong.")
    ] = None
    max_iter: Annotated[int, Option(help="The most iterations.")] = 200
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = 0

    def model(self, n_topics: int, n_threads: int | None, **more: Any) -> "TopicModel":
        model = ps.TopicModel(
            n_topics,
            algorithm=self.algorithm.lower(),
            phrases=or_none(self.phrases),
            measure=self.measure,
            n_phrases=self.n_phrases,
            phraser=word_list(self.phrase_list) or None,
            sim_weight=self.sim_weight,
            sim_stemmer=or_none(self.sim_stemmer),
            n_rounds=self.rounds,
            min_count=self.min_count,
            contrast=self.contrast,
            max_iter=self.max_iter,
            random_state=self.seed,
            n_threads=n_threads,
            **more,
        )
        model.check_parameters()
        return model


@with_option_groups
def fit(
    files: Files,
    *,
    topics: Annotated[int, Option("--topics", "-t", help="The number of topics.")] = 20,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the model here.")] = None,
    report: Annotated[Path | None, Option(help="Write an HTML report here.")] = None,
    no_excerpts: NoExcerpts = False,
    checkpoint: Annotated[
        Path | None, Option(help="Save progress here; the same command resumes from it.")
    ] = None,
    checkpoint_every: Annotated[float, Option(help="Seconds between checkpoints.")] = 60,
    save_corpus: Annotated[
        Path | None, Option(help="Save the analysed text here, to give later in place of FILE.")
    ] = None,
    scheduler: Scheduler = None,
    reading: FileOptions,
    text: TextOptions,
    training: ModelOptions,
    steering: SteeringOptions,
) -> None:
    """Find the topics of some documents, print them, and save the model."""
    from plsasim.topics.checkpoints import Checkpoints

    start = time.monotonic()
    inputs = [*files, str(steering.seeds)] if steering.seeds else files
    outputs = {"--output": output, "--report": report, "--checkpoint": checkpoint}
    _check_outputs(outputs | {"--save-corpus": save_corpus}, inputs)
    if scheduler and (save_corpus or saved_file(files)):
        raise ValueError(
            "a cluster analyses raw text, so --scheduler cannot go with a saved corpus"
        )
    model = training.model(topics, reading.threads, memory=reading.memory, **steering.parameters())
    checkpoints = Checkpoints(checkpoint, checkpoint_every)
    if checkpoint and checkpoint.exists():
        remark(f"Resuming from {checkpoint}.")
    corpus: Any
    if scheduler:
        from plsasim.cli.cluster import fit_on_cluster

        model.set_params(analyzer=text.analyzer())
        corpus = fit_on_cluster(
            scheduler, model, files, reading, steering, checkpoints, bool(report)
        )
    else:
        corpus = reading.read(files, text.analyzer())
        if len(corpus):
            remark(f"Read {describe(corpus)}.")
        if save_corpus:
            corpus.save(save_corpus)
        labels = steering.labels_of(corpus.columns, len(corpus), topics)
        model.fit(corpus, labels, checkpoint=checkpoints)
    if output:
        model.save(output)
    checkpoints.discard()
    print_topics(model)
    if report:
        ps.write_report(model, corpus, report, excerpts=not no_excerpts)
        remark(f"Wrote {report}.")
    remark(
        f"{topics} topics over {len(model.terms_):,} terms in {time.monotonic() - start:.1f} s "
        f"({model.n_iter_} iterations, {ps.instruction_set()}). "
        + (f"Saved to {output}." if output else "Add --output FILE to save the model.")
    )


def topics(
    model_file: ModelFile,
    top: Annotated[int, Option(min=1, help="Terms to show for each topic.")] = 10,
    as_json: Annotated[bool, Option("--json", help="Print one object a topic.")] = False,
) -> None:
    """Print a model's topics: number, share of the text, and top terms."""
    model = load_model(model_file)
    if not as_json:
        print_topics(model, top)
        return
    rows = zip(model.topic_names_, model.topic_sizes_, model.top_columns(top), strict=True)
    listed: list[dict[str, Any]] = [
        {
            "topic": model.topic_ids_[row],
            "name": name,
            "size": float(f"{size:.6g}"),
            "terms": [model.written_terms_[column] for column in columns],
            "weights": [float(f"{weight:.6g}") for weight in model.components_[row, columns]],
        }
        for row, (name, size, columns) in enumerate(rows)
    ]
    for name, (values, components) in model.modalities_.items():
        for entry, weights in zip(listed, components, strict=True):
            best = (-weights).argsort(kind="stable")[:top]
            shares = {values[i]: float(f"{weights[i]:.6g}") for i in best}
            entry.setdefault("modalities", {})[name] = shares
    print(json.dumps(listed, ensure_ascii=False, indent=2))


def load_model(path: Path) -> "TopicModel":
    model = ps.load(path)
    if not isinstance(model, ps.TopicModel):
        raise ValueError(f"{path} holds a {type(model).__name__}, not a topic model")
    return model


def read_for(model: "TopicModel", files: list[str], reading: FileOptions, **more: Any) -> "Corpus":
    """Read files as the model's training text was read."""
    return reading.read(files, text_analyzer(model), **more)


def text_analyzer(model: "TopicModel") -> "ps.Analyzer":
    if model.analyzer_ is None or model.analyzer_.given:
        raise ValueError(
            "this model was trained on tokens or counts prepared outside plsasim, "
            "so prepare new text alike and call model.transform from Python"
        )
    return model.analyzer_


def _check_outputs(outputs: dict[str, Path | None], inputs: Iterable[str | Path]) -> None:
    options: dict[Path, str] = {}
    for option, path in outputs.items():
        check_output(path, inputs, option)
        if path and (other := options.setdefault(check_destination(path), option)) != option:
            raise ValueError(f"{other} and {option} name the same file: choose another for one")


def check_output(
    output: Path | None, inputs: Iterable[str | Path], option: str = "--output"
) -> None:
    if output and check_destination(output).exists():
        from plsasim.text.files.sources import find_sources

        for source in find_sources(inputs):
            if source.path and output.samefile(source.path):
                raise ValueError(
                    f"{option} would overwrite the input {source}: choose another name"
                )
