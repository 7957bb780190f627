import csv
import io
import json
import os
import signal
import subprocess
import sys
import threading
import tracemalloc
from datetime import date
from pathlib import Path

import pytest

import plsasim as ps
from plsasim.cli import inference
from plsasim.io import blocks, columns
from plsasim.io import parquet as parquet_files
from plsasim.io.writing import write_parts, write_table
from tests.samples import themed_texts

TEXTS = themed_texts(per_theme=20)
FORMATS = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and select on pipes")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    ps.TopicModel(3).fit(TEXTS).save(path)
    return path


@pytest.fixture
def records(tmp_path):
    """What decides the header, the types and the byte-order mark comes last."""
    rows = [{"id": i, "text": text, "top_topic": "x"} for i, text in enumerate([*TEXTS, None])]
    rows.append({"id": 0.5, "text": "crude oil", "late": "é" * 40_000})
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return rows


def small_batches(monkeypatch):
    monkeypatch.setattr(inference, "BATCH_BYTES", 2000)
    monkeypatch.setattr(inference, "HELD_BYTES", 100)
    monkeypatch.setattr(columns, "BLOCK_ROWS", 7)


def contents(path):
    if path.suffix == ".xlsx":
        book = pytest.importorskip("openpyxl").load_workbook(path)
        return [list(sheet.values) for sheet in book]
    return path.read_bytes()


@pytest.mark.parametrize("format", FORMATS)
def test_batches_change_no_byte(plsasim, model, records, monkeypatch, format):
    plsasim("infer", model, "in.jsonl", "-o", whole := Path(f"whole.{format}"))
    small_batches(monkeypatch)
    plsasim("infer", model, "in.jsonl", "-o", parts := Path(f"parts.{format}"))
    assert contents(parts) == contents(whole)
    assert "é" * 30_000 in ps.Corpus.read(parts, sheet="Documents").columns["late"][-1]


def test_printed_rows_have_a_late_column_unless_it_came_through_a_pipe(
    plsasim, model, records, monkeypatch
):
    whole = plsasim("infer", model, "in.jsonl")
    small_batches(monkeypatch)
    assert plsasim("infer", model, "in.jsonl") == whole
    assert whole.startswith("id,input_top_topic,late,top_topic,")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("in.jsonl").read_bytes())))
    with pytest.warns(UserWarning, match=r"left out 'late'.*--output"):
        piped = plsasim("infer", model, "-")
    expected = [row[:2] + row[3:] for row in csv.reader(io.StringIO(whole))]
    assert list(csv.reader(io.StringIO(piped))) == expected


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_memory_does_not_follow_the_input(plsasim, model, monkeypatch, format):
    def peak(n_copies):
        write_table("in.csv", {"id": ["x" * 500] * 60 * n_copies, "text": TEXTS * n_copies})
        tracemalloc.start()
        plsasim("infer", model, "in.csv", "-o", f"out.{format}")
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    monkeypatch.setattr(inference, "BATCH_BYTES", 100_000)
    monkeypatch.setattr(inference, "HELD_BYTES", 100)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 50_000)
    peak(1)
    assert peak(48) < 1.3 * peak(16)


def test_parquet_types_hold_for_every_part(tmp_path, monkeypatch):
    parquet = pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(parquet_files, "GROUP_BYTES", 10)
    first, second = {"a": [1], "b": [None], "c": [-1]}, {"a": [0.5], "b": [date.min], "c": [2**63]}
    write_parts(path := tmp_path / "a.parquet", [first, second])
    expected = {"a": [1.0, 0.5], "b": [None, date.min], "c": ["-1", str(2**63)]}
    assert parquet.read_table(path).to_pydict() == expected
    assert parquet.read_metadata(path).num_row_groups == 2


def start(folder, *arguments, before="", **options):
    """A command in `folder`, which holds its temporary files too."""
    code = f"import signal, plsasim.cli as cli\n{before}\ncli.main()"
    process = subprocess.Popen(
        [sys.executable, "-B", "-c", code, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)},
        text=True,
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | options,
    )
    watchdog = threading.Timer(120, process.kill)
    watchdog.daemon = True
    watchdog.start()
    return process


@posix
@pytest.mark.parametrize(
    ("line", "number", "status", "message"),
    [
        ("crude oil", signal.SIGINT, 130, "interrupted"),
        ('{"id": 1, "text": "crude oil"}', signal.SIGTERM, -signal.SIGTERM, "terminated"),
    ],
)
def test_an_open_pipe_gets_its_rows_until_a_signal(tmp_path, model, line, number, status, message):
    before = "signal.signal(signal.SIGINT, signal.default_int_handler)"
    with start(tmp_path, "infer", model, "-", before=before) as process:
        print(f"{line}\n" * 3, end="", file=process.stdin, flush=True)
        header, row, *others = (process.stdout.readline() for _ in range(4))
        assert "top_topic" in header and all(other.endswith(row[-40:]) for other in others)
        print(line, file=process.stdin, flush=True)
        assert process.stdout.readline().endswith(row[-40:])
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (status, f"plsasim: {message}\n")


def fails_tidily(folder, output, *arguments, before):
    (folder / output).write_bytes(b"old")
    with start(folder, *arguments, "-o", output, "--force", before=before) as process:
        errors = process.communicate()[1].splitlines()
    assert sorted(path.name for path in folder.iterdir()) == sorted(["in.jsonl", output])
    assert (folder / output).read_bytes() == b"old"
    (line,) = (line for line in errors if not line.startswith("Read "))
    return process.returncode, line


@posix
@pytest.mark.parametrize(
    ("command", "output", "message"),
    [
        ("infer MODEL", "out.parquet", "cannot write out.parquet: File too large"),
        ("infer MODEL", "out.xlsx", "cannot write out.xlsx: File too large"),
        ("fit -t 3", "out", "cannot write out: File too large"),
        ("vectors train", "out", "cannot write temporary data in"),
    ],
)
def test_a_full_disk(tmp_path, model, records, command, output, message):
    arguments = [model if word == "MODEL" else word for word in command.split()]
    before = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    status, line = fails_tidily(tmp_path, output, *arguments, "in.jsonl", before=before)
    assert status == 1 and line.startswith(f"plsasim: error: {message}")


@posix
@pytest.mark.parametrize(
    ("command", "output", "function", "name"),
    [
        ("fit -t 3", "out", "os.fsync", "SIGTERM"),
        ("infer MODEL", "out.parquet", "plsasim.io.parquet.pq.ParquetWriter.write_table", "SIGINT"),
        ("infer MODEL", "out.xlsx", "plsasim.io.workbooks._write_text", "SIGTERM"),
    ],
)
def test_a_signal(tmp_path, model, records, command, output, function, name):
    arguments = [model if word == "MODEL" else word for word in command.split()]
    before = (
        "import os, plsasim.io.parquet, plsasim.io.workbooks\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"work, sent = {function}, []\n"
        "def signalled(*arguments):\n"
        "    if not sent:\n"
        f"        sent.append(os.kill(os.getpid(), signal.{name}))\n"
        "    return work(*arguments)\n"
        f"{function} = signalled"
    )
    expected = {"SIGINT": (130, "plsasim: interrupted"), "SIGTERM": (-15, "plsasim: terminated")}
    assert fails_tidily(tmp_path, output, *arguments, "in.jsonl", before=before) == expected[name]


@posix
def test_saving_from_python_tidies_up_before_it_is_killed(tmp_path):
    code = (
        "import os, signal, plsasim as ps\n"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)\n"
        "ps.Analyzer().save('out')"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, timeout=120)
    assert (done.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output(tmp_path, model, records):
    with (
        Path("/dev/full").open("w") as full,
        start(tmp_path, "infer", model, "in.jsonl", stdout=full) as process,
    ):
        assert process.communicate()[1] == "plsasim: error: No space left on device\n"
