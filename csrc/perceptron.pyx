"""A greedy left-to-right tagger: an averaged perceptron over hashed feature templates.

A token's context is the traits of the five forms around it and one row of sentence state. A
template is three (context cell, bit mask) pairs, and its feature is the hash of what they select.
"""

from cython.parallel cimport prange
from hash_table cimport VALUE_BITS, Table, as_table, find
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset


# These agree with plsasim.text.english.features.
cdef enum:
    N_CODES = 32
    N_USED = 30
    N_TRAITS = 8
    REACH = 2
    MAX_TEMPLATES = 64
    CASED = 2
    SHAPE = 5
    CERTAIN = 16384
    STATE = 40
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
    Table rows
    const int8_t* weights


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


cdef inline void make_features(
    const Model* model, const uint32_t* context, uint64_t* keys
) noexcept nogil:
    cdef const uint32_t* cells = model.templates
    cdef Py_ssize_t t
    for t in range(model.n_templates):
        keys[t] = (
            (context[cells[0]] & cells[1]) * 0x9E3779B97F4A7C15ULL
            + (context[cells[2]] & cells[3]) * 0xC2B2AE3D27D4EB4FULL
            + (context[cells[4]] & cells[5]) * 0xD6E8FEB86659FD93ULL
            + <uint64_t>t * 0xA0761D6478BD642FULL
        ) >> VALUE_BITS
        cells += 6


cdef inline uint8_t best_code(const Model* model, const uint64_t* keys) noexcept nogil:
    cdef int16_t scores[N_CODES]
    cdef uint32_t rows[MAX_TEMPLATES]
    cdef const int8_t* weights
    cdef Py_ssize_t t, code
    cdef int32_t best = -(1 << 30)
    for t in range(model.n_templates):
        rows[t] = find(model.rows, keys[t])
    memset(scores, 0, sizeof(scores))
    for t in range(model.n_templates):
        weights = model.weights + rows[t] * N_CODES
        for code in range(N_CODES):
            scores[code] += weights[code]
    for code in range(N_USED):  # carrying the code in the low bits avoids a branch
        best = max(best, <int32_t>(scores[code] * N_CODES + N_CODES - 1 - code))
    return N_CODES - 1 - (best & (N_CODES - 1))


cdef void walk_sentence(
    const Model* model, const int32_t* tokens, Py_ssize_t n, uint8_t* codes, uint64_t* features
) noexcept nogil:
    """Choose the codes; or, given room for features, keep the codes and record the features."""
    cdef uint32_t context[N_CELLS]
    cdef uint64_t keys[MAX_TEMPLATES]
    cdef const uint32_t* own
    cdef uint32_t* cells
    cdef Py_ssize_t i, j
    memset(context, 0, sizeof(context))
    context[STYLE] = style(model, tokens, n)
    for i in range(n):
        own = model.traits + <Py_ssize_t>tokens[i] * N_TRAITS
        if own[CASED] & CERTAIN and not features:
            codes[i] = (own[CASED] & (N_CODES - 1)) - 1
        else:
            cells = context
            for j in range(i - REACH, i + REACH + 1):
                if 0 <= j < n:
                    memcpy(cells, model.traits + <Py_ssize_t>tokens[j] * N_TRAITS, 4 * N_TRAITS)
                else:
                    memset(cells, 0, 4 * N_TRAITS)
                cells += N_TRAITS
            if features:
                make_features(model, context, features + i * model.n_templates)
            else:
                make_features(model, context, keys)
                codes[i] = best_code(model, keys)
        context[CODE_BEFORE] = context[LAST_CODE]
        context[LAST_CODE] = codes[i] + 1
        context[LAST_VERB] = codes[i] + 1 if model.verbs >> codes[i] & 1 else context[LAST_VERB]
        context[INSIDE] |= own[SHAPE] & 7 != NO_LETTERS


def tag(
    const uint32_t[:, ::1] traits,
    const int32_t[::1] tokens,
    const int64_t[::1] bounds,
    const uint32_t[:, ::1] templates,
    uint32_t verbs,
    const uint64_t[::1] rows,
    const int8_t[:, ::1] weights,
    uint8_t[::1] codes,
    int n_threads,
):
    """Fill `codes`. Sentence s is `tokens[bounds[s]:bounds[s + 1]]`; row 0 of weights is zero."""
    cdef Model model = Model(
        &traits[0, 0], &templates[0, 0], templates.shape[0], verbs, as_table(rows), &weights[0, 0]
    )
    cdef Py_ssize_t s
    for s in prange(
        bounds.shape[0] - 1, nogil=True, schedule="dynamic", chunksize=64, num_threads=n_threads
    ):
        walk_sentence(&model, &tokens[bounds[s]], bounds[s + 1] - bounds[s], &codes[bounds[s]], NULL)


def extract(
    const uint32_t[:, ::1] traits,
    const int32_t[::1] tokens,
    const int64_t[::1] bounds,
    const uint32_t[:, ::1] templates,
    uint32_t verbs,
    uint8_t[::1] codes,
    uint64_t[:, ::1] features,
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
    cdef int32_t scores[N_CODES]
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
                for code in range(N_CODES):
                    scores[code] += row[code]
            rival = 0
            for code in range(N_CODES):
                if scores[code] > scores[rival]:
                    rival = code
            if rival != right:
                for t in range(n):
                    weights[active[t], right] += 1
                    weights[active[t], rival] -= 1
                    timed[active[t], right] += step + i
                    timed[active[t], rival] -= step + i
