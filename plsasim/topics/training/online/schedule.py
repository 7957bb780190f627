"""How much online training forgets, and how boldly it learns while the topics are young."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.results.plan import Plan

USUAL_LENGTH = 100  # terms
FIT_EXPERIENCE = 10  # `fit` has been over its documents many times

# In experience for each topic.
UNFORMED_UNTIL = 1
YOUTH = 20
SETTLING = 250
MINI_BATCH = 4

SMALLEST_MINI_BATCH = 200  # in experience
MINI_BATCH_SHARE = 1 / 30  # of the experience so far; larger ones cost less for each document
MOST_BOOST = 30
SOFTENING, YOUNG_SOFTENING = 0.06, 0.4
YOUNG_BALANCING = 1.1
FIRST_ITERATIONS = 20


class Pace(NamedTuple):
    """How one mini-batch is learnt from."""

    is_unformed: bool  # whether EM needs a random start
    n_iterations: int
    balancing: float  # the power by which small topics are favoured, so that none is starved
    softening: float  # taken off the power 1 of a term's votes, so that it can change its topics
    boost: float  # a new vote's weight against an old one, which poorer topics cast

    @classmethod
    def at(cls, experience: float, more: float, plan: Plan) -> "Pace":
        age = (experience + more) / plan.n_topics
        youth = 1 / (1 + age / YOUTH)
        novelty = (more / (experience + more)) ** 2
        return cls(
            experience < UNFORMED_UNTIL * plan.n_topics,
            round(plan.n_iter + (FIRST_ITERATIONS - plan.n_iter) * novelty),
            YOUNG_BALANCING * youth,
            SOFTENING + YOUNG_SOFTENING * youth,
            min(1 + (SETTLING / age) ** 2, MOST_BOOST),
        )


def experience_of(n_documents: float, n_tokens: float) -> float:
    """In documents of the usual length. One that is four times as long teaches twice as much."""
    return math.sqrt(n_documents * max(n_tokens, n_documents) / USUAL_LENGTH)


def kept_share(n_remembered: float, n_documents: int, half_life: float | None) -> float:
    """What a batch leaves of the counters. It counts as one half-life at most."""
    if half_life is None or not n_documents:
        return 1.0
    steady = half_life / math.log(2)  # what an endless feed would remember
    return min(0.5 ** min(n_documents / half_life, 1), steady / max(n_remembered, steady))


def mini_batches(
    n_rows: int, experience: float, more: float, plan: Plan, rng: np.random.Generator
) -> Iterator[tuple[NDArray[np.intp], Pace]]:
    """A batch that brings `more` experience, as random sets of rows in rising order."""
    rows, each, n_topics = rng.permutation(n_rows), more / n_rows, plan.n_topics
    while len(rows):
        wanted = max(MINI_BATCH * n_topics, SMALLEST_MINI_BATCH, MINI_BATCH_SHARE * experience)
        n_left = round(len(rows) / max(wanted / each, n_topics))
        chosen, rows = np.split(rows, [len(rows) // max(n_left, 1)])
        yield np.sort(chosen), Pace.at(experience, each * len(chosen), plan)
        experience += each * len(chosen)
