"""The rows of a sparse matrix that are nearest to a query, found through an inverted index."""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef enum:
    SHORTLIST = 4  # rows scored in full for each that is wanted

cdef struct Hit:
    float score
    int32_t row


cdef class Rows:
    """A CSR matrix of positive values."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] columns
    cdef const float[::1] values

    def __init__(self, starts, columns, values):
        self.starts, self.columns, self.values = starts, columns, values


def nearest(
    Rows queries, const int64_t[::1] chosen, Rows rows, Rows postings, int k, int64_t budget,
    int n_threads,
):
    """For each chosen query, the `k` rows with the highest products, best first; then -1.

    Columns must be sorted, rarest first. `postings` is `rows` transposed, each column's largest
    values first. A query reads `budget` postings at most, which nominate the rows to score.
    """
    cdef int64_t i, n = chosen.shape[0], n_rows = rows.starts.shape[0] - 1
    cdef int thread
    result = np.full((n, k), -1, np.int32)
    cdef int32_t[:, ::1] out = result
    cdef float[:, ::1] sums = np.zeros((n_threads, n_rows + 1), np.float32)
    cdef float[:, ::1] dense = np.zeros((n_threads, postings.starts.shape[0]), np.float32)
    cdef int32_t[:, ::1] touched = np.empty((n_threads, min(budget, n_rows) + 1), np.int32)
    cdef int64_t[:, ::1] heaps = np.empty((n_threads, (SHORTLIST + 1) * <int64_t>k), np.int64)
    for thread in prange(n_threads, nogil=True, num_threads=n_threads):
        for i in range(n * thread // n_threads, n * (thread + 1) // n_threads):
            search(
                queries, chosen[i], rows, postings, k, budget, &sums[thread, 0],
                &dense[thread, 0], &touched[thread, 0], <Hit*>&heaps[thread, 0], &out[i, 0],
            )
    return result


cdef void search(
    Rows queries, int64_t query, Rows rows, Rows postings, int64_t k, int64_t budget, float* sums,
    float* dense, int32_t* touched, Hit* shortlist, int32_t* out,
) noexcept nogil:
    """`sums` and `dense` hold zeros before and after."""
    cdef Hit* best = shortlist + SHORTLIST * k
    cdef int64_t i, j, start, size, n_touched = 0, n_listed = 0, n_best = 0
    cdef int32_t row, column
    cdef float value
    for i in range(queries.starts[query], queries.starts[query + 1]):
        column, value = queries.columns[i], queries.values[i]
        dense[column], start = value, postings.starts[column]
        size = min(postings.starts[column + 1] - start, budget)
        budget -= size
        for j in range(start, start + size):
            row = touched[n_touched] = postings.columns[j]
            n_touched += sums[row] == 0
            sums[row] += value * postings.values[j]
    for i in range(n_touched):
        row = touched[i]
        n_listed = offer(shortlist, n_listed, SHORTLIST * k, Hit(sums[row], row))
        sums[row] = 0
    for i in range(n_listed):
        row, value = shortlist[i].row, 0
        for j in range(rows.starts[row], rows.starts[row + 1]):
            value += dense[rows.columns[j]] * rows.values[j]
        n_best = offer(best, n_best, k, Hit(value, row))
    while n_best:
        n_best -= 1
        out[n_best] = best[0].row
        replace_worst(best, n_best, best[n_best])
    for i in range(queries.starts[query], queries.starts[query + 1]):
        dense[queries.columns[i]] = 0


cdef inline bint is_worse(Hit a, Hit b) noexcept nogil:
    return a.score < b.score or a.score == b.score and a.row > b.row


cdef inline int64_t offer(Hit* heap, int64_t size, int64_t capacity, Hit hit) noexcept nogil:
    """Keep the best hits in a heap whose root is the worst of them. Returns its new size."""
    cdef int64_t i = size
    if size == capacity:
        if is_worse(heap[0], hit):
            replace_worst(heap, size, hit)
        return size
    while i and is_worse(hit, heap[(i - 1) // 2]):
        heap[i] = heap[(i - 1) // 2]
        i = (i - 1) // 2
    heap[i] = hit
    return size + 1


cdef void replace_worst(Hit* heap, int64_t size, Hit hit) noexcept nogil:
    cdef int64_t i = 0, child = 1
    while child < size:
        child += child + 1 < size and is_worse(heap[child + 1], heap[child])
        if not is_worse(heap[child], hit):
            break
        heap[i] = heap[child]
        i, child = child, 2 * child + 1
    heap[i] = hit
