"""A model's data in the form that pyLDAvis takes."""

import warnings
from typing import Any

import numpy as np

from plsasim.topics.results.applying import Applier
from plsasim.topics.results.inference import normalized
from plsasim.topics.results.perplexity import SMALLEST_PROBABILITY


def pyldavis_arguments(applier: Applier, X: Any, embeddings: Any) -> dict[str, Any]:
    curation = applier.state.curation
    curation.trained.check_has_terms()
    counted, ids = applier.read(X, embeddings), list(curation.groups)
    shares, _, n_known = map(np.concatenate, zip(*applier.assign(counted.evidence), strict=True))
    if ids != list(range(len(ids))):
        warnings.warn(
            "pyLDAvis numbers topics without gaps: its topic i is model.topic_ids_[i]", stacklevel=3
        )
    lengths = n_known * shares.sum(axis=1)  # less what hidden topics have
    if not (known := lengths > 0).any():
        raise ValueError("none of these documents has a term that the model knows")
    weights = [curation.lists.weights(row, slice(None)) for row in range(len(ids))]
    return {
        # pyLDAvis takes logarithms, and would write -Infinity into its JSON.
        "topic_term_dists": normalized(np.maximum(weights, SMALLEST_PROBABILITY)),
        "doc_topic_dists": normalized(shares[known]),
        "doc_lengths": lengths[known],
        "vocab": list(curation.trained.written),
        "term_frequency": np.ravel(counted.counts.sum(axis=0)),
        "sort_topics": False,
        "start_index": 0,
    }
