"""Listing and counting the pairs of terms that match a pattern."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memmove

from joints cimport Role, adjoins, reaches

import numpy as np

cdef enum:
    SMALLEST_LOAD = 200_000
    LARGEST_LOAD = 500_000_000  # twice this fits 32 bits
    # A block this large is mapped: it costs only what is used, and grows without being copied.
    MAPPED_CELLS = 16_000_000


cdef packed struct Cell:
    int64_t count
    int32_t second


def list_pairs(
    const int32_t[::1] tokens, const int64_t[::1] offsets, const Role[::1] role_array, int reach
):
    """(firsts, seconds) of each pair of different terms that are at most `reach` tokens apart."""
    cdef const Role* roles = &role_array[0]
    cdef const int32_t* here
    cdef int64_t document, i, end, size = 0
    cdef int distance
    pairs_array = np.empty((2, tokens.shape[0] * reach), np.int32)
    cdef int32_t[::1] firsts = pairs_array[0], seconds = pairs_array[1]
    with nogil:
        for document in range(offsets.shape[0] - 1):
            end = offsets[document + 1]
            for i in range(offsets[document], end - 1):
                here = &tokens[i]
                firsts[size], seconds[size] = roles[here[0]].term, roles[here[1]].term
                size += adjoins(roles, here) & (firsts[size] != seconds[size])
                if roles[here[0]].first & roles[here[1]].link:
                    for distance in range(2, <int>min(reach, end - 1 - i) + 1):
                        firsts[size] = roles[here[0]].term
                        seconds[size] = roles[here[distance]].term
                        size += reaches(roles, here, distance) & (firsts[size] != seconds[size])
    return pairs_array[0, :size], pairs_array[1, :size]


cdef class PairCounter:
    """Counts a stream of pairs in 12 bytes for each distinct one, grouped by first number.

    Pairs wait until there are enough to pay for a pass over all the cells.
    """

    cdef Cell* cells
    cdef int64_t[::1] starts  # of each first number's cells
    cdef list waiting
    cdef Py_ssize_t n_waiting, n_kinds

    def __cinit__(self):
        self.starts, self.waiting = np.zeros(1, np.int64), []

    def __dealloc__(self):
        free(self.cells)

    def add(self, firsts, seconds, Py_ssize_t n_kinds):
        """Count each (firsts[i], seconds[i]) that has no -1. All are under `n_kinds`."""
        self.n_kinds = max(self.n_kinds, n_kinds)
        for start in range(0, len(firsts), LARGEST_LOAD):
            part = slice(start, start + LARGEST_LOAD)
            self.waiting.append((firsts[part], seconds[part]))
            self.n_waiting += len(firsts[part])
            load = (self.starts[self.starts.shape[0] - 1] + self.n_kinds) // 4
            if self.n_waiting >= min(max(load, SMALLEST_LOAD), LARGEST_LOAD):
                self.flush()

    def take_frequent(self, int64_t min_count):
        """(firsts, seconds, counts) of the pairs that reach `min_count`. All are then forgotten."""
        cdef int64_t first, i, size = 0
        self.flush()
        for i in range(self.starts[self.n_kinds]):
            size += self.cells[i].count >= min_count
        found = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int64)
        cdef int32_t[::1] firsts = found[0], seconds = found[1]
        cdef int64_t[::1] counts = found[2]
        size = 0
        for first in range(self.n_kinds):
            for i in range(self.starts[first], self.starts[first + 1]):
                if self.cells[i].count >= min_count:
                    firsts[size], seconds[size] = <int32_t>first, self.cells[i].second
                    counts[size] = self.cells[i].count
                    size += 1
        free(self.cells)
        self.cells, self.starts = NULL, np.zeros(1, np.int64)
        return found

    def n_partners(self):
        """For each number, how many distinct ones follow it, and how many precede it."""
        cdef int64_t i
        self.flush()
        cdef int32_t[::1] n_before = np.zeros(self.n_kinds, np.int32)
        for i in range(self.starts[self.n_kinds]):
            n_before[self.cells[i].second] += 1
        return np.diff(self.starts).astype(np.int32), np.asarray(n_before)

    cdef flush(self):
        cdef Py_ssize_t first, n_unseen = self.n_kinds + 1 - self.starts.shape[0]
        if n_unseen:
            self.starts = np.pad(self.starts, (0, n_unseen), "edge")
        if not self.waiting:
            return
        cdef int32_t[::1] places, partners
        places, partners = group_by_first(self.waiting, self.n_kinds)
        self.waiting, self.n_waiting = [], 0
        cdef int32_t[::1] tallies = np.empty(partners.shape[0], np.int32)
        cdef int32_t[::1] n_new = np.zeros(self.n_kinds, np.int32)
        cdef int32_t[::1] totals = np.zeros(self.n_kinds, np.int32)
        cdef const int64_t* starts = &self.starts[0]
        with nogil:
            for first in range(self.n_kinds):
                if places[first + 1] > places[first]:
                    n_new[first] = count_partners(
                        self.cells + starts[first], starts[first + 1] - starts[first],
                        &partners[places[first]], places[first + 1] - places[first],
                        &tallies[places[first]], &totals[0],
                    )
        self.insert(&places[0], &n_new[0], &partners[0], &tallies[0], np.sum(n_new))

    cdef insert(
        self, const int32_t* places, const int32_t* n_new, const int32_t* partners,
        const int32_t* tallies, int64_t shift,
    ):
        """Make room for `shift` new cells in place, from the last to the first."""
        cdef int64_t* starts = &self.starts[0]
        cdef int64_t first, i, start, end, unmoved = starts[self.n_kinds]
        cdef int64_t size = unmoved + shift + 1
        if size > SMALLEST_LOAD // 16:
            size = max(size, MAPPED_CELLS)
        cdef Cell* cells = <Cell*>realloc(self.cells, size * sizeof(Cell))
        if cells == NULL:
            raise MemoryError()
        self.cells = cells
        for first in range(self.n_kinds - 1, -1, -1):
            end = starts[first + 1]
            starts[first + 1] += shift
            if n_new[first]:
                memmove(cells + end + shift, cells + end, (unmoved - end) * sizeof(Cell))
                unmoved, shift, start = end, shift - n_new[first], places[first]
                for i in range(n_new[first]):
                    cells[end + shift + i] = Cell(tallies[start + i], partners[start + i])


cdef tuple group_by_first(list batches, Py_ssize_t n_kinds):
    """A counting sort: the seconds of first number x are partners[places[x]:places[x + 1]]."""
    cdef const int32_t[::1] firsts, seconds
    cdef Py_ssize_t i
    cdef int32_t[::1] places = np.zeros(n_kinds + 2, np.int32)
    for firsts, seconds in batches:
        with nogil:
            for i in range(firsts.shape[0]):
                places[firsts[i] + 2] += (firsts[i] | seconds[i]) >= 0
    for i in range(n_kinds + 1):
        places[i + 1] += places[i]
    cdef int32_t[::1] partners = np.empty(places[n_kinds + 1], np.int32)
    for firsts, seconds in batches:
        with nogil:
            for i in range(firsts.shape[0]):
                if (firsts[i] | seconds[i]) >= 0:
                    partners[places[firsts[i] + 1]] = seconds[i]
                    places[firsts[i] + 1] += 1
    return places, partners


cdef int32_t count_partners(
    Cell* cells, int64_t n_cells, int32_t* partners, int32_t size, int32_t* tallies,
    int32_t* totals,
) noexcept nogil:
    """Add partners to their cells. Leave those that have none at the front, and say how many."""
    cdef int64_t i
    cdef int32_t second, n_distinct = 0, n_new = 0
    for i in range(size):
        second = partners[i]
        partners[n_distinct] = second
        n_distinct += totals[second] == 0
        totals[second] += 1
    for i in range(n_cells):
        cells[i].count += totals[cells[i].second]
        totals[cells[i].second] = 0
    for i in range(n_distinct):
        second = partners[i]
        partners[n_new], tallies[n_new] = second, totals[second]
        n_new += totals[second] > 0
        totals[second] = 0
    return n_new
