"""Choosing among the builds of a vectorised kernel."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from plsasim._kernels.cpu import instruction_sets

OVERRIDE = "PLSASIM_SIMD"


@cache
def instruction_set() -> str:
    """The instruction set in use: the widest that the CPU has, unless PLSASIM_SIMD names one."""
    supported = instruction_sets()
    chosen = os.environ.get(OVERRIDE, "").strip().lower() or supported[-1]
    if chosen not in supported:
        raise ValueError(f"{OVERRIDE} is {chosen!r}, but this CPU runs {', '.join(supported)}")
    return chosen


def load_kernel(name: str, variant: str | None = None) -> ModuleType:
    return import_module(f"plsasim._kernels.{name}_{variant or instruction_set()}")
