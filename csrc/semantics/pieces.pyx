"""Cutting words into the pieces that a table has rows for."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from pair_table cimport PairTable, pairs_add, pairs_find, pairs_free, pairs_grow

import numpy as np

include "word_hash.pxi"

cdef enum:
    LONGEST = 32  # characters of a piece
    N_COMMON = 20_000  # the first rows, which are the commonest English words
    SHORTEST_MENDED = 5  # a shorter word is one slip away from too many


cdef inline int32_t high(uint64_t code) noexcept nogil:
    return <int32_t>(code >> 33)


cdef inline int32_t low(uint64_t code) noexcept nogil:
    return <int32_t>(code & 0x7FFFFFFF)


cdef uint64_t without_letter(str word, Py_ssize_t place) noexcept:
    cdef uint64_t code = begun(0)
    cdef Py_ssize_t i
    for i in range(len(word)):
        code = code if i == place else extended(code, <Py_UCS4>word[i])
    return code


@cython.final
cdef class Pieces:
    """Rows are the pieces that begin a word, then those that continue one, then pairs of words.

    `text` has a line for each piece. A pair is the rows of two words' first pieces.
    """

    cdef PairTable pieces, pairs  # a piece is known by a hash of 62 bits
    cdef PairTable slips  # the common words, whole and with any one letter left out
    cdef int32_t[::1] meant  # the word of each of those
    cdef int32_t n_first

    def __init__(self, str text, int32_t n_first, const int32_t[:, ::1] pairs):
        cdef uint64_t code = begun(0)
        cdef Py_UCS4 character
        cdef Py_ssize_t i, piece, n_slips
        cdef str word
        self.n_first = n_first
        pairs_grow(&self.pieces)
        pairs_grow(&self.pairs)
        for character in text:
            if character == "\n":
                pairs_add(&self.pieces, high(code), low(code))
                code = begun(self.pieces.size >= n_first)
            else:
                code = extended(code, character)
        for i in range(pairs.shape[0]):
            pairs_add(&self.pairs, pairs[i, 0], pairs[i, 1])
        common = text.split("\n", min(n_first, N_COMMON))[: min(n_first, N_COMMON)]
        self.meant = np.empty(sum(map(len, common)) + len(common), np.int32)
        pairs_grow(&self.slips)
        for piece, word in enumerate(common):
            for i in range(len(word) + 1 if len(word) >= SHORTEST_MENDED - 1 else 0):
                code, n_slips = without_letter(word, i), self.slips.size
                if pairs_add(&self.slips, high(code), low(code)) == n_slips:
                    self.meant[n_slips] = <int32_t>piece

    def __dealloc__(self):
        pairs_free(&self.pieces)
        pairs_free(&self.pairs)
        pairs_free(&self.slips)

    def __len__(self):
        return self.pieces.size + self.pairs.size

    def split(self, list words):
        """Ragged arrays (pieces, offsets). The longest piece that fits comes first.

        A character that begins no piece is skipped, and a new word begins after any non-letter.
        A word of several pieces that is one slip away from a common word is taken for that word.
        """
        cdef Py_ssize_t i, start, end, size, total = 0
        cdef int64_t n_found = 0
        cdef int32_t piece, best
        cdef uint64_t code
        cdef str word
        for word in words:
            total += len(word)
        found_array, offsets_array = np.empty(total, np.int32), np.zeros(len(words) + 1, np.int64)
        cdef int32_t[::1] found = found_array
        cdef int64_t[::1] offsets = offsets_array
        for i, word in enumerate(words):
            start = 0
            while start < len(word):
                code = begun(start > 0 and word[start - 1].isalpha() and word[start].isalpha())
                best, size = -1, 1
                for end in range(start, min(start + LONGEST, len(word))):
                    code = extended(code, word[end])
                    piece = pairs_find(&self.pieces, high(code), low(code))
                    if piece >= 0:
                        best, size = piece, end + 1 - start
                if best >= 0:
                    found[n_found] = best
                    n_found += 1
                start += size
            if n_found - offsets[i] > 1 and (best := self.mended(word)) >= 0:
                found[offsets[i]], n_found = best, offsets[i] + 1
            offsets[i + 1] = n_found
        return found_array[:n_found], offsets_array

    cdef int32_t mended(self, str word):
        """The commonest word that is the same once each has lost at most a letter, or -1."""
        cdef Py_ssize_t i
        cdef int32_t slip, best = -1
        cdef uint64_t code
        if SHORTEST_MENDED <= len(word) <= LONGEST and word.isalpha():
            for i in range(len(word) + 1):
                code = without_letter(word, i)
                slip = pairs_find(&self.slips, high(code), low(code))
                if slip >= 0 and (best < 0 or self.meant[slip] < best):
                    best = self.meant[slip]
        return best

    def rows(
        self, const int32_t[::1] tokens, const int64_t[::1] offsets, const int32_t[::1] pieces,
        const int64_t[::1] piece_offsets,
    ):
        """Ragged arrays (rows, offsets) of texts, whose tokens number what `split` was given."""
        cdef Py_ssize_t text
        cdef int64_t token, cell, n_found = 0
        cdef int32_t piece, previous, pair
        for token in range(offsets[0], offsets[offsets.shape[0] - 1]):
            n_found += piece_offsets[tokens[token] + 1] - piece_offsets[tokens[token]]
        rows_array = np.empty(2 * n_found, np.int32)
        ends_array = np.zeros(offsets.shape[0], np.int64)
        cdef int32_t[::1] rows = rows_array
        cdef int64_t[::1] ends = ends_array
        n_found = 0
        with nogil:
            for text in range(offsets.shape[0] - 1):
                previous = -1
                for token in range(offsets[text], offsets[text + 1]):
                    for cell in range(
                        piece_offsets[tokens[token]], piece_offsets[tokens[token] + 1]
                    ):
                        rows[n_found] = piece = pieces[cell]
                        n_found += 1
                        if piece < self.n_first:
                            pair = pairs_find(&self.pairs, previous, piece)
                            previous = piece
                            if pair >= 0:
                                rows[n_found] = <int32_t>self.pieces.size + pair
                                n_found += 1
                ends[text + 1] = n_found
        return rows_array[:n_found], ends_array
