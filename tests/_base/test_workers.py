import threading
import time

import pytest

from plsasim._base.workers import in_order, stop_if_abandoned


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
