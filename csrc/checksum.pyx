"""zlib's CRC-32, at the speed of memory, as it takes only exclusive ors.

x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial, and stays one when x stands
for a shift by a whole word. So a word can be cleared, without changing the CRC, by adding it to the
words 145, 183, 211 and 300 places on. zlib then reads only the last 300.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memmove, memset

from simd cimport prefetch

import zlib

cdef enum:
    WORD = 16  # bytes
    REACH = 300 * WORD
    BLOCK = 4 * REACH
    LINE = 64
    AHEAD = 4096  # bytes, which are on their way from memory


def crc32(const uint8_t[::1] data, uint32_t value):
    """`zlib.crc32(data, value)`."""
    cdef Py_ssize_t i, line, size, done = 0, n_cleared = data.shape[0] // LINE * LINE - REACH
    if n_cleared < REACH:
        return zlib.crc32(data, value)
    cdef uint8_t[REACH + BLOCK] window  # the last bytes that were cleared, and room for more
    cdef uint8_t* sums = window + REACH
    cdef const uint8_t* block
    with nogil:
        memset(window, 0, REACH)
        for i in range(4):  # a CRC starts by adding these to its first bytes, as `carried` will
            window[i] = ~value >> 8 * i
        while done < n_cleared:
            block, size = &data[done], min(n_cleared - done, BLOCK)
            for line in range(size // LINE):
                prefetch(block + line * LINE + AHEAD)
                for i in range(LINE):
                    sums[line * LINE + i] = block[line * LINE + i] ^ carried(sums + line * LINE + i)
            memmove(window, window + size, REACH)
            done += size
        memset(sums, 0, REACH)
        for i in range(REACH):  # each place in `window` is read for the last time here
            window[i] = data[done + i] ^ carried(sums + i)
    return zlib.crc32(data[done + REACH:], zlib.crc32((<char*>window)[:REACH], 0xFFFFFFFF))


cdef inline uint8_t carried(const uint8_t* place) noexcept nogil:
    """What clearing the earlier words adds to a byte."""
    return place[-145 * WORD] ^ place[-183 * WORD] ^ place[-211 * WORD] ^ place[-REACH]
