"""Living in a process with forks, threads and other libraries."""

import ctypes
import gc
import linecache
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import pytest

import plsasim as ps
from plsasim._kernels import threads as kernel
from tests.estimators import CASES, TEXTS
from tests.scenarios import run

IS_GNU = sys.platform == "linux" and hasattr(ctypes.CDLL(kernel.__file__), "GOMP_parallel")
gnu = pytest.mark.skipif(not IS_GNU, reason="needs Linux and GNU OpenMP")
forking = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
LIBRARIES = [
    "sklearn",
    pytest.param("torch", marks=pytest.mark.skipif(not find_spec("torch"), reason="needs torch")),
]


@forking
def test_a_pool_and_a_pre_forking_server_get_the_parents_results():
    run("forks")


@forking
def test_a_fork_finds_no_lock_held_by_a_thread_that_is_answering():
    run("forks_beside_a_busy_thread")


@forking
def test_a_child_does_not_write_through_the_parents_progress_bar():
    import pty

    reader, terminal = pty.openpty()
    run("a_fork_during_a_progress_bar", stderr=terminal, TERM="xterm")
    os.close(reader)
    os.close(terminal)


@gnu
def test_first_import_in_the_child_of_a_parent_that_used_the_same_runtime(tmp_path):
    # The kernel under another name is the other library. A wheel's finds its runtime by a path.
    (stranger := tmp_path / "plsasim" / "_kernels").mkdir(parents=True)
    if (bundled := Path(ps.__file__).parents[1] / "plsasim.libs").exists():
        (tmp_path / bundled.name).symlink_to(bundled)
    run("shared_runtime", shutil.copy(kernel.__file__, stranger / "stranger.so"))


@gnu
def test_a_child_keeps_its_threads_if_the_parent_only_imported_plsasim():
    run("only_imported_in_the_parent")


@pytest.mark.parametrize("order", ["library_first", "library_last"])
@pytest.mark.parametrize("library", LIBRARIES)
def test_another_library_may_be_imported_before_or_after(library, order):
    run(order, library)


@gnu
def test_threadpoolctl_limits_even_the_first_fit():
    run("threadpoolctl")


def test_import_training_and_answers_leave_the_process_as_it_was():
    run("process_state", "GNU" if IS_GNU else "other")


@pytest.fixture
def switch_interval():
    usual = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(usual)


@pytest.mark.parametrize("name", CASES)
def test_many_threads_can_share_a_model(name, switch_interval):
    case, model = CASES[name], CASES[name].fit().set_params(n_threads=2)
    unused = pickle.loads(pickle.dumps(model))  # the threads fill its caches at once

    def novel(item, word):
        return f"{item} {word}" if isinstance(item, str) else tuple(novel(s, word) for s in item)

    words = [f"{name}{letter}ing новиз{letter}ами" for letter in "бвгд"]
    batches = [[novel(item, word)] for word in words for item in case.data.new]
    switch_interval(1e-5)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda batch: case.answers(unused, batch), batches))
    assert found == [case.answers(model, batch) for batch in batches]


@pytest.mark.parametrize(
    ("name", "step", "call"),
    [
        ("lda", "answers", "kernel.update("),
        ("skipgram", "fit", "trainer.train("),
        ("glove", "fit", "kernel.train("),
        ("adagram", "fit", "model.train("),
        ("starspace", "fit", ".train("),
        ("paraphrase", "fit", "kernel.train_network("),
        ("intent", "fit", "kernel.train("),
        ("intent", "answers", "kernel.score("),
    ],
)
def test_other_threads_run_during_a_kernel(name, step, call, switch_interval):
    """With no switching by the clock, the watcher runs only where the worker gives up the GIL."""
    case, worker, seen = CASES[name], threading.get_ident(), threading.Event()
    model, deadline = case.fit(), time.monotonic() + 120

    def watch():
        while not seen.wait(1e-4) and time.monotonic() < deadline:
            frame = sys._current_frames()[worker]
            if call in linecache.getline(frame.f_code.co_filename, frame.f_lineno or 0):
                seen.set()

    switch_interval(1000)
    (watcher := threading.Thread(target=watch, daemon=True)).start()
    while watcher.is_alive():
        case.fit() if step == "fit" else case.answers(model, case.data.X * 20)
    assert seen.is_set()


def test_loading_and_answering_import_no_training_code_or_heavy_library(tmp_path):
    models = {name: CASES[name].fit() for name in ("intent", "paraphrase", "phraser")}
    options = {"phraser": ps.Phraser("dice"), "regularizers": [ps.Smooth(0.1)]}
    models["lda"] = CASES["lda"].fit(CASES["lda"].make(**options))
    code = "import sys, plsasim as ps\n"
    for name, model in models.items():
        model.save(tmp_path / name)
        for method in {"transform", "predict"}.intersection(dir(model)):
            code += f"ps.load({name!r}).{method}({CASES[name].data.new!a})\n"
    heavy = {"sklearn", "scipy", "joblib", "nltk", "plsasim.topics.training.engine"}
    code += f"print(sys.modules.keys() & {heavy})"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, timeout=120)
    assert found.strip() == b"set()"


def test_querying_vectors_and_showing_senses_import_no_scipy(tmp_path):
    ps.WordVectors.from_arrays([*"abc"], [[1, 0], [1, 1], [0, 1]]).save(tmp_path / "vectors")
    ps.AdaGram(dim=8, epochs=1).fit([[*"abcdef"]] * 9).save(tmp_path / "senses")
    code = "import sys, plsasim as ps; ps.load('vectors').most_similar('a'); "
    code += "ps.load('senses').senses('a'); print('scipy' in sys.modules)"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, timeout=120)
    assert found.strip() == b"False"


def test_memory_stays_flat_over_many_calls(monkeypatch):
    monkeypatch.setattr("plsasim.text.encoding.WARM_BYTES", 100_000)  # so it fills several times
    model = CASES["lda"].fit()

    def peak_during(calls):
        gc.collect()
        tracemalloc.reset_peak()
        for i in calls:
            word = "".join(chr(ord("a") + int(digit)) for digit in str(i))
            model.transform([f"{TEXTS.X[i % 9]} qu{word}ly"])
        return tracemalloc.get_traced_memory()[1]

    tracemalloc.start()
    try:
        first = peak_during(range(1000, 1250))
        assert peak_during(range(1250, 1750)) - first < 100_000  # bytes: 200 a call
    finally:
        tracemalloc.stop()
