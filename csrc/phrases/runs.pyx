"""Finding the runs of words in which each word may join the next."""

from libc.stdint cimport int32_t, int64_t

from joints cimport Role, adjoins, links

import numpy as np


def find_runs(const int32_t[::1] tokens, const int64_t[::1] offsets, const Role[::1] role_array):
    """(positions, terms) of the words of each run of two or more. A term of -1 ends a run."""
    cdef const Role* roles = &role_array[0]
    cdef int64_t document, position, end, size = 0, capacity = tokens.shape[0] * 3 // 2 + 2
    cdef const int32_t* here
    cdef bint goes_on, went_on = False
    positions_array, terms_array = np.empty(capacity, np.int64), np.empty(capacity, np.int32)
    cdef int64_t[::1] positions = positions_array
    cdef int32_t[::1] terms = terms_array
    with nogil:
        for document in range(offsets.shape[0] - 1):
            position, end = offsets[document], offsets[document + 1]
            while position < end:
                positions[size] = position
                terms[size], terms[size + 1] = roles[tokens[position]].term, -1
                goes_on = False
                if position + 1 < end:
                    here = &tokens[position]
                    goes_on = adjoins(roles, here)
                    # Links are rare, so testing for one first makes a predictable branch.
                    if roles[here[0]].first & roles[here[1]].link:
                        if not goes_on and position + 2 < end and links(roles, here):
                            goes_on = True
                            position += 1
                size += goes_on + 2 * (went_on > goes_on)
                went_on = goes_on
                position += 1
    return positions_array[:size], terms_array[:size]


def drop_gaps(const int32_t[::1] terms):
    """The same runs, with a single -1 after each."""
    cdef Py_ssize_t i, size = 0
    cdef int32_t previous = -1
    kept_array = np.empty(terms.shape[0], np.int32)
    cdef int32_t[::1] kept = kept_array
    with nogil:
        for i in range(terms.shape[0]):
            kept[size] = terms[i]
            size += (terms[i] & previous) >= 0
            previous = terms[i]
    return kept_array[:size].copy()
