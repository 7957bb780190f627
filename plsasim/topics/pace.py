"""How far each iteration of EM goes, and which topics it looks at."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.problem import Census, Settings
from plsasim.topics.regularizers import Decorrelate

# LDA overshoots each update. Above 2 the counters of frequent terms swing back and forth, which
# shakes EM out of poor optima as well as speeding it up; so the overshoot eases off over these
# iterations, and a few calm ones at the end let the counters settle.
EASING_FROM, SWINGS_UNTIL = 80, 100
RELAXATION = 2.5, 1.8  # before the easing, and after it
CALM_RELAXATION = 1.5
DAMPED_RELAXATION = 0.6  # under Decorrelate, topics drop a shared term and take it back by turns
CALM_SHARE = 0.12
MOST_CALM_ITERATIONS = 10
# Every second iteration, where the swings cancel, terms go on in the direction of the last two.
MOMENTUM = 0.85

# The brisk pace needs half as many iterations, and cheaper ones, but in the long run it overfits
# a small collection.
LONGEST_BRISK_FIT = 60
LEAST_BRISK_WORK = 2 * 10**7  # cells x topics
BRISK_ALPHA = 0.08
BRISK_DOCUMENTS = 2.6, 1.8
BRISK_TERMS = 1.8, 1.5
BRISK_MOMENTUM = 0.48, 0
# A document has overshot, so its counters hold about three times a cell's own vote.
BRISK_HELD_OUT = 0.85, 3
# A long document is slower to settle, and a cell's own vote hardly matters while its topics form.
LONG_DOCUMENT = 200  # tokens
BRISK_LONG_DOCUMENTS = 7, 3.2  # from equal shares, and after that
PLAIN_ITERATIONS = 8  # the first, in which terms then hold nothing out

# Full rows of fewer topics are as quick as slots. A long fit needs more slots, and so more topics.
SLOTS_FROM, LONG_FIT_SLOTS_FROM = 200, 320
MOST_SLOT_TOPICS = 2**16  # that a slot can name
FEW_SLOTS, MANY_SLOTS = 16, 32  # the kernel takes no other numbers
ROUGH_ITERATIONS = 10  # the first, in which few slots serve a document as well as many


class Move(NamedTuple):
    """What one iteration does. By default, it neither overshoots nor skips."""

    documents: float = 1  # the relaxation of their counters
    terms: float = 1
    momentum: float | None = None  # of the terms' counters
    # With this, documents take a plain step, and terms hold out so much of their own counters
    # and of the documents'.
    held_out: tuple[float, float] | None = None
    # With these, the other side sees only so many of a row's counters: see active.py.
    document_slots: int = 0
    term_slots: int = 0


def quickened(settings: Settings, census: Census) -> Settings:
    """Unsteered LDA goes briskly if it is short, and on active topics if it has many."""
    is_long = settings.max_iter > LONGEST_BRISK_FIT
    fewest = LONG_FIT_SLOTS_FROM if is_long else SLOTS_FROM
    n_slots = MANY_SLOTS * (fewest <= settings.n_topics <= MOST_SLOT_TOPICS)
    is_small = sum(census.part_cells) * settings.n_topics < LEAST_BRISK_WORK
    if is_small or (is_long and not n_slots):
        return settings
    alpha = BRISK_ALPHA if settings.learn_alpha else settings.alpha
    return replace(settings, brisk=True, n_slots=n_slots, alpha=alpha)


class Pace:
    def __init__(self, settings: Settings, lengths: NDArray[np.float64]) -> None:
        self.settings = settings
        on_full_rows = settings.brisk and not settings.n_slots
        self.on_long_documents = on_full_rows and lengths[lengths > 0].mean() > LONG_DOCUMENT
        self.swings = settings.is_lda and settings.document_passes is None
        n_calm = min(math.ceil(CALM_SHARE * settings.max_iter), MOST_CALM_ITERATIONS)
        self.n_calm = n_calm * self.swings

    def move(self, iteration: int, end: int) -> Move:
        """Iterations count from 1 to `end`."""
        if not self.swings:
            return Move()
        settings, to_calm = self.settings, end - self.n_calm - iteration
        if settings.brisk:
            move = _brisk(iteration, settings.n_slots)
        else:
            move = _steady(iteration, to_calm)
        if to_calm < 0:
            damped = any(isinstance(each, Decorrelate) for each in settings.regularizers)
            calm = DAMPED_RELAXATION if damped else CALM_RELAXATION
            move = move._replace(documents=calm, terms=calm, momentum=None)
        if self.on_long_documents:
            is_plain = iteration <= min(PLAIN_ITERATIONS, end - 2)
            held_out = (0, 0) if is_plain else move.held_out
            move = move._replace(documents=BRISK_LONG_DOCUMENTS[iteration > 1], held_out=held_out)
        return move._replace(terms=1) if iteration == end else move  # topics are read from it


def _steady(iteration: int, to_calm: int) -> Move:
    relaxation = _eased(iteration, RELAXATION)
    if iteration % 2 or iteration >= EASING_FROM or to_calm < 2:
        return Move(relaxation, relaxation)
    return Move(relaxation, relaxation, MOMENTUM * (iteration > 2))


def _brisk(iteration: int, n_slots: int) -> Move:
    has_momentum = 1 < iteration < SWINGS_UNTIL
    return Move(
        _eased(iteration, BRISK_DOCUMENTS),
        _eased(iteration, BRISK_TERMS),
        _eased(iteration, BRISK_MOMENTUM) * (iteration > 2) if has_momentum else None,
        BRISK_HELD_OUT,
        document_slots=n_slots if iteration > ROUGH_ITERATIONS else min(n_slots, FEW_SLOTS),
        term_slots=min(n_slots, FEW_SLOTS),
    )


def _eased(iteration: int, values: tuple[float, float]) -> float:
    return float(np.interp(iteration, [EASING_FROM, SWINGS_UNTIL], values))
