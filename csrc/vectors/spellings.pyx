"""Finding words in a vocabulary."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t, uint32_t

import numpy as np


cdef struct Slot:
    uint32_t hash
    int32_t number  # the row + 1, or 0 in an empty slot


@cython.final
cdef class WordRows:
    """The first row of each word. It is built ten times sooner than a dict, and is smaller."""

    cdef tuple words
    cdef Slot* slots
    cdef size_t mask
    cdef readonly object repeated  # the first word that comes again, or None

    def __cinit__(self, words):
        cdef Py_ssize_t row
        cdef uint32_t code
        cdef Slot* slot
        self.words, self.mask = tuple(words), 1
        while self.mask < 2 * <size_t>len(self.words):
            self.mask = 2 * self.mask + 1
        self.slots = <Slot*>PyMem_Calloc(self.mask + 1, sizeof(Slot))
        if not self.slots:
            raise MemoryError()
        for row, word in enumerate(self.words):
            code = <uint32_t>hash(word)
            slot = self.slot_of(word, code)
            if not slot.number:
                slot[0] = Slot(code, <int32_t>row + 1)
            elif self.repeated is None:
                self.repeated = word

    def __dealloc__(self):
        PyMem_Free(self.slots)

    def __reduce__(self):
        return WordRows, (self.words,)

    cdef Slot* slot_of(self, word, uint32_t code) except NULL:
        cdef Slot* slot = &self.slots[code & self.mask]
        while slot.number and not (slot.hash == code and self.words[slot.number - 1] == word):
            slot = &self.slots[(slot - self.slots + 1) & self.mask]
        return slot

    cpdef int32_t find(self, word) except -2:
        """Or -1."""
        return self.slot_of(word, <uint32_t>hash(word)).number - 1

    def find_all(self, list words):
        cdef Py_ssize_t i
        rows = np.empty(len(words), np.int32)
        cdef int32_t[::1] out = rows
        for i in range(out.shape[0]):
            out[i] = self.find(words[i])
        return rows


def maybe_not_plain(list words, const int32_t[::1] rows):
    """The places of words that have no row, and a character that `plain` might change."""
    cdef Py_ssize_t i
    cdef Py_UCS4 c
    cdef list places = []
    for i in range(rows.shape[0]):
        if rows[i] < 0 and words[i] is not None:
            for c in str(words[i]):
                if not ("a" <= c <= "z" or "а" <= c <= "я" or "0" <= c <= "9" or c == "-"):
                    places.append(i)
                    break
    return places
