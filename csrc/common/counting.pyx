"""Counting the items in each row of a ragged array: terms in documents, partners of words."""

from cython.parallel cimport prange, threadid
from libc.math cimport ilogb
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np


def tally(const int32_t[::1] items, Py_ssize_t n_kinds):
    """np.bincount, without its 64-bit copy of `items`."""
    cdef Py_ssize_t i
    result = np.zeros(n_kinds, np.int64)
    cdef int64_t[::1] counts = result
    with nogil:
        for i in range(items.shape[0]):
            counts[items[i]] += 1
    return result


def sum_rows(const int32_t[::1] items, const int64_t[::1] offsets, const uint8_t[::1] values):
    """The sum of `values[item]` in each row."""
    cdef int64_t i, row, total
    result = np.empty(offsets.shape[0] - 1, np.int64)
    cdef int64_t[::1] sums = result
    with nogil:
        for row in range(sums.shape[0]):
            total = 0
            for i in range(offsets[row], offsets[row + 1]):
                total += values[items[i]]
            sums[row] = total
    return result


def count_rows(
    const int32_t[::1] items,
    const int64_t[::1] offsets,
    const int32_t[::1] column_of,
    Py_ssize_t n_columns,
    int n_threads,
    bint ascending=False,
):
    """CSR arrays (counts, columns, indptr) of `column_of[item]`, where -1 means "skip".

    Unless `ascending`, the columns of a row are in the order of their first appearance.
    """
    cdef Py_ssize_t row, cell, n_rows = offsets.shape[0] - 1
    # Column -1 gets a cell of its own, which spares the loops a branch that they would mispredict.
    cdef int64_t[:, ::1] scratch = np.zeros((n_threads, n_columns + 1), np.int64)
    indptr_array = np.zeros(n_rows + 1, np.int64)
    cdef int64_t[::1] indptr = indptr_array
    for row in prange(n_rows, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=32):
        indptr[row + 1] = count_distinct(
            &items[offsets[row]], offsets[row + 1] - offsets[row], &column_of[0],
            &scratch[threadid(), 1], row + 1,
        )
    np.cumsum(indptr_array, out=indptr_array)
    counts_array = np.empty(indptr[n_rows], np.int64)
    columns_array = np.empty(indptr[n_rows], np.int32)
    cdef int64_t[::1] counts = counts_array
    cdef int32_t[::1] columns = columns_array
    scratch[:, :] = 0
    cdef int64_t* totals
    cdef Py_ssize_t n_blocks = n_columns // 4096 + 1
    cdef uint64_t[:, ::1] marks = np.zeros((n_threads, 65 * n_blocks), np.uint64)
    for row in prange(n_rows, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=32):
        totals = &scratch[threadid(), 1]
        fill_row(
            &items[offsets[row]], offsets[row + 1] - offsets[row], &column_of[0], totals,
            indptr[row + 1] - indptr[row], &columns[indptr[row]],
        )
        if ascending:
            sort_distinct(
                &columns[indptr[row]], indptr[row + 1] - indptr[row], &marks[threadid(), 0],
                n_blocks,
            )
        for cell in range(indptr[row], indptr[row + 1]):
            counts[cell] = totals[columns[cell]]
            totals[columns[cell]] = 0
    return counts_array, columns_array, indptr_array


cdef int64_t count_distinct(
    const int32_t* items, int64_t n_items, const int32_t* column_of, int64_t* seen, int64_t mark
) noexcept nogil:
    cdef int64_t i, n_distinct = 0
    (seen - 1)[0] = mark
    for i in range(n_items):
        n_distinct += seen[column_of[items[i]]] != mark
        seen[column_of[items[i]]] = mark
    return n_distinct


cdef void fill_row(
    const int32_t* items, int64_t n_items, const int32_t* column_of, int64_t* totals,
    int64_t n_distinct, int32_t* columns,
) noexcept nogil:
    cdef int64_t i, n_found = 0
    cdef int32_t column
    (totals - 1)[0] = 1
    for i in range(n_items):
        column = column_of[items[i]]
        if n_found < n_distinct:
            columns[n_found] = column
        n_found += totals[column] == 0
        totals[column] += 1


cdef void sort_distinct(
    int32_t* columns, int64_t size, uint64_t* marks, Py_ssize_t n_blocks
) noexcept nogil:
    """Set a bit for each column, and read them back in order, which leaves `marks` clear.

    After the 64 words of each block, `marks` has a word a block, to say which of those are in use.
    """
    cdef uint64_t* used = marks + 64 * n_blocks
    cdef int64_t i, block, word
    for i in range(size):
        word = columns[i] >> 6
        marks[word] |= 1ULL << (columns[i] & 63)
        used[word >> 6] |= 1ULL << (word & 63)
    i = 0
    for block in range(n_blocks):
        while used[block]:
            word = 64 * block + pop_lowest_bit(&used[block])
            while marks[word]:
                columns[i] = <int32_t>(64 * word + pop_lowest_bit(&marks[word]))
                i += 1


cdef inline int pop_lowest_bit(uint64_t* bits) noexcept nogil:
    cdef uint64_t lowest = bits[0] & (~bits[0] + 1)
    bits[0] ^= lowest
    return ilogb(<double>lowest)
