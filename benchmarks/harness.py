"""What every benchmark needs: the data, a clock, peak memory and Markdown output."""

import argparse
import csv
import json
import lzma
import os
import platform
import re
import subprocess
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent / "docs"
RESULTS = HERE.parent / "build" / "benchmarks"  # what is kept for the next run
THREADS = 2
CORPORA = {
    "20 Newsgroups": "20newsgroups.jsonl.xz",
    "ACL abstracts": "acl_abstracts.jsonl.xz",
    "UN debates": "un_debates_*.jsonl.xz",
    "Russian news": "ru_news.jsonl.xz",
}


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: str


def parse_parts(
    description: str | None, parts: Collection[str], *hidden: str
) -> tuple[Path, list[str]]:
    """The arguments `DATA [PART]...`. No part means all but those hidden, for child processes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts).difference(parts, hidden):
        parser.error(f"there is no part {min(unknown)!r}: choose from {', '.join(parts)}")
    return arguments.data, arguments.parts or list(parts)


def corpus_files(data: Path, name: str) -> list[Path]:
    if not (files := sorted(data.glob(CORPORA[name]))):
        raise SystemExit(f"{data} has no {CORPORA[name]}")
    return files


def read_json_lines(*paths: Path) -> Iterator[dict[str, Any]]:
    for path in paths:
        with lzma.open(path, "rt", encoding="utf-8") as file:
            yield from map(json.loads, file)


def read_pairs(data: Path, name: str, split: str) -> tuple[list[tuple[str, str]], list[float]]:
    """One split of a set of labelled pairs, and its labels."""
    with lzma.open(data / f"{name}.tsv.xz", "rt", encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        own = [row for row in rows if row["split"] == split]
    return [(row["text_a"], row["text_b"]) for row in own], [float(row["label"]) for row in own]


def best_time(work: Callable[[], Any], repeats: int = 1) -> float:
    """The shortest wall time of `repeats` calls, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(command: Sequence[Any], **options: Any) -> Run:
    """Run a program. Linux counts the caller's memory into its peak, so call this while small."""
    start = time.perf_counter()
    arguments = list(map(str, command))
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8", **options) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(arguments)}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def hardware() -> str:
    import plsasim as ps

    info = Path("/proc/cpuinfo")
    text = info.read_text(encoding="utf-8") if info.exists() else ""
    found = dict(re.findall(r"^(model name|cpu family)\s*: (.*)", text, re.MULTILINE))
    cpu = found.get("model name", platform.machine())
    family = f" (family {found['cpu family']})" if "cpu family" in found else ""
    return (
        f"{cpu}{family}, {THREADS} threads, {ps.instruction_set()} kernel, "
        f"Python {platform.python_version()}"
    )


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def update_section(page: str, name: str, text: str) -> None:
    """Print `text`, and put it between <!-- name --> and <!-- /name --> in a page of the docs."""
    print(text, end="\n\n")
    before, _, after = _split_page(page, name)
    (DOCS / page).write_text(f"{before}{text}\n{after}", encoding="utf-8")


def merged_table(
    page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]], n_keys: int
) -> str:
    """A section's table with these rows in it, so that a partial run loses none of the others.

    A row takes the place of the one with the same first `n_keys` cells, or else goes at the end.
    """
    lines = [line for line in _split_page(page, name)[1].splitlines() if line.startswith("|")]
    old = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    kept = old[2:] if old[:1] == [list(header)] else []
    by_key = {tuple(map(str, row[:n_keys])): row for row in (*kept, *rows)}
    return markdown_table(header, by_key.values())


def _split_page(page: str, name: str) -> tuple[str, str, str]:
    text, opening = (DOCS / page).read_text(encoding="utf-8"), f"<!-- {name} -->\n"
    start, end = text.index(opening) + len(opening), text.index(f"<!-- /{name} -->")
    return text[:start], text[start:end], text[end:]
