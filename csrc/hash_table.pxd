# A read-only hash table with linear probing. An entry is a 40-bit key above a 24-bit value that
# is never 0; an empty slot is 0. The number of slots is a power of two.

from libc.stdint cimport uint32_t, uint64_t


cdef enum:
    VALUE_BITS = 24


cdef struct Table:
    const uint64_t* slots
    uint64_t mask


cdef inline Table as_table(const uint64_t[::1] slots) noexcept nogil:
    cdef Table table
    table.slots = &slots[0]
    table.mask = slots.shape[0] - 1
    return table


cdef inline uint32_t find(Table table, uint64_t key) noexcept nogil:
    """The key's value, or 0."""
    cdef uint64_t slot = key & table.mask
    while table.slots[slot] and table.slots[slot] >> VALUE_BITS != key:
        slot = (slot + 1) & table.mask
    return table.slots[slot] & ((1 << VALUE_BITS) - 1)
