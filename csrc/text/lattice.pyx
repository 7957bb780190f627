"""Chooses each token's reading by forward-backward over a chain of candidate states."""

from candidate cimport (
    IS_GENITIVE, IS_NOMINATIVE, IS_UPPER_CASE, MAX_CANDIDATES, OPENS_SENTENCE, Candidate,
)
from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t, uint8_t

cdef enum:
    WINDOW = 64  # the most ambiguous tokens in a row that are weighed together

cdef float CASE_SHARE = 0.3  # the probability at which a token may be in a case

cdef struct Model:
    const Candidate* candidates
    const int64_t* starts
    const float* transitions
    Py_ssize_t n_states
    Candidate boundary

cdef struct Column:
    const Candidate* candidates
    int count
    int plain  # which of the two weights applies
    float forward[MAX_CANDIDATES]


cdef inline uint8_t traits_of(const Model* model, int32_t form) noexcept nogil:
    return model.candidates[model.starts[form]].traits


cdef inline void normalise(float* values, int count) noexcept nogil:
    cdef float total = 0
    cdef int i
    for i in range(count):
        total += values[i]
    total = 1 / total
    for i in range(count):
        values[i] *= total


cdef inline const float* row_of(const Model* model, const Candidate* source) noexcept nogil:
    return model.transitions + source.state * model.n_states


cdef void step_forward(const Model* model, const Column* last, Column* column) noexcept nogil:
    cdef int i, j
    cdef float total
    for j in range(column.count):
        total = 0
        for i in range(last.count):
            total += last.forward[i] * row_of(model, &last.candidates[i])[
                column.candidates[j].state
            ]
        column.forward[j] = total * column.candidates[j].weights[column.plain]
    normalise(column.forward, column.count)


cdef void step_backward(
    const Model* model, const Column* column, const Column* following, float* backward
) noexcept nogil:
    cdef float ahead[MAX_CANDIDATES]
    cdef const float* row
    cdef int i, j
    for j in range(following.count):
        ahead[j] = backward[j] * following.candidates[j].weights[following.plain]
    for i in range(column.count):
        row = row_of(model, &column.candidates[i])
        backward[i] = 0
        for j in range(following.count):
            backward[i] += row[following.candidates[j].state] * ahead[j]
    normalise(backward, column.count)


cdef uint8_t best_code(const Column* column, const float* backward) noexcept nogil:
    cdef float totals[MAX_CANDIDATES]
    cdef float genitives[MAX_CANDIDATES]
    cdef float nominatives[MAX_CANDIDATES]
    cdef float posterior
    cdef int i, reading, best = 0
    for i in range(column.count):
        totals[i] = genitives[i] = nominatives[i] = 0
    for i in range(column.count):
        reading = column.candidates[i].reading
        posterior = column.forward[i] * backward[i]
        totals[reading] += posterior
        genitives[reading] += posterior * (column.candidates[i].traits & IS_GENITIVE)
        nominatives[reading] += posterior * (column.candidates[i].traits & IS_NOMINATIVE != 0)
    for i in range(1, column.count):
        if totals[i] > totals[best]:
            best = i
    return (
        4 * best
        + 2 * (nominatives[best] > CASE_SHARE * totals[best])
        + (genitives[best] > CASE_SHARE * totals[best])
    )


cdef void decode_document(
    const Model* model, const int32_t* tokens, int64_t n_tokens, uint8_t* codes
) noexcept nogil:
    # columns[0] is the last token of the previous window. An unambiguous token ends a window,
    # and loses nothing: what follows it cannot affect what came before.
    cdef Column columns[WINDOW + 1]
    cdef float backward[MAX_CANDIDATES]
    cdef Column* column
    cdef int64_t t
    cdef int filled = 0, k
    cdef uint8_t before = OPENS_SENTENCE, own, after
    columns[0].candidates, columns[0].count, columns[0].forward[0] = &model.boundary, 1, 1
    for t in range(n_tokens):
        filled += 1
        column = &columns[filled]
        column.candidates = model.candidates + model.starts[tokens[t]]
        column.count = model.starts[tokens[t] + 1] - model.starts[tokens[t]]
        own = column.candidates.traits
        if own & IS_UPPER_CASE:
            after = traits_of(model, tokens[t + 1]) if t + 1 < n_tokens else 0
            column.plain = (before | after) & IS_UPPER_CASE != 0
        else:
            column.plain = before & OPENS_SENTENCE != 0
        before = own
        step_forward(model, column - 1, column)
        if column.count > 1 and filled < WINDOW and t + 1 < n_tokens:
            continue
        for k in range(column.count):
            backward[k] = 1
            if t + 1 == n_tokens:
                backward[k] = row_of(model, &column.candidates[k])[model.boundary.state]
        for k in range(filled, 0, -1):
            codes[t - filled + k] = best_code(&columns[k], backward)
            if k > 1:
                step_backward(model, &columns[k - 1], &columns[k], backward)
        columns[0], filled = column[0], 0


def decode(
    const uint8_t[::1] candidates,
    const int64_t[::1] starts,
    const float[:, ::1] transitions,
    int boundary,
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    uint8_t[::1] codes,
    int n_threads,
):
    """Fills `codes` with 4 * the likeliest reading + 2 * (may be nominative) + (may be genitive).

    Form f has the Candidate structs from starts[f] to starts[f + 1]. Each document lies between
    two tokens of the state `boundary`.
    """
    cdef Model model
    cdef Py_ssize_t d
    model.candidates = <const Candidate*>&candidates[0]
    model.starts = &starts[0]
    model.transitions = &transitions[0, 0]
    model.n_states = transitions.shape[0]
    model.boundary.state = boundary
    for d in prange(offsets.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="guided"):
        decode_document(
            &model, &tokens[offsets[d]], offsets[d + 1] - offsets[d], &codes[offsets[d]]
        )
