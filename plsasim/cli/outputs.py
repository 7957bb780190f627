"""The files that commands write: checking them before the work, and writing a table of results."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from plsasim._base.atomic import check_destination


def check_output(
    output: Path | None, inputs: Iterable[str | Path], option: str = "--output"
) -> None:
    if output and check_destination(output).exists():
        from plsasim.text.files.sources import find_sources

        for source in find_sources(inputs):
            if source.path and output.samefile(source.path):
                raise ValueError(
                    f"{option} would overwrite the input {source}: choose another name"
                )


def check_outputs(outputs: dict[str, Path | None], inputs: Iterable[str | Path]) -> None:
    options: dict[Path, str] = {}
    for option, path in outputs.items():
        check_output(path, inputs, option)
        if path and (other := options.setdefault(check_destination(path), option)) != option:
            raise ValueError(f"{other} and {option} name the same file: choose another for one")


def check_table(output: Path | None, inputs: Iterable[str | Path]) -> None:
    from plsasim.text.files.writing import check_table_path

    if output:
        check_table_path(output)
    check_output(output, inputs)


def write_results(output: Path | None, columns: Mapping[str, Any], results: dict[str, Any]) -> None:
    from plsasim.text.files.writing import with_results, write_table

    write_table(output or sys.stdout, with_results(columns, results))
