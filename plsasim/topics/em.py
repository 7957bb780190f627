"""The EM driver: the course of a fit, and when it stops."""

import math
import warnings
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.progress import progress
from plsasim.topics import priors
from plsasim.topics.consensus import merged_topics
from plsasim.topics.contrast import add_contrast
from plsasim.topics.engine import Engine, Modality, Problem, Settings, check_memory
from plsasim.topics.inference import normalized, warn_of_emptied
from plsasim.topics.regularizers import Decorrelate, last_turning_point, never_started
from plsasim.topics.rows import Counters, new_counters
from plsasim.topics.unused import with_unused, without_unused

# LDA overshoots each update. Above 2 the counters of frequent terms swing back and forth, which
# shakes EM out of poor optima as well as speeding it up; so the overshoot eases off with time,
# and a few calm iterations at the end let them settle.
RELAXATION_AT = {80: 2.5, 100: 1.8}  # by iteration, and linear in between
CALM_RELAXATION = 1.5
DAMPED_RELAXATION = 0.6  # under Decorrelate, topics drop a shared term and take it back by turns
CALM_SHARE = 0.12
MOST_CALM_ITERATIONS = 10
# Every second iteration, where the swings cancel, terms go on in the direction of the last two.
MOMENTUM = 0.85
MOMENTUM_AT = range(2, min(RELAXATION_AT), 2)
LEARN_BETA_AT = range(21, 82, 10)
LEARN_ALPHA_AT = range(81, 102, 4)  # once the topics have formed, and before they settle
# A learnt beta keeps terms free to move. The finished topics predict better with less of it.
FINAL_BETA_SHARE = 0.5
CONTRAST = 0.0075  # for a fit that has run its course; a shorter one has no likelihood to spare
# A long, unsteered LDA fit starts from the consensus of short trials with more topics.
N_TRIALS = 3
TRIAL_ITERATIONS = 20
TRIAL_SURPLUS = 1.5
TRIALS_FROM = 200  # the least max_iter that has room for them
MOST_TRIAL_TOPICS = 500  # merging takes the square of their number
MOST_TRIAL_CELLS = 10**8  # topics x (documents + terms); trials take about 30 bytes for each
CHECK_EVERY = 10  # iterations
EMPTY_TOPIC = 1e-5  # of the mean size


class Solution(NamedTuple):
    phi: Counters
    sizes: NDArray[np.float64]
    modalities: list[NDArray[np.float64]]  # topics x values
    theta: NDArray[np.float64] | None  # of the training rows, for WNTM
    n_iter: int
    history: list[tuple[int, float]]  # (iteration, perplexity of the training counts)


def train(problem: Problem, settings: Settings) -> Solution:
    check_memory(problem, settings)
    problem, used = without_unused(problem, settings)
    solution = (_run_after_trials if _suits_trials(problem, settings) else _run)(problem, settings)
    return solution._replace(phi=with_unused(solution.phi, settings.n_topics, used))


def _suits_trials(problem: Problem, settings: Settings) -> bool:
    steering = settings.regularizers, settings.document_passes, problem.guide, problem.modalities
    return (
        settings.algorithm == "lda"
        and problem.start is None
        and not any(steering)
        and settings.max_iter >= TRIALS_FROM
        and settings.n_topics <= MOST_TRIAL_TOPICS
        and settings.n_topics * sum(problem.counts.shape) <= MOST_TRIAL_CELLS
        and priors.can_learn(np.ravel(problem.counts.sum(axis=1)), settings.n_topics)
    )


def _run_after_trials(problem: Problem, settings: Settings) -> Solution:
    """The trials' iterations count towards `max_iter`."""
    n_spent = N_TRIALS * TRIAL_ITERATIONS
    rest = replace(settings, max_iter=settings.max_iter - n_spent)
    solution = _run(problem, rest, _consensus(problem, settings))
    history = [(n_spent + iteration, value) for iteration, value in solution.history]
    return solution._replace(n_iter=n_spent + solution.n_iter, history=history)


def _consensus(problem: Problem, settings: Settings) -> NDArray[np.float32]:
    n_topics = math.ceil(TRIAL_SURPLUS * settings.n_topics)
    short = replace(settings, n_topics=n_topics, max_iter=TRIAL_ITERATIONS, tol=0, contrast=0)
    seeds = np.random.default_rng(settings.seed).integers(2**63, size=N_TRIALS).tolist()
    trials = [_run(Problem(problem.counts), replace(short, seed=seed)) for seed in seeds]
    return merged_topics([t.phi for t in trials], [t.sizes for t in trials], settings.n_topics)


def _run(
    problem: Problem, settings: Settings, consensus: NDArray[np.float32] | None = None
) -> Solution:
    engine = Engine(problem, settings, consensus)
    history: list[tuple[int, float]] = []
    end, previous = settings.max_iter, -math.inf
    relaxed = settings.is_lda and settings.document_passes is None
    n_calm = min(math.ceil(CALM_SHARE * end), MOST_CALM_ITERATIONS) if relaxed else 0
    damped = any(isinstance(each, Decorrelate) for each in settings.regularizers)
    calm = DAMPED_RELAXATION if damped else CALM_RELAXATION
    # EM can be slow to leave its start, and LDA is not done while it still swings.
    first_stop = last_turning_point(settings.regularizers) + 2 * CHECK_EVERY
    first_stop = max(first_stop, max(RELAXATION_AT) if relaxed else 0)
    learning = priors.can_learn(engine.lengths, settings.n_topics)
    earlier = new_counters(*engine.text.counters.shape)
    with progress("Fitting topics", end, show=settings.show_progress) as report:
        while (iteration := engine.iteration + 1) <= end:
            if learning and settings.learn_alpha and iteration in LEARN_ALPHA_AT:
                engine.learn_alpha()
            if learning and settings.learn_beta and iteration in LEARN_BETA_AT:
                engine.learn_beta()
            relaxation = _relaxation(iteration) if relaxed else 1
            if iteration > end - n_calm:
                relaxation = calm
            if settings.tol > 0 and iteration % CHECK_EVERY == 0:
                score = engine.iterate_and_score(relaxation, last=iteration == end)
                history.append((iteration, math.exp(-score)))
                change = abs(score - previous) / CHECK_EVERY
                if iteration >= first_stop and change <= settings.tol * abs(score):
                    end = min(end, iteration + n_calm)
                previous = score
            else:
                engine.iterate(relaxation, last=iteration == end)
            if relaxed and iteration in MOMENTUM_AT and iteration < end - n_calm - 1:
                engine.text.extrapolate(earlier, MOMENTUM if iteration > MOMENTUM_AT[0] else 0)
            report(iteration)
    del earlier
    if settings.learn_beta:
        engine.text.set_beta(FINAL_BETA_SHARE * engine.text.beta)
    contrast = settings.contrast
    if contrast is None:
        contrast = CONTRAST if learning and end >= max(RELAXATION_AT) else 0
    return _solution(engine, history, contrast)


def _relaxation(iteration: int) -> float:
    return float(np.interp(iteration, list(RELAXATION_AT), list(RELAXATION_AT.values())))


def _solution(engine: Engine, history: list[tuple[int, float]], contrast: float) -> Solution:
    """Topics go from the largest down, unless the caller has referred to them by number."""
    settings, sizes = engine.settings, engine.topic_tokens()
    order = np.arange(len(sizes))
    if not engine.regularizers and engine.problem.start is None:
        order = np.argsort(-sizes, kind="stable")
    empty: list[int] = []
    if settings.regularizers:
        usual_size = engine.lengths.sum() / len(sizes)
        empty = np.flatnonzero(engine.text.sizes < EMPTY_TOPIC * usual_size).tolist()
        _warn_of_regularizers(engine, empty)
    if engine.problem.start is not None:
        _warn_of_twins(engine.text)
    warn_of_emptied(engine.emptied)
    phi, sizes = engine.text.phi(order), sizes[order] / sizes.sum()
    if contrast:
        add_contrast(phi, sizes, contrast)
        phi[:, empty] = 1 / len(phi)
    return Solution(
        phi,
        sizes,
        [normalized(other.phi(order)[:, : len(order)].T) for other in engine.others],
        normalized(engine.documents[:, order]) if settings.algorithm == "wntm" else None,
        engine.iteration,
        history,
    )


def _warn_of_twins(text: Modality) -> None:
    order = np.argsort(text.totals, kind="stable")
    for one, other in pairwise(order.tolist()):
        if text.totals[one] != text.totals[other]:
            continue
        counters = text.counters[:, one]
        if np.array_equal(counters, text.counters[:, other]) and np.ptp(counters):
            warnings.warn(
                f"topics {one} and {other} are the same, as EM cannot part topics that start "
                "alike: give each row of start its own weights, if only random ones",
                stacklevel=2,
            )
            return


def _warn_of_regularizers(engine: Engine, empty: list[int]) -> None:
    text, n_iter = engine.text, engine.iteration
    faults = [
        f"{regularizer!r} never acted, as training ended after {n_iter} iterations: raise max_iter"
        for regularizer in never_started(engine.settings.regularizers, n_iter)
    ]
    if empty:
        faults.append(
            f"the regularisers emptied {len(empty)} of the topics, which now give every term the "
            f"same probability: {str(empty[:20])[1:-1]}. Lower their strength"
        )
    else:
        kept = engine.problem.counts @ text.counters[:, : len(text.sizes)].any(axis=1)
        if n_bare := np.count_nonzero((kept == 0) & (engine.lengths > 0)):
            faults.append(
                f"the regularisers took every term of {n_bare:,} documents out of all topics, so "
                "those get equal shares. Lower their strength, or use LDA"
            )
    for fault in faults:
        warnings.warn(fault, stacklevel=2)
