"""Tests that need a new process, since the order of imports is part of them."""

import ctypes
import json
import logging
import multiprocessing
import os
import pickle
import random
import signal
import socket
import subprocess
import sys
import threading
import warnings
from pathlib import Path
from queue import SimpleQueue

PATIENCE = 120  # seconds, after which a hang fails the test


def run(name, *arguments, stderr=None, **variables):
    """Call a function of this module in a new process, and raise if it fails."""
    command = [sys.executable, "-m", "tests.scenarios", name, *arguments]
    # Threads that spin while they wait would slow these tiny jobs on a busy machine.
    env = os.environ | {"OMP_WAIT_POLICY": "passive"} | variables
    root = Path(__file__).parents[1]
    subprocess.run(command, cwd=root, env=env, stderr=stderr, timeout=400, check=True)


def threaded_cases():
    """The cases, with kernels that take all their threads however small the job."""
    from plsasim._base.runtime import threads

    threads.worth_threads = lambda n_threads, *_, **__: n_threads
    from tests.estimators import CASES

    return list(CASES.values())


def train_all(cases, n_threads):
    models = [case.fit(case.make(n_threads=1 if case.races else n_threads)) for case in cases]
    return [model.set_params(n_threads=n_threads) for model in models]


def answers_of(cases, models):
    return [case.answers(model) for case, model in zip(cases, models, strict=True)]


def start_child(work):
    if child := os.fork():
        return child
    signal.alarm(PATIENCE)
    try:
        work()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(0)


def finish(child, what="the child"):
    assert os.waitpid(child, 0)[1] == 0, f"{what} failed or hung"


def on_openmp_threads(work):
    """Call `work` on both threads of a team of the runtime that is loaded for the kernels."""
    from plsasim._kernels import threads

    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: work())
    ctypes.CDLL(threads.__file__).GOMP_parallel(callback, None, 2, 0)


def use(library):
    """Have a library start its own threads. A path is that of one linked to GNU OpenMP."""
    if library == "torch":
        import torch

        torch.set_num_threads(2)
        assert torch.ones(1 << 20).exp().min() > 2
    elif library == "sklearn":
        from sklearn.cluster import KMeans

        assert KMeans(2, random_state=0).fit([[0], [9]] * 2000).inertia_ == 0
    else:
        runtime = ctypes.CDLL(library)
        runtime.GOMP_parallel(ctypes.CDLL(None).free, None, 2, 0)  # each thread frees NULL


def threads_change_nothing():
    cases = threaded_cases()
    assert answers_of(cases, train_all(cases, 2)) == answers_of(cases, train_all(cases, 1))


def shared_runtime(library):
    def work():
        case = threaded_cases()[0]
        assert case.answers(case.fit(case.make(n_threads=2))) == case.answers(case.fit())

    use(library)
    finish(start_child(work))


def library_first(library):
    """plsasim is imported first in a child, and then in the parent."""
    use(library)
    if hasattr(os, "fork"):
        finish(start_child(threads_change_nothing))
    threads_change_nothing()
    use(library)


def library_last(library):
    cases = threaded_cases()
    expected = answers_of(cases, train_all(cases, 2))
    assert library not in sys.modules
    use(library)
    assert answers_of(cases, train_all(cases, 2)) == expected


def only_imported_in_the_parent():
    from plsasim._base.runtime.threads import resolve_threads

    def work():
        assert resolve_threads(2) == 2
        on_openmp_threads(os.getpid)

    finish(start_child(work))


def forks():
    cases = threaded_cases()
    models = train_all(cases, 2)
    expected = answers_of(cases, models)
    _pool(cases, models, expected)
    _server(cases, models, expected)


def _pool(cases, models, expected):
    global _job  # a pool pickles its function by name
    questions = [first for first, _ in next(c.data.X for c in cases if c.kind == "ParaphraseModel")]
    matcher = next(model for model in models if hasattr(model, "find_duplicates"))
    index = matcher.index(questions, n_candidates=4)

    def _job():
        fresh = [case.fit(case.make(n_threads=2)) for case in cases]
        return answers_of(cases, models), answers_of(cases, fresh), index.search_all(questions)

    matches = index.search_all(questions)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(_job).get(PATIENCE) == (expected, expected, matches)


def _server(cases, models, expected):
    """Two workers inherit the models and a listening socket, and each answers one request."""

    def serve():
        with listener.accept()[0] as client:
            client.sendall(json.dumps(answers_of(cases, models)).encode())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        workers = [start_child(serve) for _ in range(2)]
        for _ in workers:
            with socket.create_connection(listener.getsockname(), PATIENCE) as connection:
                assert connection.makefile().read() == json.dumps(expected)
    for worker in workers:
        finish(worker)


def forks_beside_a_busy_thread():
    """A thread stops in each function that a model's first answer calls, while another forks."""
    import plsasim

    cases, seen = threaded_cases(), set()
    models = train_all(cases, 1)
    blobs, expected = list(map(pickle.dumps, models)), answers_of(cases, models)
    folder, stops, goes = plsasim.__path__[0], SimpleQueue(), SimpleQueue()

    def pause(frame, event, _):
        code = frame.f_code
        if event == "call" and code.co_filename.startswith(folder) and code not in seen:
            seen.add(code)
            stops.put(code)
            goes.get()

    def answer(case, model):
        sys.setprofile(pause)
        try:
            case.answers(model)
        finally:
            stops.put(None)

    for case, model, rows in zip(cases, map(pickle.loads, blobs), expected, strict=True):

        def work(case=case, model=model, rows=rows):
            assert case.answers(model) == rows

        threading.Thread(target=answer, args=(case, model), daemon=True).start()
        while code := stops.get():
            finish(start_child(work), f"the child forked during {code}")
            goes.put(None)
    assert len(seen) > 50


def a_fork_during_a_progress_bar():
    from plsasim._base import progress

    def work():
        assert sys.stderr is sys.__stderr__
        with progress.progress("Child") as report:
            report(1)

    progress.DELAY_SECONDS = -1
    with progress.progress("Parent") as report:
        report(1)
        assert sys.stderr is not sys.__stderr__
        finish(start_child(work))


def save_all(folder):
    for number, model in enumerate(train_all(threaded_cases(), 8)):
        model.save(Path(folder, str(number)))


def interrupts():
    def interrupt(*_):
        if is_training:
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, interrupt)
    for case in threaded_cases():
        model = case.make(n_threads=2)
        if "epochs" not in case.options:  # topics have a test of their own, and the rest must end
            continue
        case.fit(model).set_params(epochs=10**5 if case.kind == "IntentClassifier" else 10**6)
        try:
            is_training = True
            signal.setitimer(signal.ITIMER_REAL, 0.05, 1)
            case.fit(model)
        except KeyboardInterrupt:
            is_training = False
        assert not is_training
        case.answers(model)  # as it was trained before
    signal.setitimer(signal.ITIMER_REAL, 0)


def threadpoolctl():
    import scipy.optimize  # noqa: F401 (BLAS starts its threads now)
    from threadpoolctl import threadpool_limits

    import plsasim  # noqa: F401

    def n_threads():
        return len(list(Path("/proc/self/task").iterdir()))

    before, started = n_threads(), []
    threading.setprofile(lambda *_: started.append(threading.current_thread()))
    with threadpool_limits(1, "openmp"):
        cases = threaded_cases()
        answers_of(cases, [case.fit(case.make(n_threads=None)) for case in cases])
    assert (n_threads(), started) == (before, [])
    from plsasim._base.runtime.threads import resolve_threads

    train_all(cases[:1], None)
    assert n_threads() >= before + resolve_threads(None) - 1


def process_state(runtime):
    import numpy as np
    import scipy.cluster.hierarchy
    import scipy.optimize  # noqa: F401 (SciPy adds filters for warnings of its own)

    def arithmetic(tiny=5e-324, one=1.0):
        """Shows the flushing of denormals, and each way of rounding."""
        return [(tiny * one).hex(), *((sign * one / 10).hex() for sign in (1, -1))]

    def state():
        signals = sorted(signal.valid_signals())
        return {
            "arithmetic": arithmetic(),
            "NumPy's settings": (np.geterr(), np.get_printoptions()),
            "logging": (logging.root.level, logging.root.handlers[:], logging.root.manager.disable),
            "warnings": (warnings.filters[:], warnings.showwarning, warnings.formatwarning),
            "signals": list(map(signal.getsignal, signals)),
            "environment": (dict(os.environ), Path.cwd(), sys.path[:]),
            "generators": (random.getstate(), pickle.dumps(np.random.get_state())),  # noqa: NPY002
            "hooks": (sys.stdout, sys.stderr, sys.excepthook, threading.excepthook),
            "limits": (sys.getrecursionlimit(), sys.getswitchinterval()),
            "threads": threading.enumerate(),
            "start method": multiprocessing.get_start_method(allow_none=True),
        }

    def check(stage):
        changed = [name for name, value in state().items() if value != before[name]]
        assert not changed, f"{stage} changed {changed}"

    before = state()
    import plsasim

    for name in plsasim.__all__:
        getattr(plsasim, name)
    check("import")
    for case in threaded_cases():
        model = case.fit(case.make(n_threads=2))
        check(f"training {case.kind}")
        case.answers(model)
        check(f"applying {case.kind}")
    if runtime == "GNU":
        found = []
        on_openmp_threads(lambda: found.append(arithmetic()))
        assert found == [before["arithmetic"]] * 2


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
