# Saved models hold these hashes, so they must never change.

from libc.stdint cimport uint64_t


cdef inline uint64_t begun(uint64_t kind) noexcept nogil:
    """Hashes of different kinds begin far apart, or one's first letter could make up the gap."""
    return (kind + 1) * 0xBF58476D1CE4E5B9ULL


cdef inline uint64_t extended(uint64_t code, uint64_t character) noexcept nogil:
    code = (code ^ character) * 0x9E3779B97F4A7C15ULL
    return code ^ code >> 29
