"""How far the EM kernel is from this CPU's limits on arithmetic and memory, on one thread.

python benchmarks/limits.py DATA

It needs a C compiler that takes GCC's options, for the probes of the limits, and rewrites the
tables in docs/benchmarks/kernel.md.
"""

import argparse
import ctypes
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import best_time, corpus_files, hardware, markdown_table, update_section
from topic_scores import split_counts

import plsasim as ps
from plsasim.topics.kernel.rows import Rows, new_counters, padded
from plsasim.topics.kernel.slots import documents_slots, terms_slots
from plsasim.topics.training.engine import TERM_SLOTS

HEADERS = Path(__file__).resolve().parents[1] / "csrc" / "common"
PROBES = """
#include "simd.h"
void multiply_add(long n_lines, float *out) {
    vec sums[12], a = vload(out, 0);
    for (int k = 0; k < 12; k++) sums[k] = vload(out, k);
    for (long i = 0; i < n_lines * 16 / LANES; i += 12)
        for (int k = 0; k < 12; k++) sums[k] = vmuladd(sums[k], a, a);
    for (int k = 0; k < 12; k++) vstore(out, k, sums[k]);
}
void read_rows(long n, const int *rows, long stride, const float *table, float *out) {
    vec sums[4] = {0};
    for (long i = 0; i + 4 <= n; i += 4)
        for (long t = 0; t < stride / LANES; t++)
            for (int k = 0; k < 4; k++)
                sums[k] = vadd(sums[k], vload(table + rows[i + k] * stride, t));
    vsum4(sums, out);
}
"""
TABLE_BYTES = {"L1": 2**14, "L2": 2**19, "L3": 2**23, "DRAM": 2**29}
# For each cell and 16 topics. Additions and comparisons have ports of their own.
MULTIPLICATIONS = {"plain": 2, "leave-one-out": 6}


def compiled_probes(folder: str) -> Any:
    source, library = Path(folder, "probes.c"), Path(folder, "probes.so")
    source.write_text(PROBES, encoding="utf-8")
    options = ["-O3", "-march=native", "-shared", "-fPIC", f"-I{HEADERS}"]
    subprocess.run(["cc", *options, source, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def nanoseconds(work: Any, n: int) -> float:
    return best_time(work, repeats=2) / n * 1e9


def reading(probes: Any, table: np.ndarray, rows: np.ndarray) -> float:
    """The time that it takes just to read one of these rows."""
    n, stride, out = ctypes.c_long(len(rows)), ctypes.c_long(table.shape[1]), np.zeros(4, "f")
    read = partial(probes.read_rows, n, rows.ctypes, stride, table.ctypes, out.ctypes)
    return nanoseconds(read, len(rows))


def filled(n_rows: int, n_topics: int) -> np.ndarray:
    table = new_counters(n_rows, n_topics)
    table[:] = 0.1 + np.random.default_rng(0).random(table.shape, np.float32) ** 20
    return table


def halves(probes: Any, counts: Any, n_topics: int, multiplying: float) -> list[list[str]]:
    documents, terms = (filled(n_rows, n_topics) for n_rows in counts.shape)
    by_document, by_term = Rows(counts, n_topics, 1), Rows(counts.tocsc(), n_topics, 1)
    alpha, scales = np.full(n_topics, 0.1), np.ones(n_topics)
    priors = {"own_prior": 0.1, "other_prior": 0.1}
    totals = terms[:, :n_topics].sum(axis=0, dtype=float)
    of_terms = terms_slots(terms, 0.1, totals, TERM_SLOTS, 1)
    of_documents = documents_slots(documents, alpha, scales, TERM_SLOTS, 1)
    lines = []
    for name, update, rows, own, others, in_brief in (
        ("Documents", "plain", by_document, documents, terms, of_terms),
        ("Terms", "leave-one-out", by_term, terms, documents, of_documents),
    ):
        options = priors | {"held_out": update != "plain"}
        full = partial(rows.update, own, others, scales, **options)
        few = partial(rows.update, own, in_brief, scales, row_sums=rows.sums(), **options)
        arithmetic = multiplying * MULTIPLICATIONS[update] * padded(n_topics) / 16
        memory = reading(probes, others, rows.indices[: counts.nnz])
        time = nanoseconds(full, counts.nnz)
        figures = [f"{each:.1f}" for each in (arithmetic, memory, time)]
        share, slots = max(arithmetic, memory) / time, nanoseconds(few, counts.nnz)
        row = [n_topics, f"{name}, {update}", 4 * padded(n_topics), *figures]
        lines.append([*row, f"{share:.0%}", f"{slots:.1f}"])
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the corpora")
    files = corpus_files(parser.parse_args().data, "ACL abstracts")
    counts = split_counts(ps.Corpus.read(files)).train
    with tempfile.TemporaryDirectory() as folder:
        probes = compiled_probes(folder)
    n, out = 10**8, np.zeros(12 * 16, np.float32)
    multiplying = nanoseconds(partial(probes.multiply_add, ctypes.c_long(n), out.ctypes), n)
    limits = [["Multiply-add", f"{multiplying:.2f}", ""]]
    for name, size in TABLE_BYTES.items():
        table = new_counters(size // 2048, 512)
        table[:] = 1
        rows = np.random.default_rng(0).integers(len(table), size=400_000, dtype=np.int32)
        line = reading(probes, table, rows) / 32
        limits.append([f"Read from {name} ({size // 1024:,} KB)", f"{line:.2f}", round(64 / line)])
    table = markdown_table(["16 floats", "ns", "GB/s"], limits)
    machine = hardware().replace("2 threads", "1 thread")
    update_section("benchmarks/kernel.md", "limits", f"{table}\n\nHardware: {machine}.")
    header = ["Topics", "Half", "Bytes", "Arithmetic", "Reading", "Kernel", "Of the limit", "Slots"]
    lines = [line for n in (100, 500, 1000) for line in halves(probes, counts, n, multiplying)]
    update_section("benchmarks/kernel.md", "kernel", markdown_table(header, lines))


if __name__ == "__main__":
    main()
