"""The largest values in every column of a table, found in two passes over its rows."""

import numpy as np
from numpy.typing import NDArray

GROUPS_A_PLACE = 4


def top_rows(table: NDArray[np.floating], n: int) -> NDArray[np.intp]:
    """Columns x n: the rows with the most, ties to the earlier, and -1 when none is above 0.

    A table of under `n` rows gives that many.
    """
    n_rows, n_columns = table.shape
    if not n_rows:
        return np.zeros((n_columns, 0), np.intp)
    n, n_groups = min(n, n_rows), min(GROUPS_A_PLACE * n, n_rows)
    # A column has n values as high as the n-th of the maxima of some groups of rows.
    maxima = table[: n_rows - n_rows % n_groups].reshape(-1, n_groups, n_columns).max(axis=0)
    too_low = np.nextafter(np.partition(maxima, -n, axis=0)[-n], 0)
    rows, columns = np.divmod(np.flatnonzero(table > too_low), n_columns)
    order = np.lexsort((-table[rows, columns], columns.astype(np.min_scalar_type(n_columns))))
    bounds = columns[order].searchsorted(np.arange(n_columns + 1))
    places = bounds[:-1, None] + np.arange(n)
    return np.append(rows[order], -1)[np.where(places < bounds[1:, None], places, -1)]


def top_of(values: NDArray[np.floating], n: int) -> NDArray[np.intp]:
    """The places of the `n` largest values above 0, ties to the earlier."""
    [places] = top_rows(values[:, None], n)
    return places[places >= 0]
