# A hash table that numbers pairs of non-negative integers in the order it first sees them.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memset


cdef struct Pair:
    int32_t left
    int32_t right


cdef struct PairSlot:
    Pair pair
    int32_t number  # -1 in an empty slot


cdef struct PairTable:  # all zeros is a table that needs only pairs_grow
    PairSlot* slots
    Pair* pairs  # by number
    int64_t size
    int64_t n_slots


cdef inline PairSlot* pairs_slot(
    const PairTable* table, int32_t left, int32_t right
) noexcept nogil:
    cdef uint64_t mask = table.n_slots - 1
    cdef uint64_t index = ((<uint64_t>left << 32 | <uint64_t>right) * 0x9E3779B97F4A7C15ULL)
    cdef PairSlot* slot
    index = ((index ^ index >> 32) * 0x9E3779B97F4A7C15ULL) >> 32
    while True:
        slot = &table.slots[index & mask]
        if slot.number < 0 or (slot.pair.left == left and slot.pair.right == right):
            return slot
        index += 1


cdef inline int32_t pairs_find(const PairTable* table, int32_t left, int32_t right) noexcept nogil:
    return pairs_slot(table, left, right).number


cdef inline int pairs_grow(PairTable* table) except -1 nogil:
    cdef int64_t number, n_slots = max(2 * table.n_slots, 1024)
    cdef Pair* pairs = NULL
    cdef PairSlot* slots = NULL
    cdef PairSlot* slot
    if n_slots <= 1LL << 31:
        pairs = <Pair*>realloc(table.pairs, n_slots // 2 * sizeof(Pair))
    if pairs != NULL:
        table.pairs = pairs
        slots = <PairSlot*>malloc(n_slots * sizeof(PairSlot))
    if slots == NULL:
        raise MemoryError()
    free(table.slots)
    memset(slots, 0xFF, n_slots * sizeof(PairSlot))
    table.slots = slots
    table.n_slots = n_slots
    for number in range(table.size):
        slot = pairs_slot(table, pairs[number].left, pairs[number].right)
        slot.pair = pairs[number]
        slot.number = <int32_t>number
    return 0


cdef inline int32_t pairs_add(PairTable* table, int32_t left, int32_t right) except -1 nogil:
    cdef PairSlot* slot = pairs_slot(table, left, right)
    cdef int32_t number = slot.number
    if number < 0:
        number = slot.number = <int32_t>table.size
        slot.pair.left = left
        slot.pair.right = right
        table.pairs[number] = slot.pair
        table.size += 1
        if 2 * table.size == table.n_slots:
            pairs_grow(table)
    return number


cdef inline void pairs_free(PairTable* table) noexcept nogil:
    free(table.slots)
    free(table.pairs)
