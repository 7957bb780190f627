"""Skip-gram, CBOW and fastText, with negative sampling or hierarchical softmax.

Four neighbouring positions make a block, with one hidden vector h each: the word's input row, or
for CBOW the mean of its context's. The block meets a list of output rows v. Each pair has a
weight (how many of word2vec's predictions it stands for) and each v a label, and

    g = rate weight (label - sigmoid(h . v));   h's error += g v;   v += g h

so all the work is done in 4 x 4 tiles. The four positions share their noise words. Skip-gram
weights a neighbour by the chance that word2vec's random radius would reach it.

Threads update the tables without locks, so only a single thread repeats exactly.
"""

from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy

from embedding cimport (
    Text, Tree, add_scaled, clear, draw_noise, prefetch_row, random_below, read_piece, tile_add,
    tile_dots, vsigmoid,
)
from simd cimport (
    LANES, flush_denormals, restore_float_mode, vec, vfill, vload, vmul, vmuladd, vstore, vsub,
)

import numpy as np

cdef enum:
    BLOCK = 4
    BATCH = 24  # output rows that go through each stage together, which hides the stages' latency
    GAP = 2048  # entries between two threads' scratch, against the CPU's prefetcher


cdef struct Parts:
    const int64_t* indptr
    const int32_t* rows
    const float* weights


cdef struct Job:
    Text text
    Tree tree
    Parts parts
    const uint32_t* noise  # or NULL, for the tree
    float* inputs
    float* outputs
    Py_ssize_t stride
    Py_ssize_t n_vectors
    uint32_t n_words
    bint is_cbow
    int window
    int negative
    int n_noise
    int span
    Py_ssize_t longest_piece


cdef struct Worker:
    const Job* job
    uint64_t random
    float rate
    Py_ssize_t n_words
    int32_t* words
    int32_t* documents
    int32_t* noise  # drawn one block early, so that their rows can be prefetched
    int32_t* slots  # subwords: each position's row in `composed`
    int32_t* slot_words
    float* composed  # subwords: two rows a word, its vector as it is now and as it was
    float* reach  # CBOW: BLOCK weights for each position around the block
    float* spare  # zeros, to fill up a tile
    float* hidden[BLOCK]
    float* errors[BLOCK]
    Py_ssize_t n_targets
    float* targets[BATCH]
    float weights[BATCH * BLOCK]
    float labels[BATCH * BLOCK]


cdef class Trainer:
    """Updates `inputs` and `outputs`, whose rows are padded to 16 floats, in place.

    `noise` is an alias table, or None if `tree` is given. With `parts`, a word's input is a
    weighted sum of rows, which is worked out once in every `span` positions.
    """

    cdef Job job
    cdef object arrays
    cdef int32_t[:, ::1] integers
    cdef float[:, ::1] floats

    def __init__(
        self, const int32_t[::1] tokens, const int64_t[::1] offsets, const int32_t[::1] word_of,
        const uint32_t[::1] keep, float[:, ::1] inputs, float[:, ::1] outputs, *,
        const uint32_t[:, ::1] noise, tree, parts, bint is_cbow, int window, int negative,
        int n_noise, int span, Py_ssize_t longest_piece, int n_threads,
    ):
        cdef Job* job = &self.job
        cdef const int64_t[::1] indptr
        cdef const int32_t[::1] rows
        cdef const uint8_t[::1] labels
        cdef const float[::1] weights
        self.arrays = tokens, offsets, word_of, keep, inputs, outputs, noise, tree, parts
        job.text = Text(&tokens[0], &offsets[0], offsets.shape[0] - 1, &word_of[0], &keep[0])
        if noise is not None:
            job.noise, job.n_noise = &noise[0, 0], n_noise
        else:
            indptr, rows, labels = tree
            job.tree = Tree(&indptr[0], &rows[0], &labels[0])
        if parts is not None:
            indptr, rows, weights = parts
            job.parts, job.span = Parts(&indptr[0], &rows[0], &weights[0]), span
        job.inputs, job.outputs, job.n_words = &inputs[0, 0], &outputs[0, 0], outputs.shape[0]
        job.stride, job.n_vectors = inputs.shape[1], inputs.shape[1] // LANES
        job.is_cbow, job.window, job.negative = is_cbow, window, negative
        job.longest_piece = longest_piece
        n_integers = 2 * longest_piece + job.n_noise + 2 * job.span + (job.span > 0) * job.n_words
        n_floats = (1 + 2 * BLOCK + 2 * job.span) * job.stride + BLOCK * (2 * window + 2 * BLOCK)
        self.integers = np.zeros((n_threads, n_integers + GAP), np.int32)
        self.floats = np.zeros((n_threads, n_floats + GAP), np.float32)

    def train(
        self, const int64_t[::1] starts, const int64_t[::1] ends, const float[::1] rates,
        const uint64_t[::1] seeds,
    ):
        cdef Py_ssize_t i
        cdef int n_threads = self.floats.shape[0]
        for i in prange(starts.shape[0], nogil=True, num_threads=n_threads, schedule="dynamic"):
            train_piece(
                &self.job, starts[i], ends[i], rates[i], seeds[i],
                &self.integers[threadid(), 0], &self.floats[threadid(), 0],
            )


def compose_all(
    const int64_t[::1] indptr, const int32_t[::1] rows, const float[::1] weights,
    const float[:, ::1] table, float[:, ::1] out,
):
    cdef Parts parts = Parts(&indptr[0], &rows[0], &weights[0])
    cdef int32_t word
    with nogil:
        for word in range(out.shape[0]):
            compose(&parts, word, &table[0, 0], table.shape[1], &out[word, 0])


cdef void train_piece(
    const Job* job, int64_t start, int64_t end, float rate, uint64_t seed,
    int32_t* integers, float* floats,
) noexcept nogil:
    cdef unsigned float_mode = flush_denormals()
    cdef Py_ssize_t i, first
    cdef Worker w
    w.job, w.rate, w.random, w.n_targets = job, rate, seed, 0
    w.words = integers
    w.documents = w.words + job.longest_piece
    w.noise = w.documents + job.longest_piece
    w.slot_words = w.noise + job.n_noise
    w.slots = w.slot_words + job.span
    w.spare = floats + (-<size_t>floats) % 64 // sizeof(float)
    for i in range(BLOCK):
        w.errors[i] = w.spare + (1 + i) * job.stride
        w.hidden[i] = w.spare + (1 + BLOCK + i) * job.stride
    w.composed = w.spare + (1 + 2 * BLOCK) * job.stride
    w.reach = w.composed + 2 * job.span * job.stride
    w.n_words = read_piece(&job.text, start, end, &w.random, w.words, w.documents)
    for i in range(job.n_noise):
        w.noise[i] = draw_noise(&w.random, job.noise, job.n_words)
    first = 0
    while first < w.n_words:
        if job.span:
            train_span(&w, first, min(first + job.span, w.n_words))
            first += job.span
            continue
        look_ahead(&w, first)
        if job.is_cbow:
            cbow_block(&w, first)
        else:
            for i in range(BLOCK):
                w.hidden[i] = input_row(&w, first + i)
            skipgram_block(&w, first)
        first += BLOCK
    restore_float_mode(float_mode)


cdef inline float* input_row(const Worker* w, Py_ssize_t position) noexcept nogil:
    return w.job.inputs + w.words[position] * w.job.stride if position < w.n_words else w.spare


cdef inline void look_ahead(const Worker* w, Py_ssize_t first) noexcept nogil:
    cdef const Job* job = w.job
    cdef Py_ssize_t i, ahead = first + BLOCK + job.window
    for i in range(ahead, min(ahead + BLOCK, w.n_words)):
        if not job.span:
            prefetch_row(input_row(w, i), job.n_vectors)
        if job.noise != NULL:
            prefetch_row(job.outputs + w.words[i] * job.stride, job.n_vectors)


cdef inline void skipgram_block(Worker* w, Py_ssize_t first) noexcept nogil:
    cdef Py_ssize_t i, position, distance, window = w.job.window
    cdef float[BLOCK] weights, totals
    cdef int32_t[BLOCK] documents
    cdef float step = w.rate / window
    for i in range(BLOCK):
        totals[i] = 0
        documents[i] = w.documents[first + i] if first + i < w.n_words else -1
    for position in range(max(first - window, 0), min(first + BLOCK + window, w.n_words)):
        if documents[0] <= w.documents[position]:
            for i in range(BLOCK):
                distance = abs(<int>(position - first - i))
                weights[i] = step * <int>(
                    (window + 1 - distance)
                    * ((distance != 0) & (distance <= window) & (documents[i] == w.documents[position]))
                )
                totals[i] += weights[i]
            add_word(w, w.words[position], weights)
    add_noise(w, totals)
    learn(w)


cdef inline void cbow_block(Worker* w, Py_ssize_t first) noexcept nogil:
    cdef const Job* job = w.job
    cdef Py_ssize_t i, j, radius, centre, tile, low = first, high = first
    cdef Py_ssize_t[BLOCK] lows, highs
    cdef float[BLOCK] weights, totals, shares
    cdef float[BLOCK * BLOCK] means
    cdef float* rows[BLOCK]
    for i in range(BLOCK):
        centre = lows[i] = highs[i] = first + i
        if centre < w.n_words:
            radius = 1 + random_below(&w.random, job.window)
            lows[i], highs[i] = max(centre - radius, 0), min(centre + radius, w.n_words - 1)
            while w.documents[lows[i]] != w.documents[centre]:
                lows[i] += 1
            while w.documents[highs[i]] != w.documents[centre]:
                highs[i] -= 1
            low, high = min(low, lows[i]), max(high, highs[i])
        shares[i] = <float>1 / max(highs[i] - lows[i], 1)
        totals[i] = w.rate if highs[i] > lows[i] else 0
        clear(w.hidden[i], job.n_vectors)
    cdef Py_ssize_t n_tiles = (high - low) // BLOCK + 1
    for j in range(n_tiles * BLOCK):
        for i in range(BLOCK):
            w.reach[BLOCK * j + i] = (lows[i] <= low + j) & (low + j <= highs[i]) & (low + j != first + i)
    for tile in range(n_tiles):
        for j in range(BLOCK):
            rows[j] = input_row(w, low + BLOCK * tile + j)
            for i in range(BLOCK):
                means[BLOCK * j + i] = w.reach[BLOCK * (BLOCK * tile + j) + i] * shares[i]
        tile_add(w.hidden, rows, means, 1, BLOCK, job.n_vectors)
    for j in range(min(<Py_ssize_t>BLOCK, w.n_words - first)):
        for i in range(BLOCK):
            weights[i] = totals[i] if i == j else 0
        add_word(w, w.words[first + j], weights)
    add_noise(w, totals)
    learn(w)
    for tile in range(n_tiles):
        for j in range(BLOCK):
            rows[j] = input_row(w, low + BLOCK * tile + j)
        tile_add(rows, w.errors, w.reach + BLOCK * BLOCK * tile, BLOCK, 1, job.n_vectors)
    clear(w.errors[0], BLOCK * job.n_vectors)


cdef void train_span(Worker* w, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    """Sum each distinct word's parts, train the sums, and pass their changes on to the parts."""
    cdef const Job* job = w.job
    cdef Py_ssize_t i, t, slot, block, n_slots = 0, stride = job.stride
    cdef int64_t cell
    cdef int32_t word
    cdef float* row
    for i in range(first, end):
        word = w.words[i]
        slot = w.slots[word]
        if slot >= n_slots or w.slot_words[slot] != word:
            w.slots[word], w.slot_words[n_slots] = n_slots, word
            n_slots += 1
    for slot in range(n_slots):
        row = w.composed + 2 * slot * stride
        compose(&job.parts, w.slot_words[slot], job.inputs, stride, row)
        memcpy(row + stride, row, stride * sizeof(float))
    for block from first <= block < end by BLOCK:
        look_ahead(w, block)
        for i in range(BLOCK):
            w.hidden[i] = w.spare
            if block + i < end:
                w.hidden[i] = w.composed + 2 * w.slots[w.words[block + i]] * stride
        skipgram_block(w, block)
    for slot in range(n_slots):
        row, word = w.composed + 2 * slot * stride, w.slot_words[slot]
        add_scaled(row, -1, row + stride, job.n_vectors)
        for cell in range(job.parts.indptr[word], job.parts.indptr[word + 1]):
            add_scaled(job.inputs + job.parts.rows[cell] * stride, 1, row, job.n_vectors)


cdef inline void compose(
    const Parts* parts, int32_t word, const float* table, Py_ssize_t stride, float* out
) noexcept nogil:
    cdef int64_t cell
    clear(out, stride // LANES)
    for cell in range(parts.indptr[word], parts.indptr[word + 1]):
        add_scaled(out, parts.weights[cell], table + parts.rows[cell] * stride, stride // LANES)


cdef inline void add_word(Worker* w, int32_t word, const float* weights) noexcept nogil:
    cdef const Tree* tree = &w.job.tree
    cdef int64_t step
    if w.job.noise != NULL:
        add_target(w, word, weights, 1)
    else:
        for step in range(tree.indptr[word], tree.indptr[word + 1]):
            add_target(w, tree.nodes[step], weights, tree.labels[step])


cdef inline void add_noise(Worker* w, const float* totals) noexcept nogil:
    """Each position's noise words weigh `negative` times as much as its true words."""
    cdef const Job* job = w.job
    cdef Py_ssize_t i
    cdef float[BLOCK] weights
    for i in range(BLOCK):
        weights[i] = totals[i] * job.negative / max(job.n_noise, 1)
    for i in range(job.n_noise):
        add_target(w, w.noise[i], weights, 0)
        w.noise[i] = draw_noise(&w.random, job.noise, job.n_words)
        prefetch_row(job.outputs + w.noise[i] * job.stride, job.n_vectors)


cdef inline void add_target(
    Worker* w, int32_t row, const float* weights, float label
) noexcept nogil:
    cdef Py_ssize_t i
    if w.n_targets == BATCH:
        learn(w)
    w.targets[w.n_targets] = w.job.outputs + row * w.job.stride
    for i in range(BLOCK):
        w.weights[BLOCK * w.n_targets + i] = weights[i]
        w.labels[BLOCK * w.n_targets + i] = label
    w.n_targets += 1


cdef void learn(Worker* w) noexcept nogil:
    """Train on the waiting targets. Skip-gram's errors go straight to its hidden vectors."""
    cdef Py_ssize_t i, k, n_vectors = w.job.n_vectors, n_tiles = (w.n_targets + 3) // 4
    cdef float[BATCH * BLOCK] steps
    cdef vec misses
    for k in range(w.n_targets, 4 * n_tiles):
        w.targets[k] = w.spare
        for i in range(BLOCK):
            w.weights[BLOCK * k + i] = w.labels[BLOCK * k + i] = 0
    for k in range(n_tiles):
        tile_dots(w.hidden, w.targets + 4 * k, n_vectors, steps + 16 * k)
    for k in range(n_tiles * 16 // LANES):
        misses = vsub(vload(w.labels, k), vsigmoid(vload(steps, k)))
        vstore(steps, k, vmul(vload(w.weights, k), misses))
    for k in range(n_tiles):
        tile_add(w.errors, w.targets + 4 * k, steps + 16 * k, 1, BLOCK, n_vectors)
        tile_add(w.targets + 4 * k, w.hidden, steps + 16 * k, BLOCK, 1, n_vectors)
    if not w.job.is_cbow:
        for i in range(BLOCK):
            add_scaled(w.hidden[i], 1, w.errors[i], n_vectors)
        clear(w.errors[0], BLOCK * n_vectors)
    w.n_targets = 0
