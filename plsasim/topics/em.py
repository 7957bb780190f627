"""One run of EM: what it learns on the way, and when it stops."""

import math
from dataclasses import dataclass, field

import numpy as np

from plsasim._base.checks import check_integer, check_number
from plsasim._base.progress import progress
from plsasim._base.storage import State, stored_array
from plsasim.topics import priors
from plsasim.topics.checkpoints import Checkpoints
from plsasim.topics.engine import Engine, Start
from plsasim.topics.pace import SWINGS_UNTIL, Pace
from plsasim.topics.problem import Problem, Settings
from plsasim.topics.regularizers import last_turning_point
from plsasim.topics.rows import Counters, new_counters
from plsasim.topics.solution import Solution, read_solution

LEARN_BETA_AT = range(21, 82, 10)
LEARN_ALPHA_AT = range(81, 102, 4)  # once the topics have formed, and before they settle
# A learnt beta keeps terms free to move. The finished topics predict better with less of it.
FINAL_BETA_SHARE = 0.5
EARLY_BETA_SHARE = 0.1  # a brisk fit that stops early has smooth counters as it is
CONTRAST = 0.0075  # for a fit that has run its course; a shorter one has no likelihood to spare
CHECK_EVERY = 10  # iterations


def run_em(
    problem: Problem, settings: Settings, checkpoints: Checkpoints, start: Start | None = None
) -> Solution:
    def attempt() -> Solution:
        engine = Engine(problem, settings, start)
        try:
            return _run(engine, checkpoints)
        finally:
            engine.hosts.close()

    return problem.parts.persevere(attempt)


@dataclass
class _Course:
    """With the engine's state, this is all that a checkpoint needs."""

    engine: Engine
    end: int
    earlier: Counters  # the terms' counters at the last move with momentum
    history: list[tuple[int, float]] = field(default_factory=list)

    def state(self) -> State:
        own = {"end": self.end, "earlier": self.earlier, "history": self.history}
        return own | self.engine.state()

    def restore(self, state: State) -> None:
        self.engine.restore(state)
        self.end = check_integer("end", state["end"], self.engine.iteration + 1, self.end)
        self.earlier[:] = stored_array(state, "earlier", np.float32, self.earlier.shape)
        self.history = [
            (check_integer("iteration", iteration, 0), check_number("score", score, -700))
            for iteration, score in state["history"]
        ]


def _run(engine: Engine, checkpoints: Checkpoints) -> Solution:
    settings, pace = engine.settings, Pace(engine.settings, engine.lengths)
    course = _Course(engine, settings.max_iter, new_counters(*engine.text.counters.shape))
    # EM can be slow to leave its start, and LDA is not done while it still swings.
    first_stop = last_turning_point(settings.regularizers) + 2 * CHECK_EVERY
    first_stop = max(first_stop, SWINGS_UNTIL * pace.swings)
    learning = priors.can_learn(engine.lengths, settings.n_topics)
    checkpoints.resume(course.restore)
    with progress("Fitting topics", settings.max_iter, show=settings.show_progress) as report:
        while (iteration := engine.iteration + 1) <= course.end:
            if learning and settings.learn_alpha and iteration in LEARN_ALPHA_AT:
                engine.learn_alpha()
            if learning and settings.learn_beta and iteration in LEARN_BETA_AT:
                engine.learn_beta()
            move = pace.move(iteration, course.end)
            if settings.tol > 0 and iteration % CHECK_EVERY == 0:
                score = engine.iterate_and_score(move, course.earlier)
                previous = course.history[-1][1] if course.history else -math.inf
                course.history.append((iteration, score))
                change = abs(score - previous) / CHECK_EVERY
                if iteration >= first_stop and change <= settings.tol * abs(score):
                    course.end = min(course.end, iteration + pace.n_calm)
            else:
                engine.iterate(move, course.earlier)
            if iteration < course.end:
                checkpoints.offer(course.state)
            report(iteration)
    history = [(iteration, math.exp(-score)) for iteration, score in course.history]
    del course
    is_early = engine.iteration < SWINGS_UNTIL
    if settings.learn_beta:
        share = EARLY_BETA_SHARE if settings.brisk and is_early else FINAL_BETA_SHARE
        engine.text.set_beta(share * engine.text.beta)
    contrast = settings.contrast
    if contrast is None:
        contrast = CONTRAST if learning and not is_early else 0
    return read_solution(engine, history, contrast)
