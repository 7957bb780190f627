"""Options that several commands share, declared once as the fields of a dataclass."""

import inspect
import os
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import plsasim as ps
from plsasim.cli.printing import say_read
from plsasim.cli.saved_inputs import saved_file

if TYPE_CHECKING:
    from plsasim import Analyzer, Corpus, TopicModel
    from plsasim.io.columns import Columns
    from plsasim.io.formats import ReadOptions

Files = Annotated[
    list[str],
    Argument(metavar="FILE...", help="Files, folders or globs; - is standard input."),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model that `fit` saved.")]
SavedModel = Annotated[Path, Argument(metavar="MODEL", help="What `train` saved.")]
ModelOutput = Annotated[Path, Option("--output", "-o", help="Save the model here.")]
TableOutput = Annotated[
    Path | None, Option("--output", "-o", help="A table: .csv, .tsv, .json(l), .parquet or .xlsx.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
]
EncoderName = Annotated[
    str | None,
    Option(metavar="NAME", help="A sentence-transformers model, in place of the shipped table."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Language = Annotated[str, Option(help="auto, en, ru, or another code or name.")]
Mail = Annotated[bool, Option("--mail", help="Remove quoted replies and signatures.")]
Threads = Annotated[int | None, Option(help="Threads to use.  [default: the usable cores]")]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter in place of that parameter."""
    groups = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation) and isinstance(parameter.annotation, type):
            members = inspect.signature(parameter.annotation).parameters
            groups[name] = parameter.annotation, list(members)
            parameters += members.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def run(**values: Any) -> None:
        for name, (group, members) in groups.items():
            values[name] = group(**{member: values.pop(member) for member in members})
        command(**values)

    flat = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    vars(run).update(__signature__=flat)
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run


@dataclass
class FileOptions:
    text_column: Annotated[
        list[str] | None, Option(help="The column with the text; repeat it to join several.")
    ] = None
    encoding: Annotated[str | None, Option(help="Such as cp1251.  [default: detected]")] = None
    sheet: Annotated[str | None, Option(help="The sheet of an xlsx file.")] = None
    format: Annotated[
        str | None, Option(help="The input's format, such as csv.  [default: detected]")
    ] = None
    threads: Threads = None
    memory: Annotated[
        str | None,
        Option(help="Such as 2GB; the rest goes to disk.  [default: half of the machine]"),
    ] = None

    def options(self) -> "ReadOptions":
        """For one reading, whose `summary` is kept here."""
        from plsasim.io.reading import read_options

        given = self.text_column or None, self.encoding, self.sheet, self.format, self.memory
        options = read_options(*given)
        self.summary = options.summary
        return options

    def read(
        self, files: list[str], analyzer: "Analyzer | None", *, on_disk: bool = False
    ) -> "Corpus":
        """A collection to learn from or to sum up, in which copies of a file count once."""
        from plsasim.cli.repeats import Ledger

        return Ledger().read(files, self, analyzer, on_disk=on_disk)

    def read_rows(
        self, files: list[str], analyzer: "Analyzer | None", *, keep_text: bool = False
    ) -> "Corpus":
        """Every document of the files or of a saved corpus, to write a row for each."""
        from plsasim.io.reading import read_documents

        options = self.options()
        if saved := saved_file(files):
            corpus = self._open(saved, analyzer, keep_text)
            options.summary.names.append(saved)
        else:
            documents = partial(read_documents, files, options, keep_text=keep_text, trace=True)
            corpus = self.analyse(documents, analyzer)
        say_read(options.summary, corpus)
        return corpus

    def analyse(
        self, documents: Callable[..., Any], analyzer: "Analyzer | None", *, on_disk: bool = False
    ) -> "Corpus":
        """The corpus of what `documents(columns=...)` gives."""
        from plsasim.io.columns import Columns
        from plsasim.text.large.budget import Budget

        columns = Columns(Budget.of(self.memory, on_disk=on_disk).columns)
        limits: dict[str, Any] = {"n_threads": self.threads, "memory": self.memory}
        texts = documents(columns=columns)
        corpus = ps.Corpus.from_texts(texts, analyzer=analyzer, on_disk=on_disk, **limits)
        return replace(corpus, columns=columns)

    def _open(self, path: str, analyzer: "Analyzer | None", keep_text: bool) -> "Corpus":
        from plsasim._base.runtime.memory import resolve_memory
        from plsasim.text.large.budget import Budget

        budget = Budget.of(self.memory)
        size = Path(path).expanduser().stat().st_size
        corpus = ps.load(path, mmap=size > budget.tokens + budget.columns)
        if not isinstance(corpus, ps.Corpus):
            raise ValueError(f"{path} holds a {type(corpus).__name__}, not documents")
        if keep_text:
            raise ValueError(
                f"{path} is a saved corpus, and this needs the texts: give their files"
            )
        if analyzer not in (None, ps.Analyzer(), corpus.analyzer):
            warnings.warn(f"{path} keeps the text options that it was saved with", stacklevel=2)
        return replace(corpus, memory=resolve_memory(self.memory))

    def read_texts(self, files: list[str]) -> tuple[list[str], "Columns"]:
        """The raw texts, and all their columns."""
        from plsasim.io.columns import Columns
        from plsasim.io.reading import read_documents

        columns, options = Columns(), self.options()
        texts = list(read_documents(files, options, columns=columns, keep_text=True, trace=True))
        say_read(options.summary)
        return texts, columns


_FILE_NAME = re.compile(r"[^,]*([/\\][^,]*|\.(txt|csv|tsv|lst|json|xlsx))", re.IGNORECASE)
_WORDS = "separated by commas, or a file with one a line."


@dataclass
class TextOptions:
    language: Language = "auto"
    stop_words: Annotated[str, Option(help=f"More words to drop, {_WORDS}")] = ""
    keep_terms: Annotated[str, Option(help=f"Words never to drop, {_WORDS}")] = ""
    pos: Annotated[str, Option(help="Parts of speech to keep.")] = "NOUN,PROPN,ADJ,VERB,ADV"
    lemmatize: Annotated[str, Option(help="all, none, or parts of speech.")] = "all"
    stemmer: Annotated[str, Option(help="auto, none, porter, lancaster or snowball.")] = "auto"
    min_df: Annotated[
        str, Option(help="Drop words in fewer documents (3) or a smaller share of them (0.01).")
    ] = "1"
    max_df: Annotated[str, Option(help="Drop words in more; 1.0 keeps them all.")] = "auto"
    mail: Mail = False
    keep_repeats: Annotated[
        bool, Option("--keep-repeats", help="Set no boilerplate or pasted copies aside.")
    ] = False

    def analyzer(self) -> "Analyzer":
        lemmatize = {"all": True, "none": False}.get(self.lemmatize.lower())
        return ps.Analyzer(
            language=self.language,
            stop_words=word_list(self.stop_words),
            keep_terms=word_list(self.keep_terms),
            pos=comma_list(self.pos),
            lemmatize=comma_list(self.lemmatize) if lemmatize is None else lemmatize,
            stemmer=or_none(self.stemmer),
            min_df=_frequency("--min-df", self.min_df),
            max_df="auto" if self.max_df == "auto" else _frequency("--max-df", self.max_df),
            mail=self.mail,
            keep_repeats=self.keep_repeats,
        )


@dataclass
class WordOptions:
    unit: Annotated[str, Option(help="words, lemmas, or terms (content lemmas).")] = "words"
    language: Language = "auto"
    stop_words: Annotated[str, Option(help=f"Words to drop, {_WORDS}")] = ""
    mail: Mail = False

    def analyzer(self, *, needs_tags: bool = False) -> "Analyzer":
        from plsasim.vectors.texts import without_tagging

        analyzer = ps.Analyzer(self.language, word_list(self.stop_words), mail=self.mail)
        return analyzer if needs_tags or self.unit != "words" else without_tagging(analyzer)

    def read(
        self,
        files: list[str],
        reading: FileOptions,
        *,
        needs_tags: bool = False,
        on_disk: bool = False,
    ) -> "Corpus":
        return reading.read(files, self.analyzer(needs_tags=needs_tags), on_disk=on_disk)


@dataclass
class ModelOptions:
    algorithm: Annotated[str, Option(help="auto, semantic, lda, plsa or wntm.")] = "auto"
    effort: Annotated[str, Option(help="fast, balanced or thorough.")] = "balanced"
    phrases: Annotated[str, Option(help="sim, plain, iter or none.")] = "sim"
    measure: Annotated[str, Option(help="How bigrams are ranked: tf, mi, dice...")] = "tf"
    n_phrases: Annotated[int, Option(help="How many bigrams become terms.")] = 1000
    phrase_list: Annotated[
        str, Option(help="Your own phrases, separated by commas, or a file with one a line.")
    ] = ""
    sim_weight: Annotated[float, Option(help="How much similar terms reinforce each other.")] = 1.0
    sim_stemmer: Annotated[str, Option(help="none, porter, lancaster or snowball.")] = "none"
    as_published: Annotated[
        bool, Option("--as-published", help="Estimate topics from SIM's boosted counts.")
    ] = False
    rounds: Annotated[int, Option(help="Rounds of --phrases iter.")] = 1
    min_count: Annotated[
        int | None, Option(help="Rarer words and phrases are no terms.  [default: up to 5]")
    ] = None
    contrast: Annotated[
        float | None, Option(help="Favours each topic's own terms: 0 is off, 0.03 is strong.")
    ] = None
    max_iter: Annotated[int, Option(help="The most iterations.")] = 200
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = 0

    def model(self, n_topics: int, n_threads: int | None, **more: Any) -> "TopicModel":
        model = ps.TopicModel(
            n_topics,
            algorithm=self.algorithm.lower(),
            effort=self.effort.lower(),
            phrases=or_none(self.phrases),
            measure=self.measure,
            n_phrases=self.n_phrases,
            phraser=word_list(self.phrase_list) or None,
            sim_weight=self.sim_weight,
            sim_stemmer=or_none(self.sim_stemmer),
            as_published=self.as_published,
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


def or_none(choice: str) -> str | None:
    return None if choice.lower() == "none" else choice.lower()


def comma_list(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def word_list(text: str) -> list[str]:
    """The entries of a comma-separated list, or of the file that `text` names."""
    # Unlike Path's, this test does not raise for a list too long to be a file's name.
    if not (os.path.isfile(text) or _FILE_NAME.fullmatch(text)):  # noqa: PTH113
        return comma_list(text)
    from plsasim.io.reading import read_list
    from plsasim.io.sources import find_sources

    content = "\n".join(map(read_list, find_sources(text)))
    lines = (line for line in content.split("\n") if not line.startswith("# "))
    cells = (cell.strip().strip('"[] ') for line in lines for cell in re.split("[,;\t]", line))
    return list(filter(None, cells))


def _frequency(option: str, text: str) -> int | float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise ValueError(f"{option} takes a number of documents or a share, not {text!r}") from None
