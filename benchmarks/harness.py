"""What every benchmark needs: the corpora, a clock, peak memory and Markdown output."""

import os
import platform
import re
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

DOCS = Path(__file__).resolve().parents[1] / "docs"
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


def corpus_files(data: Path, name: str) -> list[Path]:
    if not (files := sorted(data.glob(CORPORA[name]))):
        raise SystemExit(f"{data} has no {CORPORA[name]}")
    return files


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
    path = DOCS / page
    before, opening, rest = path.read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
    after = rest[rest.index(f"<!-- /{name} -->") :]
    path.write_text(f"{before}{opening}{text}\n{after}", encoding="utf-8")
