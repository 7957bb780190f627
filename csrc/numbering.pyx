"""Giving numbers to strings and to pairs of numbers, in the order that they first appear."""

from cpython cimport array
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from pair_table cimport Pair, PairTable, pairs_add, pairs_free, pairs_grow

import numpy as np


def number_strings(strings, dict numbers, list distinct, array.array out):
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
            string = str(string)
            number = numbers[string] = len(distinct)
            distinct.append(string)
        out.data.as_ints[size] = number
        size += 1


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
