"""Aligns the words of two texts, and describes the pair and each of its tokens."""

from cython.parallel cimport prange
from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memset

import numpy as np

cpdef enum:
    LETTERS = 24
    MAX_TOKENS = 256  # of a text, that are aligned
    MAX_DIM = 1024
    OPPOSITE = 255  # a bond of the thesaurus; the others are percentages

cpdef enum:  # bits of Word.kind
    CONTENT = 1
    NUMBER = 2
    NAME = 4
    NOUN = 8
    VERB = 16
    MODIFIER = 32
    NEGATION = 64
    QUESTION = 128
    SYMBOL = 256
    PERSON = 512
    N_KINDS = 10

# Saved models depend on the order and the definitions of all that follows.

cpdef enum:  # a token's traits, which list_traits defines
    WORD, FORM, TAG, RARITY, MATCHED, STATE, PARTNER, PLACE, GAP, OPENING, OVERLAP
    N_TRAITS

# EXACT to NEAR are the shares of a text's weight that ever looser kinds of match cover. A token's
# loss is its weight times how far it is from matched. Each kind of word has a count and a loss.
cpdef enum:  # what is measured of each text
    TOKENS, CHARACTERS, WEIGHT, EXACT, SPELT, RELATED, RELATED_SQUARES, NEAR, FORMS, BIGRAMS
    TRIGRAMS, LOST, LOST_TOKENS, WORST, SECOND_WORST, FARTHEST, LONGEST_LOSS, FIRST_KEPT, LAST_KEPT
    TAIL_KEPT
    KIND_COUNTS
    KIND_LOSSES = KIND_COUNTS + N_KINDS
    N_SIDE = KIND_LOSSES + N_KINDS
    NEGATIONS = KIND_COUNTS + 6
    LOST_NUMBERS = KIND_LOSSES + 1
    LOST_NAMES = KIND_LOSSES + 2

cpdef enum:  # and of the pair
    LETTER_COSINE = 2 * N_SIDE
    WEIGHTED_COSINE, WEIGHTED_OVERLAP, VECTOR_COSINE, LOSS_COSINE, IN_ORDER, WEIGHT_IN_ORDER
    LONGEST_RUN, PREFIX, SUFFIX, GAPS, SUBSTITUTIONS, INVERSIONS, SHARED, RAREST_SHARED, OPPOSITES
    COVERAGE, LENGTH_RATIO, NUMBER_CLASH, NAME_CLASH, NEGATION_CLASH
    N_FEATURES

cdef enum:
    GRAM_SLOTS = 8192

cdef struct Word:  # as plsasim.matching.words.RECORD
    uint32_t form
    uint32_t lemma
    int32_t first_bond
    int32_t last_bond
    float prior
    uint16_t kind
    uint8_t tag
    uint8_t length
    uint16_t letters[LETTERS]

cdef struct Text:
    const int32_t* tokens
    int64_t length
    const Word* words
    const float* weights
    const uint16_t* ids
    const float* vectors

cdef struct Side:
    int n
    const Word* word[MAX_TOKENS]
    const float* vector[MAX_TOKENS]
    uint32_t lemma[MAX_TOKENS]
    float weight[MAX_TOKENS]
    uint16_t id[MAX_TOKENS]
    int run[MAX_TOKENS]  # the longest shared run of lemmas that ends here; 0 if it has no twin
    bint same_form[MAX_TOKENS]
    float spelt[MAX_TOKENS]  # the best match by spelling; by that or the thesaurus; by vectors
    float related[MAX_TOKENS]
    float near[MAX_TOKENS]
    int partner[MAX_TOKENS]
    int gap[MAX_TOKENS]  # 0 on the longest common subsequence; else the lengths of both gaps

cdef struct Scratch:  # starts as zeros
    Side sides[2]
    uint16_t table[MAX_TOKENS + 1][MAX_TOKENS + 1]
    float grams[GRAM_SLOTS][4]
    float sums[4][MAX_DIM]

include "alignment.pxi"


cdef class Texts:
    """Token numbers into a table of forms, each with a record, a weight, an id and a vector."""

    cdef const int32_t[::1] tokens
    cdef const int64_t[::1] offsets
    cdef const uint8_t[::1] words
    cdef const float[::1] weights
    cdef const uint16_t[::1] ids
    cdef const float[:, ::1] vectors

    def __init__(self, tokens, offsets, words, weights, ids, vectors):
        self.tokens, self.offsets, self.words = tokens, offsets, words
        self.weights, self.ids, self.vectors = weights, ids, vectors

    cdef Text text(self, int64_t row) noexcept nogil:
        return Text(
            &self.tokens[self.offsets[row]], self.offsets[row + 1] - self.offsets[row],
            <const Word*>&self.words[0], &self.weights[0], &self.ids[0], &self.vectors[0, 0],
        )


def compare(
    Texts left, const int64_t[::1] left_rows, Texts right, const int64_t[::1] right_rows,
    const uint64_t[::1] bonds, int n_threads,
):
    """Features (pairs x N_FEATURES), traits (tokens x N_TRAITS), and where each text's begin.

    The text that leaves less unmatched comes first, so the order of the two does not matter.
    """
    cdef int64_t pair, n = left_rows.shape[0]
    cdef int thread, dim = left.vectors.shape[1]
    arrays = [np.empty((n, N_FEATURES), np.float32), None, np.zeros(2 * n + 1, np.int64)]
    cdef float[:, ::1] features = arrays[0]
    cdef int64_t[::1] starts = arrays[2]
    for pair in range(n):
        starts[2 * pair + 2] = (
            starts[2 * pair] + min(left.text(left_rows[pair]).length, <int64_t>MAX_TOKENS)
            + min(right.text(right_rows[pair]).length, <int64_t>MAX_TOKENS)
        )
    arrays[1] = np.empty((starts[2 * n], N_TRAITS), np.uint16)
    cdef uint16_t[:, ::1] traits = arrays[1]
    cdef uint8_t[:, ::1] scratch = np.zeros((n_threads, sizeof(Scratch)), np.uint8)
    for thread in prange(n_threads, nogil=True, num_threads=n_threads):
        for pair in range(n * thread // n_threads, n * (thread + 1) // n_threads):
            starts[2 * pair + 1] = starts[2 * pair] + describe(
                left.text(left_rows[pair]), right.text(right_rows[pair]), dim, &bonds[0],
                <Scratch*>&scratch[thread, 0], &features[pair, 0], &traits[starts[2 * pair], 0],
            )
    return tuple(arrays)


cdef int describe(
    Text first, Text second, int dim, const uint64_t* bonds, Scratch* scratch, float* out,
    uint16_t* traits,
) noexcept nogil:
    """Returns the number of tokens of the text that it puts first."""
    cdef Side* a = &scratch.sides[0]
    cdef Side* b = &scratch.sides[1]
    cdef int i
    if precedes(&second, &first):  # ties in the alignment must fall the same way in either order
        first, second = second, first
    memset(out, 0, N_FEATURES * sizeof(float))
    load(&first, dim, a)
    load(&second, dim, b)
    match_lemmas(a, b, scratch, out)
    match_joined(a, b)
    match_joined(b, a)
    match_loosely(a, b, dim, bonds, out)
    follow_subsequence(a, b, scratch, out)
    measure_side(a, out)
    measure_side(b, out + N_SIDE)
    measure_pair(a, b, out)
    compare_letters(&first, &second, scratch, out)
    compare_vectors(a, b, dim, scratch, out)
    if out[LOST] > out[N_SIDE + LOST]:
        a, b = b, a
        for i in range(N_SIDE):
            out[i], out[N_SIDE + i] = out[N_SIDE + i], out[i]
    list_traits(a, b, out[COVERAGE], traits)
    list_traits(b, a, out[COVERAGE], traits + a.n * N_TRAITS)
    return a.n


cdef bint precedes(const Text* a, const Text* b) noexcept nogil:
    cdef int64_t i
    cdef const Word* x
    cdef const Word* y
    if a.length != b.length:
        return a.length < b.length
    for i in range(a.length):
        x, y = &a.words[a.tokens[i]], &b.words[b.tokens[i]]
        if x != y and memcmp(x, y, sizeof(Word)):
            return memcmp(x, y, sizeof(Word)) < 0
    return False


cdef inline float ratio(float a, float b) noexcept nogil:
    return a / b if b > 0 else 0


cdef inline float cosine(float product, float a, float b) noexcept nogil:
    return ratio(product, sqrtf(a * b))


cdef inline int kind_at(const Side* side, int i) noexcept nogil:
    """A capital says nothing of the first word."""
    return side.word[i].kind if i else side.word[i].kind & ~NAME


cdef void measure_side(const Side* side, float* out) noexcept nogil:
    cdef int i, bit, kind, streak = 0, n_content = 0
    cdef float weight, loss, squares = 0
    out[TOKENS] = side.n
    for i in range(side.n):
        weight, kind = side.weight[i], kind_at(side, i)
        loss = weight * (1 - side.related[i])
        squares += weight * weight
        streak = streak + 1 if side.related[i] < 0.5 else 0
        out[CHARACTERS] += side.word[i].length
        out[WEIGHT] += weight
        out[EXACT] += weight * (side.run[i] > 0)
        out[SPELT] += weight * side.spelt[i]
        out[RELATED] += weight * side.related[i]
        out[RELATED_SQUARES] += weight * weight * side.related[i]
        out[NEAR] += weight * side.near[i]
        out[FORMS] += side.same_form[i]
        out[BIGRAMS] += side.run[i] > 1
        out[TRIGRAMS] += side.run[i] > 2
        out[LOST] += loss
        out[LOST_TOKENS] += not side.run[i]
        out[SECOND_WORST] = max(out[SECOND_WORST], min(out[WORST], loss))
        out[WORST] = max(out[WORST], loss)
        out[FARTHEST] = max(out[FARTHEST], weight * (1 - side.near[i]))
        out[LONGEST_LOSS] = max(out[LONGEST_LOSS], <float>streak)
        if kind & CONTENT:
            if not n_content:
                out[FIRST_KEPT] = side.related[i]
            out[LAST_KEPT] = side.related[i]
            out[TAIL_KEPT] = (out[TAIL_KEPT] + side.related[i]) / 2
            n_content += 1
        for bit in range(N_KINDS):
            out[KIND_COUNTS + bit] += kind >> bit & 1
            out[KIND_LOSSES + bit] += (kind >> bit & 1) * (1 - side.related[i])
    for i in range(EXACT, NEAR + 1):
        out[i] = ratio(out[i], squares if i == RELATED_SQUARES else out[WEIGHT])
    for i in range(3):
        out[FORMS + i] = ratio(out[FORMS + i], side.n - i)


cdef void measure_pair(const Side* a, const Side* b, float* out) noexcept nogil:
    cdef int i, j, n_pairs = 0, head = 0, tail = 0, shorter = min(a.n, b.n)
    cdef const float* other = out + N_SIDE
    cdef float weight = out[WEIGHT] + other[WEIGHT]
    while head < shorter and a.lemma[head] == b.lemma[head]:
        head += 1
    while tail < shorter and a.lemma[a.n - 1 - tail] == b.lemma[b.n - 1 - tail]:
        tail += 1
    for i in range(a.n):
        if a.run[i] and a.word[i].kind & CONTENT:
            out[RAREST_SHARED] = max(out[RAREST_SHARED], a.weight[i])
            for j in range(i):
                if a.run[j] and a.word[j].kind & CONTENT:
                    n_pairs += 1
                    out[INVERSIONS] += a.partner[j] > a.partner[i]
    out[PREFIX], out[SUFFIX] = head, tail
    out[INVERSIONS] = ratio(out[INVERSIONS], n_pairs)
    out[IN_ORDER] = ratio(out[IN_ORDER], a.n + b.n)
    out[WEIGHT_IN_ORDER] = ratio(out[WEIGHT_IN_ORDER], weight)
    out[SHARED] = out[WEIGHT] * out[RELATED] + other[WEIGHT] * other[RELATED]
    out[COVERAGE] = ratio(out[SHARED], weight)
    out[LENGTH_RATIO] = ratio(shorter, max(a.n, b.n))
    out[NUMBER_CLASH] = min(out[LOST_NUMBERS], other[LOST_NUMBERS])
    out[NAME_CLASH] = min(out[LOST_NAMES], other[LOST_NAMES])
    out[NEGATION_CLASH] = (out[NEGATIONS] > 0) != (other[NEGATIONS] > 0)


cdef inline float* gram_cell(Scratch* scratch, const Word* word, int i) noexcept nogil:
    """The cell of the three letters around the i-th, with 0 beyond the word's ends."""
    cdef uint64_t code = word.letters[i]
    code = code << 16 | (word.letters[i - 1] if i else 0)
    code = code << 16 | (word.letters[i + 1] if i + 1 < word.length else 0)
    return scratch.grams[(code * 0x9E3779B97F4A7C15ULL) >> 51]


cdef void compare_letters(
    const Text* a, const Text* b, Scratch* scratch, float* out
) noexcept nogil:
    """Cosines of letter trigrams over the whole texts: plain, and weighted by their words."""
    cdef float sums[3][3]
    cdef const Text* text
    cdef const Word* word
    cdef float* cell
    cdef float weight
    cdef int64_t token
    cdef int side, i, k, step
    memset(sums, 0, sizeof(sums))
    for step in range(2):  # fill the cells, then read and clear them
        for side in range(2):
            text = b if side else a
            for token in range(text.length):
                word = &text.words[text.tokens[token]]
                weight = text.weights[text.tokens[token]]
                for i in range(0 if word.kind & SYMBOL else word.length):
                    cell = gram_cell(scratch, word, i)
                    if step == 0:
                        cell[side] += 1
                        cell[2 + side] = max(cell[2 + side], weight)
                        continue
                    add_products(sums[0], cell[0], cell[1])
                    add_products(sums[1], cell[2], cell[3])
                    sums[2][0] += min(cell[2], cell[3])
                    sums[2][1] += cell[2]
                    sums[2][2] += cell[3]
                    memset(cell, 0, 4 * sizeof(float))
    for k in range(3):
        out[LETTER_COSINE + k] = cosine(sums[k][0], sums[k][1], sums[k][2])


cdef inline void add_products(float* sums, float a, float b) noexcept nogil:
    sums[0] += a * b
    sums[1] += a * a
    sums[2] += b * b


cdef void compare_vectors(
    const Side* a, const Side* b, int dim, Scratch* scratch, float* out
) noexcept nogil:
    """Cosines of the weighted sums of all the words' vectors, and of the unmatched words'."""
    cdef const Side* side
    cdef const float* vector
    cdef float* total
    cdef float* other
    cdef float weight
    cdef int k, i, d
    for k in range(4):
        side, total = b if k % 2 else a, scratch.sums[k]
        memset(total, 0, dim * sizeof(float))
        for i in range(side.n):
            if k < 2 or not side.run[i]:
                weight, vector = side.weight[i], side.vector[i]
                for d in range(dim):
                    total[d] += weight * vector[d]
    for k in range(2):
        total, other = scratch.sums[2 * k], scratch.sums[2 * k + 1]
        out[VECTOR_COSINE + k] = cosine(
            dot(total, other, dim), dot(total, total, dim), dot(other, other, dim)
        )


cdef void list_traits(
    const Side* side, const Side* other, float coverage, uint16_t* out
) noexcept nogil:
    cdef int i, rest
    cdef float related
    for i in range(side.n):
        related, rest = side.related[i], side.n - 1 - i
        out[WORD] = side.id[i]
        out[FORM] = side.word[i].form & 0xFFFF if side.id[i] else 0
        out[TAG] = side.word[i].tag << 3 | kind_at(side, i) & (CONTENT | NUMBER | NAME)
        out[RARITY] = <int>(side.weight[i] * 8)
        out[MATCHED] = related >= 0.6
        if side.run[i]:
            out[STATE] = 4 + (side.gap[i] == 0) + 2 * (side.run[i] > 1)
        else:
            out[STATE] = (related > 0) + (related >= 0.4) + (related >= 0.7)
        out[PARTNER] = other.id[side.partner[i]] + 1 if side.partner[i] >= 0 else 0
        out[PLACE] = i if i < 3 else 3 + min(rest, 4)
        out[GAP] = side.gap[i]
        out[OPENING] = other.id[0] if other.n else 0
        out[OVERLAP] = <int>(coverage * 3.99)
        out += N_TRAITS
