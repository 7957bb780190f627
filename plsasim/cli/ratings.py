"""The commands with which people rate topics."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import plsasim as ps
from plsasim.cli.models import load_topics
from plsasim.cli.options import AsJson
from plsasim.cli.output_kinds import RATING_KEY, RATING_SHEET
from plsasim.cli.outputs import writes
from plsasim.cli.printing import print_json, print_table, remark


@writes(output=RATING_SHEET, key=RATING_KEY)
def rating_sheet(
    model_files: Annotated[list[Path], Argument(metavar="MODEL...", help="Models to compare.")],
    output: Annotated[Path, Option("--output", "-o", help="The sheet: a .xlsx or .csv file.")],
    key: Annotated[Path, Option(help="A .csv file that says whose each topic is.")],
    top: Annotated[int, Option(min=1, help="Terms to show for each topic.")] = 10,
    seed: Annotated[int, Option(help="Decides the order of the topics.")] = 0,
) -> None:
    """Write a blind, shuffled sheet of topics for people to name or reject."""
    from plsasim.evaluation.ratings import sheet_and_key
    from plsasim.io.writing import write_table

    models = {str(path): load_topics(path) for path in model_files}
    if len({path.expanduser().resolve() for path in model_files}) < len(models):
        raise ValueError("a model is given under two names: give each once")
    sheet_table, key_table = sheet_and_key(models, top, seed)
    write_table(key, key_table)
    write_table(output, sheet_table)
    remark(f"Give each rater a copy of {output}. Keep {key} to yourself, for `plsasim ratings`.")


def ratings(
    sheets: Annotated[list[Path], Argument(metavar="SHEET...", help="One filled sheet a rater.")],
    key: Annotated[Path, Option(help="The key that `rating-sheet` wrote.")],
    encoding: Annotated[str | None, Option(help="Of the sheets.  [default: detected]")] = None,
    as_json: AsJson = False,
) -> None:
    """Count the topics that each rater accepted in each model, and how far raters agree."""
    result = ps.read_ratings(sheets, key, encoding=encoding)
    counts = result.counts()
    kappas = {pair: None if math.isnan(k) else k for pair, k in result.kappas().items()}
    if as_json:
        agreement = [{"raters": pair, "kappa": kappa} for pair, kappa in kappas.items()]
        print_json({"counts": counts, "agreement": agreement})
        return
    rows = [[m, rater, *n.values()] for m, raters in counts.items() for rater, n in raters.items()]
    print_table(["model", "rater", "accepted", "rejected", "unrated"], rows)
    for (first, second), kappa in kappas.items():
        value = "undefined: no shared marks, or all alike" if kappa is None else f"{kappa:.2f}"
        print(f"Cohen's kappa of {first} and {second}: {value}")
