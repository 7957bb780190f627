"""A model's results as tables: mappings of column names to columns."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.partitions.scratch import Spool
from plsasim.io.columns import Columns
from plsasim.io.values import Table, as_text
from plsasim.io.writing import with_results
from plsasim.text.corpus import Corpus
from plsasim.topics.model import TopicModel
from plsasim.topics.results.assignment import NO_TOPIC, Assignment, Totals

Scores = NDArray[np.float32]  # a row a document: these four columns, then its topics' shares
TOP, N_KNOWN, TOP_SHARE, KNOWN_SHARE, FIRST_TOPIC = range(5)
NO_TOPIC_NAME = "(no topic)"


def score_documents(model: TopicModel, documents: Corpus | list[str]) -> Scores:
    applier = model._applier()
    counted = applier.read(documents)
    assigned = Assignment(*map(np.concatenate, zip(*applier.assign(counted.evidence), strict=True)))
    shares, top, n_known = assigned
    scores = np.empty((len(shares), FIRST_TOPIC + shares.shape[1]), np.float32)
    scores[:, TOP], scores[:, N_KNOWN] = top, n_known
    scores[:, TOP_SHARE] = shares.max(axis=1) * (top != NO_TOPIC)
    scores[:, KNOWN_SHARE] = applier.known_share(counted, assigned)
    scores[:, FIRST_TOPIC:] = shares
    return scores


class DocumentRows:
    """Lays out documents' own columns, then each one's top topic and all its topic shares."""

    def __init__(self, model: TopicModel) -> None:
        self._ids = np.array([*model.topic_ids_, None], object)
        self._names = np.array([*model.topic_names_, None], object)
        self._numbers = ["topic_share", "known_share", *model.get_feature_names_out()]

    def table(self, columns: Mapping[str, list[Any]], scores: Scores) -> Table:
        """A column that has the name of one of ours gets "input_" in front."""
        tops = scores[:, TOP].astype(np.intp)
        results = {
            "top_topic": self._ids[tops].tolist(),
            "topic_name": self._names[tops].tolist(),
            **dict(zip(self._numbers, scores.T[TOP_SHARE:], strict=True)),
        }
        return {as_text(name): values for name, values in with_results(columns, results).items()}


class ScoredDocuments:
    """Any number of documents' columns and scores, which wait on disk beyond `limit` bytes each.

    Going through it gives their table in parts.
    """

    def __init__(self, model: TopicModel, limit: int) -> None:
        self._model, self._columns, self._scores = model, Columns(limit), Spool(limit)
        self._layout, n_topics = DocumentRows(model), len(model.topic_ids_)
        self._width = FIRST_TOPIC + n_topics
        self.totals = Totals.empty(n_topics)

    def __len__(self) -> int:
        return self._columns.n_rows

    def add(self, rows: list[dict[str, Any]], scores: Scores) -> None:
        for row in rows:
            self._columns._append(row)
        self._scores.append(scores)
        top = scores[:, TOP].astype(np.intp)
        self.totals += Totals.of(Assignment(scores[:, FIRST_TOPIC:], top, scores[:, N_KNOWN]))

    def __iter__(self) -> Iterator[Table]:
        start = 0
        for n_rows, columns in self._columns.parts() if len(self) else [(0, {})]:
            end = start + 4 * self._width * n_rows
            scores = self._scores.array(np.float32, start, end).reshape(n_rows, self._width)
            yield self._layout.table(columns, scores)
            start = end

    def summary(self) -> dict[str, Any]:
        """One row a topic, and a last one for the documents that have none."""
        return {
            "topic": [*self._model.topic_ids_, None],
            "topic_name": [*self._model.topic_names_, NO_TOPIC_NAME],
            "documents": self.totals.documents.tolist(),
            "mean_share": self.totals.shares.astype(np.float32),
            "top_terms": [*map(", ".join, self._model.top_terms()), None],
        }
