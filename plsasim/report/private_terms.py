"""Masking the terms that are details themselves: a handle, an IBAN, a regular customer's name."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from plsasim._base.pages import slices
from plsasim.report.columns import ReportColumns
from plsasim.report.documents import Documents
from plsasim.report.masking import NAME, find_details, masked, may_have_details, stems
from plsasim.text.corpus import Corpus
from plsasim.topics.model import TopicModel

_USES_CHECKED = 6


def with_masked_terms(
    model: TopicModel, documents: Documents | None = None, columns: ReportColumns | None = None
) -> TopicModel:
    """A twin of the model for showing. It cannot count terms, as several may be spelt alike."""
    trained = model.curation_.trained
    kept = model.analyzer_.protected if model.analyzer_ else ()
    wanted = {word for word in kept if word[0] == "@"}
    masks = {
        column: masked(term)
        for column, term in enumerate(trained.written)
        if may_have_details(term) and wanted.isdisjoint(term.lower().split())
    }
    if documents is not None and columns is not None:
        masks |= _names(trained.written, documents, columns)
        if documents.corpus is not None and not documents.corpus.analyzer.repairs:
            handles = map(trained.columns.get, _handles(documents.corpus))
            masks |= {column: "[handle]" for column in handles if column is not None}
    masks = {column: mask for column, mask in masks.items() if mask != trained.written[column]}
    if not masks:
        return model
    trained = replace(
        trained,
        terms=[masks.get(column, term) for column, term in enumerate(trained.terms)],
        written=[masks.get(column, term) for column, term in enumerate(trained.written)],
        endings=[ending for ending in trained.endings if ending[0] not in masks],
    )
    return model._snapshot()._curated(replace(model.curation_, trained=trained))


def _handles(corpus: Corpus) -> list[str]:
    """The terms that follow "@" in most of their uses. The first rules made terms of handles."""
    lexicon = corpus.lexicon
    if "@" not in lexicon.forms:
        return []
    is_at = np.fromiter(map("@".__eq__, lexicon.forms), bool, len(lexicon))
    following = [tokens[1:][is_at[tokens[:-1]]] for tokens in slices(corpus.tokens)]
    terms = lexicon.kept_term_ids[np.concatenate([corpus.tokens[:0], *following])]
    uses = np.bincount(terms[terms >= 0], minlength=len(lexicon.terms))
    return [lexicon.terms[term] for term in np.flatnonzero(2 * uses > corpus.term_counts)]


def _names(
    written: list[str], documents: Documents, columns: ReportColumns
) -> Iterator[tuple[int, str]]:
    """The terms that, in most documents that have them, name that document's own people."""
    if not (words := columns.personal_words()):
        return
    suspects = [column for column, term in enumerate(written) if not words.isdisjoint(stems(term))]
    uses = documents.counts[:, suspects].tocsc()
    for column, start, end in zip(suspects, uses.indptr, uses.indptr[1:], strict=False):
        own, sample = set(stems(written[column])), uses.indices[start:end]
        sample = sample[:: 1 + len(sample) // _USES_CHECKED].tolist()
        named = [row for row in sample if own & columns.personal_words(slice(row, row + 1))]
        if 2 * len(named) >= len(sample) and any(
            find_details(written[column], columns.people(row)) for row in named
        ):
            yield column, NAME
