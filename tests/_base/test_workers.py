import threading
import time

import pytest

from plsasim._base.workers import in_order, map_ahead, stop_if_abandoned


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
