"""A model's results as tables: mappings of column names to columns."""

from typing import Any

import numpy as np

from plsasim.text.corpus import Corpus
from plsasim.topics.model import TopicModel


def document_table(model: TopicModel, corpus: Corpus) -> dict[str, Any]:
    """The corpus's own columns, then each document's top topic and all its topic shares.

    A document with no known term has no top topic. A column of the corpus that has the name of
    one of ours gets "input_" in front.
    """
    shares, known = model.transform_with_known_share(corpus)
    names = model.topic_names_
    tops = [top if any_known else None for top, any_known in zip(shares.argmax(1).tolist(), known)]
    results = {
        "top_topic": tops,
        "topic_name": [None if top is None else names[top] for top in tops],
        "topic_share": shares.max(axis=1).astype(np.float32),
        "known_share": known.astype(np.float32),
        **dict(zip(model.get_feature_names_out(), shares.T.astype(np.float32), strict=True)),
    }
    table: dict[str, Any] = {}
    for name, column in corpus.columns.items():
        while name in results or name in table:
            name = f"input_{name}"
        table[name] = column
    return table | results


def topic_table(model: TopicModel, documents: dict[str, Any]) -> dict[str, Any]:
    """One row a topic, summing up a `document_table`."""
    tops = np.array([top for top in documents["top_topic"] if top is not None], np.intp)
    informed = documents["known_share"] > 0
    columns = model.get_feature_names_out()
    return {
        "topic": list(range(len(columns))),
        "topic_name": model.topic_names_,
        "documents": np.bincount(tops, minlength=len(columns)),
        "mean_share": np.array(
            [documents[name][informed].sum() / max(len(tops), 1) for name in columns], np.float32
        ),
        "top_terms": [", ".join(terms) for terms in model.top_terms()],
    }
