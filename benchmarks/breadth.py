"""Every public call and command at three sizes, beside peers. Rewrites docs/breadth.md.

python benchmarks/breadth.py DATA [REGEX] [--collection REGEX] [--peers] [--profile]

Times are CPU seconds on one thread. Cases that REGEX does not match keep their last figures, as
peers do without --peers. The page is rewritten only when every case has figures.
"""

import argparse
import ast
import cProfile
import gc
import io
import json
import os
import pstats
import re
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from inspect import getmembers, isfunction, isroutine
from itertools import product
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy reads them

from breadth_cases import SECTIONS, SETUP, Case
from breadth_inputs import COLLECTIONS, MODULES, NAMES, SIZES, fresh, inputs
from harness import DOCS, RESULTS, hardware, markdown_table, update_section

import plsasim as ps
from plsasim.cli import main as command_line

KEPT = RESULTS / "breadth.json"
CASES = [case for cases in SECTIONS.values() for case in cases]
REGULARISERS = "Regularizer", "Smooth", "Sparse", "Decorrelate"  # `fit` calls their methods
ENOUGH = 0.01  # seconds, after which a line is not repeated
Results = dict[str, dict[str, dict[str, float]]]  # line, collection, size


def is_command(line: str) -> bool:
    return line.startswith("plsasim ")


def names_in(line: str, context: type) -> list[str]:
    if is_command(line):
        return re.findall(r"{(\w+)}", line) if context is ast.Load else []
    nodes = [node for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name)]
    own = {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
    if context is ast.Load:
        return [node.id for node in nodes if node.id not in own]
    return [name for name in own if re.match(rf"[\w, ]*\b{name}\b[\w, ]*= ", line)]


MAKERS = {
    name: line
    for line in [*SETUP.splitlines(), *(case.code for case in CASES)]
    for name in names_in(line, ast.Store)
}


class Bench:
    """One collection at one size, with a folder for its files."""

    def __init__(self, folder: Path, names: dict[str, Any]) -> None:
        self.folder, self.names = folder, NAMES | names
        folder.mkdir()

    def prepared(self, line: str) -> Callable[[], Any]:
        os.chdir(self.folder)
        for name in names_in(line, ast.Load):
            if name in MODULES:
                self.names[name] = import_module(MODULES[name])
            elif name in MAKERS and name not in self.names:
                self.prepared(MAKERS[name])()
        if is_command(line):
            return lambda: run_here(self.words(line))
        code = compile(line, line, "exec")
        return lambda: exec(code, self.names)

    def words(self, command: str) -> list[str]:
        return command.format_map(self.names | {"new": fresh()}).split()

    def seconds(self, line: str, least_runs: int = 1) -> float:
        work, times = self.prepared(line), []
        gc.freeze()  # or collections would walk all the inputs
        while len(times) < least_runs or (sum(times) < ENOUGH and len(times) < 10):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
        return min(times)

    def seconds_in_new_process(self, command: str) -> float:
        self.prepared(command)
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [sys.executable, "-m", *self.words(command)], capture_output=True, check=True
        )
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start

    def profile(self, line: str) -> None:
        profiler = cProfile.Profile()
        profiler.runcall(self.prepared(line))
        pstats.Stats(profiler).strip_dirs().sort_stats("tottime").print_stats(8)


def run_here(words: list[str]) -> None:
    sys.argv, messages = words, io.StringIO()
    with Path("printed").open("w") as file, redirect_stdout(file), redirect_stderr(messages):
        try:
            command_line()
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(messages.getvalue()) from None


def measure(
    bench: Bench, case: Case, collection: str, size: str, options: Any, results: Results
) -> None:
    def record(line: str, key: str, seconds: float) -> None:
        results.setdefault(line, {}).setdefault(collection, {})[key] = seconds

    is_first = size == "tiny" and collection == next(iter(COLLECTIONS))
    if is_first and is_command(case.code):
        record(case.code, "start", bench.seconds_in_new_process(case.code))
    if case.code == "plsasim demo":  # it brings its own text
        return
    record(case.code, size, bench.seconds(case.code, 2 if size == "tiny" else 1))
    for _, line in case.peers if size == "usual" else ():
        if options.peers or collection not in results.get(line, {}):
            record(line, size, bench.seconds(line, 2))
    if options.profile and size == "large":
        print(collection, case.code)
        bench.profile(case.code)


def duration(seconds: float) -> str:
    unit, scale = (
        ("s", 1) if seconds >= 0.995 else ("ms", 1e3) if seconds >= 995e-6 else ("µs", 1e6)
    )
    return f"{float(f'{seconds * scale:.2g}'):g} {unit}"


def row(case: Case, results: Results) -> list[str]:
    found, cells, fastest = results.get(case.code, {}), [], {}
    for collection in COLLECTIONS:
        times = found.get(collection, {})
        if "large" not in times:
            cells.append("")
            continue
        cells.append(f"{duration(times['usual'])} ↗{times['large'] / times['usual']:.1f}")
        if case.peers:
            peer, name = min(
                (results[line][collection]["usual"], name) for name, line in case.peers
            )
            cells[-1] += f" **{peer / times['usual']:.1f}x**"
            fastest[name] = None
    starts, tiny = ([t[key] for t in found.values() if key in t] for key in ("start", "tiny"))
    code = re.sub(r"{(\w+)}", lambda name: name[1].removesuffix("_file").upper(), case.code)
    return [f"`{code}`", duration(max(starts or tiny, default=0)), *cells, ", ".join(fastest)]


def is_complete(results: Results) -> bool:
    """Whether the page can be written without blanking a cell."""
    return all(
        name in results.get(case.code, {})
        for case, name in product(CASES, COLLECTIONS)
        if case.code != "plsasim demo" and ("short" in name or not case.short_only)
    )


def untimed() -> list[str]:
    """The public functions, methods and commands that no case names."""
    text, names = "\n".join(case.code for case in CASES), []
    for name in ps.__all__:
        value = getattr(ps, name)
        if hasattr(value, "save") and name not in REGULARISERS:
            names += [f".{key}(" for key, _ in getmembers(value, isroutine) if key[0] != "_"]
        elif isfunction(value):
            names.append(f"ps.{name}(")
    reference = (DOCS / "api.md").read_text("utf-8")
    names = [
        name for name in names if re.search(rf"[`.]{re.escape(name.split('.')[1])}", reference)
    ]
    names += re.findall(r"^\| `(plsasim[a-z -]+[a-z])", reference, re.MULTILINE)
    return sorted({name for name in names if name not in text})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("cases", nargs="?", default="", help="matched against a line or a section")
    parser.add_argument("--collection", default="")
    parser.add_argument("--peers", action="store_true", help="time the peers again")
    parser.add_argument("--profile", action="store_true", help="of each case at the large size")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # of too little text for so many topics
    results: Results = json.loads(KEPT.read_text("utf-8")) if KEPT.exists() else {}
    KEPT.parent.mkdir(parents=True, exist_ok=True)
    chosen = [
        case
        for section, cases in SECTIONS.items()
        for case in cases
        if re.search(options.cases, f"{section}: {case.code}")
    ]
    for name in filter(re.compile(options.collection).search, COLLECTIONS):
        with tempfile.TemporaryDirectory() as folder:
            benches = {
                size: Bench(Path(folder, size), inputs(options.data, COLLECTIONS[name], size))
                for size in SIZES
            }
            # A case's sizes follow one another, as a machine's speed drifts.
            for case, (size, bench) in product(chosen, benches.items()):
                if "short" in name or not case.short_only:
                    measure(bench, case, name, size, options, results)
            os.chdir(KEPT.parent)
        gc.unfreeze()
        KEPT.write_text(json.dumps(results, indent=1), "utf-8")
    header = ["", "Tiny", *COLLECTIONS, "Peer"]
    tables = [
        f"### {section}\n\n{markdown_table(header, [row(case, results) for case in cases])}"
        for section, cases in SECTIONS.items()
    ]
    machine = re.sub(r"\d+ threads", "one thread", hardware())
    if is_complete(results):
        with redirect_stdout(io.StringIO()):
            update_section("breadth.md", "table", "\n\n".join([f"Hardware: {machine}.", *tables]))
    print(markdown_table(header, [row(case, results) for case in chosen]))
    if missing := untimed():
        raise SystemExit(f"no case times {', '.join(missing)}")


if __name__ == "__main__":
    main()
