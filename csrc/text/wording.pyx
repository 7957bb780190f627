"""Recognising the same words in the same order, whatever their case, numbers and punctuation.

`codes` has a number for each analysis: the hash of a word, and 0 for anything else.
"""

from cpython.unicode cimport Py_UNICODE_ISALNUM, Py_UNICODE_ISALPHA, Py_UNICODE_TOLOWER
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset
from passages cimport (
    ANCHOR_SHIFT, CLOSING, EDGE, LENGTH_SHIFT, LONGEST, OPENING, PAUSE, STOP, anchor_of, key_of,
    shifted,
)

import numpy as np

PUNCTUATION = PAUSE, OPENING, CLOSING, STOP, EDGE
LONGEST_PASSAGE = LONGEST


def read_forms(list forms):
    """Each form's code, and the kind of punctuation that it is."""
    cdef Py_ssize_t i
    cdef Py_UCS4 first
    cdef str form
    arrays = np.zeros(len(forms), np.uint32), np.zeros(len(forms), np.uint8)
    cdef uint32_t[::1] codes = arrays[0]
    cdef uint8_t[::1] marks = arrays[1]
    for i in range(len(forms)):
        form = <str?>forms[i]
        first = form[0] if form else "0"
        if Py_UNICODE_ISALPHA(first):
            codes[i] = word_code(form)
        elif first in "[{<" and form != "[…]":  # it tells "[image]" from the word
            codes[i], marks[i] = word_code(first), OPENING
        elif first in "(（【":
            marks[i] = OPENING
        elif first in ")]}>）】":
            marks[i] = CLOSING
        elif first in ".!?…\n。！？":
            marks[i] = STOP
        elif not Py_UNICODE_ISALNUM(first) and first not in "\"'«»“”„‘’[":
            marks[i] = PAUSE
    return arrays


cdef uint32_t word_code(str form) noexcept:
    """0 for an address. The vowels that end a Russian word only agree with its neighbours."""
    cdef uint64_t hash = 0, of_stem = 0
    cdef Py_UCS4 character
    for character in form:
        if character in "@/":
            return 0
        if character != ".":
            character = Py_UNICODE_TOLOWER(character)
            character = "е" if character == "ё" else character
            hash = shifted((hash ^ hash >> 29) + <uint64_t>character)
            if not of_stem or character not in "аеийоуыьэюя":
                of_stem = hash
    return <uint32_t>(shifted(of_stem ^ of_stem >> 32) >> 32) or 1


def fingerprints(const int32_t[::1] tokens, const int64_t[::1] offsets, const uint32_t[::1] codes):
    """The hash of each document's words."""
    cdef int64_t i, row
    cdef uint64_t hash, code
    cdef uint64_t[2] steps
    steps[0], steps[1] = 1, shifted(1)  # a table, as a branch here would be mispredicted
    result = np.empty(offsets.shape[0] - 1, np.uint64)
    cdef uint64_t[::1] hashes = result
    with nogil:
        for row in range(hashes.shape[0]):
            hash = 0
            for i in range(offsets[row], offsets[row + 1]):
                code = codes[tokens[i]]
                hash = hash * steps[code != 0] + code
            hashes[row] = hash
    return result


cdef struct Matches:
    int64_t* rows  # passage, start, end
    int64_t size, capacity


def find_passages(
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    const uint32_t[::1] codes,
    const uint64_t[::1] keys,
):
    """Rows of (place in the sorted `keys`, first token, end), in the order of their ends."""
    cdef uint8_t[1 << 13] anchors  # a bit each
    cdef Matches found = Matches(NULL, 0, 0)
    cdef int64_t i, row
    cdef uint32_t code, previous
    cdef uint64_t anchor
    cdef int64_t[:, ::1] rows
    memset(anchors, 0, sizeof(anchors))
    for i in range(keys.shape[0]):
        anchor = keys[i] >> ANCHOR_SHIFT
        anchors[anchor >> 3] |= 1 << (anchor & 7)
    try:
        with nogil:
            for row in range(offsets.shape[0] - 1):
                previous = 0
                for i in range(offsets[row], offsets[row + 1]):
                    code = codes[tokens[i]]
                    anchor = anchor_of(0, code)
                    if anchors[anchor >> 3] >> (anchor & 7) & 1 and code:
                        look_back(&found, &tokens[0], offsets[row], i, &codes[0], keys, anchor, 1)
                    anchor = anchor_of(previous, code)
                    if anchors[anchor >> 3] >> (anchor & 7) & 1 and code and previous:
                        look_back(&found, &tokens[0], offsets[row], i, &codes[0], keys, anchor, 2)
                    previous = code | previous & -<uint32_t>(code == 0)
        rows = result = np.empty((found.size, 3), np.int64)
        if found.size:
            memcpy(&rows[0, 0], found.rows, 3 * found.size * sizeof(int64_t))
        return result
    finally:
        free(found.rows)


cdef int look_back(
    Matches* found, const int32_t* tokens, int64_t first, int64_t last, const uint32_t* codes,
    const uint64_t[::1] keys, uint64_t anchor, uint64_t anchor_words,
) except -1 nogil:
    """Try each length that a passage with this anchor has, for one that ends at `last`."""
    cdef int64_t start = last + 1, place = lower_bound(keys, 0, key_of(anchor, anchor_words, 0))
    cdef uint64_t length, key, hash = 0, power = 1, n_words = 0
    while place < keys.shape[0] and keys[place] >> ANCHOR_SHIFT == anchor:
        length = keys[place] >> LENGTH_SHIFT & LONGEST
        if anchor_words == 1 < length:
            break
        while n_words < length:
            if start == first:
                return 0
            start -= 1
            if codes[tokens[start]]:
                hash += power * codes[tokens[start]]
                power = shifted(power)
                n_words += 1
        key = key_of(anchor, length, hash)
        place = lower_bound(keys, place, key)
        if place < keys.shape[0] and keys[place] == key:
            add_match(found, place, start, last + 1)
        if length == LONGEST:
            break
        place = lower_bound(keys, place, key_of(anchor, length + 1, 0))
    return 0


cdef inline int64_t lower_bound(const uint64_t[::1] keys, int64_t low, uint64_t key) noexcept nogil:
    cdef int64_t middle, high = keys.shape[0]
    if low == high or keys[low] >= key:
        return low
    if low + 1 == high or keys[low + 1] >= key:  # most anchors have one passage
        return low + 1
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


cdef int add_match(Matches* found, int64_t passage, int64_t start, int64_t end) except -1 nogil:
    cdef int64_t* rows = found.rows
    if found.size == found.capacity:
        found.capacity = 2 * found.capacity + 16
        rows = <int64_t*>realloc(rows, 3 * found.capacity * sizeof(int64_t))
        if rows == NULL:
            raise MemoryError()
        found.rows = rows
    rows += 3 * found.size
    rows[0], rows[1], rows[2] = passage, start, end
    found.size += 1
    return 0
