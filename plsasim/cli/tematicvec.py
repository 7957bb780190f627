"""The commands that train word vectors for each topic, and show a word topic by topic."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import plsasim as ps
from plsasim.cli.models import load_topics, load_vector_model, read_for
from plsasim.cli.options import (
    AsJson,
    FileOptions,
    Files,
    ModelOutput,
    SavedModel,
    WordOptions,
    or_none,
    with_option_groups,
)
from plsasim.cli.output_kinds import Saved
from plsasim.cli.outputs import writes
from plsasim.cli.printing import cosine_objects, print_json, remark
from plsasim.io.seed_files import read_seeds

app = Typer(help="Train word vectors for each topic (TematicVec), and list neighbours by topic.")


@dataclass
class TrainingOptions:
    threshold: Annotated[float, Option(help="With --topic-model, the share to join a topic.")] = 0.1
    split_above: Annotated[int, Option(help="Split longer texts into sentences, in tokens.")] = 60
    dim: Annotated[int, Option(help="Numbers in a vector.")] = 400
    window: Annotated[int, Option(help="Words of context on each side.")] = 3
    epochs: Annotated[int | None, Option(help="Passes.  [default: 5 to 40, by size]")] = None
    min_count: Annotated[int, Option(help="Leave out words rarer in a topic.")] = 5


@app.command()
@writes(output=Saved("TematicVec"))
@with_option_groups
def train(
    files: Files,
    *,
    output: ModelOutput,
    seeds: Annotated[
        Path | None,
        Option(help="A file or folder of word lists.  [default: 27 everyday topics in English]"),
    ] = None,
    topic_model: Annotated[
        Path | None, Option(help="In place of lists, a model that `fit` saved.")
    ] = None,
    phrases: Annotated[str, Option(help="Merge each topic's phrases, as by topmine.")] = "none",
    training: TrainingOptions,
    words: WordOptions,
    seed: Annotated[int, Option(help="The same seed gives the same vectors.")] = 0,
    reading: FileOptions,
) -> None:
    """Split documents by topic, train vectors on each part, and save them.

    Prints each topic's name, texts or sentences, and words.
    """
    start = time.monotonic()
    topics, method = load_topics(topic_model) if topic_model else None, or_none(phrases)
    model = ps.TematicVec(
        read_seeds(seeds) if seeds else None,
        topic_model=topics,
        phraser=ps.Phraser(method) if method else None,
        **vars(training),
        unit=words.unit,
        n_threads=reading.threads,
        random_state=seed,
    )
    model.check_parameters()
    if topics is None:
        corpus = reading.read(files, words.analyzer(needs_tags=True))
    elif words != WordOptions(words.unit):
        raise ValueError("--topic-model brings its own --language, --stop-words and --mail")
    else:
        corpus = read_for(topics, files, reading)
    model.fit(corpus).save(output)
    for name, size in zip(model.topic_names_, model.topic_sizes_, strict=True):
        print(name, size, len(model.vectors_.get(name, ())), sep="\t")
    seconds = time.monotonic() - start
    remark(f"Trained {len(model.vectors_)} topics in {seconds:.1f} s. Saved to {output}.")


@app.command()
def show(
    model_file: SavedModel,
    words: Annotated[list[str], Argument(metavar="WORD...")],
    topic: Annotated[str | None, Option(help="Only this topic.")] = None,
    top: Annotated[int, Option("--top", "-n", min=1, help="Neighbours in each topic.")] = 8,
    as_json: AsJson = False,
) -> None:
    """Print each word in each of its topics: word, topic, count and nearest words."""
    model = load_vector_model(model_file, ps.TematicVec)
    found = {
        word: {topic: model.most_similar(word, topic, top)}
        if topic
        else model.neighbours(word, top)
        for word in words
    }
    rows = [
        (word, name, model.topics_of(word)[name], near)
        for word, topics in found.items()
        for name, near in topics.items()
    ]
    if as_json:
        objects = [
            {"word": word, "topic": name, "count": count, "neighbours": cosine_objects(near)}
            for word, name, count, near in rows
        ]
        print_json(objects)
        return
    for *cells, near in rows:
        print(*cells, ", ".join(word for word, _ in near), sep="\t")
