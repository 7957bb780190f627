"""Counting the terms of a few documents in one call, whatever the size of the vocabulary."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport qsort

import numpy as np

cdef enum:
    NOT_LOOKED_UP = -2


def count_sorted(
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    const int32_t[::1] term_ids,
    list terms,
    dict columns,
):
    """CSR arrays (counts, sorted columns, indptr) of `columns[terms[term_ids[token]]]`.

    Tokens whose term is -1, or has no column, are skipped.
    """
    cdef Py_ssize_t row, i, n_found, n_cells = 0, n_tokens = tokens.shape[0]
    cdef int32_t term
    cdef int32_t[::1] column_of = np.empty(len(terms) + n_tokens + 1, np.int32)
    cdef int32_t* found = &column_of[len(terms)]
    arrays = (
        np.zeros(n_tokens, np.int64), np.empty(n_tokens, np.int32),
        np.zeros(offsets.shape[0], np.int64),
    )
    cdef int64_t[::1] counts = arrays[0], indptr = arrays[2]
    cdef int32_t[::1] indices = arrays[1]
    column_of[:] = NOT_LOOKED_UP
    for row in range(offsets.shape[0] - 1):
        n_found = 0
        for i in range(offsets[row], offsets[row + 1]):
            term = term_ids[tokens[i]]
            if term >= 0:
                if column_of[term] == NOT_LOOKED_UP:
                    column_of[term] = columns.get(terms[term], -1)
                found[n_found] = column_of[term]
                n_found += column_of[term] >= 0
        qsort(found, n_found, sizeof(int32_t), compare)
        for i in range(n_found):
            n_cells += i == 0 or found[i] != found[i - 1]
            indices[n_cells - 1] = found[i]
            counts[n_cells - 1] += 1
        indptr[row + 1] = n_cells
    return arrays[0][:n_cells], arrays[1][:n_cells], arrays[2]


cdef int compare(const void* a, const void* b) noexcept nogil:
    return (<const int32_t*>a)[0] - (<const int32_t*>b)[0]
