"""Oblivious trees: all the nodes of one level ask the same question, so scoring never branches."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

import numpy as np

cpdef enum:
    BINS = 32
    MAX_DEPTH = 6

cdef enum:
    BLOCK = 64

cdef struct Sums:
    float gradient
    float hessian


def best_splits(
    const uint8_t[:, ::1] bins, const int64_t[::1] columns, const uint8_t[::1] leaves,
    const float[:, ::1] slopes, int n_leaves, double penalty,
):
    """Gains (columns x BINS) of splitting every leaf into bins up to one, and those above it.

    `bins` is features x examples. `slopes` holds each example's gradient and hessian.
    """
    result = np.zeros((columns.shape[0], BINS))
    cdef double[:, ::1] gains = result
    cdef int64_t k
    with nogil:
        for k in range(columns.shape[0]):
            score_column(
                &bins[columns[k], 0], &leaves[0], <const Sums*>&slopes[0, 0], leaves.shape[0],
                n_leaves, penalty, &gains[k, 0],
            )
    return result


cdef void score_column(
    const uint8_t* bins, const uint8_t* leaves, const Sums* slopes, int64_t n, int n_leaves,
    double penalty, double* gains,
) noexcept nogil:
    cdef Sums sums[1 << MAX_DEPTH][BINS]
    cdef Sums* cell
    cdef int64_t i
    cdef int leaf, cut
    cdef double gradient, hessian, g, h
    memset(sums, 0, n_leaves * BINS * sizeof(Sums))
    for i in range(n):
        cell = &sums[leaves[i]][bins[i]]
        cell[0] = Sums(cell.gradient + slopes[i].gradient, cell.hessian + slopes[i].hessian)
    for leaf in range(n_leaves):
        gradient = hessian = g = h = 0
        for cut in range(BINS):
            gradient += sums[leaf][cut].gradient
            hessian += sums[leaf][cut].hessian
        for cut in range(BINS):
            g += sums[leaf][cut].gradient
            h += sums[leaf][cut].hessian
            gains[cut] += g * g / (h + penalty) + (gradient - g) * (gradient - g) / (
                hessian - h + penalty
            )


def tree_sums(
    const float[:, ::1] features, const int32_t[:, ::1] columns, const float[:, ::1] cuts,
    const float[:, ::1] values,
):
    """The sum of each example's leaves. A leaf's number has a bit a level, the first highest."""
    cdef int64_t start = 0, tree, n = features.shape[0]
    result = np.zeros(n)
    cdef double[::1] out = result
    cdef float[:, ::1] block = np.empty((features.shape[1], BLOCK), np.float32)
    cdef int32_t leaves[BLOCK]
    cdef const float* column
    cdef float cut
    cdef int i, j, size
    with nogil:
        while start < n:
            size = <int>min(n - start, <int64_t>BLOCK)
            for i in range(size):
                for j in range(features.shape[1]):
                    block[j, i] = features[start + i, j]
            for tree in range(columns.shape[0]):
                memset(leaves, 0, size * sizeof(int32_t))
                for j in range(columns.shape[1]):
                    column, cut = &block[columns[tree, j], 0], cuts[tree, j]
                    for i in range(size):
                        leaves[i] = 2 * leaves[i] + (column[i] > cut)
                for i in range(size):
                    out[start + i] += values[tree, leaves[i]]
            start += size
    return result
