"""The command that lists the phrases of some documents."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import plsasim as ps
from plsasim.cli.options import FileOptions, Files, TableOutput, TextOptions, with_option_groups
from plsasim.cli.output_kinds import RESULTS, Kind
from plsasim.cli.outputs import writes
from plsasim.cli.printing import remark, saying_what_is_set_aside

if TYPE_CHECKING:
    from plsasim import Corpus, Phrase, Phraser

Table = dict[str, list[Any]]

DEFAULT_MEASURE = "log_likelihood"
_TEXT_COLUMNS = ("group", "phrase", "lemmas")


@dataclass
class MiningOptions:
    method: Annotated[
        str | None,
        Option(help="Find longer phrases: topmine, c_value, nc_value or significance."),
    ] = None
    measure: Annotated[
        str | None,
        Option(help=f"How bigrams are ranked: tf, mi, dice...  [default: {DEFAULT_MEASURE}]"),
    ] = None
    all_measures: Annotated[
        bool, Option("--all-measures", help="List bigrams with all the measures.")
    ] = False
    top: Annotated[int, Option(min=0, help="Phrases to list; 0 lists all.")] = 50
    min_count: Annotated[int, Option(help="Leave out rarer phrases.")] = 5
    threshold: Annotated[float | None, Option(help="The lowest score.")] = None
    pattern: Annotated[
        list[str] | None, Option(help="Such as 'ADJ NOUN'; repeat it for several.")
    ] = None
    idf: Annotated[bool, Option("--idf", help="Favour words that few documents have.")] = False
    window: Annotated[int, Option(help="For significance: how far apart words may be.")] = 1

    def phraser(self, n_threads: int | None) -> "Phraser":
        from plsasim.phrases.measures import check_measure

        if self.method and (self.measure or self.all_measures):
            raise ValueError("measures rank bigrams, in place of a method: leave out --method")
        phraser = ps.Phraser(
            self.method or check_measure(self.measure or DEFAULT_MEASURE),
            threshold=self.threshold,
            min_count=self.min_count,
            patterns=self.pattern or None,
            idf=self.idf,
            window=self.window,
            n_threads=n_threads,
        )
        # These two build phrases from phrases, so cutting them short would alter their counts.
        if phraser.check_parameters().method not in ("topmine", "significance"):
            phraser.top = self.top or sys.maxsize // 2
        return phraser


@writes(output=Kind(RESULTS.name))  # with --csv or --json, any name will do
@with_option_groups
def phrases(
    files: Files,
    *,
    mining: MiningOptions,
    by: Annotated[str | None, Option(help="Mine separately for each value of this column.")] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one object a phrase.")] = False,
    output: TableOutput = None,
    reading: FileOptions,
    text: TextOptions,
) -> None:
    """List the phrases of some documents, best first."""
    from plsasim.io.writing import check_table_path, write_table
    from plsasim.text.repeats.notice import log_set_aside

    if as_csv and as_json:
        raise ValueError("choose one of --csv and --json")
    format = "csv" if as_csv else "json" if as_json else None
    if output:
        check_table_path(output, format=format)
    phraser = mining.phraser(reading.threads)
    corpus = reading.read(files, text.analyzer())
    table = _table(corpus, phraser, mining) if by is None else _grouped(corpus, phraser, mining, by)
    with saying_what_is_set_aside():
        log_set_aside(corpus, 1)
    if output or format:
        write_table(output or sys.stdout, table, format=format)
    elif table["phrase"]:
        _print_table(table)
    if not table["phrase"]:
        remark("No phrases found: give more text, or lower --min-count or --threshold.")
    elif output:
        remark(f"Wrote {len(table['phrase']):,} phrases to {output}.")


def _table(corpus: "Corpus", phraser: "Phraser", mining: MiningOptions) -> Table:
    return _columns(corpus, phraser.fit(corpus).phrases_, mining, phraser.n_threads)


def _grouped(corpus: "Corpus", phraser: "Phraser", mining: MiningOptions, by: str) -> Table:
    from plsasim.io.text_column import named_column

    if (column := named_column(corpus.columns, [by])) is None:
        names = ", ".join(corpus.columns) or "none besides the text"
        raise ValueError(f"--by: there is no column {by!r}; the columns are {names}")
    if mining.all_measures:
        raise ValueError("--all-measures lists the whole collection: use --measure with --by")
    table: Table = {"group": [], **_columns(corpus, [], mining, None), "group_share": []}
    for label, group in phraser.mine_groups(corpus, corpus.columns[column]).items():
        own = _columns(corpus, group.phrases, mining, None)
        size = len(own["phrase"])
        own |= {"group": [label] * size, "group_share": [_short(group.share)] * size}
        for name, values in own.items():
            table[name] += values
    return table


def _columns(
    corpus: "Corpus", found: list["Phrase"], mining: MiningOptions, n_threads: int | None
) -> Table:
    found = found[: mining.top or None]
    table: Table = {
        "phrase": [phrase.text for phrase in found],
        "lemmas": [" ".join(phrase.lemmas) for phrase in found],
        "count": [phrase.count for phrase in found],
        "score": [_short(phrase.score) for phrase in found],
    }
    if mining.all_measures:
        every = ps.collocation_table(
            corpus, mining.min_count, patterns=mining.pattern or None, n_threads=n_threads
        )
        row_of = {lemmas: row for row, lemmas in enumerate(every["lemmas"])}
        rows = [row_of[phrase.lemmas] for phrase in found]
        table |= {name: list(map(_short, every[name][rows])) for name in ps.MEASURES}
    return table


def _short(number: float) -> float:
    return float(number if number.is_integer() else f"{number:.6g}")


def _print_table(table: Table) -> None:
    """Every cell is whole: a table that is too wide runs on rather than losing digits."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    columns = []
    for name, values in table.items():
        if name == "lemmas" or (name == "score" and values == table["count"]):
            continue
        cells = [name.replace("group_", ""), *_formatted(name, values)]
        width = max(map(cell_len, cells))
        gaps = (" " * (width - cell_len(cell)) for cell in cells)
        sides = zip(cells, gaps, strict=True)
        columns.append([c + gap if name in _TEXT_COLUMNS else gap + c for c, gap in sides])
    header, *lines = map("  ".join, zip(*columns, strict=True))
    Console(soft_wrap=True).print(Text(header, "bold underline"))
    print(*lines, sep="\n")


def _formatted(name: str, values: list[Any]) -> list[str]:
    if name in _TEXT_COLUMNS:  # control characters in users' text would steer the terminal
        return ["".join(c if c.isprintable() else " " for c in str(value)) for value in values]
    if name == "group_share":
        return [f"{value:.1%}" for value in values]
    if all(float(value).is_integer() for value in values):
        return [f"{value:,.0f}" for value in values]
    digits = 1 if max(values) >= 100 else 3
    return [f"{value:,.{digits}f}" for value in values]
