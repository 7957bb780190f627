"""fastText's hashing of character n-grams, and sums of the rows that they pick."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t

import numpy as np


def hash_ngrams(list words, Py_ssize_t shortest, Py_ssize_t longest, uint32_t n_buckets):
    """CSR arrays (indptr, buckets) of the n-grams of "<word>", by start and then by length."""
    cdef Py_ssize_t i
    cdef list marked = [f"<{word}>".encode("utf-8", "surrogatepass") for word in words]
    indptr_array = np.zeros(len(marked) + 1, np.int64)
    cdef int64_t[::1] indptr = indptr_array
    for i in range(len(marked)):
        indptr[i + 1] = indptr[i] + hash_word(marked[i], shortest, longest, n_buckets, NULL)
    buckets_array = np.empty(indptr[len(marked)], np.int32)
    cdef int32_t[::1] buckets = buckets_array
    for i in range(len(marked)):
        hash_word(marked[i], shortest, longest, n_buckets, &buckets[indptr[i]])
    return indptr_array, buckets_array


cdef int64_t hash_word(
    bytes word, Py_ssize_t shortest, Py_ssize_t longest, uint32_t n_buckets, int32_t* buckets
) noexcept:
    """Count the n-grams, and write their buckets unless `buckets` is NULL."""
    cdef const int8_t* text = <const int8_t*><const char*>word  # fastText hashes signed bytes
    cdef Py_ssize_t start, end, length, size = len(word)
    cdef int64_t n_found = 0
    cdef uint32_t value
    for start in range(size):
        if continues(text[start]):
            continue
        value, length = 2166136261U, 0
        for end in range(start + 1, size + 1):
            value = (value ^ <uint32_t>text[end - 1]) * 16777619U
            if end < size and continues(text[end]):
                continue
            length += 1
            if length > longest:
                break
            if length >= shortest and not (length == 1 and (start == 0 or end == size)):
                if buckets != NULL:
                    buckets[n_found] = value % n_buckets
                n_found += 1
    return n_found


cdef inline bint continues(int8_t byte) noexcept:
    return byte & 0xC0 == 0x80


def add_rows(
    const int64_t[::1] indptr, const int32_t[::1] picks, const float[:, ::1] rows,
    float[:, ::1] sums,
):
    """Add to each row of `sums` the rows that it picks. A pick of -1 adds nothing."""
    cdef Py_ssize_t i, t, dim = sums.shape[1]
    cdef int64_t cell
    cdef const float* row
    cdef float* total
    with nogil:
        for i in range(sums.shape[0]):
            total = &sums[i, 0]
            for cell in range(indptr[i], indptr[i + 1]):
                if picks[cell] >= 0:
                    row = &rows[picks[cell], 0]
                    for t in range(dim):
                        total[t] += row[t]
