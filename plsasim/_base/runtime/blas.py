"""BLAS's threads spin while they wait, and their number could change the rounding."""

from functools import cache
from typing import Any


def one_blas_thread() -> Any:
    """A context manager."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  it has a BLAS of its own, and only loaded ones are found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
