"""Everything that the report shows, as data for its page."""

from typing import Any

import numpy as np

from plsasim.evaluation.coherence import coherence_table
from plsasim.io.values import rounded
from plsasim.report import layout
from plsasim.report.columns import ReportColumns
from plsasim.report.documents import Documents
from plsasim.report.excerpts import Excerpts
from plsasim.report.private_terms import with_masked_terms
from plsasim.report.terms import SHOWN, TopicTerms
from plsasim.topics.model import TopicModel
from plsasim.topics.results.term_lists import MOST_TERMS_WITH_ONE_WORD

SMALLEST_DRAWN = 1e-9  # the share of a topic that the documents lack


def report_content(
    model: TopicModel, documents: Documents | None, columns: ReportColumns | None, excerpts: bool
) -> dict[str, Any]:
    """Topics refer to each other by row. Only `id` is ever shown.

    Sizes are of `documents`, if there are any, and else of the training text.
    """
    terms = TopicTerms(with_masked_terms(model, documents, columns))
    vocabulary, pools = terms.index()
    sizes = model.topic_sizes_ if documents is None else documents.totals.shares[:-1]
    places = layout.place_topics(model.components_, np.maximum(sizes, SMALLEST_DRAWN))
    topics = [
        {
            "id": id_,
            "label": label,
            "size": float(sizes[row]),
            "summary": [terms.model.written_terms_[column] for column in terms.shown[row][:8]],
            "place": places[row]._asdict() if row in places else None,
            "terms": pools[row]["terms"],
            "merits": rounded(pools[row]["merits"].astype(float)),
            "probabilities": rounded(pools[row]["probabilities"]),
            "ownership": rounded(pools[row]["ownership"]),
        }
        for row, (id_, label) in enumerate(zip(model.topic_ids_, terms.labels(), strict=True))
    ]
    content: dict[str, Any] = {
        "topics": topics,
        "vocabulary": vocabulary,
        "map": {"width": layout.WIDTH, "height": layout.HEIGHT},
        "shown": SHOWN,
        "mostTermsWithOneWord": MOST_TERMS_WITH_ONE_WORD,
        "history": [point for point in model.history_ if np.isfinite(point[1])],
        "breakdowns": [],
        "noTopic": {"size": round(1 - float(sizes.sum()), 6)},
    }
    if documents is None or columns is None:
        return content

    reference = documents.counts if documents.given is None else documents.given
    coherence = coherence_table(model, reference, ["npmi"], n_threads=model.n_threads)
    *led, without = documents.totals.documents.tolist()
    for topic, score, n_led in zip(topics, coherence.scores["npmi"], led, strict=True):
        topic |= {"coherence": round(float(score), 4), "documents": n_led}
    if excerpts and documents.corpus is not None:
        finder = Excerpts(documents.corpus, documents, terms, columns.people)
        for row, topic in enumerate(topics):
            topic["excerpts"] = [
                excerpt._asdict() | {"caption": columns.caption(excerpt.document)}
                for excerpt in finder.of_topic(row)
            ]
    return content | {
        "documents": len(documents),
        "language": documents.given.language if documents.given else None,
        "noTopic": content["noTopic"] | {"documents": without},
        "breakdowns": columns.breakdowns,
    }
