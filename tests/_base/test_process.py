"""What shows only in a process of its own: the environment, signals, forks and terminals."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from plsasim._base.runtime.memory import machine_memory
from plsasim._base.runtime.threads import MAX_THREADS, cpu_quota, resolve_threads
from plsasim._kernels.cpu import instruction_sets

posix = pytest.mark.skipif(os.name == "nt", reason="needs fork, signals or a pseudo-terminal")
PRELUDE = "import plsasim as ps, sys\nfrom tests.samples import *\n"
ROOT = Path(__file__).parents[2]


def start(code, env=(), **options):
    command = [sys.executable, "-c", PRELUDE + code]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen(command, cwd=ROOT, env=os.environ | dict(env), **options)


def output(code, **env):
    with start(code, env) as child:
        try:
            return child.communicate(timeout=120)
        finally:
            child.kill()


def test_hash_seed_plays_no_part(tmp_path):
    for seed in "12":
        code = "m = ps.TopicModel(4, phrases='iter', sim_stemmer='porter').fit(themed_texts())\n"
        _, errors = output(f"{code}m.save({str(tmp_path / seed)!r})", PYTHONHASHSEED=seed)
        assert errors == ""  # and no progress bar off a terminal
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@pytest.mark.parametrize("name", instruction_sets())
def test_the_environment_chooses_the_kernel(name):
    code = (
        "topics, counts = planted()\n"
        "print(worst_match(topics, ps.TopicModel(5).fit(counts).components_) > 0.95)\n"
        "print(*(m for m in sys.modules if '.em_' in m))"
    )
    assert output(code, PLSASIM_SIMD=name)[0].split() == ["True", f"plsasim._kernels.em_{name}"]


def test_an_unknown_instruction_set_is_refused():
    assert "but this CPU runs baseline" in output("ps.instruction_set()", PLSASIM_SIMD="mmx")[1]


def test_default_threads_respect_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (resolve_threads(None), resolve_threads(3)) == (1, 3)


def write_cgroups(root, groups, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": "5000"}),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "5000", "c/memory.max": "1"}),
        ("0::/a/b", {"a/b/memory.high": "max", "a/memory.high": "5000", "memory.max": "9000"}),
        ("0::/a", {"a/memory.high": "9000", "a/memory.max": "5000"}),
        ("3:memory:/docker/1f", {"memory/memory.limit_in_bytes": "5000"}),
    ],
)
def test_a_containers_memory_limit_is_read(tmp_path, groups, files):
    write_cgroups(tmp_path, groups, files)
    assert machine_memory(str(tmp_path)) == 5000


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, MAX_THREADS),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "300000 100000"}, 3),
        ("0::/a", {"a/cpu.max": "10000 100000", "b/cpu.max": "500000 100000"}, 1),
        # A container of version 1 has its own group mounted as the root.
        ("2:cpu,cpuacct:/docker/1f", {"cpu/cpu.cfs_quota_us": "400000"}, 4),
        ("2:cpu:/\n1:cpuset:/", {"cpu/cpu.cfs_quota_us": "-1"}, MAX_THREADS),
        ("nonsense", {"cpu.max": "1 0"}, MAX_THREADS),
    ],
)
def test_a_containers_quota_is_read(tmp_path, groups, files, cores):
    files = {"cpu/cpu.cfs_period_us": "100000"} | files
    write_cgroups(tmp_path, groups, files)
    assert cpu_quota(str(tmp_path)) == cores
    assert cpu_quota(str(tmp_path / "another system")) == MAX_THREADS


def test_default_threads_respect_the_quota(monkeypatch):
    monkeypatch.setattr("plsasim._base.runtime.threads.cpu_quota", lambda: 1)
    assert (resolve_threads(None), resolve_threads(-1), resolve_threads(3)) == (1, 1, 3)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_default_threads_respect_affinity():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "from plsasim._base.runtime.threads import resolve_threads; print(resolve_threads(None))"
    )
    assert output(code)[0] == "1\n"


@posix
def test_ctrl_c_stops_an_endless_fit():
    code = """
model, counts = ps.TopicModel(500, max_iter=10**9, tol=0), planted(5, 3000, 2000, 200)[1]
from plsasim.topics.training.engine import Engine
iterate = Engine.iterate
Engine.iterate = lambda *a, **k: (print(flush=True), iterate(*a, **k))
model.fit(counts)
"""
    with start(code, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=120)[1]
        finally:
            child.kill()


@posix
def test_a_terminal_gets_a_progress_bar():
    import pty

    code = "from plsasim._base import progress; progress.DELAY_SECONDS = 0\n"
    code += "ps.TopicModel(3, max_iter=5).fit(planted()[1])"
    reader, terminal = pty.openpty()
    with start(code, {"TERM": "xterm"}, stderr=terminal) as child:
        assert child.communicate(timeout=120)[0] == ""
    assert "Fitting topics" in os.read(reader, 10_000).decode()
    os.close(reader)
    os.close(terminal)


@pytest.mark.skipif(sys.platform != "linux", reason="GNU OpenMP shows its settings")
@pytest.mark.parametrize(("given", "spins"), [({}, 10_000), ({"GOMP_SPINCOUNT": "7"}, 7)])
def test_waiting_threads_soon_sleep_unless_the_environment_says_otherwise(given, spins):
    code = "import os, plsasim; print(os.environ.get('GOMP_SPINCOUNT'))"
    environment = os.environ | given | {"OMP_DISPLAY_ENV": "verbose"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert f"GOMP_SPINCOUNT = '{spins}'".encode() in done.stderr
    assert done.stdout.decode().strip() == str(given.get("GOMP_SPINCOUNT"))
