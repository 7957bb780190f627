"""On a real cluster: a scheduler and two worker processes on loopback."""

import gc
import subprocess
import sys
import time
from concurrent.futures import CancelledError

import numpy as np
import pytest

import plsasim as ps
from plsasim.text.on_cluster import Spooled
from plsasim.topics.inputs.training_set import TrainingSet
from plsasim.topics.training.engine import Engine
from tests.samples import planted, themed_texts, worst_match
from tests.text.cleaning.texts import pasted, varied_texts, with_footer
from tests.topics.test_checkpoints import run

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")
dask_bag = pytest.importorskip("dask.bag")

TEXTS = [*themed_texts(per_theme=60), "", "Курс рубля вырос, и банк снизил ставку."]
LABELS = [("a", "b", None)[number % 3] for number in range(len(TEXTS))]
SHORT = {"max_iter": 10, "tol": 0}


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    # No fixed port, and no task moved or worker paused because the machine is busy.
    options |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}, "memory_limit": None}
    with (
        dask.config.set({"distributed.scheduler.work-stealing": False}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as running,
    ):
        yield running


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as connected:
        connected.wait_for_workers(2, timeout=300)
        yield connected


def bag(texts=TEXTS):
    return dask_bag.from_sequence(texts, npartitions=4)


def assert_alike(one, other):
    assert (one.terms_, one.written_terms_) == (other.terms_, other.written_terms_)
    np.testing.assert_array_equal(one._fitted.topics.term_counts, other._fitted.topics.term_counts)
    np.testing.assert_allclose(one.components_, other.components_, atol=1e-3)
    np.testing.assert_allclose(one.topic_sizes_, other.topic_sizes_, atol=1e-3)


def test_workers_set_aside_what_one_machine_does(client, caplog):
    texts = with_footer(varied_texts(200), every=2) + pasted(150) + with_footer(["An oil tanker."])
    with caplog.at_level("INFO", "plsasim"):
        here, there = (ps.TopicModel(3, **SHORT).fit(X) for X in (texts, bag(texts)))
    assert_alike(here, there)
    assert here.analyzer_.boilerplate.tolist() == there.analyzer_.boilerplate.tolist() != []
    first, second = (record.message for record in caplog.records if record.name == "plsasim")
    assert first == second
    assert "149 copies" in first


def kill_a_worker(client):
    import psutil

    psutil.Process(pid := min(worker_pids(client))).kill()
    return pid


def worker_pids(client):
    return client.run(lambda: __import__("os").getpid()).values()


@pytest.mark.parametrize(
    "options",
    [
        {"measure": "gravity_count", "n_phrases": 5},
        {"algorithm": "plsa", "phrases": "iter"},
        {"algorithm": "wntm", "phraser": ["central bank"]},
        {"seeds": {"money": ["bank"]}, "modalities": {"tag": 1}, "regularizers": [ps.Sparse()]},
    ],
    ids=lambda options: " ".join(options),
)
def test_workers_give_the_local_model(client, options):
    local, spread = (
        ps.TopicModel(5, **SHORT, **options).fit(X, columns={"tag": tags})
        for X, tags in [(TEXTS, LABELS), (bag(), bag(LABELS))]
    )
    assert_alike(spread, local)
    assert (spread.analyzer_, spread.phrase_rounds_) == (local.analyzer_, local.phrase_rounds_)


def test_workers_fit_on_active_topics(client):
    counts = planted(n_topics=100, n_documents=1000, n_terms=1000)[1]
    tokens = [[f"w{term}" for term in np.repeat(row.indices, row.data)] for row in counts]
    model = ps.TopicModel(200, phrases=None, max_iter=7, tol=0)
    local = model.fit(tokens).perplexity(tokens)
    assert model.fit(bag(tokens)).perplexity(tokens) == pytest.approx(local, rel=0.005)


def test_a_default_fit_on_a_column_finds_the_local_topics(client):
    pytest.importorskip("pyarrow")  # without which an older Dask's dataframes raise on import
    pd, dd = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    frame = dd.from_pandas(pd.DataFrame({"text": [None, *TEXTS]}), npartitions=3)
    local, spread = ps.TopicModel(4).fit([None, *TEXTS]), ps.TopicModel(4).fit(frame["text"])
    assert worst_match(local.components_, spread.components_) > 0.99
    assert spread.perplexity(TEXTS) == pytest.approx(local.perplexity(TEXTS), rel=0.005)
    shares = spread.transform(frame["text"]).compute()
    np.testing.assert_array_equal(shares, spread.transform([None, *TEXTS]))
    assert spread.perplexity(frame["text"]) == spread.perplexity([None, *TEXTS])
    with pytest.raises(TypeError, match="one column of a dataframe"):
        spread.fit(frame)


def test_documents_never_come_to_the_client(client, monkeypatch):
    from plsasim._base.partitions.cluster import WorkerParts

    monkeypatch.delattr(WorkerParts, "__iter__")
    monkeypatch.setattr(Engine, "documents", None)
    hosts, iterate = [], Engine.iterate

    def spy(engine, *arguments, **options):
        hosts.append({*(w for f in engine.hosts._futures for w in client.who_has(f)[f.key])})
        iterate(engine, *arguments, **options)

    monkeypatch.setattr(Engine, "iterate", spy)
    ps.TopicModel(5, **SHORT).fit(bag())
    assert hosts == [set(client.nthreads())] * 10


@pytest.mark.parametrize("moment", ["counting", "iterating"])
def test_killing_a_worker_changes_nothing(client, monkeypatch, moment):
    calm, killed = ps.TopicModel(5, **SHORT).fit(bag()), []
    owner, name = (Engine, "iterate") if moment == "iterating" else (TrainingSet, "gathered")
    original = getattr(owner, name)

    def dying(self, *arguments, **options):
        if not killed and getattr(self, "iteration", 4) == 4:
            killed.append(kill_a_worker(client))
        return original(self, *arguments, **options)

    monkeypatch.setattr(owner, name, dying)
    shaken = ps.TopicModel(5, **SHORT).fit(bag())
    assert killed[0] not in worker_pids(client)
    np.testing.assert_array_equal(shaken.components_, calm.components_)


def test_sent_texts_that_are_lost_change_nothing(client, monkeypatch):
    from plsasim._base.partitions import cluster

    calm, shaken = (ps.TopicModel(5, phrases="iter", **SHORT) for _ in range(2))
    calm.fit(Spooled.of(TEXTS, 2))
    made, iterate, survivors = [], Engine.iterate, sorted(client.nthreads())[:1]

    def losing(engine, *arguments, **options):
        made.append(engine.iteration)
        if len(made) == 14:
            monkeypatch.setattr(cluster, "worker_addresses", lambda _: survivors)
            raise CancelledError
        iterate(engine, *arguments, **options)

    monkeypatch.setattr(Engine, "iterate", losing)
    shaken.fit(Spooled.of(TEXTS, 2))
    assert made == [*range(10), *range(4), *range(10), *range(10)]
    np.testing.assert_array_equal(shaken.components_, calm.components_)


def test_workers_are_freed_without_a_garbage_collection(client):
    gc.disable()
    try:
        ps.TopicModel(3, **SHORT).fit(bag())
        deadline = time.monotonic() + 120
        while any(client.run(lambda dask_worker: len(dask_worker.state.actors)).values()):
            assert time.monotonic() < deadline
    finally:
        gc.enable()


def test_partitions_that_are_generators_are_read_whole(client):
    lazy = bag().map_partitions(lambda texts: (text for text in texts))
    assert_alike(ps.TopicModel(3, **SHORT).fit(lazy), ps.TopicModel(3, **SHORT).fit(TEXTS))


def test_losses_are_named(client):
    from plsasim._base.partitions.cluster import connect

    with pytest.raises(ConnectionError, match="keep being lost"), connect(client.scheduler.address):
        raise CancelledError
    with (
        pytest.raises(ConnectionError, match="to the Dask scheduler"),
        connect(client.scheduler.address) as other,
    ):
        other.close()
        other.submit(int)


def test_a_cluster_resumes_from_a_checkpoint(client, monkeypatch, tmp_path):
    whole, resumed = ps.TopicModel(5, **SHORT).fit(bag()), ps.TopicModel(5, **SHORT)
    run(resumed, bag(), tmp_path / "c", monkeypatch, 6)
    assert run(resumed, bag(), tmp_path / "c", monkeypatch) == 4
    np.testing.assert_array_equal(resumed.components_, whole.components_)


def test_empty_partitions_and_token_lists(client):
    tokens = [text.lower().split() for text in TEXTS]
    parts = dask_bag.concat([bag(tokens).filter(lambda _: False), bag(tokens)])
    assert_alike(ps.TopicModel(3, **SHORT).fit(parts), ps.TopicModel(3, **SHORT).fit(tokens))


@pytest.mark.parametrize(
    ("options", "texts", "error", "message"),
    [
        ({}, ["", "", "", ""], ValueError, "all the documents are empty"),
        ({}, [*TEXTS, 5], TypeError, "of type int"),
        ({"phraser": ps.Phraser("topmine")}, TEXTS, ValueError, "fit it first"),
    ],
)
def test_mistakes_are_named(client, options, texts, error, message):
    with pytest.raises(error, match=message):
        ps.TopicModel(3, **options).fit(bag(texts))


def test_without_a_cluster_a_bag_is_read_here():
    model = ps.TopicModel(3, **SHORT).fit(bag())
    np.testing.assert_array_equal(
        model.components_, ps.TopicModel(3, **SHORT).fit(TEXTS).components_
    )


def test_the_commands_take_a_scheduler(client, tmp_path):
    rows = (f'"{text}",{label or ""}' for text, label in zip(TEXTS, LABELS, strict=True))
    (tmp_path / "texts.csv").write_text("\n".join(["text,label", *rows]), "utf-8")
    scheduler = "--scheduler", client.scheduler.address

    def output(*arguments):
        command = [sys.executable, "-m", "plsasim", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, timeout=300)

    fit = "fit", "texts.csv", "-t", "4", "--max-iter", "10", "--labels", "label"
    output(*fit, "-o", "spread", "--report", "r.html", *scheduler)
    output(*fit, "-o", "local")
    assert_alike(ps.load(tmp_path / "spread"), ps.load(tmp_path / "local"))
    assert output("infer", "local", "texts.csv", *scheduler) == output(
        "infer", "local", "texts.csv"
    )


@pytest.fixture
def adaptive():
    """The client of a cluster that has no workers yet."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    options |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}, "memory_limit": "8GB"}
    with (
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, **options) as running,
        distributed.Client(running) as connected,
    ):
        yield connected


@pytest.mark.parametrize("spread", [bag, lambda: Spooled.of(TEXTS, 1)], ids=["bag", "sent"])
def test_an_adaptive_cluster_scales_up_from_nothing(adaptive, spread):
    adaptive.cluster.adapt(minimum=0, maximum=2, interval="200ms")
    with pytest.warns(UserWarning, match="waiting"):
        model = ps.TopicModel(3, **SHORT).fit(spread())
    assert_alike(model, ps.TopicModel(3, **SHORT).fit(TEXTS))


def test_an_adaptive_cluster_retires_workers_only_after_training(adaptive, monkeypatch):
    def spare():
        return adaptive.sync(adaptive.scheduler.workers_to_close, target=0)

    def spy(engine, *arguments, **options):
        iterate(engine, *arguments, **options)
        during.extend(spare())

    adaptive.cluster.scale(2)
    adaptive.wait_for_workers(2, timeout=300)
    iterate, during = Engine.iterate, []
    monkeypatch.setattr(Engine, "iterate", spy)
    ps.TopicModel(3, **SHORT).fit(bag())
    assert during == []
    deadline = time.monotonic() + 120
    while len(spare()) < 2:
        assert time.monotonic() < deadline
