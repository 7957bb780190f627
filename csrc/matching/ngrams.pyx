"""Raw text to hashed n-grams of words and characters, and those to TF-IDF rows.

An n-gram is known by a 64-bit key whose top two bits are its kind.
"""

from libc.math cimport log, sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

import numpy as np

from plsasim._kernels.tokenizer import normalize_form

include "characters.pxi"

cdef enum:
    WORD = 0
    PHRASE = 1
    PAIR = 2
    CHARS = 3
    KIND_SHIFT = 62
    EDGE = 1  # stands for the word before the first and the word after the last
    FEW = 64  # counts whose logarithms are looked up


cdef struct Word:
    uint64_t hash
    uint64_t stem  # the hash of its first letters
    int64_t start, end  # in the folded text
    int64_t letters  # where the space before it lies among the letters
    bint is_symbol


cdef struct Gram:
    uint64_t key
    int32_t first, last  # its words


cdef struct Buffer:
    void* data
    size_t size


cdef inline void* reserve(Buffer* buffer, size_t size) except NULL:
    cdef void* data
    if size >= buffer.size:
        data = realloc(buffer.data, 2 * size + 4096)
        if data == NULL:
            raise MemoryError()
        buffer.data, buffer.size = data, 2 * size + 4096
    return buffer.data


cdef inline uint64_t extend(uint64_t hash, uint64_t item) noexcept:
    hash = (hash ^ item) * 0x9E3779B97F4A7C15ULL
    return hash ^ hash >> 29


cdef inline float damped(int count) noexcept nogil:
    return <float>(1 + log(count))


cdef inline uint64_t key_of(uint64_t hash, uint64_t kind) noexcept:
    return kind << KIND_SHIFT | hash * 0xD6E8FEB86659FD93ULL >> 2


cdef uint64_t SEED = 0x243F6A8885A308D3ULL
cdef float[FEW] DAMPED = [damped(count + 1) for count in range(FEW)]


cdef str fold(str text):
    return normalize_form(text).lower()


cdef class Reader:
    """Finds the n-grams of one text after another. Not to be shared between threads."""

    cdef Buffer word_memory, letter_memory, gram_memory, slot_memory, key_memory, count_memory
    cdef Buffer worded_memory
    cdef Word* words
    cdef uint32_t* letters  # the words, with a space on each side of each
    cdef Gram* grams
    cdef Py_ssize_t n_words, n_letters, n_grams
    cdef int max_words, window, min_chars, max_chars, stem
    cdef bint across, punctuation

    def __cinit__(
        self, int max_words, int window, int min_chars, int max_chars, bint across,
        bint punctuation, int stem,
    ):
        self.max_words, self.window, self.stem = max_words, window, stem
        self.min_chars, self.max_chars = min_chars, max_chars
        self.across, self.punctuation = across, punctuation

    def __dealloc__(self):
        free(self.word_memory.data)
        free(self.letter_memory.data)
        free(self.gram_memory.data)
        free(self.slot_memory.data)
        free(self.key_memory.data)
        free(self.count_memory.data)
        free(self.worded_memory.data)

    def count(self, list texts):
        """CSR arrays (indptr, keys, counts) of each text's n-grams, in order of appearance."""
        cdef Py_ssize_t row, total = 0
        indptr_array = np.zeros(len(texts) + 1, np.int64)
        cdef int64_t[::1] indptr = indptr_array
        for row in range(len(texts)):
            self.read(fold(texts[row]))
            total = indptr[row + 1] = self.tally(total)
        keys_array, counts_array = np.empty(total, np.uint64), np.empty(total, np.int32)
        cdef uint64_t[::1] keys = keys_array
        cdef int32_t[::1] counts = counts_array
        if total:
            memcpy(&keys[0], self.key_memory.data, total * sizeof(uint64_t))
            memcpy(&counts[0], self.count_memory.data, total * sizeof(int32_t))
        return indptr_array, keys_array, counts_array

    def known_shares(self, const int64_t[::1] indptr, const int32_t[::1] places):
        """Texts x kinds, for the last `count`: the share of n-grams whose place is not -1.

        Symbols and the text's edges are left out.
        """
        cdef const uint64_t* keys = <uint64_t*>self.key_memory.data
        cdef const int32_t* counts = <int32_t*>self.count_memory.data
        cdef const uint8_t* worded = <uint8_t*>self.worded_memory.data
        cdef Py_ssize_t row, i, kind
        cdef int64_t[4][2] totals
        result = np.zeros((indptr.shape[0] - 1, 4), np.float32)
        cdef float[:, ::1] shares = result
        for row in range(shares.shape[0]):
            memset(totals, 0, sizeof(totals))
            for i in range(indptr[row], indptr[row + 1]):
                totals[keys[i] >> KIND_SHIFT][places[i] >= 0] += counts[i] * worded[i]
            for kind in range(4):
                if totals[kind][1]:
                    shares[row, kind] = totals[kind][1] / <float>(totals[kind][0] + totals[kind][1])
        return result

    def split(self, str text):
        """The words, in lower case."""
        text = fold(text)
        self.find_words(text)
        return [text[self.words[i].start:self.words[i].end] for i in range(self.n_words)]

    def locate(self, str text):
        """The key, the first word and the last word of every occurrence of an n-gram."""
        cdef Py_ssize_t i
        self.read(fold(text))
        keys_array = np.empty(self.n_grams, np.uint64)
        ends_array = np.empty((2, self.n_grams), np.int32)
        cdef uint64_t[::1] keys = keys_array
        cdef int32_t[:, ::1] ends = ends_array
        for i in range(self.n_grams):
            keys[i] = self.grams[i].key
            ends[0, i], ends[1, i] = self.grams[i].first, self.grams[i].last
        return keys_array, ends_array[0], ends_array[1]

    cdef int read(self, str text) except -1:
        self.find_words(text)
        cdef size_t most = (
            (self.n_words + 2) * (self.max_words + self.window + 1)
            + (self.n_letters + self.n_words) * (self.max_chars - self.min_chars + 1)
        )
        if most >= 1U << 30:
            raise ValueError(f"a text of {len(text):,} characters is too long: split it")
        self.grams = <Gram*>reserve(&self.gram_memory, most * sizeof(Gram))
        self.n_grams = 0
        if self.n_words and self.max_words:
            self.add_words()
        if self.max_chars:
            self.add_characters()
        return 0

    cdef int find_words(self, str text) except -1:
        cdef Py_ssize_t i, length = len(text), n_letters = 0
        cdef Py_UCS4 character
        cdef uint32_t letter
        cdef uint8_t bits
        cdef bint in_word = False
        cdef Word* word = NULL
        self.letters = <uint32_t*>reserve(&self.letter_memory, (2 * length + 1) * sizeof(uint32_t))
        self.n_words = 0
        for i in range(length):
            character = text[i]
            bits = class_of(character)
            if in_word and not bits & (ALNUM | MARK):
                if i + 1 < length and character == "'" and class_of(text[i + 1]) & LETTER:
                    continue  # "don't" is "dont"
                in_word = (  # 3.5 and 1,000
                    i + 1 < length and character in ".,"
                    and class_of(text[i - 1]) & class_of(text[i + 1]) & DIGIT
                )
            if not in_word:
                if bits & (SPACE | MARK) or not (self.punctuation or bits & (ALNUM | IDEOGRAPH)):
                    continue
                self.words = <Word*>reserve(&self.word_memory, (self.n_words + 1) * sizeof(Word))
                word = &self.words[self.n_words]
                word[0] = Word(SEED, SEED, i, i, n_letters, not bits & (ALNUM | IDEOGRAPH))
                self.n_words += 1
                self.letters[n_letters] = ord(" ")
                n_letters += 1
                in_word = bits & ALNUM != 0
            letter = ord("е") if character == "ё" else <uint32_t>character
            self.letters[n_letters] = letter
            n_letters += 1
            word.hash, word.end = extend(word.hash, letter), i + 1
            if not self.stem or n_letters - word.letters <= self.stem + 1:
                word.stem = word.hash
        self.letters[n_letters] = ord(" ")
        self.n_letters = n_letters + 1
        return 0

    cdef inline void add(self, uint64_t key, Py_ssize_t first, Py_ssize_t last) noexcept:
        self.grams[self.n_grams] = Gram(key, <int32_t>first, <int32_t>last)
        self.n_grams += 1

    cdef void add_words(self) noexcept:
        cdef Py_ssize_t i, j, n = self.n_words
        cdef uint64_t hash, other
        for i in range(-1, n):
            hash = extend(SEED, self.words[i].stem if i >= 0 else <uint64_t>EDGE)
            if i >= 0:
                self.add(key_of(hash, WORD), i, i)
                if self.words[i].hash != self.words[i].stem:
                    self.add(key_of(extend(SEED, self.words[i].hash), WORD), i, i)
            for j in range(i + 1, min(i + self.max_words, n + 1)):
                hash = extend(hash, self.words[j].stem if j < n else <uint64_t>EDGE)
                self.add(key_of(hash, PHRASE), max(i, 0), min(j, n - 1))
        for i in range(n):
            hash = self.words[i].stem
            for j in range(i + 1, min(i + self.window + 1, n)):
                other = self.words[j].stem
                other = extend(extend(SEED, min(hash, other)), max(hash, other))
                self.add(key_of(other, PAIR), i, j)

    cdef void add_characters(self) noexcept:
        cdef Py_ssize_t word, start, end, stop, i, last, n = self.n_words
        cdef Py_ssize_t shortest = self.min_chars, longest = self.max_chars
        cdef const uint32_t* letters = self.letters
        cdef Gram* gram = self.grams + self.n_grams
        cdef uint64_t hash
        for word in range(n):
            end = self.words[word + 1].letters if word + 1 < n else self.n_letters - 1
            stop = self.n_letters if self.across else end + 1
            for start in range(self.words[word].letters, end):
                hash, last = SEED, word
                for i in range(start, min(start + longest, stop)):
                    hash = extend(hash, letters[i])
                    last += i > end and letters[i - 1] == ord(" ")
                    if i - start + 1 >= shortest:
                        gram[0] = Gram(key_of(hash, CHARS), <int32_t>word, <int32_t>last)
                        gram += 1
        self.n_grams = gram - self.grams

    cdef Py_ssize_t tally(self, Py_ssize_t start) except -1:
        """Write the distinct keys and their counts from `start` on, and return where they end."""
        cdef Py_ssize_t i, room = start + self.n_grams, n_slots = 16
        cdef const Gram* grams = self.grams
        cdef uint32_t place, n_found = 0
        cdef uint64_t key, slot
        while n_slots < 2 * self.n_grams or n_slots < min(16 * self.n_grams, 4096):
            n_slots *= 2
        cdef uint32_t* slots = <uint32_t*>reserve(&self.slot_memory, n_slots * sizeof(uint32_t))
        cdef uint64_t* keys = <uint64_t*>reserve(&self.key_memory, room * sizeof(uint64_t)) + start
        cdef int32_t* counts = <int32_t*>reserve(&self.count_memory, room * sizeof(int32_t)) + start
        cdef uint8_t* worded = <uint8_t*>reserve(&self.worded_memory, room) + start
        cdef const Word* words = self.words
        memset(slots, 0xFF, n_slots * sizeof(uint32_t))
        for i in range(self.n_grams):
            # An empty slot leads to the next free place, so new and old keys need no branch.
            key = keys[n_found] = grams[i].key
            counts[n_found] = 0
            worded[n_found] = not (
                words[grams[i].first].is_symbol | words[grams[i].last].is_symbol
                | (key >> KIND_SHIFT == PHRASE) & (grams[i].first == grams[i].last)
            )
            slot = key >> 24 & (n_slots - 1)
            while keys[min(slots[slot], n_found)] != key:
                slot = (slot + 1) & (n_slots - 1)
            place = slots[slot] = min(slots[slot], n_found)
            counts[place] += 1
            n_found += place == n_found
        return start + n_found


def find(
    const uint64_t[::1] keys, const uint64_t[::1] known, const int32_t[::1] buckets, int shift
):
    """The place of each key among the sorted `known` ones, or -1.

    buckets[b] is the first place whose key >> shift is b or more.
    """
    cdef Py_ssize_t i
    cdef int32_t place, end
    cdef uint64_t key
    result = np.empty(keys.shape[0], np.int32)
    cdef int32_t[::1] places = result
    with nogil:
        for i in range(keys.shape[0]):  # a pass of its own, so that its cache misses overlap
            places[i] = buckets[keys[i] >> shift]
        for i in range(keys.shape[0]):
            key, place = keys[i], places[i]
            end = buckets[(key >> shift) + 1]
            while place < end and known[place] < key:
                place += 1
            places[i] = place if place < end and known[place] == key else -1
    return result


def weigh(
    const int64_t[::1] indptr,
    const uint64_t[::1] keys,
    const int32_t[::1] counts,
    const int32_t[::1] places,
    const float[::1] idf,
    float unknown_idf,
    const float[::1] shares,
):
    """CSR arrays (indptr, columns, values) of (1 + ln count) idf, for the places that are not -1.

    The squares of a row's values of one kind, the unknown n-grams' included, sum to its share.
    """
    cdef Py_ssize_t row, i, kind, n_kept = 0
    cdef double[4][4] squares  # four sums for each kind, so that no addition waits for the last
    cdef double[4] scales
    cdef double total
    cdef float value
    starts_array = np.zeros(indptr.shape[0], np.int64)
    columns_array = np.empty(keys.shape[0], np.int32)
    values_array = np.empty(keys.shape[0], np.float32)
    cdef int64_t[::1] starts = starts_array
    cdef int32_t[::1] columns = columns_array
    cdef float[::1] values = values_array
    with nogil:
        for row in range(indptr.shape[0] - 1):
            memset(squares, 0, sizeof(squares))
            for i in range(indptr[row], indptr[row + 1]):
                value = idf[places[i]] if places[i] >= 0 else unknown_idf
                value *= DAMPED[counts[i] - 1] if counts[i] <= FEW else damped(counts[i])
                values[i] = value
                squares[keys[i] >> KIND_SHIFT][(i - indptr[row]) & 3] += value * value
            for kind in range(4):
                total = squares[kind][0] + squares[kind][1] + squares[kind][2] + squares[kind][3]
                scales[kind] = sqrt(shares[kind] / total) if total else 0
            for i in range(indptr[row], indptr[row + 1]):
                columns[n_kept] = places[i]
                values[n_kept] = <float>(values[i] * scales[keys[i] >> KIND_SHIFT])
                n_kept += places[i] >= 0
            starts[row + 1] = n_kept
    return starts_array, columns_array[:n_kept], values_array[:n_kept]
