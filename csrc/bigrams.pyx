"""Counting the pairs of terms that match a pattern."""

from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, int64_t, uint32_t

from joints cimport Role, adjoins, reaches

import numpy as np


cdef struct Scan:
    const int32_t* tokens
    const Role* roles
    int reach
    int32_t low  # the first terms to look for: from `low` to under `low + width`
    uint32_t width
    int32_t* partners  # NULL to count only


def count_pairs(
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    const Role[::1] roles,
    Py_ssize_t n_terms,
    int reach,
    int64_t min_count,
    int64_t batch_size,
    int n_threads,
):
    """Count the pairs of different terms that are at most `reach` tokens apart.

    Returns (firsts, seconds, counts) of the frequent pairs, and for each term, the number of
    distinct terms after it and before it in all pairs.

    A counting sort groups partners by first term, for about `batch_size` pairs at a time:
    each block of documents writes its own to places that no other block uses.
    """
    cdef Py_ssize_t block, term, low = 0, high, n_blocks = n_threads
    cdef int64_t count, total
    cuts = np.linspace(0, tokens.shape[0], n_blocks + 1)
    cdef int64_t[::1] blocks = np.searchsorted(offsets, cuts).astype(np.int64)
    cdef int64_t[:, ::1] places = np.zeros((n_blocks, n_terms), np.int64)
    cdef int64_t[:, ::1] totals = np.zeros((n_threads, n_terms), np.int64)
    cdef int32_t[:, ::1] n_before = np.zeros((n_threads, n_terms), np.int32)
    cdef int32_t[::1] n_after = np.zeros(n_terms, np.int32)
    cdef int64_t[::1] starts = np.empty(n_terms + 1, np.int64)
    cdef Scan scan = Scan(&tokens[0], &roles[0], reach, 0, <uint32_t>n_terms, NULL)
    scan_blocks(&scan, offsets, blocks, places)
    sizes = np.sum(places, axis=0)
    capacity = int(min(batch_size + sizes.max(initial=0), sizes.sum()))
    cdef int32_t[::1] partners = np.empty(capacity + 1, np.int32)
    # A term with n partners has at most n // min_count frequent ones.
    cdef int64_t[::1] counts = np.empty(capacity // min_count + 1, np.int64)
    cdef int32_t[::1] seconds = np.empty(capacity // min_count + 1, np.int32)
    found = [(np.zeros(0, np.intp), np.zeros(0, np.int32), np.zeros(0, np.int64))]
    while low < n_terms:
        high, total = low, 0
        while high < n_terms and total < batch_size:
            starts[high] = total
            for block in range(n_blocks):
                count = places[block, high]
                places[block, high] = total
                total += count
            high += 1
        starts[high] = total
        scan.low, scan.width, scan.partners = <int32_t>low, <uint32_t>(high - low), &partners[0]
        scan_blocks(&scan, offsets, blocks, places)
        counts[: total // min_count + 1] = 0
        for term in prange(
            low, high, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=8
        ):
            n_after[term] = count_partners(
                &partners[starts[term]], starts[term + 1] - starts[term], min_count,
                &totals[threadid(), 0], &n_before[threadid(), 0],
                &seconds[starts[term] // min_count], &counts[starts[term] // min_count],
            )
        cells = np.flatnonzero(counts[: total // min_count + 1])
        firsts = np.searchsorted(np.asarray(starts[low:high]) // min_count, cells, "right")
        found.append((firsts + (low - 1), np.take(seconds, cells), np.take(counts, cells)))
        low = high
    return (*map(np.concatenate, zip(*found)), np.asarray(n_after), np.sum(n_before, axis=0))


cdef void scan_blocks(
    const Scan* scan, const int64_t[::1] offsets, const int64_t[::1] blocks, int64_t[:, ::1] places
) noexcept:
    cdef Py_ssize_t block, document
    cdef int n_blocks = <int>places.shape[0]
    for block in prange(n_blocks, nogil=True, num_threads=n_blocks):
        for document in range(blocks[block], blocks[block + 1]):
            scan_document(scan[0], offsets[document], offsets[document + 1], &places[block, 0])


cdef inline void scan_document(
    Scan scan, int64_t start, int64_t end, int64_t* places
) noexcept nogil:
    cdef const Role* roles = scan.roles
    cdef const int32_t* here
    cdef int64_t i
    cdef int32_t first
    cdef int distance
    for i in range(start, end - 1):
        here = scan.tokens + i
        first = roles[here[0]].term
        if <uint32_t>(first - scan.low) >= scan.width:
            continue
        if adjoins(roles, here):
            note(first, roles[here[1]].term, places, scan.partners)
        if roles[here[0]].first & roles[here[1]].link:
            for distance in range(2, <int>min(scan.reach, end - 1 - i) + 1):
                if reaches(roles, here, distance):
                    note(first, roles[here[distance]].term, places, scan.partners)


cdef inline void note(
    int32_t first, int32_t second, int64_t* places, int32_t* partners
) noexcept nogil:
    if first != second:
        if partners != NULL:
            partners[places[first]] = second
        places[first] += 1


cdef int32_t count_partners(
    int32_t* partners, int64_t size, int64_t min_count, int64_t* totals, int32_t* n_before,
    int32_t* seconds, int64_t* counts,
) noexcept nogil:
    """Write out one term's frequent partners, and return how many distinct ones it has."""
    cdef int64_t i
    cdef int32_t second, n_distinct = 0, n_frequent = 0
    for i in range(size):
        second = partners[i]
        partners[n_distinct] = second
        n_distinct += totals[second] == 0
        totals[second] += 1
    for i in range(n_distinct):
        second = partners[i]
        if totals[second] >= min_count:
            seconds[n_frequent] = second
            counts[n_frequent] = totals[second]
            n_frequent += 1
        n_before[second] += 1
        totals[second] = 0
    return n_distinct
