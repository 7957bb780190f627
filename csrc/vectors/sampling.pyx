"""Tables that the embedding kernels draw from and walk, built once from the words' counts."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np


def count_holders(
    const int32_t[::1] tokens, int64_t start, const int64_t[::1] offsets, int64_t document,
    const int32_t[::1] word_of, int64_t[::1] counts, int64_t[::1] last,
):
    """Count each document once in cell `word + 1`, where `last` has the latest one counted.

    `tokens` are a corpus's from position `start` on, which is in `document`.
    """
    cdef Py_ssize_t i, cell
    with nogil:
        for i in range(tokens.shape[0]):
            while start + i >= offsets[document + 1]:
                document += 1
            cell = word_of[tokens[i]] + 1
            counts[cell] += last[cell] != document
            last[cell] = document


def alias_table(const double[::1] weights):
    """Walker's table: row i gives i if a random 32-bit number is under column 0, else column 1."""
    cdef Py_ssize_t small, large, n = weights.shape[0], n_small = 0, first_large = n
    cdef double[::1] shares = np.asarray(weights) * (n / np.sum(weights))
    cdef int32_t[::1] waiting = np.empty(n, np.int32)  # small ones at the front, large at the back
    result = np.zeros((n, 2), np.uint32)
    cdef uint32_t[:, ::1] table = result
    for small in range(n):
        table[small, 1] = small
        if shares[small] < 1:
            waiting[n_small] = small
            n_small += 1
        else:
            first_large -= 1
            waiting[first_large] = small
    while n_small and first_large < n:
        small, large = waiting[n_small - 1], waiting[first_large]
        table[small, 0] = <uint32_t>(shares[small] * 4294967296.0)
        table[small, 1] = large
        shares[large] -= 1 - shares[small]
        if shares[large] < 1:
            shares[large] = max(shares[large], 0)
            waiting[n_small - 1] = large
            first_large += 1
        else:
            n_small -= 1
    return result


def huffman_paths(const int64_t[::1] counts):
    """(indptr, nodes, labels) of each word's path from the root, which is node 0.

    `counts` must not rise. A label is 1 where the path takes the rarer branch.
    """
    cdef Py_ssize_t n = counts.shape[0], leaf = n - 1, inner = n, node, child, word, side
    cdef int64_t[::1] totals = np.zeros(2 * n - 1, np.int64)
    cdef int64_t[::1] parents = np.zeros(2 * n - 1, np.int64)
    cdef uint8_t[::1] is_rarer = np.zeros(2 * n - 1, np.uint8)
    depth_array = np.zeros(2 * n - 1, np.int64)
    cdef int64_t[::1] depths = depth_array
    totals[:n] = counts
    for node in range(n, 2 * n - 1):
        for side in range(2):
            if leaf >= 0 and (inner == node or totals[leaf] < totals[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            totals[node] += totals[child]
            parents[child] = node
            is_rarer[child] = side == 0
    for node in range(2 * n - 3, -1, -1):
        depths[node] = depths[parents[node]] + 1
    indptr_array = np.append(np.int64(0), depth_array[:n].cumsum())
    cdef int64_t[::1] indptr = indptr_array
    nodes_array, labels_array = np.empty(indptr[n], np.int32), np.empty(indptr[n], np.uint8)
    cdef int32_t[::1] nodes = nodes_array
    cdef uint8_t[::1] labels = labels_array
    cdef int64_t step
    for word in range(n):
        node = word
        for step in range(indptr[word + 1] - 1, indptr[word] - 1, -1):
            labels[step] = is_rarer[node]
            node = parents[node]
            nodes[step] = 2 * n - 2 - node
    return indptr_array, nodes_array, labels_array
