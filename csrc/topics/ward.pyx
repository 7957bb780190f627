"""Ward's agglomeration for groups of unit vectors.

A group's worth is the length of its sum, and each step joins the two groups that lose least of it.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t

import numpy as np


def join_groups(double[:, ::1] products, Py_ssize_t n_apart, Py_ssize_t n_left):
    """The first group of the one that each ends in. `products` of the groups' sums are used up.

    The first `n_apart` groups never join each other. `n_left` is at least 1, and no less than that.
    """
    cdef Py_ssize_t i, a, b, n = products.shape[0]
    hosts_array = np.arange(n, dtype=np.int32)
    cdef int32_t[::1] hosts = hosts_array, partners = np.zeros(n, np.int32)
    cdef double[::1] costs = np.empty(n), lengths = np.sqrt(np.diagonal(products))
    cdef double cost
    with nogil:
        for i in range(n):
            choose_partner(i, products, lengths, hosts, n_apart, partners, costs)
        for _ in range(n - n_left):
            b = 0
            for i in range(n):
                b = i if costs[i] < costs[b] else b
            a = partners[b]
            products[a, a] = max(products[a, a] + 2 * products[a, b] + products[b, b], 0)
            lengths[a], costs[b] = sqrt(products[a, a]), INFINITY
            for i in range(n):
                hosts[i] = <int32_t>a if hosts[i] == b else hosts[i]
                if i != a:
                    products[i, a] = products[a, i] = products[a, i] + products[b, i]
            for i in range(max(a, n_apart), n):
                if hosts[i] != i:
                    continue
                if i == a or partners[i] == a or partners[i] == b:
                    choose_partner(i, products, lengths, hosts, n_apart, partners, costs)
                elif (cost := loss(lengths[i], lengths[a], products[a, i])) < costs[i]:
                    partners[i], costs[i] = <int32_t>a, cost
    return hosts_array


cdef void choose_partner(
    Py_ssize_t group, const double[:, ::1] products, const double[::1] lengths,
    const int32_t[::1] hosts, Py_ssize_t n_apart, int32_t[::1] partners, double[::1] costs,
) noexcept nogil:
    """Among the earlier groups."""
    cdef Py_ssize_t other
    cdef double cost
    costs[group] = INFINITY
    for other in range(group if group >= n_apart else 0):
        if hosts[other] == other:
            cost = loss(lengths[group], lengths[other], products[group, other])
            if cost < costs[group]:
                partners[group], costs[group] = <int32_t>other, cost


cdef inline double loss(double first, double second, double product) noexcept nogil:
    return first + second - sqrt(max(first * first + second * second + 2 * product, 0))
