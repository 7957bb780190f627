"""What `random_state` may be, and the seed that it stands for."""

import os
from typing import Any, TypeAlias

import numpy as np

from plsasim._base.checks import check_integer

# Quoted, because NumPy imports its generators only when they are first named.
RandomState: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"


def is_generator(value: Any) -> bool:
    return hasattr(value, "bytes") and isinstance(
        value, np.random.RandomState | np.random.Generator
    )


def check_random_state(random_state: RandomState) -> None:
    """Raise what `draw_seed` would, without advancing a generator."""
    if not (random_state is None or is_generator(random_state)):
        draw_seed(random_state)


def draw_seed(random_state: Any) -> int:
    """A number is its own seed. A generator is drawn from, and None asks the operating system."""
    if random_state is None:
        return int.from_bytes(os.urandom(7), "little")
    if is_generator(random_state):
        return int.from_bytes(random_state.bytes(7), "little")
    return check_integer("random_state", random_state, 0)


def new_generator(random_state: RandomState) -> "np.random.Generator":
    return np.random.default_rng(draw_seed(random_state))
