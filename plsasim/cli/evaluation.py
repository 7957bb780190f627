"""The commands that judge topics: by numbers, and across sizes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import plsasim as ps
from plsasim.cli.models import load_topics, read_for
from plsasim.cli.options import (
    AsJson,
    EncoderName,
    FileOptions,
    Files,
    ModelFile,
    ModelOptions,
    TextOptions,
    with_option_groups,
)
from plsasim.cli.output_kinds import CHART
from plsasim.cli.outputs import writes
from plsasim.cli.printing import print_json, print_table, remark

if TYPE_CHECKING:
    from plsasim import Corpus, TopicModel
    from plsasim.evaluation.summary import Evaluation


@with_option_groups
def evaluate(
    model_file: ModelFile,
    files: Files,
    *,
    reference: Annotated[
        list[str] | None, Option(help="Count coherence in this text; repeat it for more files.")
    ] = None,
    against: Annotated[
        list[Path] | None, Option(help="Another model to compare with; repeat it for more.")
    ] = None,
    seeds: Annotated[int, Option(min=0, help="Refits that measure stability; 0 skips it.")] = 2,
    top: Annotated[int, Option(min=2, help="Terms to score in each topic.")] = 10,
    as_json: AsJson = False,
    encoder: EncoderName = None,
    reading: FileOptions,
) -> None:
    """Print a model's perplexity, coherence, diversity and stability on some documents."""
    paths = list(dict.fromkeys([model_file, *(against or ())]))
    models = [load_topics(model_file, encoder), *map(load_topics, paths[1:])]
    models = [each.set_params(n_threads=reading.threads) for each in models]
    model = models[0]
    corpus = read_for(model, files, reading)
    outside = read_for(model, reference, reading) if reference else corpus
    result = ps.evaluate(model, corpus, reference=outside, top=top)
    try:
        if seeds:
            result = replace(result, stability=ps.stability(model, corpus, n_seeds=seeds, top=top))
    except (ValueError, TypeError) as error:  # a file holds no regulariser of the user's own
        remark(f"Stability is left out, as the model cannot be refitted to these files: {error}")
    compared = _compare(paths, models, corpus, outside, top) if len(models) > 1 else []
    if as_json:
        print_json(result.to_dict() | ({"comparison": compared} if compared else {}))
        return
    _print_evaluation(result, len(model.terms_), seeds)
    if compared:
        print()
        print_table(list(compared[0]), [list(row.values()) for row in compared])


def _compare(
    paths: list[Path], models: list["TopicModel"], corpus: "Corpus", reference: "Corpus", top: int
) -> list[dict[str, Any]]:
    perplexities: Sequence[float | None] = [None] * len(models)
    try:
        perplexities = ps.word_perplexity(models, corpus, n_threads=models[0].n_threads)[0]
    except ValueError as error:
        remark(f"Word perplexity is left out: {error}")
    rows = []
    for path, model, perplexity in zip(paths, models, perplexities, strict=True):
        # Written terms suit the reference even where it was not analysed as this model's text was.
        topics = model if model.analyzer_ == reference.analyzer else model.top_terms(top)
        scores = ps.coherence_table(
            topics, reference, ["npmi", "c_v"], top=top, n_threads=model.n_threads
        ).scores
        rows.append(
            {
                "model": str(path),
                "topics": len(model.topic_ids_),
                "word_perplexity": perplexity,
                **{name: float(values.mean()) for name, values in scores.items()},
                "diversity": ps.diversity(model),
                "agreement": float(ps.agreement(models[0], model, top).mean()),
            }
        )
    return rows


def _print_evaluation(result: "Evaluation", n_terms: int, n_seeds: int) -> None:
    from plsasim.evaluation.measures import MEASURES

    scores = result.topic_scores()
    titles = [MEASURES[name].title if name in MEASURES else name for name in scores]
    rows = zip(result.topic_ids, *scores.values(), result.topic_names, strict=True)
    means = ["mean", *(values.mean() for values in scores.values()), ""]
    print_table(["topic", *titles, "name"], [*rows, means])
    perplexity, n_scored, n_floored = result.completion
    lines = [
        f"Perplexity  {perplexity:,.1f} on {n_scored:,.0f} tokens, {n_floored:,.0f} floored",
        f"            It compares only models with the same {n_terms:,} terms; see --against.",
    ]
    if result.is_training_text:
        lines.append("            These are the training documents, so it is not held out.")
    lines.append(f"Diversity   {result.diversity:.0%} of the topics' top 25 terms are distinct")
    if result.stability is not None:
        lines.append(
            f"Stability   {result.stability.mean():.0%} of the top terms recur when these "
            f"documents are fitted with other seeds ({n_seeds})"
        )
    if absent := list(dict.fromkeys(term for topic in result.coherence.absent for term in topic)):
        more = ", ..." * (len(absent) > 5)
        lines.append(f"Absent      {len(absent)} top terms: {', '.join(absent[:5])}{more}")
    print("", *lines, sep="\n")


@writes(plot=CHART)
@with_option_groups
def sweep(
    files: Files,
    *,
    topics: Annotated[
        str | None,
        Option("--topics", "-t", help="A list (5,10,20) or a range (10-200).  [default: 2-100]"),
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw the chart in this .svg file.")] = None,
    as_json: AsJson = False,
    reading: FileOptions,
    text: TextOptions,
    training: ModelOptions,
) -> None:
    """Fit several numbers of topics, chart their quality, and recommend one."""
    from plsasim.evaluation.sweep import check_candidates, check_chart_path

    candidates = None if topics is None else check_candidates(_numbers_of_topics(topics))
    if plot:
        check_chart_path(plot)
    model = training.model(2, reading.threads)
    corpus = reading.read(files, text.analyzer())
    result = ps.choose_n_topics(corpus, candidates, model=model)
    if plot:
        result.plot(plot)
    if as_json:
        print_json(result.to_dict())
    else:
        print(result)


def _numbers_of_topics(text: str) -> list[int]:
    """A range is covered in eight steps of equal ratio."""
    try:
        if "-" not in text:
            return list(map(int, text.split(",")))
        low, high = map(int, text.split("-"))
        return [round(low * (high / low) ** (step / 8)) for step in range(9)]
    except (ValueError, ArithmeticError):
        raise ValueError(
            f"--topics takes numbers such as 5,10,20 or 10-200, not {text!r}"
        ) from None
