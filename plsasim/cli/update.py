"""The command that teaches a saved topic model more documents."""

from pathlib import Path
from typing import Annotated

from typer import Option

from plsasim.cli.models import load_topics, text_analyzer
from plsasim.cli.options import EncoderName, FileOptions, Files, ModelFile, with_option_groups
from plsasim.cli.output_kinds import Saved
from plsasim.cli.outputs import writes
from plsasim.cli.printing import print_topics, remark, saying_what_is_set_aside


@writes(output=Saved("TopicModel"), changes="model_file")
@with_option_groups
def update(
    model_file: ModelFile,
    files: Files,
    *,
    output: Annotated[Path, Option("--output", "-o", help="Save here; it may be MODEL itself.")],
    half_life: Annotated[
        str | None,
        Option(help="Documents after which earlier ones count half, auto or none. It is saved."),
    ] = None,
    effort: Annotated[str | None, Option(help="fast, balanced or thorough. It is saved.")] = None,
    labels: Annotated[str | None, Option(help="A column whose values get a topic each.")] = None,
    encoder: EncoderName = None,
    reading: FileOptions,
) -> None:
    """Train a saved model on more documents. Topics keep their numbers, and new terms join.

    A file that the model has already learnt from is skipped.
    """
    from plsasim.cli.repeats import Ledger
    from plsasim.topics.inputs.labels import find_column

    model = load_topics(model_file, encoder)
    model.set_params(n_threads=reading.threads, memory=reading.memory)
    if half_life is not None:
        model.set_params(half_life=_half_life(half_life.lower()))
    if effort is not None:
        model.set_params(effort=effort.lower())
    model.check_parameters()
    ledger, n_terms = Ledger(model), len(model.terms_)
    corpus = ledger.read(files, reading, text_analyzer(model, "call model.partial_fit"))
    labels = labels if len(corpus) else None
    if not len(corpus):
        remark("There are no new documents.")
    column = None if labels is None else find_column(corpus.columns, labels)
    with saying_what_is_set_aside(remedy=""):
        model.partial_fit(corpus, labels=column)
    ledger.record()
    model.save(output)
    print_topics(model)
    new = sorted(
        range(n_terms, len(model.terms_)), key=lambda c: -model._fitted.topics.term_counts[c]
    )
    examples = ", ".join(model.written_terms_[column] for column in new[:8])
    remark(f"New terms: {len(new):,}{f', such as {examples}' if new else ''}. Saved to {output}.")


def _half_life(text: str) -> float | str | None:
    try:
        return {"auto": "auto", "none": None}[text] if text in ("auto", "none") else float(text)
    except ValueError:
        raise ValueError(f"--half-life takes a number, auto or none, not {text!r}") from None
