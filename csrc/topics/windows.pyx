"""Counting the sliding windows that hold a term, or two terms.

The windows of all documents are numbered in order. The windows that hold a term are then a few
ranges of numbers, and those that hold two terms are where two lists of ranges overlap, so the
work does not grow with the width of the window.
"""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def find_tokens(const int32_t[::1] tokens, const int32_t[::1] term_of):
    """(positions, terms) of the tokens whose `term_of` is not -1."""
    cdef Py_ssize_t i, size = 0
    with nogil:
        for i in range(tokens.shape[0]):
            size += term_of[tokens[i]] >= 0
    found = np.empty(size + 1, np.int64), np.empty(size + 1, np.int32)
    cdef int64_t[::1] positions = found[0]
    cdef int32_t[::1] terms = found[1]
    size = 0
    with nogil:
        for i in range(tokens.shape[0]):
            positions[size], terms[size] = i, term_of[tokens[i]]
            size += term_of[tokens[i]] >= 0
    return found[0][:size], found[1][:size]


def window_ranges(
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    const uint8_t[::1] kept,
    const int64_t[::1] positions,
    int64_t width,
    int n_threads,
):
    """(The range of windows that hold each of the sorted `positions`, the number of windows).

    Windows slide over the kept tokens. Any other token stands where the next kept one does.
    """
    cdef Py_ssize_t d, n_documents = offsets.shape[0] - 1
    cdef int64_t i, place
    cdef const int64_t[::1] firsts = np.searchsorted(positions, offsets).astype(np.int64)
    ranges_array = np.empty((positions.shape[0], 2), np.int64)
    cdef int64_t[:, ::1] ranges = ranges_array
    before_array = np.zeros(n_documents + 1, np.int64)
    cdef int64_t[::1] before = before_array
    for d in prange(n_documents, nogil=True, num_threads=n_threads, schedule="guided"):
        place = 0
        for i in range(firsts[d], firsts[d + 1]):
            place = place + count_kept(
                &tokens[0], positions[i - 1] if i > firsts[d] else offsets[d], positions[i],
                &kept[0],
            )
            ranges[i, 1] = place
        place = count_kept(&tokens[0], offsets[d], offsets[d + 1], &kept[0])
        before[d + 1] = max(place - width + 1, 1)
    np.cumsum(before_array, out=before_array)
    for d in prange(n_documents, nogil=True, num_threads=n_threads, schedule="guided"):
        for i in range(firsts[d], firsts[d + 1]):
            place = before[d] + ranges[i, 1]
            ranges[i, 0] = min(max(place - width + 1, before[d]), before[d + 1] - 1)
            ranges[i, 1] = min(place + 1, before[d + 1])
    return ranges_array, before[n_documents]


cdef inline int64_t count_kept(
    const int32_t* tokens, int64_t start, int64_t end, const uint8_t* kept
) noexcept nogil:
    cdef int64_t i, total = 0
    for i in range(start, end):
        total += kept[tokens[i]]
    return total


def unite_ranges(
    const int32_t[::1] terms,
    const int64_t[:, ::1] ranges,
    Py_ssize_t n_terms,
    bint forgetful,
    int n_threads,
):
    """(united, bounds): term t's disjoint ranges are united[bounds[t, 0]:bounds[t, 1]].

    With `forgetful`, a window loses a term as soon as any copy of it slides out, as in gensim.
    """
    cdef Py_ssize_t i, term
    edges = np.concatenate([[0], np.bincount(terms, minlength=n_terms).cumsum()])
    bounds_array = np.repeat(edges[:n_terms, None], 2, axis=1).astype(np.int64)
    cdef int64_t[:, ::1] bounds = bounds_array
    united_array = np.empty((ranges.shape[0], 2), np.int64)
    cdef int64_t[:, ::1] united = united_array
    with nogil:
        for i in range(terms.shape[0]):
            united[bounds[terms[i], 1], 0] = ranges[i, 0]
            united[bounds[terms[i], 1], 1] = ranges[i, 1]
            bounds[terms[i], 1] += 1
    for term in prange(n_terms, nogil=True, num_threads=n_threads, schedule="dynamic"):
        bounds[term, 1] = bounds[term, 0] + unite(
            &united[bounds[term, 0], 0], bounds[term, 1] - bounds[term, 0], forgetful
        )
    return united_array, bounds_array


cdef int64_t unite(int64_t* ranges, int64_t n_ranges, bint forgetful) noexcept nogil:
    """Join, in place, ranges whose starts and ends both ascend. Returns how many are left."""
    cdef int64_t i, oldest = n_ranges - 1, n_united = 0
    if forgetful:
        for i in range(n_ranges - 1, -1, -1):
            oldest = min(oldest, i)
            while oldest and ranges[2 * oldest - 1] > ranges[2 * i]:
                oldest -= 1
            ranges[2 * i + 1] = ranges[2 * oldest + 1]
    for i in range(n_ranges):
        if not n_united or ranges[2 * i] > ranges[2 * n_united - 1]:
            ranges[2 * n_united] = ranges[2 * i]
            n_united += 1
        ranges[2 * n_united - 1] = ranges[2 * i + 1]
    return n_united


def count_shared(
    const int64_t[:, ::1] united,
    const int64_t[:, ::1] bounds,
    const int64_t[::1] left,
    const int64_t[::1] right,
    int n_threads,
):
    """For each pair of terms, the number of windows that hold both."""
    cdef Py_ssize_t i
    shared_array = np.empty(left.shape[0], np.int64)
    cdef int64_t[::1] shared = shared_array
    for i in prange(
        left.shape[0], nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=16
    ):
        shared[i] = overlap(
            &united[bounds[left[i], 0], 0], &united[bounds[left[i], 1], 0],
            &united[bounds[right[i], 0], 0], &united[bounds[right[i], 1], 0],
        )
    return shared_array


cdef int64_t overlap(
    const int64_t* a, const int64_t* a_stop, const int64_t* b, const int64_t* b_stop
) noexcept nogil:
    cdef int64_t a_end, b_end, total = 0
    while a < a_stop and b < b_stop:
        a_end, b_end = a[1], b[1]
        total += max(min(a_end, b_end) - max(a[0], b[0]), 0)
        a += 2 * (a_end <= b_end)  # not a branch, which would be mispredicted half the time
        b += 2 * (b_end <= a_end)
    return total
