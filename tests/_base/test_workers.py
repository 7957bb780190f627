import threading
import time

import pytest

from plsasim._base.runtime.workers import in_order, map_ahead, side_by_side, stop_if_abandoned


@pytest.mark.parametrize("n_threads", [1, 3])
def test_results_keep_their_order(n_threads):
    assert in_order(str, range(20), n_threads) == list(map(str, range(20)))


def test_an_interruption_stops_the_other_jobs():
    started, finished = threading.Event(), []

    def work(job):
        if job == 0:
            started.wait()
            raise KeyboardInterrupt
        started.set()
        for _ in range(12_000):
            stop_if_abandoned()
            time.sleep(0.01)
        finished.append(job)

    with pytest.raises(KeyboardInterrupt):
        in_order(work, range(5), 2)
    assert not finished


def test_only_a_few_jobs_are_taken_before_their_results_are_wanted():
    taken = []
    results = map_ahead(taken.append, range(100), 2)
    next(results)
    results.close()
    assert 0 in taken and set(taken) <= {0, 1, 2}


@pytest.mark.parametrize("n_threads", [1, 2])
def test_side_by_side_keeps_the_main_job_here_and_passes_on_a_failure(n_threads):
    there, here = side_by_side(threading.get_ident, threading.get_ident, n_threads)
    assert here == threading.get_ident()
    assert (there == here) == (n_threads == 1)
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda: 1 / 0, list, n_threads)
