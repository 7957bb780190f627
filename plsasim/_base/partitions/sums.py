"""Adding up a stream of sparse matrices."""

from collections.abc import Iterable
from typing import Any


def sum_sparse(matrices: Iterable[Any]) -> Any:
    """Like sizes are added first, so that a growing sum is not copied for each small part."""
    stack: list[Any] = []
    for matrix in matrices:
        while stack and stack[-1].nnz <= 2 * matrix.nnz:
            matrix = stack.pop() + matrix
        stack.append(matrix)
    return sum(reversed(stack[:-1]), stack[-1])
