"""Finding the pairs of terms that match a pattern, grouped by their first term."""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t

from joints cimport Role, adjoins, reaches

import numpy as np


def group_partners(
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    const int64_t[::1] blocks,
    const Role[::1] roles,
    Py_ssize_t n_terms,
    int n_threads,
    int reach=2,
):
    """(partners, starts): term x is followed by each of partners[starts[x]:starts[x + 1]].

    A partner is at most `reach` tokens on. A counting sort: each block of documents counts
    its pairs, and then writes them to places that no other block uses.
    """
    cdef Py_ssize_t block, term, n_blocks = blocks.shape[0] - 1
    cdef int64_t count, total = 0
    cdef int64_t[:, ::1] places = np.zeros((n_blocks, n_terms), np.int64)
    starts_array = np.zeros(n_terms + 1, np.int64)
    cdef int64_t[::1] starts = starts_array
    for block in prange(n_blocks, nogil=True, num_threads=n_threads):
        scan(
            &tokens[0], &offsets[blocks[block]], blocks[block + 1] - blocks[block], &roles[0],
            reach, &places[block, 0], NULL,
        )
    for term in range(n_terms):
        for block in range(n_blocks):
            count = places[block, term]
            places[block, term] = total
            total += count
        starts[term + 1] = total
    partners_array = np.empty(total + 1, np.int32)
    cdef int32_t[::1] partners = partners_array
    for block in prange(n_blocks, nogil=True, num_threads=n_threads):
        scan(
            &tokens[0], &offsets[blocks[block]], blocks[block + 1] - blocks[block], &roles[0],
            reach, &places[block, 0], &partners[0],
        )
    return partners_array[:total], starts_array


cdef inline void scan(
    const int32_t* tokens, const int64_t* offsets, int64_t n_documents, const Role* roles,
    int reach, int64_t* places, int32_t* partners,
) noexcept nogil:
    cdef int64_t document, i, end
    cdef int distance
    for document in range(n_documents):
        end = offsets[document + 1]
        for i in range(offsets[document], end - 1):
            if adjoins(roles, tokens + i):
                note(roles[tokens[i]].term, roles[tokens[i + 1]].term, places, partners)
            if roles[tokens[i]].first & roles[tokens[i + 1]].link:
                for distance in range(2, <int>min(reach, end - 1 - i) + 1):
                    if reaches(roles, tokens + i, distance):
                        note(
                            roles[tokens[i]].term, roles[tokens[i + distance]].term, places,
                            partners,
                        )


cdef inline void note(
    int32_t first, int32_t second, int64_t* places, int32_t* partners
) noexcept nogil:
    if first != second:
        if partners != NULL:
            partners[places[first]] = second
        places[first] += 1
