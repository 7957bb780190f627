"""The commands that learn the senses of words and tell them apart."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import plsasim as ps
from plsasim.cli.models import load_vector_model, text_analyzer
from plsasim.cli.options import (
    AsJson,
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
from plsasim.cli.printing import print_json, remark

if TYPE_CHECKING:
    from plsasim.vectors.adagram.model import Sense

app = Typer(help="Learn several senses for each word (AdaGram), and tell them apart in context.")


@dataclass
class SenseOptions:
    max_senses: Annotated[int, Option(help="The most senses of one word.")] = 5
    merge_above: Annotated[float, Option(help="Merge senses whose cosine is higher.")] = 0.7
    min_prior: Annotated[float, Option(help="Drop senses with a smaller share.")] = 1e-3
    alpha: Annotated[float, Option(help="The prior's concentration.")] = 0.1
    dim: Annotated[int, Option(help="Numbers in a sense's vector.")] = 100
    window: Annotated[int, Option(help="Words of context on each side.")] = 10
    epochs: Annotated[int, Option(help="Passes over the text.")] = 3
    min_count: Annotated[int, Option(help="Leave out rarer words.")] = 5
    learning_rate: Annotated[float, Option(help="At the start.")] = 0.05
    sample: Annotated[float, Option(help="Thin out words commoner than this share.")] = 1e-4


@app.command()
@writes(output=Saved("AdaGram"))
@with_option_groups
def train(
    files: Files,
    *,
    output: ModelOutput,
    training: SenseOptions,
    words: WordOptions,
    seed: Annotated[int, Option(help="With --threads 1, a seed gives the same senses.")] = 0,
    reading: FileOptions,
) -> None:
    """Learn the senses of the words in some documents, and save them."""
    start = time.monotonic()
    model = ps.AdaGram(
        **vars(training), unit=words.unit, random_state=seed, n_threads=reading.threads
    )
    model.check_parameters()
    model.fit(words.read(files, reading)).save(output)
    remark(
        f"{len(model.words_):,} words, {(model.n_senses_ > 1).sum():,} with several senses, "
        f"in {time.monotonic() - start:.1f} s. Saved to {output}."
    )


@app.command()
def show(
    model_file: SavedModel,
    words: Annotated[list[str], Argument(metavar="WORD...")],
    top: Annotated[int, Option("--top", "-n", min=1, help="Neighbours for each sense.")] = 8,
    as_json: AsJson = False,
) -> None:
    """Print each word's senses: word, number, prior and nearest words."""
    model = load_vector_model(model_file, ps.AdaGram)
    found = {word: model.senses(word, top) for word in words}
    if as_json:
        objects = {word: list(map(_object, senses)) for word, senses in found.items()}
        print_json(objects)
        return
    for word, senses in found.items():
        for sense, prior, neighbours in senses:
            print(word, sense, f"{prior:.3f}", ", ".join(n.word for n in neighbours), sep="\t")


@app.command()
@writes(output=RESULTS)
@with_option_groups
def disambiguate(
    model_file: SavedModel,
    word: Annotated[str, Argument(metavar="WORD")],
    files: Files,
    *,
    output: TableOutput = None,
    reading: FileOptions,
) -> None:
    """Give each occurrence of a word its sense, as CSV with one row an occurrence."""
    model = load_vector_model(model_file, ps.AdaGram, reading.threads)
    names = [", ".join(n.word for n in sense.neighbours) for sense in model.senses(word, 3)]
    corpus = reading.read_rows(files, text_analyzer(model))
    found = model.occurrences(word, corpus)
    excerpts = []
    for document, position in zip(found.documents, found.positions, strict=True):
        tokens = corpus.tokens[corpus.offsets[document] : corpus.offsets[document + 1]]
        forms = map(corpus.lexicon.forms.__getitem__, tokens[max(position - 8, 0) : position + 9])
        excerpts.append(" ".join(" ".join(forms).split()))
    results = {
        "document": found.documents,
        "sense": found.senses,
        "sense_name": [names[sense] for sense in found.senses],
        "probability": found.probabilities.max(axis=1),
        "context": excerpts,
    }
    write_results(output, corpus.columns.select(found.documents.tolist()), results, reading)
    remark(f"{word!r} occurs {len(excerpts):,} times in {len(corpus):,} documents.")


def _object(sense: "Sense") -> dict[str, object]:
    near = [n._replace(cosine=round(n.cosine, 6))._asdict() for n in sense.neighbours]
    return {"sense": sense.sense, "prior": round(sense.prior, 6), "neighbours": near}
