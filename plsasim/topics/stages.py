"""The runs of EM that make one fit: short trials first, and a sample before a large collection."""

import hashlib
import math
from dataclasses import fields, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from plsasim._base.storage import State, Storable, stored_array
from plsasim.topics import priors
from plsasim.topics.checkpoints import Checkpoints
from plsasim.topics.consensus import merged_topics
from plsasim.topics.em import CONTRAST, run_em
from plsasim.topics.engine import Start, check_memory
from plsasim.topics.pace import quickened
from plsasim.topics.problem import Documents, Problem, Settings, row_marks
from plsasim.topics.solution import Solution
from plsasim.topics.unused import with_unused, without_unused

# A long, unsteered LDA fit starts from the consensus of short trials with more topics.
N_TRIALS = 3
TRIAL_ITERATIONS = 20
TRIAL_SURPLUS = 1.5
STAGES_FROM = 200  # the least max_iter that has room for them
MOST_TRIAL_TOPICS = 500  # merging takes the square of their number
MOST_TRIAL_CELLS = 2 * 10**7  # topics x terms; trials take about 40 bytes for each
# Topics form as well on a large sample, and a few passes over everything then refine them.
SAMPLE_CELLS = 12_000_000
SAMPLE_CELLS_A_TOPIC = 50_000
LARGEST_SAMPLE_SHARE = 0.5
FULL_ITERATIONS = 20


def train(problem: Problem, settings: Settings, checkpoints: Checkpoints) -> Solution:
    """All the stages' iterations count towards `max_iter`."""
    problem, used = without_unused(problem, settings)
    check_memory(len(used), settings)
    fingerprint = partial(_fingerprint, problem, settings)
    state = checkpoints.solve(fingerprint, lambda: _fit(problem, settings, checkpoints)._asdict())
    solution = Solution.from_state(state, problem.n_terms, settings.n_topics)
    return solution._replace(phi=with_unused(solution.phi, settings.n_topics, used))


def _fit(problem: Problem, settings: Settings, checkpoints: Checkpoints) -> Solution:
    census = problem.census
    is_plain_and_large = (
        settings.algorithm == "lda"
        and not (settings.regularizers or settings.document_passes or census.margins[1:])
        and problem.start is None
        and problem.seeds is None
        and priors.can_learn(census.lengths, settings.n_topics)
    )
    if is_plain_and_large:
        settings = quickened(settings, census)
    if not is_plain_and_large or settings.max_iter < STAGES_FROM:
        return run_em(problem, settings, checkpoints)
    share = max(SAMPLE_CELLS, SAMPLE_CELLS_A_TOPIC * settings.n_topics) / sum(census.part_cells)
    if share > LARGEST_SAMPLE_SHARE:
        return _after_trials(problem, settings, checkpoints)
    return _after_sample(problem, settings, checkpoints, share)


def _after_sample(
    problem: Problem, settings: Settings, checkpoints: Checkpoints, share: float
) -> Solution:
    def on_sample() -> State:
        draws = np.random.default_rng(settings.seed).random(len(problem.census.lengths))
        sample = problem.only(np.flatnonzero(draws < share), settings.counts_memory)
        shorter = replace(settings, max_iter=settings.max_iter - FULL_ITERATIONS, contrast=0)
        return _after_trials(sample, shorter, checkpoints)._asdict()

    n_topics = settings.n_topics
    formed = Solution.from_state(checkpoints.stage("sample", on_sample), problem.n_terms, n_topics)
    contrast = CONTRAST if settings.contrast is None else settings.contrast
    last = replace(settings, max_iter=FULL_ITERATIONS, tol=0, contrast=contrast, brisk=False)
    start = Start(formed.phi[:, :n_topics].T, formed.sizes, formed.alpha)
    return run_em(problem, last, checkpoints, start).after(formed.n_iter, formed.history)


def _after_trials(problem: Problem, settings: Settings, checkpoints: Checkpoints) -> Solution:
    shape = settings.n_topics, problem.n_terms
    if settings.n_topics > MOST_TRIAL_TOPICS or math.prod(shape) > MOST_TRIAL_CELLS:
        return run_em(problem, settings, checkpoints)
    state = checkpoints.stage("consensus", partial(_consensus, problem, settings, checkpoints))
    start = Start(stored_array(state, "topics", np.float32, shape))
    n_spent = N_TRIALS * TRIAL_ITERATIONS
    rest = replace(settings, max_iter=settings.max_iter - n_spent)
    return run_em(problem, rest, checkpoints, start).after(n_spent, [])


def _consensus(problem: Problem, settings: Settings, checkpoints: Checkpoints) -> State:
    n_topics = math.ceil(TRIAL_SURPLUS * settings.n_topics)
    short = replace(settings, n_topics=n_topics, max_iter=TRIAL_ITERATIONS, tol=0, contrast=0)

    def trial(seed: int) -> Solution:
        def run() -> State:
            return run_em(problem, replace(short, seed=seed), checkpoints)._asdict()

        state = checkpoints.stage(f"trial {seed}", run)
        return Solution.from_state(state, problem.n_terms, n_topics)

    seeds = np.random.default_rng(settings.seed).integers(2**63, size=N_TRIALS).tolist()
    trials = list(map(trial, seeds))
    phis, sizes = [each.phi for each in trials], [each.sizes for each in trials]
    return {"topics": merged_topics(phis, sizes, settings.n_topics)}


def _fingerprint(problem: Problem, settings: Settings) -> str:
    """Of all that decides the result, and so not of how the documents are cut into parts."""
    neutral = replace(settings, n_threads=1, show_progress=False, memory=0, regularizers=())
    regularizers = [
        each._state() if isinstance(each, Storable) else type(each).__name__
        for each in settings.regularizers
    ]
    values = [getattr(neutral, field.name) for field in fields(neutral)]
    digest = hashlib.sha256(ascii([values, regularizers, problem.terms]).encode())
    for marks in problem.parts.map(_part_marks):
        digest.update(marks.tobytes())
    if problem.seeds is not None:
        digest.update(row_marks(problem.seeds).tobytes())
    if problem.start is not None:
        digest.update(problem.start.tobytes())
    return digest.hexdigest()


def _part_marks(part: Documents) -> NDArray[np.float64]:
    matrices = [each for each in (*part[:3], *part.modalities) if each is not None]
    return np.column_stack(list(map(row_marks, matrices)))
