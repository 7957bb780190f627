"""Listing the passages that may be boilerplate, and measuring what is around them.

`codes` and `marks` are what `wording.read_forms` gives for each analysis.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from passages cimport EDGE, LONGEST, OPENING, STOP, anchor_of, key_of, shifted

import numpy as np


def gather_spans(const int32_t[::1] tokens, const int64_t[::1] starts, const int64_t[::1] ends):
    """The tokens of some spans, one after another."""
    cdef int64_t span, size = 0
    result = np.empty(np.subtract(ends, starts).sum(), np.int32)
    cdef int32_t[::1] out = result
    for span in range(starts.shape[0]):
        if ends[span] > starts[span]:
            memcpy(&out[size], &tokens[starts[span]], (ends[span] - starts[span]) * sizeof(int32_t))
            size += ends[span] - starts[span]
    return result


cdef struct Unit:
    uint64_t hash
    int64_t n_words, n_terms


def list_units(
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    const uint32_t[::1] codes,
    const uint8_t[::1] marks,
    const uint8_t[::1] is_term,
):
    """The keys of the sentences that have a term, and of the clauses within them.

    A clause lies between any two marks. It needs two terms, or one and a bracket before it.
    """
    cdef int64_t i, row, end, size = 0
    cdef uint32_t code, last = 0, last_but_one = 0
    cdef uint8_t mark
    cdef bint in_brackets = False
    cdef Unit sentence = Unit(0, 0, 0), clause = Unit(0, 0, 0)
    result = np.empty(tokens.shape[0] + offsets.shape[0], np.uint64)  # pages come as they are used
    cdef uint64_t[::1] keys = result
    with nogil:
        for row in range(offsets.shape[0] - 1):
            end = offsets[row + 1]
            for i in range(offsets[row], end + 1):
                mark = marks[tokens[i]] if i < end else STOP
                if mark:
                    if clause.n_terms >= 2 - in_brackets and (
                        mark != STOP or clause.n_words < sentence.n_words
                    ):
                        size += add_key(&keys[size], clause, last_but_one, last)
                    clause, in_brackets = Unit(0, 0, 0), mark == OPENING
                    if mark == STOP:
                        if sentence.n_terms:
                            size += add_key(&keys[size], sentence, last_but_one, last)
                        sentence = clause
                        continue
                code = codes[tokens[i]]
                if code:
                    last_but_one, last = last, code
                    grow(&sentence, code, is_term[tokens[i]])
                    grow(&clause, code, is_term[tokens[i]])
    return result[:size]


cdef inline void grow(Unit* unit, uint32_t code, uint8_t is_term) noexcept nogil:
    unit.hash = shifted(unit.hash) + code
    unit.n_words += 1
    unit.n_terms += is_term


cdef inline bint add_key(
    uint64_t* place, Unit unit, uint32_t last_but_one, uint32_t last
) noexcept nogil:
    place[0] = key_of(anchor_of(last_but_one * (unit.n_words > 1), last), unit.n_words, unit.hash)
    return unit.n_words <= LONGEST


def run_keys(const uint32_t[::1] words, const int64_t[::1] starts, const int64_t[::1] ends):
    """The keys of some runs of two or more codes, none of which is 0."""
    cdef int64_t i, run
    cdef Unit unit
    result = np.empty(starts.shape[0], np.uint64)
    cdef uint64_t[::1] keys = result
    for run in range(starts.shape[0]):
        unit = Unit(0, 0, 0)
        for i in range(starts[run], ends[run]):
            grow(&unit, words[i], 0)
        add_key(&keys[run], unit, words[ends[run] - 2], words[ends[run] - 1])
    return result


def marks_beside(
    const int32_t[::1] tokens,
    const uint32_t[::1] codes,
    const uint8_t[::1] marks,
    const int64_t[::1] places,
    const int64_t[::1] limits,
    int step,
):
    """The marks from each place on to the next word, or else to its limit, which is an edge."""
    cdef int64_t i, at
    result = np.zeros(places.shape[0], np.uint8)
    cdef uint8_t[::1] found = result
    for i in range(places.shape[0]):
        at = places[i]
        while at != limits[i] and not codes[tokens[at]]:
            found[i] |= marks[tokens[at]]
            at += step
        found[i] |= EDGE | STOP if at == limits[i] else marks[tokens[at]]
    return result


def compare_groups(
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    const int32_t[::1] term_ids,
    const double[::1] rates,
    const double[::1] weights,
    const int64_t[::1] members,
    const int64_t[::1] bounds,
    int64_t most_each,
    int64_t enough,
):
    """For each group of documents, which is a run of `members`, a row of four sums.

    They are the number of terms read; weight x rate over those terms; the number of their pairs
    that are in two documents; and the weight of such pairs where both are the same term.
    It reads the first `most_each` terms of each document, until it has `enough`. -1 is no term.
    """
    cdef int64_t group, member, i, first, size
    cdef int32_t term
    result = np.zeros((bounds.shape[0] - 1, 4))
    cdef double[:, ::1] sums = result
    cdef int32_t[::1] counts = np.zeros(rates.shape[0], np.int32)
    cdef int32_t[::1] read = np.empty(enough + most_each + 1, np.int32)
    cdef double expected, shared
    with nogil:
        for group in range(sums.shape[0]):
            size, expected, shared = 0, 0, 0
            for member in range(bounds[group], bounds[group + 1]):
                first = size
                for i in range(offsets[members[member]], offsets[members[member] + 1]):
                    read[size] = term_ids[tokens[i]]
                    size += read[size] >= 0
                    if size - first == most_each:
                        break
                for i in range(first, size):
                    term = read[i]
                    expected += weights[term] * rates[term]
                    shared += weights[term] * counts[term]
                for i in range(first, size):
                    counts[read[i]] += 1
                sums[group, 2] += first * (size - first)
                if size >= enough:
                    break
            for i in range(size):
                counts[read[i]] = 0
            sums[group, 0], sums[group, 1], sums[group, 3] = size, expected, shared
    return result
