"""Masking the terms and topics' names that are details, or parts of them."""

from copy import copy
from dataclasses import replace

from plsasim.privacy.masking import masked, may_have_details
from plsasim.privacy.people import identifies_people
from plsasim.report.columns import ReportColumns
from plsasim.report.documents import Documents
from plsasim.report.term_uses import TermUses
from plsasim.topics.model import TopicModel


def with_masked_terms(
    model: TopicModel, documents: Documents | None = None, columns: ReportColumns | None = None
) -> TopicModel:
    """A twin of the model for showing. It cannot count terms, as several may be spelt alike."""
    curation = model._fitted.curation
    trained = curation.trained
    masks = {c: masked(term) for c, term in enumerate(trained.written) if may_have_details(term)}
    if documents is not None and documents.corpus is not None and columns is not None:
        masks |= TermUses(documents.corpus, columns).masks(trained)
    kept = model.analyzer_.protected if model.analyzer_ else ()
    wanted = {word for word in kept if word[0] == "@"}
    masks = {
        column: mask
        for column, mask in masks.items()
        if mask != (term := trained.written[column]) and wanted.isdisjoint(term.lower().split())
    }
    names = _topic_names(model, columns)
    if not masks and names == curation.names:
        return model
    trained = replace(
        trained,
        terms=[masks.get(column, term) for column, term in enumerate(trained.terms)],
        written=[masks.get(column, term) for column, term in enumerate(trained.written)],
        endings=[ending for ending in trained.endings if ending[0] not in masks],
    )
    return copy(model)._curated(replace(curation, trained=trained, names=names))


def _topic_names(model: TopicModel, columns: ReportColumns | None) -> dict[int, str]:
    """Labels are a column's values, and stay out if it does: their topics go by their terms."""
    labels = model._fitted.labels(model.seeds or ())
    source = columns.source_of(labels) if columns and labels else None
    is_private = source == "personal" or (source is None and identifies_people("", labels))
    return {
        topic: name if name in labels and source == "named" else masked(name)
        for topic, name in model._fitted.curation.names.items()
        if not (name in labels and is_private)
    }
