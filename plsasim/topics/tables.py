"""A model's results as tables: mappings of column names to columns."""

from collections import Counter
from typing import Any

import numpy as np

from plsasim.text.corpus import Corpus
from plsasim.text.files.writing import with_results
from plsasim.topics.model import TopicModel


def document_table(model: TopicModel, corpus: Corpus) -> dict[str, Any]:
    """The corpus's own columns, then each document's top topic and all its topic shares.

    A document with no known term has no top topic. A column of the corpus that has the name of
    one of ours gets "input_" in front.
    """
    shares, known = model.transform_with_known_share(corpus)
    tops = np.where(known > 0, shares.argmax(axis=1), -1)
    results = {
        "top_topic": np.array([*model.topic_ids_, None], object)[tops].tolist(),
        "topic_name": np.array([*model.topic_names_, None], object)[tops].tolist(),
        "topic_share": shares.max(axis=1).astype(np.float32),
        "known_share": known.astype(np.float32),
        **dict(zip(model.get_feature_names_out(), shares.T.astype(np.float32), strict=True)),
    }
    return with_results(corpus.columns, results)


def topic_table(model: TopicModel, documents: dict[str, Any]) -> dict[str, Any]:
    """One row a topic, summing up a `document_table`."""
    led = Counter(documents["top_topic"])
    informed = documents["known_share"] > 0
    columns = model.get_feature_names_out()
    return {
        "topic": model.topic_ids_,
        "topic_name": model.topic_names_,
        "documents": [led[topic] for topic in model.topic_ids_],
        "mean_share": np.array(
            [documents[name][informed].sum() / max(informed.sum(), 1) for name in columns],
            np.float32,
        ),
        "top_terms": [", ".join(terms) for terms in model.top_terms()],
    }
