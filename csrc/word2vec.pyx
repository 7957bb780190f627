"""Skip-gram, CBOW and fastText, with negative sampling or hierarchical softmax.

Four neighbouring positions make a block, with one hidden vector h each: the word's input row, or
for CBOW the mean of its context's. The block meets a list of output rows v. Each pair has a
weight (how many of word2vec's predictions it stands for) and each v a label, and

    g = rate weight (label - sigmoid(h . v));   h's error += g v;   v += g h

so all the work is done in 4 x 4 tiles. A block's positions share their noise words, most of which
stay, cached, for the next block. Skip-gram weights a neighbour by the chance that word2vec's
random radius would reach it.

Threads update the tables without locks, so only a single thread repeats exactly.
"""

from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport abs

from embedding cimport (
    Text, Tree, add_scaled, clear, draw_noise, prefetch_row, random_below, read_piece, tile_add,
    tile_dots, vsigmoid,
)
from simd cimport LANES, flush_denormals, restore_float_mode, vec, vload, vmul, vstore, vsub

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
    const float* other_loads
    float* inputs
    float* outputs
    Py_ssize_t stride
    Py_ssize_t n_vectors
    uint32_t n_words
    bint is_cbow
    int window
    float noise_weight
    int n_noise
    int n_fresh
    int span  # or 0, without parts


cdef struct Worker:  # one thread's state
    const Job* job
    uint64_t random
    float rate
    Py_ssize_t size  # of the piece, after subsampling
    int32_t* words
    int32_t* documents
    int32_t* noise  # the block's noise words, and then those to come
    float* spare  # zeros, to fill up a tile
    float* hidden[BLOCK]
    float* errors[BLOCK]
    Py_ssize_t n_targets
    float* targets[BATCH]
    float weights[BATCH * BLOCK]
    float labels[BATCH * BLOCK]
    float* reach  # CBOW: for each position around the block, whose context it is in
    # With parts, each distinct word of a span has a slot.
    int32_t* slot_of
    int32_t* slot_words
    int32_t* slot_counts
    float* slot_rows  # two a slot: the word's vector as it is now, and as it was
    float* loads  # by input row


cdef class Trainer:
    """Updates `inputs` and `outputs`, whose rows are padded to 16 floats, in place.

    `noise` is an alias table, or None if `tree` is given. A block has `n_noise` noise words, of
    which `n_fresh` are new. With `parts`, a word's input is a weighted sum of rows, worked out
    once in `span` positions; `train_span` explains `other_loads`.
    """

    cdef Job job
    cdef list arrays  # that `job` and `workers` point into
    cdef Worker* workers
    cdef int n_threads

    def __init__(
        self, const int32_t[::1] tokens, const int64_t[::1] offsets, const int32_t[::1] word_of,
        const uint32_t[::1] keep, float[:, ::1] inputs, float[:, ::1] outputs, *,
        const uint32_t[:, ::1] noise, tree, parts, const float[::1] other_loads, bint is_cbow,
        int window, int negative, int n_noise, int n_fresh, int span, Py_ssize_t longest_piece,
        int n_threads,
    ):
        cdef Job* job = &self.job
        cdef const int64_t[::1] indptr
        cdef const int32_t[::1] rows
        cdef const uint8_t[::1] labels
        cdef const float[::1] weights
        self.arrays = [tokens, offsets, word_of, keep, inputs, outputs, noise, tree, parts]
        job.text = Text(&tokens[0], &offsets[0], offsets.shape[0] - 1, &word_of[0], &keep[0])
        job.inputs, job.outputs, job.n_words = &inputs[0, 0], &outputs[0, 0], outputs.shape[0]
        job.stride, job.n_vectors = inputs.shape[1], inputs.shape[1] // LANES
        job.is_cbow, job.window = is_cbow, window
        if noise is not None:
            job.noise, job.n_noise, job.n_fresh = &noise[0, 0], n_noise, n_fresh
            job.noise_weight = <float>negative / n_noise
        else:
            indptr, rows, labels = tree
            job.tree = Tree(&indptr[0], &rows[0], &labels[0])
        if parts is not None:
            indptr, rows, weights = parts
            job.parts, job.span = Parts(&indptr[0], &rows[0], &weights[0]), span
            job.other_loads = &other_loads[0]
            self.arrays.append(other_loads)
        self.workers, self.n_threads = <Worker*>self.zeros(n_threads * sizeof(Worker)), n_threads
        for thread in range(n_threads):
            self.equip(&self.workers[thread], longest_piece, inputs.shape[0])

    cdef void* zeros(self, Py_ssize_t n_items) except NULL:
        """Room for `n_items` of 4 bytes, aligned to a cache line."""
        cdef int32_t[::1] room = np.zeros(n_items + GAP, np.int32)
        self.arrays.append(room)
        return <char*>&room[0] + (-<size_t>&room[0]) % 64

    cdef equip(self, Worker* w, Py_ssize_t longest_piece, Py_ssize_t n_inputs):
        cdef const Job* job = &self.job
        cdef Py_ssize_t i
        w.job = job
        w.words = <int32_t*>self.zeros(longest_piece)
        w.documents = <int32_t*>self.zeros(longest_piece)
        w.noise = <int32_t*>self.zeros(count_draws(job, longest_piece))
        w.spare = <float*>self.zeros((1 + 2 * BLOCK) * job.stride)
        for i in range(BLOCK):
            w.errors[i] = w.spare + (1 + i) * job.stride
            w.hidden[i] = w.spare + (1 + BLOCK + i) * job.stride
        w.reach = <float*>self.zeros(2 * BLOCK * (job.window + BLOCK))
        if job.span:
            w.slot_of, w.loads = <int32_t*>self.zeros(job.n_words), <float*>self.zeros(n_inputs)
            w.slot_words = <int32_t*>self.zeros(job.span)
            w.slot_counts = <int32_t*>self.zeros(job.span)
            w.slot_rows = <float*>self.zeros(2 * job.span * job.stride)

    def train(
        self, const int64_t[::1] starts, const int64_t[::1] ends, const float[::1] rates,
        const uint64_t[::1] seeds,
    ):
        cdef Py_ssize_t i, n_pieces = starts.shape[0]
        for i in prange(n_pieces, nogil=True, num_threads=self.n_threads, schedule="dynamic"):
            train_piece(self.workers[threadid()], starts[i], ends[i], rates[i], seeds[i])


def compose_all(
    const int64_t[::1] indptr, const int32_t[::1] rows, const float[::1] weights,
    const float[:, ::1] table, float[:, ::1] out,
):
    """Each word's weighted sum of its rows of `table`."""
    cdef Parts parts = Parts(&indptr[0], &rows[0], &weights[0])
    cdef int32_t word
    with nogil:
        for word in range(out.shape[0]):
            compose(&parts, word, &table[0, 0], table.shape[1], &out[word, 0], &out[word, 0])


cdef inline Py_ssize_t count_draws(const Job* job, Py_ssize_t size) noexcept nogil:
    return job.n_noise + (size // BLOCK + 1) * job.n_fresh


cdef void train_piece(
    Worker w, int64_t start, int64_t end, float rate, uint64_t seed
) noexcept nogil:
    """`w` is a copy, so each piece starts from the same state."""
    cdef const Job* job = w.job
    cdef unsigned float_mode = flush_denormals()
    cdef Py_ssize_t i, first = 0
    w.rate, w.random = rate, seed
    w.size = read_piece(&job.text, start, end, &w.random, w.words, w.documents)
    for i in range(count_draws(job, w.size)):
        w.noise[i] = draw_noise(&w.random, job.noise, job.n_words)
    while first < w.size:
        if job.span:
            train_span(&w, first, min(first + job.span, w.size))
        elif job.is_cbow:
            cbow_block(&w, first)
        else:
            for i in range(BLOCK):
                w.hidden[i] = input_row(&w, first + i)
            skipgram_block(&w, first)
        first += job.span or BLOCK
    restore_float_mode(float_mode)


cdef inline float* input_row(const Worker* w, Py_ssize_t position) noexcept nogil:
    return w.job.inputs + w.words[position] * w.job.stride if position < w.size else w.spare


cdef inline void look_ahead(const Worker* w, Py_ssize_t first) noexcept nogil:
    """Prefetch the rows that the next block has and this one has not."""
    cdef const Job* job = w.job
    cdef Py_ssize_t i, near = first + BLOCK, far = near + job.window
    cdef Py_ssize_t inputs = far if job.is_cbow else near, outputs = near if job.is_cbow else far
    for i in range(BLOCK):
        if not job.span:
            prefetch_row(input_row(w, inputs + i), job.n_vectors)
        if job.noise != NULL and outputs + i < w.size:
            prefetch_row(job.outputs + w.words[outputs + i] * job.stride, job.n_vectors)
    for i in range(job.n_fresh):
        prefetch_row(job.outputs + w.noise[job.n_noise + i] * job.stride, job.n_vectors)


cdef void skipgram_block(Worker* w, Py_ssize_t first) noexcept nogil:
    cdef int i, offset, distance, closeness, window = w.job.window
    cdef float[BLOCK] weights, totals
    cdef int32_t[BLOCK] documents
    cdef float step = w.rate / window
    look_ahead(w, first)
    for i in range(BLOCK):
        totals[i] = 0
        documents[i] = w.documents[first + i] if first + i < w.size else -1
    cdef int32_t document, last = w.documents[min(first + BLOCK, w.size) - 1]
    for offset in range(-min(first, window), min(w.size - first, BLOCK + window)):
        document = w.documents[first + offset]
        if documents[0] <= document <= last:
            for i in range(BLOCK):
                distance = abs(offset - i)
                closeness = max(window + 1 - distance, 0)
                weights[i] = step * (closeness * ((distance != 0) & (documents[i] == document)))
                totals[i] += weights[i]
            add_word(w, w.words[first + offset], weights)
    add_noise(w, totals)
    learn(w)


cdef void cbow_block(Worker* w, Py_ssize_t first) noexcept nogil:
    cdef const Job* job = w.job
    cdef int i, j, tile, low = 0, high = 0  # positions are counted from `first`
    cdef int[BLOCK] lows, highs
    cdef float[BLOCK] weights, totals, shares
    cdef float[BLOCK * BLOCK] means
    cdef float* rows[BLOCK]
    look_ahead(w, first)
    for i in range(BLOCK):
        lows[i], highs[i] = draw_context(w, first, i)
        low, high = min(low, lows[i]), max(high, highs[i])
        shares[i] = <float>1 / max(highs[i] - lows[i], 1)
        totals[i] = w.rate if highs[i] > lows[i] else 0
    cdef int n_tiles = (high - low) // BLOCK + 1
    for j in range(low, low + n_tiles * BLOCK):
        for i in range(BLOCK):
            w.reach[BLOCK * (j - low) + i] = (lows[i] <= j) & (j <= highs[i]) & (j != i)
    clear(w.errors[0], 2 * BLOCK * job.n_vectors)  # and the hidden rows, which follow
    for tile in range(n_tiles):
        for j in range(BLOCK):
            rows[j] = input_row(w, first + low + BLOCK * tile + j)
            for i in range(BLOCK):
                means[BLOCK * j + i] = w.reach[BLOCK * (BLOCK * tile + j) + i] * shares[i]
        tile_add(w.hidden, rows, means, 1, BLOCK, job.n_vectors)
    for j in range(min(<Py_ssize_t>BLOCK, w.size - first)):
        for i in range(BLOCK):
            weights[i] = totals[i] if i == j else 0
        add_word(w, w.words[first + j], weights)
    add_noise(w, totals)
    learn(w)
    for tile in range(n_tiles):
        for j in range(BLOCK):
            rows[j] = input_row(w, first + low + BLOCK * tile + j)
        tile_add(rows, w.errors, w.reach + BLOCK * BLOCK * tile, BLOCK, 1, job.n_vectors)


cdef inline (int, int) draw_context(Worker* w, Py_ssize_t first, int centre) noexcept nogil:
    """The first and last positions within a random radius, and in the centre's document."""
    if first + centre >= w.size:
        return centre, centre
    cdef const int32_t* documents = w.documents + first
    cdef Py_ssize_t radius = 1 + random_below(&w.random, w.job.window)
    cdef int low = max(centre - radius, -first), high = min(centre + radius, w.size - first - 1)
    while documents[low] != documents[centre]:
        low += 1
    while documents[high] != documents[centre]:
        high -= 1
    return low, high


cdef void train_span(Worker* w, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    """Sum each distinct word's parts, train the sums, and pass their changes on to the parts.

    Words that share a row do not see each other's changes meanwhile, so together they could
    overshoot. A row's load is its weight summed over the span's positions, plus what the other
    threads' spans are expected to add. Over the limit, its changes are scaled down to match.
    """
    cdef const Job* job = w.job
    cdef const Parts* parts = &job.parts
    cdef Py_ssize_t i, slot, block, stride = job.stride, n_slots = fill_slots(w, first, end)
    cdef float load, limit = 1 / (w.rate * (job.window + 1))
    cdef int64_t cell
    cdef int32_t word, row
    cdef float* now
    for slot in range(n_slots):
        now, word = w.slot_rows + 2 * slot * stride, w.slot_words[slot]
        if slot + 1 < n_slots:
            prefetch_parts(job, w.slot_words[slot + 1])
        compose(parts, word, job.inputs, stride, now, now + stride)
        load = min(<float>w.slot_counts[slot], limit)  # a word does see its own changes
        for cell in range(parts.indptr[word], parts.indptr[word + 1]):
            w.loads[parts.rows[cell]] += load * parts.weights[cell]
    for block in range((end - first + BLOCK - 1) // BLOCK):
        for i in range(BLOCK):
            w.hidden[i] = w.spare
            if first + BLOCK * block + i < end:
                word = w.words[first + BLOCK * block + i]
                w.hidden[i] = w.slot_rows + 2 * w.slot_of[word] * stride
        skipgram_block(w, first + BLOCK * block)
    for slot in range(n_slots - 1, -1, -1):  # the last are the likeliest to be cached
        now, word = w.slot_rows + 2 * slot * stride, w.slot_words[slot]
        if slot:
            prefetch_parts(job, w.slot_words[slot - 1])
        add_scaled(now, -1, now + stride, job.n_vectors)
        for cell in range(parts.indptr[word], parts.indptr[word + 1]):
            row = parts.rows[cell]
            load = max(w.loads[row] + job.other_loads[row], limit)
            add_scaled(job.inputs + row * stride, limit / load, now, job.n_vectors)
    for slot in range(n_slots):
        word = w.slot_words[slot]
        for cell in range(parts.indptr[word], parts.indptr[word + 1]):
            w.loads[parts.rows[cell]] = 0


cdef inline Py_ssize_t fill_slots(Worker* w, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t i, n_slots = 0
    cdef int32_t word
    for i in range(first, end):
        word = w.words[i]
        if w.slot_of[word] >= n_slots or w.slot_words[w.slot_of[word]] != word:
            w.slot_of[word], w.slot_words[n_slots], w.slot_counts[n_slots] = n_slots, word, 0
            n_slots += 1
        w.slot_counts[w.slot_of[word]] += 1
    return n_slots


cdef inline void prefetch_parts(const Job* job, int32_t word) noexcept nogil:
    cdef int64_t cell
    for cell in range(job.parts.indptr[word], job.parts.indptr[word + 1]):
        prefetch_row(job.inputs + job.parts.rows[cell] * job.stride, job.n_vectors)


cdef inline void compose(
    const Parts* parts, int32_t word, const float* table, Py_ssize_t stride, float* out, float* copy
) noexcept nogil:
    cdef int64_t cell
    cdef Py_ssize_t t
    clear(out, stride // LANES)
    for cell in range(parts.indptr[word], parts.indptr[word + 1]):
        add_scaled(out, parts.weights[cell], table + parts.rows[cell] * stride, stride // LANES)
    for t in range(stride // LANES):
        vstore(copy, t, vload(out, t))


cdef inline void add_word(Worker* w, int32_t word, const float* weights) noexcept nogil:
    cdef const Tree* tree = &w.job.tree
    cdef int64_t step
    if w.job.noise != NULL:
        add_target(w, word, weights, 1)
    else:
        for step in range(tree.indptr[word], tree.indptr[word + 1]):
            add_target(w, tree.nodes[step], weights, tree.labels[step])


cdef inline void add_noise(Worker* w, const float* totals) noexcept nogil:
    """Each position's noise words together weigh `negative` times as much as its true words."""
    cdef Py_ssize_t i
    cdef float[BLOCK] weights
    for i in range(BLOCK):
        weights[i] = totals[i] * w.job.noise_weight
    for i in range(w.job.n_noise):
        add_target(w, w.noise[i], weights, 0)
    w.noise += w.job.n_fresh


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
