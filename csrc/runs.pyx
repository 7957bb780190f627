"""Finding the runs of words in which each word may join the next."""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t, uint8_t

from joints cimport Role, adjoins, links

import numpy as np


def find_runs(
    const int32_t[::1] tokens, const int64_t[::1] offsets, const Role[::1] roles, int n_threads
):
    """For each word of each run of two or more: (position, term, whether the run goes on)."""
    cdef Py_ssize_t document, n_documents = offsets.shape[0] - 1
    starts_array = np.zeros(n_documents + 1, np.int64)
    cdef int64_t[::1] starts = starts_array
    for document in prange(
        n_documents, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=32
    ):
        starts[document + 1] = scan(
            &tokens[0], offsets[document], offsets[document + 1], &roles[0], NULL, NULL, NULL
        )
    starts_array.cumsum(out=starts_array)
    size = starts[n_documents]
    arrays = np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size, np.uint8)
    cdef int64_t[::1] positions = arrays[0]
    cdef int32_t[::1] terms = arrays[1]
    cdef uint8_t[::1] goes_on = arrays[2]
    for document in prange(
        n_documents, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=32
    ):
        scan(
            &tokens[0], offsets[document], offsets[document + 1], &roles[0],
            &positions[starts[document]], &terms[starts[document]], &goes_on[starts[document]],
        )
    return arrays


cdef inline int64_t scan(
    const int32_t* tokens, int64_t position, int64_t end, const Role* roles,
    int64_t* positions, int32_t* terms, uint8_t* goes_on,
) noexcept nogil:
    cdef int64_t n_words = 0
    cdef int step, previous_step = 0
    while position < end:
        step = 0
        if position + 1 < end and adjoins(roles, tokens + position):
            step = 1
        elif position + 2 < end and links(roles, tokens + position):
            step = 2
        if step or previous_step:
            if positions != NULL:
                positions[n_words] = position
                terms[n_words] = roles[tokens[position]].term
                goes_on[n_words] = step != 0
            n_words += 1
        previous_step = step
        position += max(step, 1)
    return n_words
