"""Compiled from csrc/. Kernels check nothing: their callers validate every index."""

from importlib.util import find_spec

if find_spec(f"{__name__}.cpu") is None:
    raise ImportError(
        "plsasim was imported from a checkout whose kernels are not built: "
        "run Python from another folder, or install with `pip install -e .`"
    )
