"""Joining listed pairs of units: the strongest first (TopMine), or the nearest in a window."""

from cython.parallel cimport prange, threadid
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from joints cimport Role, reaches
from pair_table cimport PairTable, pairs_add, pairs_find, pairs_free, pairs_grow

import numpy as np


cdef struct Rules:
    const PairTable* pairs
    const int32_t* results
    const double* strengths
    const int32_t* phrase_of  # for each unit, or -1


# A run while it is being joined. A unit lives at the index of its first word.
cdef struct Run:
    int64_t size
    int64_t* units
    int64_t* following
    int64_t* preceding
    int64_t* rules  # that would join each unit to the following one, or -1
    int64_t* winners  # a tournament: node i holds the stronger of nodes 2i and 2i + 1

cdef enum:
    CELLS_PER_WORD = 6


cdef class PairJoiner:
    """Rule i is about unit lefts[i] followed by unit rights[i]. No pair may be given twice."""

    cdef PairTable pairs

    def __cinit__(self, const int32_t[::1] lefts, const int32_t[::1] rights):
        cdef Py_ssize_t rule
        pairs_grow(&self.pairs)
        for rule in range(lefts.shape[0]):
            if pairs_add(&self.pairs, lefts[rule], rights[rule]) != rule:
                raise ValueError("a pair is listed twice")

    def __dealloc__(self):
        pairs_free(&self.pairs)

    def cut_runs(
        self,
        const int32_t[::1] words,
        uint8_t[::1] goes_on,
        const int32_t[::1] first_of,
        const int32_t[::1] last_of,
        int n_threads,
    ):
        """End the runs at each x, y for which (last_of[x], first_of[y]) is not listed."""
        cdef Py_ssize_t i
        for i in prange(words.shape[0], nogil=True, num_threads=n_threads):
            if goes_on[i]:
                goes_on[i] = pairs_find(&self.pairs, last_of[words[i]], first_of[words[i + 1]]) >= 0

    def join_strongest(
        self,
        const int64_t[::1] positions,
        const int32_t[::1] words,
        const uint8_t[::1] goes_on,
        const int32_t[::1] results,
        const double[::1] strengths,
        const int32_t[::1] phrase_of,
        int n_threads,
    ):
        """Apply rules in each run, strongest and then leftmost first, until none fits.

        Returns (positions, lengths, phrases) of the largest units that are phrases.
        """
        cdef Rules rules = Rules(&self.pairs, &results[0], &strengths[0], &phrase_of[0])
        cdef int64_t[::1] starts = np.empty(words.shape[0] // 2 + 1, np.int64)
        cdef Py_ssize_t i, n_runs = 0, size = 1, longest = 1
        for i in range(words.shape[0]):  # without branches, which would be mispredicted
            starts[n_runs] = i
            n_runs += goes_on[i] & (size == 1)
            size = size * goes_on[i] + 1
            longest = max(longest, size)
        # Padded, so that threads share no cache line.
        cdef int64_t[:, ::1] scratch = np.empty((n_threads, CELLS_PER_WORD * longest + 8), np.int64)
        phrases_array = np.empty(words.shape[0], np.int32)
        lengths_array = np.zeros(words.shape[0], np.uint8)
        cdef int32_t[::1] phrase_at = phrases_array
        cdef uint8_t[::1] length_at = lengths_array
        for i in prange(
            n_runs, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=1024
        ):
            join_run(
                &rules, &positions[starts[i]], &words[starts[i]], &goes_on[starts[i]],
                &scratch[threadid(), 0], &phrase_at[starts[i]], &length_at[starts[i]],
            )
        found = lengths_array.view(np.bool_).nonzero()[0]
        return np.asarray(positions)[found], lengths_array[found], phrases_array[found]

    def join_nearest(
        self,
        const int32_t[::1] tokens,
        const int64_t[::1] offsets,
        const Role[::1] roles,
        int reach,
        int n_threads,
    ):
        """From left to right, move each word's nearest free partner to just after it.

        Returns (the reordered tokens, the positions of the pairs there, their rules).
        """
        cdef Py_ssize_t i, n_documents = offsets.shape[0] - 1
        moved_array = np.empty(tokens.shape[0], np.int32)
        marks_array = np.zeros(tokens.shape[0], np.bool_)
        cdef int32_t[::1] moved = moved_array
        cdef uint8_t[::1] is_pair = marks_array.view(np.uint8)
        for i in prange(
            n_documents, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=32
        ):
            pull_partners(
                &self.pairs, &roles[0], reach, &tokens[offsets[i]], offsets[i + 1] - offsets[i],
                &moved[offsets[i]], &is_pair[offsets[i]],
            )
        positions_array = marks_array.nonzero()[0].astype(np.int64, copy=False)
        rules_array = np.empty(len(positions_array), np.int32)
        cdef const int64_t[::1] positions = positions_array
        cdef int32_t[::1] rules = rules_array
        for i in prange(positions.shape[0], nogil=True, num_threads=n_threads):
            rules[i] = pairs_find(
                &self.pairs, roles[moved[positions[i]]].term, roles[moved[positions[i] + 1]].term
            )
        return moved_array, positions_array, rules_array


cdef void join_run(
    const Rules* rules, const int64_t* positions, const int32_t* words, const uint8_t* goes_on,
    int64_t* cells, int32_t* phrase_at, uint8_t* length_at,
) noexcept nogil:
    cdef int64_t size = 1
    while goes_on[size - 1]:
        size += 1
    cdef Run run = Run(
        size, cells, cells + size, cells + 2 * size, cells + 3 * size, cells + 4 * size
    )
    cdef int64_t i, left, right, end
    for i in range(size):
        run.units[i] = words[i]
        run.following[i] = i + 1
        run.preceding[i] = i - 1
        run.rules[i] = pairs_find(rules.pairs, words[i], words[i + 1]) if i + 1 < size else -1
        run.winners[size + i] = i
    for i in range(size - 1, 0, -1):
        play(rules, &run, i)
    while run.rules[run.winners[1]] >= 0:
        left = run.winners[1]
        right = run.following[left]
        end = run.following[left] = run.following[right]
        if end < size:
            run.preceding[end] = left
        run.units[left] = rules.results[run.rules[left]]
        if rules.phrase_of[run.units[left]] >= 0:
            for i in range(left + 1, end):
                length_at[i] = 0
            phrase_at[left] = rules.phrase_of[run.units[left]]
            length_at[left] = <uint8_t>(positions[end - 1] - positions[left] + 1)
        run.following[right] = size
        refresh(rules, &run, right)
        refresh(rules, &run, left)
        if left:
            refresh(rules, &run, run.preceding[left])


cdef inline void refresh(const Rules* rules, Run* run, int64_t i) noexcept nogil:
    run.rules[i] = -1
    if run.following[i] < run.size:
        run.rules[i] = pairs_find(
            rules.pairs, <int32_t>run.units[i], <int32_t>run.units[run.following[i]]
        )
    i += run.size
    while i > 1:
        i //= 2
        play(rules, run, i)


cdef inline void play(const Rules* rules, Run* run, int64_t node) noexcept nogil:
    cdef int64_t a = run.winners[2 * node], b = run.winners[2 * node + 1]
    cdef double of_a = rules.strengths[run.rules[a]] if run.rules[a] >= 0 else -INFINITY
    cdef double of_b = rules.strengths[run.rules[b]] if run.rules[b] >= 0 else -INFINITY
    run.winners[node] = a if of_a > of_b or (of_a == of_b and a < b) else b


cdef void pull_partners(
    const PairTable* pairs, const Role* roles, int reach, const int32_t* tokens, int64_t size,
    int32_t* moved, uint8_t* is_pair,
) noexcept nogil:
    cdef int64_t i, n_moved = 0
    cdef int distance
    cdef unsigned int taken = 0  # bit k: the token k places ahead has been moved already
    for i in range(size):
        taken >>= 1
        if taken & 1:
            continue
        moved[n_moved] = tokens[i]
        n_moved += 1
        if not roles[tokens[i]].first:
            continue
        for distance in range(1, <int>min(reach, size - 1 - i) + 1):
            if (
                not taken >> distance & 1
                and reaches(roles, tokens + i, distance)
                and pairs_find(pairs, roles[tokens[i]].term, roles[tokens[i + distance]].term) >= 0
            ):
                taken |= 1U << distance
                is_pair[n_moved - 1] = True
                moved[n_moved] = tokens[i + distance]
                n_moved += 1
                break
