"""Sorting and classifying the strings of a vocabulary, by their characters."""

from cpython.unicode cimport PyUnicode_Compare
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset

import numpy as np

cdef enum:
    BUCKETS = 256
    FEW = 12  # strings, which are sorted by insertion


def have_alnum(list strings):
    """For each string, whether it has a letter or a digit."""
    cdef Py_ssize_t i
    cdef Py_UCS4 character
    cdef bytearray found = bytearray(len(strings))
    for i in range(len(strings)):
        for character in <str?>strings[i]:
            if character.isalnum():
                found[i] = True
                break
    return np.frombuffer(found, np.bool_)


def start_with_capital(list strings):
    cdef Py_ssize_t i
    cdef int32_t first
    cdef bytearray found = bytearray(len(strings))
    for i in range(len(strings)):
        first = character_at(<str?>strings[i], 0)
        found[i] = first >= 0 and (<Py_UCS4>first).isupper()
    return np.frombuffer(found, np.bool_)


def sort_by_string(int32_t[::1] numbers, list strings):
    """`numbers.sort(key=strings.__getitem__)`, as a radix sort from the first character on."""
    cdef Py_ssize_t start, end, depth, i, bucket, shift
    cdef int32_t low, high
    cdef Py_ssize_t[BUCKETS + 1] places
    cdef int32_t[::1] keys = np.empty_like(numbers), moved = np.empty_like(numbers)
    cdef list unsorted = [(0, numbers.shape[0], 0)]  # runs whose first `depth` characters agree
    while unsorted:
        start, end, depth = unsorted.pop()
        low, high, shift = 0x110000, -1, 0
        for i in range(start, end):
            keys[i] = character_at(<str?>strings[numbers[i]], depth)
            low, high = min(low, keys[i]), max(high, keys[i])
        if high < 0:
            continue
        while (high - low) >> shift >= BUCKETS:
            shift += 1
        memset(places, 0, sizeof(places))
        places[0] = start
        for i in range(start, end):
            places[((keys[i] - low) >> shift) + 1] += 1
        for bucket in range((high - low) >> shift):
            places[bucket + 1] += places[bucket]
        for i in range(start, end):
            bucket = (keys[i] - low) >> shift
            moved[places[bucket]] = numbers[i]
            places[bucket] += 1
        memcpy(&numbers[start], &moved[start], (end - start) * sizeof(int32_t))
        for bucket in range(((high - low) >> shift) + 1):
            if places[bucket] - start > FEW:  # with a shift, it may hold several characters
                unsorted.append((start, places[bucket], depth + (shift == 0)))
            else:
                insertion_sort(&numbers[0] + start, places[bucket] - start, strings)
            start = places[bucket]


cdef inline int32_t character_at(str string, Py_ssize_t place):
    return <int32_t>ord(string[place]) if place < len(string) else -1


cdef inline void insertion_sort(int32_t* numbers, Py_ssize_t size, list strings):
    cdef Py_ssize_t i, j
    for i in range(1, size):
        j = i
        while j and PyUnicode_Compare(strings[numbers[j - 1]], strings[numbers[j]]) > 0:
            numbers[j - 1], numbers[j] = numbers[j], numbers[j - 1]
            j -= 1
