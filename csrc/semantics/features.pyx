"""The words of texts as hashes, which need no table: words, their n-grams, and pairs of words."""

from cython.parallel cimport prange
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

import numpy as np

include "word_hash.pxi"

cdef enum:
    GRAM = 4  # letters of an n-gram


def hash_features(list terms, float gram_share):
    """Ragged arrays (features, shares, offsets): each word of a term, then that word's n-grams.

    A word's share is 1. Its n-grams' shares make a vector of length `gram_share`, which is less.
    """
    cdef Py_ssize_t i, start, end, size, first, total = 0
    cdef int64_t n_found = 0
    cdef uint64_t code
    cdef Py_UCS4 character
    cdef str term, word
    for term in terms:
        total += 2 * len(term) + 2
    features_array, shares_array = np.empty(total, np.uint32), np.empty(total, np.float32)
    offsets_array = np.zeros(len(terms) + 1, np.int64)
    cdef uint32_t[::1] features = features_array
    cdef float[::1] shares = shares_array
    cdef int64_t[::1] offsets = offsets_array
    for i, term in enumerate(terms):
        for word in term.split():
            code = begun(0)
            for character in word:
                code = extended(code, character)
            features[n_found], shares[n_found] = code >> 32, 1
            first = n_found = n_found + 1
            for start in range(-1, len(word)):  # with a space on each side
                code, size = begun(1), 0
                for end in range(start, len(word) + 1):
                    character = word[end] if 0 <= end < len(word) else <Py_UCS4>32
                    code, size = extended(code, character), size + letters_in(character)
                    if size >= GRAM:
                        features[n_found] = code >> 32
                        n_found += 1
                        break
            for start in range(first, n_found):
                shares[start] = gram_share / sqrt(n_found - first)
        offsets[i + 1] = n_found
    return features_array[:n_found], shares_array[:n_found], offsets_array


cdef inline int letters_in(Py_UCS4 character) noexcept:
    """An ideograph says about as much as four letters, and a syllable as two."""
    if 0x3400 <= character < 0xA000 or 0x20000 <= character < 0x40000:
        return 4
    return 2 if 0x3040 <= character < 0x3100 or 0xAC00 <= character < 0xD7B0 else 1


def cues_of(
    const int32_t[::1] tokens, const int64_t[::1] offsets, const uint32_t[::1] features,
    const float[::1] shares, const int64_t[::1] feature_offsets,
):
    """Ragged arrays (cues, offsets): each word of a text, and each pair of neighbouring words."""
    cdef Py_ssize_t text, n_analyses = feature_offsets.shape[0] - 1
    cdef int64_t token, cell, n_found = 0
    cdef uint32_t previous
    cdef uint32_t[::1] words = np.empty(features.shape[0], np.uint32)
    cdef int64_t[::1] starts = np.zeros(n_analyses + 1, np.int64)
    for token in range(n_analyses):
        for cell in range(feature_offsets[token], feature_offsets[token + 1]):
            words[n_found] = features[cell]
            n_found += shares[cell] == 1
        starts[token + 1] = n_found
    n_found = 0
    for token in range(tokens.shape[0]):
        n_found += starts[tokens[token] + 1] - starts[tokens[token]]
    cues_array, ends_array = np.empty(2 * n_found, np.uint32), np.zeros(offsets.shape[0], np.int64)
    cdef uint32_t[::1] cues = cues_array
    cdef int64_t[::1] ends = ends_array
    n_found = 0
    for text in range(offsets.shape[0] - 1):
        previous = 0
        for token in range(offsets[text], offsets[text + 1]):
            for cell in range(starts[tokens[token]], starts[tokens[token] + 1]):
                if previous:
                    cues[n_found] = extended(extended(begun(2), previous), words[cell]) >> 32
                    n_found += 1
                cues[n_found] = previous = words[cell]
                n_found += 1
        ends[text + 1] = n_found
    return cues_array[:n_found], ends_array


def values_of(const uint32_t[::1] keys, const float[::1] values, const uint32_t[::1] wanted):
    """The value of each wanted hash among sorted `keys`, or 0."""
    cdef Py_ssize_t i, place
    found_array = np.zeros(wanted.shape[0], np.float32)
    cdef float[::1] found = found_array
    for i in range(wanted.shape[0] if keys.shape[0] else 0):
        place = find(&keys[0], keys.shape[0], wanted[i])
        if place >= 0:
            found[i] = values[place]
    return found_array


def add_votes(
    const uint32_t[::1] cues, const int64_t[::1] offsets, const uint32_t[::1] keys,
    const float[::1] rarities, const int64_t[::1] starts, const int32_t[::1] topics,
    const float[::1] votes, const float[::1] levels, double[:, ::1] out, int n_threads,
):
    """Add to zeros the votes of each text's cues, weighted by its unit vector of their rarities.

    A key's vote for a topic is the topic's level, plus its entry in the key's part of `votes`.
    """
    cdef Py_ssize_t text, place, topic
    cdef int64_t cue, cell
    cdef double total, square
    for text in prange(out.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        total = square = 0
        for cue in range(offsets[text], offsets[text + 1] if keys.shape[0] else 0):
            place = find(&keys[0], keys.shape[0], cues[cue])
            if place >= 0:
                total = total + rarities[place]
                square = square + rarities[place] * rarities[place]
                for cell in range(starts[place], starts[place + 1]):
                    out[text, topics[cell]] += rarities[place] * votes[cell]
        if square > 0:
            square = 1 / sqrt(square)
            for topic in range(out.shape[1]):
                out[text, topic] = (out[text, topic] + total * levels[topic]) * square


cdef inline Py_ssize_t find(const uint32_t* keys, int64_t n_keys, uint32_t key) noexcept nogil:
    """Or -1. Hashes are spread evenly, so a few guesses come next to the place."""
    cdef int64_t place = key * n_keys >> 32
    for _ in range(3):
        place += (<int64_t>key - keys[place]) * n_keys // (1LL << 32)
        place = min(max(place, 0), n_keys - 1)
    while place < n_keys - 1 and keys[place] < key:
        place += 1
    while place > 0 and keys[place] > key:
        place -= 1
    return place if keys[place] == key else -1
