"""The iterations of EM: how far each goes, what is learnt on the way, and when they stop."""

import hashlib
import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer, check_number
from plsasim._base.progress import progress
from plsasim._base.storage.file_format import State, Storable
from plsasim.topics.inputs.training_set import Documents, TrainingSet, row_marks
from plsasim.topics.regularizers import Decorrelate, last_turning_point
from plsasim.topics.results.plan import Plan
from plsasim.topics.settings import Settings
from plsasim.topics.training.checkpoints import Checkpoints
from plsasim.topics.training.engine import Engine, Relaxation
from plsasim.topics.training.planning import LEARN_ALPHA_AT
from plsasim.topics.training.solution import Solution, read_solution

# LDA goes further than each of EM's steps, which about halves their number. The counters then
# swing a little, so the last iterations are calmer.
OVERSHOOT = Relaxation(documents=2.5, terms=1.75, momentum=0.38)
CALM = Relaxation(1.45, 1.27)
# Under Decorrelate, topics drop a term and take it back by turns, so terms must not overshoot.
DAMPED = Relaxation(documents=OVERSHOOT.documents), Relaxation(0.6, 0.6)


def run_em(data: TrainingSet, settings: Settings, plan: Plan, checkpoints: Checkpoints) -> Solution:
    def attempt() -> State:
        engine = Engine(data, settings, plan)
        try:
            return _Loop(engine).run(checkpoints)._asdict()
        finally:
            engine.hosts.close()

    fingerprint = partial(_fingerprint, data, settings, plan)
    state = checkpoints.solve(fingerprint, partial(data.parts.persevere, attempt))
    return Solution.from_state(state, data.n_terms, plan.n_topics)


class _Loop:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.plan, self.settings = engine, engine.plan, engine.settings
        self.turning_point = last_turning_point(self.settings.regularizers)
        self.end = min(self.turning_point + self.plan.n_iter, self.settings.max_iter)
        self.last_overshot = self.end - self.plan.n_calm
        # Even, as swings alternate. A limit that is not reached must not move the tests of `tol`.
        self.score_every = 10 if self.plan.tol or self.plan.n_calm > 20 else 2
        self.scores: list[tuple[int, float]] = []

    def run(self, checkpoints: Checkpoints) -> Solution:
        engine = self.engine
        checkpoints.resume(self._restore)
        with progress("Fitting topics", self.end, show=self.settings.show_progress) as report:
            while (iteration := engine.iteration + 1) <= self.end:
                if self.plan.learns_alpha and iteration in LEARN_ALPHA_AT:
                    engine.learn_alpha()
                is_scored = self._is_scored(iteration)
                engine.iterate(self._relaxation(iteration), is_scored=is_scored)
                if is_scored:
                    self.scores.append((iteration, engine.score()))
                    if self._has_converged():  # topics are read from a plain step
                        self.end = min(self.end, iteration + self.plan.overshoots)
                if iteration < self.end:
                    checkpoints.offer(self._state)
                report(iteration)
        return read_solution(engine, [(i, math.exp(-score)) for i, score in self.scores])

    def _is_scored(self, iteration: int) -> bool:
        """Overshot counters swing about the topics, so their perplexity is not that of a model."""
        begins_calm = iteration > self.last_overshot + 1
        return iteration in (1, self.end) or (begins_calm and iteration % self.score_every == 0)

    def _relaxation(self, iteration: int) -> Relaxation:
        if not self.plan.overshoots:
            return Relaxation()
        is_damped = any(isinstance(each, Decorrelate) for each in self.settings.regularizers)
        overshoot, calm = DAMPED if is_damped else (OVERSHOOT, CALM)
        if iteration > self.last_overshot:
            relaxation = calm
        elif iteration == 1:  # documents start without their offsets, which would count twice
            relaxation = Relaxation(terms=overshoot.terms)
        else:  # the second only notes the counters, so that the third has a direction
            relaxation = overshoot._replace(momentum=0) if iteration == 2 else overshoot
        return relaxation._replace(terms=1) if iteration == self.end else relaxation

    def _has_converged(self) -> bool:
        settling = max(self.turning_point, self.last_overshot, 1)
        if not self.plan.tol or len(self.scores) < 2 or self.scores[-2][0] <= settling:
            return False
        (_, previous), (_, score) = self.scores[-2:]
        return abs(score - previous) / self.score_every <= self.plan.tol * abs(score)

    def _state(self) -> State:
        return {"end": self.end, "history": self.scores} | self.engine.state()

    def _restore(self, state: State) -> None:
        self.engine.restore(state)
        self.end = check_integer("end", state["end"], self.engine.iteration + 1, self.end)
        self.scores = [
            (check_integer("iteration", iteration, 0), check_number("score", score, -700))
            for iteration, score in state["history"]
        ]


def _fingerprint(data: TrainingSet, settings: Settings, plan: Plan) -> str:
    """Of all that decides the result, and so not of how the documents are cut into parts."""
    regularizers = [
        each._state() if isinstance(each, Storable) else type(each).__name__
        for each in settings.regularizers
    ]
    choices = [settings.seed, settings.document_passes, settings.max_iter, regularizers]
    digest = hashlib.sha256(
        ascii([replace(plan, schedule="")._state(), choices, data.terms]).encode()
    )
    for marks in data.parts.map(_part_marks):
        digest.update(marks.tobytes())
    if data.seeds is not None:
        digest.update(row_marks(data.seeds).tobytes())
    if data.start is not None:
        digest.update(data.start.tobytes())
    return digest.hexdigest()


def _part_marks(part: Documents) -> NDArray[np.float64]:
    matrices = [each for each in (*part[:3], *part.modalities) if each is not None]
    return np.column_stack(list(map(row_marks, matrices)))
