"""The commands that train word vectors and use them."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option, Typer

import plsasim as ps
from plsasim.cli import senses, starspace, tematicvec
from plsasim.cli.models import text_analyzer
from plsasim.cli.options import (
    AsJson,
    FileOptions,
    Files,
    TableOutput,
    Threads,
    WordOptions,
    or_none,
    with_option_groups,
)
from plsasim.cli.output_kinds import RESULTS, VECTORS
from plsasim.cli.outputs import write_results, writes
from plsasim.cli.printing import cosine_objects, print_json, remark

if TYPE_CHECKING:
    from plsasim import WordVectors

app = Typer()
app.add_typer(senses.app, name="senses")
app.add_typer(starspace.app, name="starspace")
app.add_typer(tematicvec.app, name="tematicvec")

VectorFile = Annotated[
    Path,
    Argument(metavar="VECTORS", help="What `train` saved, or a word2vec, GloVe or fastText file."),
]
Top = Annotated[int, Option("--top", "-n", min=1, help="How many words to show.")]
_OTHER_FORMATS = (".txt", ".vec", ".bin", ".gz", ".bz2", ".xz")


@dataclass
class VectorOptions:
    limit: Annotated[int | None, Option(min=1, help="Use only the first, commonest words.")] = None
    vector_encoding: Annotated[str, Option(help="Of the words in VECTORS.")] = "utf-8"
    errors: Annotated[str, Option(help="strict, or replace for words that are not valid.")] = (
        "strict"
    )

    def read(self, path: Path, n_threads: int | None = None) -> "WordVectors":
        vectors = ps.WordVectors.read(
            path, limit=self.limit, encoding=self.vector_encoding, errors=self.errors
        )
        vectors.n_threads = n_threads
        return vectors


@dataclass
class TrainingOptions:
    method: Annotated[str, Option(help="skipgram, cbow, fasttext or glove.")] = "skipgram"
    dim: Annotated[int, Option(help="Numbers in a vector.")] = 100
    window: Annotated[int, Option(help="Words of context on each side.")] = 5
    negative: Annotated[int, Option(help="Noise words for each prediction.")] = 5
    epochs: Annotated[int, Option(help="Passes over the text.")] = 5
    min_count: Annotated[int, Option(help="Leave out rarer words and phrases.")] = 5
    loss: Annotated[str, Option(help="negative or hierarchical.")] = "negative"
    learning_rate: Annotated[float | None, Option(help="[default: the method's own]")] = None
    sample: Annotated[
        float | None, Option(help="Thin out words commoner than this share.  [default: by method]")
    ] = None
    min_n: Annotated[int, Option(help="fasttext's shortest n-grams.")] = 3
    max_n: Annotated[int, Option(help="fasttext's longest n-grams.")] = 6
    buckets: Annotated[int, Option(help="The range that n-grams are hashed into.")] = 2_000_000


@app.callback(invoke_without_command=True)
def _group(context: Context) -> None:
    """Train word vectors, query them, and exchange them with other programs."""
    if context.invoked_subcommand is None:
        print(context.get_help())


@app.command()
@writes(output=VECTORS)
@with_option_groups
def train(
    files: Files,
    *,
    output: Annotated[
        Path,
        Option("--output", "-o", help="Save here; .txt, .vec and .bin names get word2vec files."),
    ],
    training: TrainingOptions,
    phrases: Annotated[
        str, Option(help="Give phrases vectors too: none, topmine, or another method of `phrases`.")
    ] = "none",
    words: WordOptions,
    seed: Annotated[int, Option(help="With --threads 1, a seed gives the same vectors.")] = 0,
    reading: FileOptions,
) -> None:
    """Train word vectors on some documents, and save them."""
    start = time.monotonic()
    vectors = ps.WordVectors(
        **vars(training), unit=words.unit, random_state=seed, n_threads=reading.threads
    )
    vectors.check_parameters()
    phraser = None
    if or_none(phrases):
        phraser = ps.Phraser(phrases, min_count=training.min_count, n_threads=reading.threads)
        phraser.check_parameters()
    # Training needs few tokens at a time, so they wait on disk.
    corpus = words.read(files, reading, needs_tags=phraser is not None, on_disk=True)
    if phraser:
        corpus = phraser.fit_transform(corpus)
    vectors.fit(corpus)
    is_export = output.suffix.lower() in _OTHER_FORMATS
    (vectors.export if is_export else vectors.save)(output)
    remark(
        f"{_size(vectors)} in {time.monotonic() - start:.1f} s ({ps.instruction_set()}). "
        f"Saved to {output}{' in the word2vec format' if is_export else ''}."
    )


@app.command("query", hidden=True)
@app.command("neighbors", hidden=True)
@app.command()
@with_option_groups
def neighbours(
    vector_file: VectorFile,
    words: Annotated[list[str], Argument(metavar="WORD...", help="- reads one a line.")],
    *,
    top: Top = 10,
    as_json: AsJson = False,
    source: VectorOptions,
    threads: Threads = None,
) -> None:
    """Print the nearest words to each word: word, neighbour and cosine. Also called `query`."""
    if words == ["-"]:
        from plsasim.io.reading import read_documents

        words = list(filter(None, map(str.strip, read_documents("-", format="text"))))
    found = source.read(vector_file, threads).neighbours(words, top)
    if as_json:
        print_json({word: cosine_objects(near) for word, near in zip(words, found, strict=True)})
        return
    for word, near in zip(words, found, strict=True):
        sys.stdout.writelines(f"{word}\t{other}\t{cosine:.4f}\n" for other, cosine in near)


@app.command()
@with_option_groups
def similarity(
    vector_file: VectorFile,
    first: Annotated[str, Argument(metavar="WORD")],
    second: Annotated[str, Argument(metavar="OTHER")],
    *,
    source: VectorOptions,
) -> None:
    """Print the cosine between two words."""
    print(f"{source.read(vector_file).similarity(first, second):.4f}")


@app.command()
@with_option_groups
def analogy(
    vector_file: VectorFile,
    words: Annotated[tuple[str, str, str], Argument(metavar="A B C")],
    *,
    top: Top = 10,
    as_json: AsJson = False,
    source: VectorOptions,
) -> None:
    """Print what is to C as B is to A: man king woman."""
    near = source.read(vector_file).analogy(*words, top)
    if as_json:
        print_json(cosine_objects(near))
    else:
        sys.stdout.writelines(f"{word}\t{cosine:.4f}\n" for word, cosine in near)


@app.command()
@writes(output=RESULTS)
@with_option_groups
def embed(
    vector_file: VectorFile,
    files: Files,
    *,
    output: TableOutput = None,
    weighting: Annotated[str, Option(help="mean, or idf to favour rare words.")] = "mean",
    source: VectorOptions,
    reading: FileOptions,
) -> None:
    """Give each document a vector, as CSV with one row a document, in input order."""
    from plsasim.vectors.texts import without_tagging

    vectors = source.read(vector_file, reading.threads)
    analyzer = text_analyzer(vectors) if vectors.analyzer_ else without_tagging(None)
    corpus = reading.read_rows(files, analyzer)
    if weighting == "idf" and vectors.document_counts_ is None:
        remark(f"{vector_file} has no document frequencies, so these documents supply them.")
        vectors.learn_idf(corpus)
    rows = vectors.embed(corpus, weighting)
    numbers = dict(zip(vectors.get_feature_names_out(), rows.T, strict=True))
    write_results(output, corpus.columns, numbers, reading)
    if n_empty := len(rows) - rows.any(axis=1).sum():
        remark(f"{n_empty:,} of {len(rows):,} documents have no known word, and got zeros.")


@app.command()
@with_option_groups
def evaluate(
    vector_file: VectorFile,
    tests: Annotated[
        list[Path], Argument(metavar="TEST...", help="Files of rated pairs, or of analogies.")
    ],
    *,
    as_json: AsJson = False,
    encoding: Annotated[str | None, Option(help="Of the tests.  [default: detected]")] = None,
    source: VectorOptions,
    threads: Threads = None,
) -> None:
    """Score vectors on word-similarity and analogy files."""
    from plsasim.vectors.evaluation import holds_analogies

    for test in tests:
        if test.is_fifo() or str(test) == "-":
            raise ValueError(f"{test} is a pipe, but a test is read twice: give a file")
    kinds = [holds_analogies(test, encoding) for test in tests]
    vectors = source.read(vector_file, threads)
    results, lines = [], []
    for test, is_analogies in zip(tests, kinds, strict=True):
        if is_analogies:
            score = vectors.evaluate_analogies(test, encoding=encoding)
            sections = {name: _analogy_fields(part) for name, part in score.sections.items()}
            results.append({"test": str(test), **_analogy_fields(score), "sections": sections})
            lines += [_analogy_line(f"{test}: ", score)]
            if len(sections) > 1:
                lines += [_analogy_line(f"  {n}: ", part) for n, part in score.sections.items()]
        else:
            pairs = vectors.evaluate_similarity(test, encoding=encoding)
            results.append({"test": str(test), **pairs._asdict(), "coverage": pairs.coverage})
            lines.append(
                f"{test}: Spearman {pairs.spearman:.3f}, Pearson {pairs.pearson:.3f}, on "
                f"{pairs.n_known:,} of {pairs.n_pairs:,} pairs ({pairs.coverage:.0%})"
            )
    if as_json:
        print_json(results)
    else:
        print(*lines, sep="\n")


@app.command()
@writes(output=VECTORS)
@with_option_groups
def export(
    vector_file: VectorFile,
    *,
    output: Annotated[
        Path, Option("--output", "-o", help="A .bin name is binary; .gz, .bz2 and .xz compress.")
    ],
    format: Annotated[str, Option(help="word2vec, glove, or plsasim.")] = "word2vec",
    binary: Annotated[bool | None, Option("--binary/--text", help="[default: by name]")] = None,
    space: Annotated[str, Option(help="Stands for white space in a word.")] = "_",
    source: VectorOptions,
) -> None:
    """Write vectors for other programs, or convert a file to plsasim's own, which opens fastest."""
    from plsasim._base.checks import check_choice

    check_choice("--format", format, ("word2vec", "glove", "plsasim"))
    vectors = source.read(vector_file)
    if format == "plsasim":
        vectors.save(output)
    else:
        vectors.export(output, format, binary=binary, space=space)
    remark(f"Wrote {_size(vectors)} to {output}.")


def _size(vectors: "WordVectors") -> str:
    return f"{len(vectors):,} vectors of {vectors.vectors_.shape[1]} dimensions"


def _analogy_fields(score: Any) -> dict[str, Any]:
    names = "accuracy", "n_correct", "n_known", "n_questions", "coverage"
    return {name: getattr(score, name) for name in names}


def _analogy_line(start: str, score: Any) -> str:
    accuracy = f"accuracy {score.accuracy:.3f}" if score.n_known else "no score"
    share = f"{score.n_known:,} of {score.n_questions:,} questions ({score.coverage:.0%})"
    return f"{start}{accuracy}, on {share}"
