"""TopicModel's `fit` and `transform` for documents on a Dask cluster."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.memory import SMALLEST_BUDGET
from plsasim._base.runtime.threads import resolve_threads
from plsasim.text.corpus import Corpus
from plsasim.text.on_cluster import Spooled, partitions, spread_corpus
from plsasim.topics.results.applying import Applier
from plsasim.topics.results.state import ModelState
from plsasim.topics.settings import Settings


def train_on_cluster(
    X: Any, settings: Settings, train: Callable[[Corpus, Settings], ModelState]
) -> ModelState:
    from plsasim._base.partitions import cluster

    if isinstance(X, Spooled) and not X.n_documents:
        raise ValueError("there are no documents to train on")
    phraser = settings.phrases.phraser
    is_unfitted = hasattr(phraser, "fit") and not hasattr(phraser, "mergers_")
    if is_unfitted and (phraser.phrases is None or phraser.top is not None):
        raise ValueError(
            "a Phraser cannot mine on a cluster: fit it first on a sample, such as "
            "bag.take(100_000), or leave phraser out to have bigrams counted on the workers"
        )
    client = cluster.current_client()
    assert client is not None
    n_hosts = len(cluster.worker_addresses(client))
    n_threads, limit = cluster.smallest_worker(client)
    if "n_threads" in settings.unset:
        settings = replace(settings, n_threads=resolve_threads(n_threads))
    if "memory" in settings.unset and limit:
        settings = replace(settings, memory=max(limit // 2, SMALLEST_BUDGET))

    def attempt() -> ModelState:
        if isinstance(X, Spooled):
            texts = cluster.WorkerParts.sent(client, X.parts, n_hosts)
        else:
            texts = cluster.WorkerParts.spread(client, partitions(X), n_hosts)
        corpus = spread_corpus(texts, settings.analyzer, settings.memory)
        del texts
        return train(corpus, settings)

    with cluster.naming_losses(client), cluster.talking_directly(client):
        return cluster.persevere(attempt)


def transform_lazily(applier: Applier, n_threads: int | None, X: Any) -> Any:
    """A Dask array with a block for each partition."""
    import dask
    import dask.array

    n_topics = applier.state.topics.n_topics
    shared = dask.delayed(applier, traverse=False, pure=False)
    blocks = [
        dask.array.from_delayed(
            dask.delayed(_shares)(shared, n_threads, part), (np.nan, n_topics), float
        )
        for part in partitions(X)
    ]
    return dask.array.concatenate(blocks, allow_unknown_chunksizes=True)


def _shares(applier: Applier, n_threads: int | None, documents: Any) -> NDArray[np.float64]:
    return replace(applier, n_threads=resolve_threads(n_threads)).transform(list(documents))
