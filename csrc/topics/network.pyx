"""WNTM's word network: how many sliding windows each two different terms share."""

from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, int64_t

import numpy as np


cdef struct Text:
    const int32_t* terms  # of all documents, end to end
    const int64_t* offsets
    const int32_t* document_at
    const int64_t* positions  # term u stands at positions[starts[u]:starts[u + 1]]
    const int64_t* starts
    int64_t window


def network_rows(
    const int32_t[::1] terms,
    const int64_t[::1] offsets,
    const int32_t[::1] document_at,
    const int64_t[::1] positions,
    const int64_t[::1] starts,
    Py_ssize_t first,
    Py_ssize_t end,
    int64_t window,
    int n_threads,
):
    """CSR arrays (weights, columns, indptr) of the rows from `first` to `end`."""
    cdef Text text = Text(
        &terms[0], &offsets[0], &document_at[0], &positions[0], &starts[0], window
    )
    cdef Py_ssize_t row, n_terms = starts.shape[0] - 1
    cdef int64_t[:, ::1] totals = np.zeros((n_threads, n_terms), np.int64)
    cdef int32_t[:, ::1] partners = np.empty((n_threads, n_terms), np.int32)
    indptr_array = np.zeros(end - first + 1, np.int64)
    cdef int64_t[::1] indptr = indptr_array
    for row in prange(end - first, nogil=True, num_threads=n_threads, schedule="dynamic"):
        indptr[row + 1] = gather(
            &text, first + row, &totals[threadid(), 0], &partners[threadid(), 0], NULL
        )
    np.cumsum(indptr_array, out=indptr_array)
    weights_array = np.empty(indptr[end - first], np.float32)
    columns_array = np.empty(indptr[end - first], np.int32)
    cdef float[::1] weights = weights_array
    cdef int32_t[::1] columns = columns_array
    for row in prange(end - first, nogil=True, num_threads=n_threads, schedule="dynamic"):
        gather(
            &text, first + row, &totals[threadid(), 0], &columns[indptr[row]], &weights[indptr[row]]
        )
    return weights_array, columns_array, indptr_array


cdef int64_t gather(
    const Text* text, Py_ssize_t term, int64_t* totals, int32_t* partners, float* weights
) noexcept nogil:
    """List a term's partners, with their weights if `weights` is given. Returns their number."""
    cdef int64_t k, i, j, start, end, last_window, n_partners = 0, window = text.window
    cdef int32_t other
    for k in range(text.starts[term], text.starts[term + 1]):
        i = text.positions[k]
        start, end = text.offsets[text.document_at[i]], text.offsets[text.document_at[i] + 1]
        last_window = max(start, end - window)
        for j in range(max(start, i - window + 1), min(end, i + window)):
            other = text.terms[j]
            if other != term:
                if totals[other] == 0:
                    partners[n_partners] = other
                    n_partners += 1
                totals[other] += min(i, j, last_window) - max(start, max(i, j) - window + 1) + 1
    for k in range(n_partners):
        if weights != NULL:
            weights[k] = <float>totals[partners[k]]
        totals[partners[k]] = 0
    return n_partners
