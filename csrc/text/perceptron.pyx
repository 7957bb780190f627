"""A greedy left-to-right tagger: an averaged perceptron over hashed feature templates.

A token's context is the traits of the five forms around it and one row of sentence state. A
template is three (context cell, bit mask) pairs, and its feature is the hash of what they select.

Weights lie in buckets of one cache line, so a look-up is one memory access and no branch. A bucket
has two rows, each a byte for every code and then 16 bits that identify its feature.
"""

from cython.parallel cimport prange
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

import numpy as np


# These agree with plsasim.text.languages.english.features.
cdef enum:
    N_CODES = 30
    ROW_WIDTH = 32
    N_TRAITS = 8
    REACH = 2
    MAX_TEMPLATES = 64
    CASED = 2
    SHAPE = 5
    CERTAIN = 16384
    ENDS_SENTENCE = 8
    LAST_CODE = 40
    CODE_BEFORE = 41
    LAST_VERB = 42
    STYLE = 43
    INSIDE = 44
    N_CELLS = 48

cdef enum:
    NO_LETTERS, LOWER, CAPITALISED, UPPER, MIXED


cdef struct Model:
    const uint32_t* traits
    const uint32_t* templates
    Py_ssize_t n_templates
    uint32_t verbs  # one bit for each code
    const uint8_t* weights
    const int16_t* floors  # starting scores: a row for words, a row for marks
    Py_ssize_t n_first  # the templates that are tried first
    int16_t lead  # the lead over every other code that makes the rest needless


cdef uint8_t[ROW_WIDTH] NO_WEIGHTS  # weights have an offset, but it is the same for every code


cdef uint32_t style(const Model* model, const int32_t* tokens, Py_ssize_t n) noexcept nogil:
    """What capitals are worth here: 0 no capitals, 1 ALL CAPITALS, 2 Title Case, 3 prose."""
    cdef Py_ssize_t i, n_lower = 0, n_long_lower = 0, n_capitalised = 0, n_upper = 0
    cdef uint32_t shape
    for i in range(n):
        shape = model.traits[<Py_ssize_t>tokens[i] * N_TRAITS + SHAPE]
        n_lower += shape & 7 == LOWER
        n_long_lower += (shape & 7 == LOWER) & (shape >> 5)
        n_capitalised += shape & 7 == CAPITALISED
        n_upper += shape & 7 == UPPER
    if n_capitalised + n_upper == 0:
        return 0
    if n_upper > 2 * (n_lower + n_capitalised):
        return 1
    return 2 if n_capitalised > 2 + 5 * n_long_lower else 3


cdef inline uint32_t feature(
    const Model* model, const uint32_t* context, Py_ssize_t t
) noexcept nogil:
    """Template t's feature: its bucket above its 16 identifying bits."""
    cdef const uint32_t* cells = model.templates + 6 * t
    return (
        (context[cells[0]] & cells[1]) * 0x9E3779B97F4A7C15ULL
        + (context[cells[2]] & cells[3]) * 0xC2B2AE3D27D4EB4FULL
        + (context[cells[4]] & cells[5]) * 0xD6E8FEB86659FD93ULL
        + <uint64_t>(t + 1) * 0xA0761D6478BD642FULL
    ) >> 33


cdef inline int16_t add_weights(
    const Model* model, const uint32_t* context, Py_ssize_t start, Py_ssize_t stop, int16_t* scores
) noexcept nogil:
    """Add the weights of some templates to the scores, and return the top score."""
    cdef const uint8_t* choices[4]
    cdef int16_t sums[ROW_WIDTH]
    cdef const uint8_t* bucket
    cdef const uint8_t* row
    cdef uint16_t bits
    cdef uint32_t key
    cdef Py_ssize_t t, code
    cdef int16_t top = -32768
    choices[0] = NO_WEIGHTS
    memcpy(sums, scores, sizeof(sums))
    # One loop, because GCC would fuse the rounds of a separate summing loop and not vectorise them.
    for t in range(start, stop):
        key = feature(model, context, t)
        bucket, bits = model.weights + (key >> 16) * 2 * ROW_WIDTH, <uint16_t>key
        choices[1] = choices[3] = bucket
        choices[2] = bucket + ROW_WIDTH
        row = choices[(identity(bucket) == bits) + 2 * (identity(bucket + ROW_WIDTH) == bits)]
        for code in range(ROW_WIDTH):
            sums[code] += row[code]
    memcpy(scores, sums, sizeof(sums))
    for code in range(ROW_WIDTH):
        top = max(top, scores[code])
    return top


cdef inline uint16_t identity(const uint8_t* row) noexcept nogil:
    return row[N_CODES] | row[N_CODES + 1] << 8


cdef inline uint8_t best_code(const Model* model, const uint32_t* context) noexcept nogil:
    cdef int16_t scores[ROW_WIDTH]
    cdef int16_t top, bar, n_close = 0, best = 0, code
    cdef uint32_t is_mark = context[REACH * N_TRAITS + SHAPE] >> 7 & 1
    memcpy(scores, model.floors + is_mark * ROW_WIDTH, sizeof(scores))
    top = add_weights(model, context, 0, model.n_first, scores)
    bar = top - model.lead
    for code in range(ROW_WIDTH):
        n_close += scores[code] > bar
    if n_close > 1:
        top = add_weights(model, context, model.n_first, model.n_templates, scores)
    for code in range(ROW_WIDTH):  # the last of equals, without a branch
        best = max(best, <int16_t>(code * (scores[code] == top)))
    return best


cdef void walk_sentence(
    const Model* model, const int32_t* tokens, Py_ssize_t n, uint8_t* codes, uint32_t* features
) noexcept nogil:
    """Choose the codes; or, given room for features, keep the codes and record the features."""
    cdef uint32_t context[N_CELLS]
    cdef const uint32_t* own
    cdef uint32_t* cells
    cdef Py_ssize_t i, j
    memset(context, 0, sizeof(context))
    context[STYLE] = style(model, tokens, n)
    for i in range(n):
        own = model.traits + <Py_ssize_t>tokens[i] * N_TRAITS
        if own[CASED] & CERTAIN and not features:
            codes[i] = (own[CASED] & 31) - 1
        else:
            cells = context
            for j in range(i - REACH, i + REACH + 1):
                if 0 <= j < n:
                    memcpy(cells, model.traits + <Py_ssize_t>tokens[j] * N_TRAITS, 4 * N_TRAITS)
                else:
                    memset(cells, 0, 4 * N_TRAITS)
                cells += N_TRAITS
            if features:
                for j in range(model.n_templates):
                    features[i * model.n_templates + j] = feature(model, context, j)
            else:
                codes[i] = best_code(model, context)
        context[CODE_BEFORE] = context[LAST_CODE]
        context[LAST_CODE] = codes[i] + 1
        context[LAST_VERB] = codes[i] + 1 if model.verbs >> codes[i] & 1 else context[LAST_VERB]
        context[INSIDE] |= own[SHAPE] & 7 != NO_LETTERS


def sentence_bounds(
    const uint32_t[:, ::1] traits, const int32_t[::1] tokens, const int64_t[::1] offsets
):
    """Cuts the documents after every full stop, question mark, exclamation mark and line break."""
    cdef int64_t i, document = 0, n_bounds = 0, size = tokens.shape[0]
    cdef bint is_bound = False, valid = True
    result = np.empty(size + 2, np.int64)  # most of its pages are never touched
    cdef int64_t[::1] bounds = result
    with nogil:
        for i in range(size + 1):
            while document < offsets.shape[0] and offsets[document] == i:
                is_bound, document = True, document + 1
            bounds[n_bounds] = i
            n_bounds += is_bound
            if i < size:
                valid = <size_t>tokens[i] < <size_t>traits.shape[0]
                if not valid:
                    break
                is_bound = traits[tokens[i], SHAPE] & ENDS_SENTENCE != 0
    if not valid:
        raise ValueError(f"tokens must be positions among the {traits.shape[0]} forms")
    if document < offsets.shape[0]:
        raise ValueError("offsets must rise within tokens")
    return result[:n_bounds].copy()


def tag(
    const uint32_t[:, ::1] traits,
    const int32_t[::1] tokens,
    const int64_t[::1] bounds,
    const uint32_t[:, ::1] templates,
    uint32_t verbs,
    const uint8_t[:, ::1] weights,
    const int16_t[:, ::1] floors,
    Py_ssize_t n_first,
    int16_t lead,
    uint8_t[::1] codes,
    int n_threads,
):
    """Fill `codes`. Sentence s is `tokens[bounds[s]:bounds[s + 1]]`, and is not empty."""
    cdef Model model = Model(
        &traits[0, 0], &templates[0, 0], templates.shape[0], verbs,
        &weights[0, 0], &floors[0, 0], n_first, lead,
    )
    cdef Py_ssize_t s, start
    for s in prange(
        bounds.shape[0] - 1, nogil=True, schedule="dynamic", chunksize=64, num_threads=n_threads
    ):
        start = bounds[s]
        walk_sentence(&model, &tokens[start], bounds[s + 1] - start, &codes[start], NULL)


def extract(
    const uint32_t[:, ::1] traits,
    const int32_t[::1] tokens,
    const int64_t[::1] bounds,
    const uint32_t[:, ::1] templates,
    uint32_t verbs,
    uint8_t[::1] codes,
    uint32_t[:, ::1] features,
):
    """Fill `features` with the keys that `tag` would see if it chose these codes."""
    cdef Model model
    cdef Py_ssize_t s, start
    memset(&model, 0, sizeof(model))
    model.traits, model.templates = &traits[0, 0], &templates[0, 0]
    model.n_templates, model.verbs = templates.shape[0], verbs
    with nogil:
        for s in range(bounds.shape[0] - 1):
            start = bounds[s]
            walk_sentence(
                &model, &tokens[start], bounds[s + 1] - start, &codes[start], &features[start, 0]
            )


def learn(
    const int32_t[:, ::1] rows,
    const uint8_t[::1] codes,
    const int64_t[::1] order,
    const uint64_t[::1] kept,
    const int32_t[:, ::1] margins,
    int64_t step,
    int32_t[:, ::1] weights,
    int64_t[:, ::1] timed,
):
    """One pass over the examples in `order`, updating wherever the right code misses its margin.

    Bit t of `kept[i]` says whether the i-th step uses template t; row 0 is never used. `timed` sums
    each update times its step, so the mean weights after n steps are `weights - timed / n`.
    """
    cdef int32_t scores[ROW_WIDTH]
    cdef int32_t active[MAX_TEMPLATES]
    cdef const int32_t* row
    cdef Py_ssize_t i, t, n, code, right, rival
    with nogil:
        for i in range(order.shape[0]):
            right = codes[order[i]]
            n = 0
            for t in range(rows.shape[1]):
                active[n] = rows[order[i], t]
                n += (active[n] != 0) & (kept[i] >> t)
            memcpy(scores, &margins[right, 0], sizeof(scores))
            for t in range(n):
                row = &weights[active[t], 0]
                for code in range(ROW_WIDTH):
                    scores[code] += row[code]
            rival = 0
            for code in range(ROW_WIDTH):
                if scores[code] > scores[rival]:
                    rival = code
            if rival != right:
                for t in range(n):
                    weights[active[t], right] += 1
                    weights[active[t], rival] -= 1
                    timed[active[t], right] += step + i
                    timed[active[t], rival] -= step + i
