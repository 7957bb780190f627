"""TopicModel's `fit` and `transform` for documents on a Dask cluster."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.memory import SMALLEST_BUDGET
from plsasim._base.threads import resolve_threads
from plsasim.text.corpus import Corpus
from plsasim.text.spread import Spooled, partitions, spread_corpus
from plsasim.topics.problem import Settings
from plsasim.topics.trained import Trained

if TYPE_CHECKING:
    from plsasim.topics.applying import AppliedTopics
    from plsasim.topics.model import TopicModel


def train_on_cluster(
    model: "TopicModel", X: Any, settings: Settings, train: Callable[[Corpus, Settings], Trained]
) -> Trained:
    from plsasim._base import cluster

    if isinstance(X, Spooled) and not X.n_documents:
        raise ValueError("there are no documents to train on")
    phraser = model.phraser
    is_unfitted = hasattr(phraser, "fit") and not hasattr(phraser, "mergers_")
    if model.phrases and is_unfitted and (phraser.phrases is None or phraser.top is not None):
        raise ValueError(
            "a Phraser cannot mine on a cluster: fit it first on a sample, such as "
            "bag.take(100_000), or leave phraser out to have bigrams counted on the workers"
        )
    client = cluster.current_client()
    assert client is not None
    n_hosts = len(cluster.worker_addresses(client))
    n_threads, limit = cluster.smallest_worker(client)
    if model.n_threads is None:
        settings = replace(settings, n_threads=resolve_threads(n_threads))
    if model.memory is None and limit:
        settings = replace(settings, memory=max(limit // 2, SMALLEST_BUDGET))

    def attempt() -> Trained:
        if isinstance(X, Spooled):
            texts = cluster.WorkerParts.sent(client, X.parts, n_hosts)
        else:
            texts = cluster.WorkerParts.spread(client, partitions(X), n_hosts)
        corpus = spread_corpus(texts, model.analyzer, settings.memory)
        del texts
        return train(corpus, settings)

    with cluster.naming_losses(client), cluster.talking_directly(client):
        return cluster.persevere(attempt)


def transform_lazily(model: "AppliedTopics", X: Any) -> Any:
    """A Dask array with a block for each partition."""
    import dask
    import dask.array

    n_topics, shared = len(model.topic_ids_), dask.delayed(model, traverse=False, pure=False)
    blocks = [
        dask.array.from_delayed(dask.delayed(_shares)(shared, part), (np.nan, n_topics), float)
        for part in partitions(X)
    ]
    return dask.array.concatenate(blocks, allow_unknown_chunksizes=True)


def _shares(model: "AppliedTopics", documents: Any) -> NDArray[np.float64]:
    return model.transform_with_known_share(list(documents))[0]
