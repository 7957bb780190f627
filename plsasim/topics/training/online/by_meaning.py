"""`partial_fit` by meaning. A batch's texts join the topics, and fill any that are still empty."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.inputs.reading import Input
from plsasim.topics.results.applying import Applier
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

    state, topic_of, labels = name_topics(
        batch.state, given, matrix, counts[columns], _topics_for_seeds(batch.state, given)
    )
    placement = learn_placement(given, plan, topic_of, labels, state.placement, kept)
    tokens, uses, _ = describe(given.texts, placement, matrix, settings.n_threads)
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


def _topics_for_seeds(state: ModelState, given: Input) -> dict[str, NDArray[np.float64]]:
    """For each new list of seeds, how well each topic suits it. An empty topic suits any."""
    placement, settings = state.placement, given.settings
    named = {*state.names.values(), *state.curation.names.values()}
    new = {name: own for name, own in settings.seeds.items() if name not in named}
    if not new or placement is None or not placement.n_texts.all():
        return {}
    applier, found = Applier(state, 1, settings.encoder), {}
    for name, own in new.items():
        shares, lengths = next(placement.shares(applier.texts([", ".join(own)], None), 1))
        top = int(shares.argmax())
        if not lengths[0] or top not in state.curation.groups or top in state.curation.names:
            raise ValueError(
                f"no topic without a name is about the seeds of {name!r}: call fit to give them one"
            )
        found[name] = 2 * np.eye(shares.size)[top]
    return found
