"""What the commands do with --scheduler. Files are read here, so workers need not see them."""

from dataclasses import replace
from itertools import chain
from typing import Any

from plsasim import Corpus, TopicModel
from plsasim._base.partitions.cluster import connect, worker_addresses
from plsasim.cli.options import FileOptions
from plsasim.cli.printing import remark, say_read
from plsasim.cli.repeats import Ledger
from plsasim.cli.steering import SteeringOptions
from plsasim.io.columns import Columns
from plsasim.text.large.budget import Budget
from plsasim.text.on_cluster import Spooled
from plsasim.topics.training.checkpoints import Checkpoints


def fit_on_cluster(
    address: str,
    model: TopicModel,
    files: list[str],
    reading: FileOptions,
    ledger: Ledger,
    steering: SteeringOptions,
    checkpoints: Checkpoints,
    for_report: bool,
) -> Corpus | None:
    """A report needs the corpus on this machine too."""
    with connect(address) as client:
        n_workers = len(worker_addresses(client))
        columns = Columns(Budget.of(reading.memory).columns)
        texts = Spooled.of(ledger.documents(files, reading, columns), n_workers)
        say_read(reading.summary)
        remark(f"Training on {n_workers} workers.")
        labels = steering.labels_of(columns, texts.n_documents, model.n_topics)
        tags: dict[str, Any] = {name: columns[name] for name in columns if model.modalities}
        model.fit(texts, labels=labels, columns=tags, checkpoint=checkpoints)
    if not for_report:
        return None
    options = {"analyzer": model.analyzer_, "n_threads": reading.threads, "memory": reading.memory}
    corpus = Corpus.from_texts(chain.from_iterable(texts.parts), **options)  # type: ignore[arg-type]
    return replace(corpus, columns=columns)
