"""`fit` by meaning, once the terms that will describe the topics are chosen."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.inputs.labels import Values
from plsasim.topics.inputs.reading import Input
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.results.curation import Curation
from plsasim.topics.results.inference import Inference
from plsasim.topics.results.placement import Placement
from plsasim.topics.results.plan import SemanticPlan
from plsasim.topics.results.state import ModelState
from plsasim.topics.results.topics import Topics
from plsasim.topics.training.measuring import find_strays, sizes_of
from plsasim.topics.training.semantic.describing import describe, term_shares
from plsasim.topics.training.semantic.learning import learn_placement


def fit_by_meaning(
    given: Input, matrix: TermMatrix, plan: SemanticPlan, names: list[str], labels: Values | None
) -> ModelState:
    """The topics with `names` come first, and the others from the largest down."""
    placement = learn_placement(given, plan, {name: t for t, name in enumerate(names)}, labels)
    tokens, uses, n_uses = describe(given.texts, placement, matrix, given.settings.n_threads)
    sizes, order = sizes_of(tokens), np.arange(plan.n_topics)
    order[len(names) :] = len(names) + np.argsort(-sizes[len(names) :], kind="stable")
    if n_empty := np.count_nonzero(placement.n_texts == 0):
        warnings.warn(
            f"{n_empty:,} of the {plan.n_topics:,} topics are empty, as no text was left for them: "
            "ask for fewer",
            stacklevel=2,
        )
    phi, totals = term_shares((uses := uses[order]).T.toarray())
    topics = Topics(
        phi,
        sizes[order],
        matrix.terms,
        matrix.written,
        matrix.term_counts,
        matrix.endings,
        np.ones(len(phi), np.float32),
        find_strays(uses, matrix.term_counts),
        sizes_of(n_uses[order]),
    )
    return ModelState(
        Curation(topics, dict(enumerate(names))),
        Inference(0.0),
        matrix.mergers,
        {},
        dict(enumerate(names)),
        0,
        [],
        labelled=labels is not None,
        n_documents=given.n_documents,
        n_counted=float(totals.sum()),
        plan=plan,
        placement=_reordered(placement, order),
    )


def _reordered(placement: Placement, order: NDArray[np.intp]) -> Placement:
    placement.weights[:, : len(order)] = placement.weights[:, order]
    return replace(
        placement,
        biases=placement.biases[order],
        votes=placement.votes.renumbered(order.argsort()),
        n_texts=placement.n_texts[order],
        sums=placement.sums[order],
    )
