"""The command that edits a saved model's topics."""

from pathlib import Path
from typing import Annotated

from typer import Option

from plsasim.cli.models import load_topics
from plsasim.cli.options import ModelFile, comma_list
from plsasim.cli.output_kinds import Saved
from plsasim.cli.outputs import writes
from plsasim.cli.printing import print_topics, remark

Repeated = list[str] | None


@writes(output=Saved("TopicModel"), changes="model_file")
def curate(
    model_file: ModelFile,
    rename: Annotated[Repeated, Option(metavar="N=NAME", help="Name topic N.")] = None,
    bar: Annotated[Repeated, Option(metavar="N=TERM", help="Bar a term from topic N.")] = None,
    merge: Annotated[Repeated, Option(metavar="N,M", help="Merge topics into N.")] = None,
    hide: Annotated[Repeated, Option(metavar="N,M", help="Hide topics.")] = None,
    reset: Annotated[bool, Option("--reset", help="First undo all earlier edits.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Save here.  [default: MODEL]")
    ] = None,
) -> None:
    """Rename, merge and hide topics, or bar terms from them. Each option may be repeated."""
    if not (rename or bar or merge or hide or reset):
        raise ValueError("say what to change: --rename, --bar, --merge, --hide or --reset")
    model = load_topics(model_file)
    if reset:
        model.reset_topics()
    for edit in rename or ():
        model.rename_topic(*_assignment("--rename", edit))
    for edit in bar or ():
        model.bar_term(*_assignment("--bar", edit))
    for numbers in merge or ():
        model.merge_topics([_number("--merge", text) for text in comma_list(numbers)])
    for numbers in hide or ():
        model.hide_topics([_number("--hide", text) for text in comma_list(numbers)])
    model.save(output or model_file)
    print_topics(model)
    remark(f"Saved to {output or model_file}.")


def _assignment(option: str, edit: str) -> tuple[int, str]:
    number, equals, text = edit.partition("=")
    if not equals:
        raise ValueError(
            f"{option} takes a topic's number, = and a text, as in 3=oil; not {edit!r}"
        )
    return _number(option, number), text


def _number(option: str, text: str) -> int:
    if not text.strip().isdecimal():
        raise ValueError(f"{option} needs a topic's number, not {text!r}")
    return int(text)
