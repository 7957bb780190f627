# Hashing runs of words. Saved models hold these keys, so nothing here may change.

from libc.stdint cimport uint32_t, uint64_t

cdef enum:
    LONGEST = 255  # words in a passage
    ANCHOR_SHIFT = 48
    LENGTH_SHIFT = 40

cdef enum:  # what may stand between two words
    PAUSE = 1
    OPENING = 2
    CLOSING = 4
    STOP = 8
    EDGE = 16  # of the document


cdef inline uint64_t shifted(uint64_t value) noexcept nogil:
    """The hash of some words is a polynomial, so that it can grow at either end."""
    return value * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t anchor_of(uint32_t last_but_one, uint32_t last) noexcept nogil:
    """A passage of one word has 0 for its last but one."""
    return shifted(<uint64_t>last_but_one << 32 | last) >> ANCHOR_SHIFT


cdef inline uint64_t key_of(uint64_t anchor, uint64_t n_words, uint64_t hash) noexcept nogil:
    """16 bits of anchor, 8 of length and 40 of hash. Sorted keys are an index by the first two."""
    return anchor << ANCHOR_SHIFT | n_words << LENGTH_SHIFT | shifted(hash) >> 64 - LENGTH_SHIFT
