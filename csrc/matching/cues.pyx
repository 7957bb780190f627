"""Two learners over cues, which are hashed combinations of the traits of a pair's tokens.

A template lists up to three (offset, trait); offset -1 is the token before. Each learner also
sees the pair's standardised features. One call trains or scores on one thread.
"""

from libc.math cimport expf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from simd cimport (
    LANES, flush_denormals, restore_float_mode, vadd, vec, vfill, vload, vmax, vmuladd, vstore,
)

import numpy as np

cdef enum:
    WORD = 0  # as in pair_features
    MATCHED = 4
    MAX_CROSSED = 5  # unmatched words of a text
    VECTORS = 32 // LANES

cpdef enum:
    WIDTH = 32
    POOLS = 4  # matched tokens; the unmatched of each text; the product of those two

cpdef enum:  # what the linear learner reports
    TOTAL, MATCHED_SUM, UNMATCHED_SUM, LOWEST, HIGHEST, CROSSED_SUM
    N_PARTS


cdef class Pairs:
    """What pair_features.compare returns, with templates and the mask of a table's rows."""

    cdef const float[:, ::1] features
    cdef const uint16_t[:, ::1] traits
    cdef const int64_t[::1] starts
    cdef const int32_t[:, :, ::1] templates
    cdef uint32_t mask
    cdef int64_t longest

    def __init__(self, features, traits, starts, templates, n_rows, longest):
        self.features, self.traits, self.starts = features, traits, starts
        self.templates, self.mask, self.longest = templates, n_rows - 1, longest

    cdef uint32_t[::1] room(self):
        return np.empty(self.longest * self.templates.shape[0] + MAX_CROSSED**2, np.uint32)

    cdef void list_cues(self, int64_t pair, uint32_t* cues) noexcept nogil:
        """The row of each template, for one token after another."""
        cdef int64_t text, token, other, start, end
        cdef int template, _part
        cdef const int32_t* entry
        cdef uint64_t code
        for text in range(2 * pair, 2 * pair + 2):
            start, end = self.starts[text], self.starts[text + 1]
            for token in range(start, end):
                entry = &self.templates[0, 0, 0]
                for template in range(self.templates.shape[0]):
                    code = template
                    for _part in range(3):
                        other = token + entry[0]
                        code <<= 16
                        if entry[1] >= 0:
                            code |= self.traits[other, entry[1]] if start <= other < end else 0xFFFF
                        entry += 2
                    cues[0] = scramble(code) & self.mask
                    cues += 1

    cdef int list_crosses(self, int64_t pair, uint32_t* cues) noexcept nogil:
        """A row for each unmatched word of one text with each of the other, if they are few."""
        cdef uint64_t words[2][MAX_CROSSED]
        cdef int sizes[2]
        cdef int side, i, j
        cdef int64_t token
        for side in range(2):
            sizes[side] = 0
            for token in range(self.starts[2 * pair + side], self.starts[2 * pair + side + 1]):
                if not self.traits[token, MATCHED]:
                    if sizes[side] == MAX_CROSSED:
                        return 0
                    words[side][sizes[side]] = self.traits[token, WORD]
                    sizes[side] += 1
        for i in range(sizes[0]):
            for j in range(sizes[1]):
                cues[i * sizes[1] + j] = self.mask & scramble(
                    ~(min(words[0][i], words[1][j]) << 16 | max(words[0][i], words[1][j]))
                )
        return sizes[0] * sizes[1]


cdef inline uint32_t scramble(uint64_t code) noexcept nogil:
    code *= 0x9E3779B97F4A7C15ULL
    return ((code ^ code >> 32) * 0x9E3779B97F4A7C15ULL) >> 32


cdef inline float error_of(float logit, float label) noexcept nogil:
    return label - 1 / (1 + expf(min(-logit, <float>30)))


cdef int linear_forward(
    Pairs pairs, int64_t pair, const float* weights, const float* dense, uint32_t* cues, float* out
) noexcept nogil:
    """Returns the number of cues."""
    cdef int64_t token
    cdef int i, n = 0, n_templates = pairs.templates.shape[0], n_dense = pairs.features.shape[1]
    cdef int n_crosses
    cdef float score
    memset(out, 0, N_PARTS * sizeof(float))
    pairs.list_cues(pair, cues)
    for token in range(pairs.starts[2 * pair], pairs.starts[2 * pair + 2]):
        score = 0
        for i in range(n, n + n_templates):
            score += weights[cues[i]]
        n += n_templates
        if pairs.traits[token, MATCHED]:
            out[MATCHED_SUM] += score
        else:
            out[UNMATCHED_SUM] += score
            out[LOWEST], out[HIGHEST] = min(out[LOWEST], score), max(out[HIGHEST], score)
    n_crosses = pairs.list_crosses(pair, cues + n)
    for i in range(n, n + n_crosses):
        out[CROSSED_SUM] += weights[cues[i]]
    score = dense[n_dense]
    for i in range(n_dense):
        score += dense[i] * pairs.features[pair, i]
    out[TOTAL] = score + out[MATCHED_SUM] + out[UNMATCHED_SUM] + out[CROSSED_SUM]
    return n + n_crosses


def linear_scores(Pairs pairs, const int64_t[::1] rows, const float[::1] weights,
                  const float[::1] dense):
    """rows x N_PARTS. The last entry of `dense` is the intercept."""
    result = np.empty((rows.shape[0], N_PARTS), np.float32)
    cdef float[:, ::1] out = result
    cdef uint32_t[::1] cues = pairs.room()
    cdef int64_t i
    with nogil:
        for i in range(rows.shape[0]):
            linear_forward(pairs, rows[i], &weights[0], &dense[0], &cues[0], &out[i, 0])
    return result


def train_linear(
    Pairs pairs, const int64_t[::1] rows, const float[::1] labels, float[::1] weights,
    float[::1] dense, float[::1] squares, float rate, float dense_rate,
):
    """A step of logistic regression for each row: AdaGrad for cues, a plain one for features."""
    cdef uint32_t[::1] cues = pairs.room()
    cdef float out[N_PARTS]
    cdef float error
    cdef int64_t row
    cdef int i, n, n_dense = pairs.features.shape[1]
    with nogil:
        for row in range(rows.shape[0]):
            n = linear_forward(pairs, rows[row], &weights[0], &dense[0], &cues[0], out)
            error = error_of(out[TOTAL], labels[rows[row]])
            for i in range(n):
                squares[cues[i]] += error * error
                weights[cues[i]] += rate * error / sqrtf(squares[cues[i]])
            for i in range(n_dense):
                dense[i] += dense_rate * error * pairs.features[rows[row], i]
            dense[n_dense] += dense_rate * error


cdef inline void add_scaled(float* total, const float* row, float scale) noexcept nogil:
    cdef int v
    for v in range(VECTORS):
        vstore(total, v, vmuladd(vfill(scale), vload(row, v), vload(total, v)))


cdef inline float dot(const float* a, const float* b) noexcept nogil:
    cdef float sums[8]
    cdef int i
    for i in range(8):
        sums[i] = a[i] * b[i] + a[i + 8] * b[i + 8] + a[i + 16] * b[i + 16] + a[i + 24] * b[i + 24]
    return (sums[0] + sums[4] + (sums[1] + sums[5])) + (sums[2] + sums[6] + (sums[3] + sums[7]))


cdef inline int pool_of(Pairs pairs, int64_t pair, int64_t token) noexcept nogil:
    return 0 if pairs.traits[token, MATCHED] else 1 + (token >= pairs.starts[2 * pair + 1])


cdef float network_forward(
    Pairs pairs, int64_t pair, const uint32_t* cues, const float* table, const float* layer,
    float* tokens, float* inputs, float* hidden,
) noexcept nogil:
    """tokens = relu(sum of their cues' rows); hidden = relu(layer @ [pools, features, 1]).

    The last row of `layer` turns `hidden` into a logit.
    """
    cdef int n_templates = pairs.templates.shape[0], n_dense = pairs.features.shape[1]
    cdef int i, v, n_inputs = POOLS * WIDTH + n_dense + 1
    cdef int64_t token
    cdef vec sums[VECTORS]
    memset(inputs, 0, POOLS * WIDTH * sizeof(float))
    for token in range(pairs.starts[2 * pair], pairs.starts[2 * pair + 2]):
        for v in range(VECTORS):
            sums[v] = vfill(0)
        for i in range(n_templates):
            for v in range(VECTORS):
                sums[v] = vadd(sums[v], vload(table + cues[i] * WIDTH, v))
        for v in range(VECTORS):
            vstore(tokens, v, vmax(sums[v], vfill(0)))
        add_scaled(inputs + pool_of(pairs, pair, token) * WIDTH, tokens, 1)
        cues += n_templates
        tokens += WIDTH
    for i in range(3 * WIDTH):  # from 0 to 2, however long the texts
        inputs[i] = 2 * inputs[i] / (2 + inputs[i])
    for i in range(WIDTH):
        inputs[3 * WIDTH + i] = inputs[WIDTH + i] * inputs[2 * WIDTH + i]
    memcpy(inputs + POOLS * WIDTH, &pairs.features[pair, 0], n_dense * sizeof(float))
    inputs[n_inputs - 1] = 1
    for v in range(VECTORS):
        sums[v] = vfill(0)
    for i in range(n_inputs):
        for v in range(VECTORS):
            sums[v] = vmuladd(vfill(inputs[i]), vload(layer + i * WIDTH, v), sums[v])
    for v in range(VECTORS):
        vstore(hidden, v, vmax(sums[v], vfill(0)))
    return dot(hidden, layer + n_inputs * WIDTH)


def network_scores(
    Pairs pairs, const int64_t[::1] rows, const float[:, :, ::1] tables,
    const float[:, :, ::1] layers,
):
    """The mean logit of several networks, for each row."""
    result = np.zeros(rows.shape[0], np.float32)
    cdef float[::1] out = result
    cdef uint32_t[::1] cues = pairs.room()
    cdef float[::1] room = np.empty(layers.shape[1] + (pairs.longest + 1) * WIDTH, np.float32)
    cdef float* hidden = &room[layers.shape[1]]
    cdef int64_t i, k
    with nogil:
        for i in range(rows.shape[0]):
            pairs.list_cues(rows[i], &cues[0])
            for k in range(tables.shape[0]):
                out[i] += network_forward(
                    pairs, rows[i], &cues[0], &tables[k, 0, 0], &layers[k, 0, 0], hidden + WIDTH,
                    &room[0], hidden,
                ) / tables.shape[0]
    return result


def train_network(
    Pairs pairs, const int64_t[::1] rows, const float[::1] labels, float[:, ::1] table,
    float[:, ::1] layer, float table_rate, float layer_rate, float dropout, uint64_t seed,
):
    """A step of gradient descent for each row. A dropped cue reads row 0, which stays zero."""
    cdef int n_inputs = layer.shape[0] - 1, n_templates = pairs.templates.shape[0], i, d
    cdef uint32_t[::1] cues = pairs.room()
    cdef float[::1] inputs = np.empty(n_inputs, np.float32)
    cdef float[:, ::1] tokens = np.empty((pairs.longest + 1, WIDTH), np.float32)
    cdef float hidden[WIDTH]
    cdef float step[WIDTH]
    cdef float back[POOLS * WIDTH]
    cdef float error
    cdef const float* pool
    cdef int64_t row, pair, token, first, n_tokens
    cdef uint32_t dropped = <uint32_t>(dropout * 4294967295.0)
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for row in range(rows.shape[0]):
            pair = rows[row]
            first = pairs.starts[2 * pair]
            n_tokens = pairs.starts[2 * pair + 2] - first
            pairs.list_cues(pair, &cues[0])
            for i in range(n_tokens * n_templates):
                cues[i] *= scramble(seed + (row << 20) + i) >= dropped
            error = error_of(network_forward(
                pairs, pair, &cues[0], &table[0, 0], &layer[0, 0], &tokens[0, 0], &inputs[0], hidden
            ), labels[pair])
            for d in range(WIDTH):
                step[d] = error * layer[n_inputs, d] * (hidden[d] > 0)
            add_scaled(&layer[n_inputs, 0], hidden, layer_rate * error)
            for i in range(POOLS * WIDTH):
                back[i] = dot(&layer[i, 0], step)
            for i in range(n_inputs):
                add_scaled(&layer[i, 0], step, layer_rate * inputs[i])
            for d in range(WIDTH):
                back[WIDTH + d] += back[3 * WIDTH + d] * inputs[2 * WIDTH + d]
                back[2 * WIDTH + d] += back[3 * WIDTH + d] * inputs[WIDTH + d]
            for i in range(3 * WIDTH):
                back[i] *= (1 - inputs[i] / 2) * (1 - inputs[i] / 2)
            for token in range(n_tokens):
                pool = back + pool_of(pairs, pair, first + token) * WIDTH
                for d in range(WIDTH):
                    step[d] = pool[d] * (tokens[token, d] > 0)
                for i in range(token * n_templates, (token + 1) * n_templates):
                    add_scaled(&table[cues[i], 0], step, table_rate)
            memset(&table[0, 0], 0, WIDTH * sizeof(float))
        restore_float_mode(mode)
