"""Random draws that depend on one another, taken from a NumPy generator's stream.

Each gives what a loop over the generator's own methods would. No other thread may use it meanwhile.
"""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport floor, sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

import numpy as np

cdef enum:
    FEW_BALLS = 10  # under which they are drawn one by one

# Stadlober's (1990) hat for the ratio of uniforms is this wide: 2 sqrt(2/e) and 3 - 2 sqrt(3/e).
cdef double HAT_SLOPE = 1.7155277699214135, HAT_BASE = 0.8989161620588988


cdef struct Stream:  # NumPy's public bitgen_t, declared here so that building needs no NumPy
    void* state
    uint64_t (*next_uint64)(void*) noexcept nogil
    uint32_t (*next_uint32)(void*) noexcept nogil
    double (*next_double)(void*) noexcept nogil


cdef struct Urn:
    int64_t good
    int64_t bad
    int64_t n_drawn


def draw_by_place(
    rng,
    const int64_t[::1] counts,
    const int64_t[::1] later,
    int64_t[::1] cells,
    int64_t[::1] ends,
    int64_t[::1] wanted,
    int64_t[::1] drawn,
):
    """Fill `drawn`: the first cell of every row, then the second, and so on.

    A cell gets `rng.hypergeometric(counts[cell], later[cell], what its row still wants)`. Rows run
    from `cells` to `ends` and hold under 2**32 in all. These two and `wanted` are overwritten.
    """
    cdef Stream* stream = stream_of(rng)
    cdef Py_ssize_t row, cell, n_going, n_rows = cells.shape[0]
    with nogil:
        while n_rows:
            n_going = 0
            for row in range(n_rows):
                cell = cells[row]
                if cell < ends[row]:
                    drawn[cell] = hypergeometric(stream, counts[cell], later[cell], wanted[row])
                    cells[n_going], ends[n_going] = cell + 1, ends[row]
                    wanted[n_going] = wanted[row] - drawn[cell]
                    n_going += 1
            n_rows = n_going


def shuffle_rows(rng, int32_t[::1] items, const int64_t[::1] offsets):
    """`rng.shuffle` of each row, which has under 2**32 items."""
    cdef Stream* stream = stream_of(rng)
    cdef Py_ssize_t row, i, other
    with nogil:
        for row in range(offsets.shape[0] - 1):
            for i in range(offsets[row + 1] - 1, offsets[row], -1):
                other = offsets[row] + up_to(stream, <uint32_t>(i - offsets[row]))
                items[i], items[other] = items[other], items[i]


def choose_into_rows(
    rng,
    const double[::1] cumulative,
    const int64_t[:] sizes,
    int64_t[::1] places,
    int32_t[::1] items,
):
    """Write `sizes[row]` draws of `rng.choice` at `items[places[row]]`, and advance that place.

    `cumulative` holds the running sums of the probabilities, and ends in 1.
    """
    cdef Stream* stream = stream_of(rng)
    cdef Py_ssize_t row, i, n_slots = 1
    cdef int32_t item = 0
    cdef double uniform
    while n_slots < cumulative.shape[0]:  # a power of two scales without rounding
        n_slots *= 2
    cdef int32_t[::1] first_in_slot = np.empty(n_slots, np.int32)
    with nogil:
        for i in range(n_slots):
            while cumulative[item] * n_slots <= i:
                item += 1
            first_in_slot[i] = item
        for row in range(sizes.shape[0]):
            for i in range(places[row], places[row] + sizes[row]):
                uniform = stream.next_double(stream.state)
                item = first_in_slot[<Py_ssize_t>(uniform * n_slots)]
                while cumulative[item] <= uniform:
                    item += 1
                items[i] = item
            places[row] += sizes[row]


cdef Stream* stream_of(rng) except NULL:
    return <Stream*>PyCapsule_GetPointer(rng.bit_generator.capsule, "BitGenerator")


cdef inline uint32_t up_to(Stream* stream, uint32_t most) noexcept nogil:
    cdef uint32_t number, mask = 1
    while mask < most:
        mask = 2 * mask + 1
    while True:
        number = stream.next_uint32(stream.state) & mask
        if number <= most:
            return number


cdef int64_t hypergeometric(
    Stream* stream, int64_t good, int64_t bad, int64_t n_drawn
) noexcept nogil:
    """The good balls among those drawn. By symmetry, only the smaller side of each is worked on."""
    cdef int64_t found, fewer = min(n_drawn, good + bad - n_drawn)
    if fewer < FEW_BALLS:
        found = one_by_one(stream, Urn(good, bad, fewer))
    elif good <= bad:
        found = by_ratio_of_uniforms(stream, Urn(good, bad, fewer))
    else:
        found = fewer - by_ratio_of_uniforms(stream, Urn(bad, good, fewer))
    return found if fewer == n_drawn else good - found


cdef int64_t one_by_one(Stream* stream, Urn urn) noexcept nogil:
    cdef int64_t is_good, found = 0
    while urn.n_drawn and urn.good and urn.bad:
        is_good = up_to(stream, <uint32_t>(urn.good + urn.bad - 1)) < urn.good
        urn = Urn(urn.good - is_good, urn.bad - (1 - is_good), urn.n_drawn - 1)
        found += is_good
    return found if urn.bad else found + urn.n_drawn


cdef int64_t by_ratio_of_uniforms(Stream* stream, Urn urn) noexcept nogil:
    cdef double u, x, n = urn.n_drawn, total = urn.good + urn.bad
    cdef double p = urn.good / total, q = urn.bad / total, centre = n * p + 0.5
    cdef double spread = sqrt((total - n) * n * p * q / (total - 1) + 0.5)
    cdef double end = min(min(n, <double>urn.good) + 1, floor(centre + 16 * spread))
    cdef int64_t mode = <int64_t>((n + 1) * (urn.good + 1) / (total + 2))
    while True:
        u = stream.next_double(stream.state)
        x = centre + (HAT_SLOPE * spread + HAT_BASE) * (stream.next_double(stream.state) - 0.5) / u
        if 0 <= x < end and is_likely(urn, <int64_t>x, mode, u * u):
            return <int64_t>x


cdef inline bint is_likely(Urn urn, int64_t found, int64_t mode, double least) noexcept nogil:
    """Whether P(found) / P(mode) reaches `least`."""
    cdef int64_t k
    cdef double rise, ratio = 1
    for k in range(min(found, mode), max(found, mode)):
        rise = <double>(urn.good - k) * (urn.n_drawn - k)  # P(k + 1) / P(k)
        rise /= (k + 1.0) * (urn.bad - urn.n_drawn + k + 1)
        ratio *= rise if found > mode else 1 / rise
    return ratio >= least
