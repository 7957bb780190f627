"""A model's data in the form that pyLDAvis takes."""

import warnings
from typing import Any

import numpy as np

from plsasim.report.documents import Documents
from plsasim.topics.inference import SMALLEST_PROBABILITY, normalized
from plsasim.topics.model import TopicModel


def pyldavis_arguments(model: TopicModel, X: Any) -> dict[str, Any]:
    model.topics_.check_has_terms()
    documents, ids = Documents(model, X), list(model.topic_ids_)
    if ids != list(range(len(ids))):
        warnings.warn(
            "pyLDAvis numbers topics without gaps: its topic i is model.topic_ids_[i]", stacklevel=3
        )
    lengths = documents.lengths * documents.shares.sum(axis=1)  # less what hidden topics have
    known = lengths > 0
    weights = [model.curation_.lists.weights(row, slice(None)) for row in range(len(ids))]
    return {
        # pyLDAvis takes logarithms, and would write -Infinity into its JSON.
        "topic_term_dists": normalized(np.maximum(weights, SMALLEST_PROBABILITY)),
        "doc_topic_dists": normalized(documents.shares[known]),
        "doc_lengths": lengths[known],
        "vocab": list(model.written_terms_),
        "term_frequency": np.ravel(documents.counts.sum(axis=0)),
        "sort_topics": False,
        "start_index": 0,
    }
