"""`partial_fit` by meaning. A batch's texts join the topics, and fill any that are still empty."""

from dataclasses import replace

import numpy as np

from plsasim.topics.inputs.reading import Input
from plsasim.topics.results.plan import SemanticPlan
from plsasim.topics.results.state import ModelState
from plsasim.topics.training.measuring import revised_strays, sizes_of
from plsasim.topics.training.online.batch import Batch
from plsasim.topics.training.online.naming import name_topics
from plsasim.topics.training.online.schedule import kept_share
from plsasim.topics.training.semantic.describing import PRIOR, describe, term_shares
from plsasim.topics.training.semantic.learning import learn_placement


def update_by_meaning(given: Input, batch: Batch, plan: SemanticPlan) -> ModelState:
    settings, stream, matrix, columns = given.settings, batch.stream, batch.matrix, batch.columns
    old, n_terms = batch.state.curation.trained, len(batch.vocabulary.terms)
    n_filled = int(np.count_nonzero(np.diff(given.texts.corpus.offsets)))
    if not n_filled and batch.state.placement:
        return replace(batch.state, stream=stream)
    kept = kept_share(stream.n_remembered, n_filled, settings.half_life)
    totals = stream.totals[0]
    prior = PRIOR * totals / (totals.sum() or 1)
    counts = np.zeros((n_terms, plan.n_topics))
    counts[: len(old.terms)] = (
        old.phi[:, : plan.n_topics] * (totals + prior * len(old.terms)) - prior
    )
    counts = kept * counts.clip(min=0)

    state, topic_of, labels = name_topics(batch.state, given, matrix, counts[columns])
    placement = learn_placement(given, plan, topic_of, labels, state.placement, kept)
    tokens, uses = describe(given.texts, placement, matrix, settings.n_threads)
    counts[columns] += uses.T.toarray()
    phi, totals = term_shares(counts)

    n_remembered = kept * stream.n_remembered + n_filled
    share = n_filled / max(n_remembered, 1)
    sizes = sizes_of(
        share * sizes_of(tokens) + (1 - share) * old.sizes if tokens.any() else old.sizes
    )
    strays = old.widened_strays(n_terms)
    if uses.nnz:
        strays = revised_strays(strays, uses, matrix.term_counts, columns, share)
    topics = batch.vocabulary.topics(phi, sizes, np.ones(n_terms, np.float32), strays)
    return replace(
        state,
        curation=replace(
            state.curation, trained=replace(topics, term_sizes=sizes_of(totals))
        )._usable(),
        placement=placement,
        stream=replace(
            stream,
            n_remembered=n_remembered,
            totals=totals[None],
            spelling_leads=batch.vocabulary.spelling_leads,
            tally=stream.tally.faded(kept),
        ),
    )
