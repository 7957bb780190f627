"""Writes docs/reference/api.md from the public names' signatures and docstrings.

python scripts/api_reference.py
"""

import dataclasses
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

import plsasim as ps
from plsasim.cli import app

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "api.md"

# Each group's title, the page that explains it, and its names.
GROUPS = [
    ("Text", "../guide/text.md", "Corpus Analyzer analyze Token"),
    ("Topics", "../guide/topics.md", "TopicModel"),
    ("Regularisers", "../guide/steering.md", "Smooth Sparse Decorrelate Regularizer TrainingState"),
    (
        "Phrases",
        "../guide/phrases.md",
        "collocations collocation_table Phraser Phrase PairCounts MEASURES",
    ),
    (
        "Evaluation",
        "../guide/evaluation.md",
        "evaluate coherence coherence_table word_perplexity diversity stability agreement "
        "choose_n_topics write_rating_sheet read_ratings",
    ),
    ("Report", "../guide/report.md", "write_report"),
    ("Word vectors", "../guide/vectors.md", "WordVectors"),
    ("Senses and labels", "../guide/senses-and-labels.md", "AdaGram StarSpace"),
    ("Vectors by topic", "../guide/tematicvec.md", "TematicVec"),
    ("Intents", "../guide/intents.md", "IntentClassifier"),
    ("Paraphrases", "../guide/paraphrases.md", "ParaphraseModel ParaphraseIndex"),
    ("Serving", "../guide/production.md", "load instruction_set"),
]
# The library makes these, so their constructors are not shown.
RECORDS = {"Phrase", "PairCounts", "Token", "TrainingState"}
MADE_BY_METHODS = {"Corpus", "ParaphraseIndex"}
# The introduction covers the methods of these bases, and these methods.
COMMON_BASES = {"Estimator", "StoredParameters", "Storable", "Transformer", "object", "tuple"}
COMMON_METHODS = {"check_parameters", "fit_transform", "get_feature_names_out", "set_output"}
# Other modules of the package call these.
INTERNAL = {
    "as_tuple",
    "check_fits",
    "document_rule",
    "from_tuple",
    "terms_of",
    "text_vectors",
    "weights",
    "tokenizer",
}

INTRODUCTION = """\
# API reference

Every name here is in the top package: `import plsasim as ps`. `scripts/api_reference.py` writes
this page from the docstrings.

Estimators follow [scikit-learn's conventions](../guide/production.md#scikit-learn), with
`get_params` and
`set_params`; those with `transform` also have `fit_transform` and `get_feature_names_out`.
`check_parameters()` raises what `fit` would, before any text is read. Estimators, `Corpus`,
`Analyzer` and `ParaphraseIndex` have `save(path)`, which writes one file for [`load`](#load) to a
path or an open binary file.
"""
_SECTION = re.compile(r"\n\n(\w+)\n-{3,}\n")


def page() -> str:
    parts = [INTRODUCTION.strip()]
    index = (f"| {title} | {', '.join(map(link, names.split()))} |" for title, _, names in GROUPS)
    parts.append("\n".join(["| Group | Names |", "| --- | --- |", *index]))
    for title, guide, names in GROUPS:
        heading = (PAGE.parent / guide).read_text("utf-8").partition("\n")[0].lstrip("# ")
        parts += [f"## {title}", f"Guide: [{heading}]({guide})."]
        for name in names.split():
            parts += [f"### {name}", *entry(name)]
    parts += ["## Commands", "`--help` after any command lists its options."]
    rows = commands(get_command(app), "plsasim")
    parts.append("\n".join(["| Command | Does |", "| --- | --- |", *rows]))
    return "\n\n".join(parts) + "\n"


def link(name: str) -> str:
    return f"[`{name}`](#{name.lower()})"


def entry(name: str) -> Iterator[str]:
    if name == "MEASURES":
        yield f"The association measures: {code_list(ps.MEASURES)}."
        return
    thing = getattr(ps, name)
    if name not in RECORDS | MADE_BY_METHODS:
        yield call(name, thing)
    summary, sections = documentation(thing)
    yield summary
    if name in RECORDS:
        yield f"Fields: {code_list(fields(thing))}."
    for title, entries in sections.items():
        yield from (f"{title}:", "\n".join(f"- {line}" for line in entries))
    if inspect.isclass(thing) and (lines := list(methods(thing))):
        yield from ("Methods:", "\n".join(lines))


def call(name: str, function: Any) -> str:
    """Without annotations, which each version of Python prints in its own way."""
    hidden = {"self", "cls"}
    if dataclasses.is_dataclass(function):
        hidden |= {field.name for field in dataclasses.fields(function) if not field.repr}
    given = inspect.signature(function).parameters.values()
    shown = inspect.Signature(
        [p.replace(annotation=p.empty) for p in given if p.name not in hidden]
    )
    return f"`{name}{shown}`".replace("'", '"').replace("=Ellipsis", "=...")


def documentation(thing: Any) -> tuple[str, dict[str, list[str]]]:
    """A docstring's prose, and the entries of each of its sections, all unwrapped."""
    text = inspect.cleandoc(thing.__doc__ or "")
    if not text or text.startswith(f"{thing.__name__}("):  # what a dataclass gets by default
        raise ValueError(f"{thing.__qualname__} needs a docstring")
    prose, *rest = _SECTION.split(text)
    sections = zip(rest[::2], rest[1::2], strict=True)
    return unwrapped(prose), {
        title: [described(lines) for lines in re.split(r"\n(?=\S)", body)]
        for title, body in sections
    }


def described(lines: str) -> str:
    head, _, meaning = lines.partition("\n")
    names, _, kind = head.partition(" : ")
    meaning = unwrapped(meaning)
    joint = " " if meaning[:1].islower() else ". "  # the first line may just have run on
    said = joint.join(filter(None, [kind, meaning]))
    return f"{code_list(names.split(', '))}: {said}"


def fields(record: Any) -> list[str]:
    properties = [name for name, value in vars(record).items() if is_property(value)]
    return [name for name in [*inspect.get_annotations(record), *properties] if name[0] != "_"]


def is_property(member: Any) -> bool:
    return "property" in type(member).__name__


def methods(kind: type) -> Iterator[str]:
    seen = COMMON_METHODS | INTERNAL
    if kind is not ps.Regularizer and issubclass(kind, ps.Regularizer):
        return
    for base in (base for base in kind.__mro__ if base.__name__ not in COMMON_BASES):
        for name, member in vars(base).items():
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and name[0] != "_" and name not in seen:
                seen.add(name)
                prose, sections = documentation(function)
                owner = f"{kind.__name__}." * isinstance(member, classmethod)
                yield f"- {call(owner + name, function)}: {prose}"
                yield from (f"  - {line}" for lines in sections.values() for line in lines)


def commands(command: Any, name: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, inner in command.commands.items():
            yield from commands(inner, f"{name} {word}")
    elif not command.hidden:
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        yield f"| `{' '.join([name, *arguments])}` | {unwrapped(command.help)} |"


def code_list(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names)


def unwrapped(text: str) -> str:
    return " ".join(text.split())


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
