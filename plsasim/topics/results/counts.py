"""Checking a caller's matrix of counts before any kernel sees it."""

import sys
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# The kernels count in float32, and must have room to multiply and divide counters.
MAX_TOTAL = 1e15
MAX_TERMS = 2**31 - 1


def issparse(X: Any) -> bool:
    """SciPy's test, without its import: whoever made a sparse matrix has done that."""
    test = getattr(sys.modules.get("scipy.sparse"), "issparse", None)
    return test is not None and test(X)


def is_matrix(X: Any) -> bool:
    if isinstance(X, list | tuple):
        is_row = bool(X) and isinstance(X[0], list | tuple | np.ndarray)
        return is_row and len(X[0]) > 0 and isinstance(X[0][0], Real)
    if issparse(X) or not hasattr(X, "__array__") or getattr(X, "ndim", 2) not in (1, 2):
        return issparse(X)
    if getattr(X, "ndim", 2) == 1:  # which `check_counts` refuses; NaN alone are missing texts
        return isinstance(X, np.ndarray) and X.dtype.kind in "iuf" and not np.isnan(X).all()
    cells = np.asarray(X)
    if cells.dtype == object and cells.size:
        return all(isinstance(cell, Real) and cell == cell for cell in cells[0].flat)
    return cells.dtype.kind in "biufc"


def check_counts(X: Any) -> "csr_matrix":
    """X as a CSR matrix with sorted, distinct, non-zero cells. X itself is left as it is."""
    from scipy.sparse import csr_matrix

    if not issparse(X):
        X = np.asarray(X)
        X = X.astype(np.float64) if X.dtype == object else X
    _refuse_as_scikit_learn_does(X)
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise TypeError(f"counts must be real numbers, documents x terms, not {X.dtype} {X.shape}")
    if X.shape[1] > MAX_TERMS:
        raise ValueError(f"counts may have at most {MAX_TERMS:,} columns, not {X.shape[1]:,}")
    if getattr(X, "format", None) in ("csr", "csc"):
        type(X)((X.data, X.indices, X.indptr), X.shape).check_format()
    if X.dtype.itemsize < 4:  # SciPy has no float16, and sums of repeated cells could overflow
        X = X.astype(np.float32)
    counts = csr_matrix(X)
    smallest = counts.data.min(initial=1)
    total = counts.data.sum(dtype=np.float64) if np.isfinite(counts.data).all() else np.nan
    if not (smallest >= 0 and np.isfinite(total)):
        cell = np.argmax(~np.isfinite(counts.data) | (counts.data < 0))
        row = np.searchsorted(counts.indptr, cell, "right") - 1
        raise ValueError(
            f"{'Negative values in data: ' if counts.data[cell] < 0 else ''}"
            "counts must be finite and not negative (no NaN), but row "
            f"{row}, column {counts.indices[cell]} holds {counts.data[cell]}"
        )
    if total > MAX_TOTAL:
        raise ValueError(f"the counts sum to {total:.3g}; scale them to at most {MAX_TOTAL:g}")
    if smallest == 0 or not counts.has_canonical_format:
        counts = counts.copy()
        counts.sum_duplicates()
        counts.eliminate_zeros()
    return counts


def _refuse_as_scikit_learn_does(X: Any) -> None:
    """Its checks of an estimator look for these words."""
    if X.ndim == 1:
        raise ValueError(
            "X is one row of numbers. Reshape your data to documents x terms, or pass texts"
        )
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported: counts must be real numbers")
    if X.ndim == 2 and not X.shape[1]:
        raise ValueError(
            f"there are no terms: 0 feature(s) (shape={X.shape}) while a minimum of 1 is required."
        )


def check_start(start: Any) -> NDArray[np.float64]:
    weights = np.asarray(start.toarray() if issparse(start) else start)
    if weights.ndim != 2 or weights.dtype.kind not in "biuf":
        raise TypeError(
            f"start must be real numbers, topics x terms, not {weights.dtype} {weights.shape}"
        )
    if not 0 <= weights.min(initial=0) <= weights.max(initial=0) <= MAX_TOTAL:
        raise ValueError(f"the weights in start must be from 0 to {MAX_TOTAL:g} (no NaN)")
    return weights
