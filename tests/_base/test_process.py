"""What shows only in a process of its own: the environment, signals, forks and terminals."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import plsasim as ps
from plsasim._base.threads import resolve_threads
from plsasim._kernels.cpu import instruction_sets
from tests.samples import themed_texts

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


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_default_threads_respect_affinity():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "from plsasim._base.threads import resolve_threads; print(resolve_threads(None))"
    )
    assert output(code)[0] == "1\n"


@posix
def test_a_forked_child_gets_the_same_model():
    code = """
import multiprocessing
def fit(): return ps.TopicModel(5, n_threads=2).fit(themed_texts(per_theme=1000)).components_
expected = fit()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print((pool.apply_async(fit).get(60) == expected).all())
"""
    assert output(code)[0] == "True\n"


@posix
def test_ctrl_c_stops_an_endless_fit():
    code = """
model, counts = ps.TopicModel(500, max_iter=10**9, tol=0), planted(5, 3000, 2000, 200)[1]
from plsasim.topics.engine import Engine
iterate = Engine.iterate
Engine.iterate = lambda *a, **k: (print(flush=True), iterate(*a, **k))
model.fit(counts)
"""
    with start(code, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()


@posix
def test_a_terminal_gets_a_progress_bar():
    import pty

    code = "from plsasim._base import progress; progress.DELAY_SECONDS = 0\n"
    code += "ps.TopicModel(3, max_iter=5).fit(planted()[1])"
    reader, terminal = pty.openpty()
    with start(code, {"TERM": "xterm"}, stderr=terminal) as child:
        assert child.communicate(timeout=60)[0] == ""
    assert "Fitting topics" in os.read(reader, 10_000).decode()
    os.close(reader)
    os.close(terminal)


def test_many_threads_can_share_a_model():
    texts = themed_texts()
    model = ps.TopicModel(3).fit(texts)
    with ThreadPoolExecutor(8) as pool:
        rows = list(pool.map(lambda text: model.transform([text])[0], texts))
    assert np.array_equal(rows, model.transform(texts))
