"""Giving numbers to strings and to pairs, in the order that they first appear, and using them."""

from cpython cimport array
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.unicode cimport PyUnicode_FromObject
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from pair_table cimport Pair, PairTable, pairs_add, pairs_free, pairs_grow

import numpy as np


cpdef number_strings(strings, dict numbers, list distinct, array.array out):
    """Append each string's number to `out`. New strings join `numbers` and `distinct`."""
    cdef Py_ssize_t size = len(out)
    if type(strings) is not list:
        strings = list(strings)
    array.resize_smart(out, size + len(strings))
    for string in <list>strings:
        if not isinstance(string, str):
            raise TypeError(f"expected a string, not {string!r}")
        number = numbers.get(string)
        if number is None:
            if type(string) is not str:  # its plain form may be known, though it is not
                string = PyUnicode_FromObject(str(string))
            number = numbers.setdefault(string, len(distinct))
            if number == len(distinct):
                distinct.append(string)
        out.data.as_ints[size] = number
        size += 1


def number_rows(
    rows,
    str name,
    dict numbers,
    list distinct,
    Py_ssize_t most=PY_SSIZE_T_MAX,
    Py_ssize_t most_new=PY_SSIZE_T_MAX,
):
    """`number_strings` for (position, row) after (position, row), until a limit is reached.

    Returns the numbers, and where each row ends. `name` is the rows' name in an error.
    """
    cdef array.array out = array.array("i")
    cdef Py_ssize_t n_known = len(distinct)
    cdef list ends = []
    for position, strings in rows:
        try:
            number_strings(strings, numbers, distinct, out)
        except TypeError as error:
            raise TypeError(f"in item {position} of {name}: {error}") from None
        ends.append(len(out))
        if len(out) >= most or len(distinct) - n_known >= most_new:
            break
    return np.asarray(out, np.int32), np.array(ends, np.int64)


def take(list items, const int32_t[::1] positions):
    cdef Py_ssize_t i
    return [items[positions[i]] for i in range(positions.shape[0])]


def take_rows(list items, const int32_t[::1] positions, const int64_t[::1] offsets):
    """`take` for each row of a ragged array, skipping negative positions."""
    cdef Py_ssize_t i, row, size
    cdef int32_t[::1] kept = np.empty(np.diff(offsets).max(initial=0), np.int32)
    cdef list taken, rows = []
    for row in range(offsets.shape[0] - 1):
        size = 0
        for i in range(offsets[row], offsets[row + 1]):
            kept[size] = positions[i]
            size += positions[i] >= 0
        taken = [None] * size
        for i in range(size):
            taken[i] = items[kept[i]]
        rows.append(taken)
    return rows


def shared(list strings, list originals):
    """The strings, each as the original at its position if it equals that, to save memory."""
    return [
        original if string == original else string for string, original in zip(strings, originals)
    ]


def look_up(list strings, dict numbers, int32_t absent, const int32_t[::1] positions):
    """The number of the string at each position."""
    cdef Py_ssize_t i
    cdef int32_t[::1] found = np.empty(len(strings), np.int32)
    result = np.empty(positions.shape[0], np.int32)
    cdef int32_t[::1] out = result
    for i in range(len(strings)):
        number = numbers.get(strings[i])
        found[i] = absent if number is None else number
    for i in range(positions.shape[0]):
        out[i] = found[positions[i]]
    return result


def either_in(frozenset words, list firsts, list seconds):
    """For each pair of strings, whether one of them is among `words`."""
    cdef Py_ssize_t i
    cdef bytearray found = bytearray(len(firsts))
    for i in range(len(firsts) if words else 0):
        found[i] = firsts[i] in words or seconds[i] in words
    return np.frombuffer(found, np.bool_)


def renumber(const int32_t[::1] values):
    """Each value's number, and the distinct values."""
    cdef Py_ssize_t i, size = values.shape[0]
    cdef size_t slot, n_slots = 2
    cdef int32_t n_distinct = 0
    found = np.empty(2 * size, np.int32)
    cdef int32_t[::1] out = found
    cdef int32_t* distinct = &out[0] + size
    while n_slots < 2 * <size_t>size:
        n_slots *= 2
    cdef int32_t* slots = <int32_t*>calloc(n_slots, sizeof(int32_t))  # a number + 1, or 0
    if slots == NULL:
        raise MemoryError()
    for i in range(size):
        slot = (<uint32_t>values[i] * 0x9E3779B97F4A7C15ULL >> 32) & (n_slots - 1)
        while slots[slot] and distinct[slots[slot] - 1] != values[i]:
            slot = (slot + 1) & (n_slots - 1)
        if not slots[slot]:
            distinct[n_distinct] = values[i]
            n_distinct += 1
            slots[slot] = n_distinct
        out[i] = slots[slot] - 1
    free(slots)
    return found[:size], found[size : size + n_distinct]


cdef class PairNumbers:
    cdef PairTable table

    def __cinit__(self):
        pairs_grow(&self.table)

    def __dealloc__(self):
        pairs_free(&self.table)

    def __len__(self):
        return self.table.size

    def number(self, const int32_t[::1] lefts, const int32_t[::1] rights):
        """The number of each (lefts[i], rights[i])."""
        cdef Py_ssize_t i
        result = np.empty(lefts.shape[0], np.int32)
        cdef int32_t[::1] out = result
        with nogil:
            for i in range(lefts.shape[0]):
                out[i] = pairs_add(&self.table, lefts[i], rights[i])
        return result

    def pairs(self, Py_ssize_t start=0):
        """The pairs numbered `start` and up, one a row."""
        result = np.empty((self.table.size - start, 2), np.int32)
        cdef int32_t[:, ::1] out = result
        memcpy(&out[0, 0], self.table.pairs + start, out.shape[0] * sizeof(Pair))
        return result
