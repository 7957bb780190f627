"""Skip-gram, CBOW and fastText, with negative sampling or hierarchical softmax.

Four neighbouring positions make a block, with one hidden vector h each: the word's input row, or
for CBOW the mean of its context's. The block meets a list of output rows v. Each pair has a
weight (how many of word2vec's predictions it stands for) and each v a label, and

    g = rate weight (label - sigmoid(h . v));   h's error += g v;   v += g h

so all the work is done in 4 x 4 tiles. A block's positions share their noise words, most of which
stay, cached, for the next block. Skip-gram weights a neighbour by the chance that word2vec's
random radius would reach it.

Threads update the tables without locks, so only a single thread repeats exactly. The first rows of
a table are hot: cores would spend their time taking them from each other, so each thread works on
copies of them for the length of a piece.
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
    LANES, flush_denormals, prefetch, restore_float_mode, vec, vfill, vload, vmul, vmuladd, vstore,
    vsub, vsum4,
)

import numpy as np

cdef enum:
    BLOCK = 4
    BATCH = 24  # output rows that go through each stage together, which hides the stages' latency
    GROUP = 4  # rows that meet a single row at once
    PATH = 16  # nodes of a path that go through each stage together
    AHEAD = 4  # rows, to the one that is prefetched
    GAP = 2048  # entries between two threads' scratch, against the CPU's prefetcher


cdef struct Parts:
    const int64_t* indptr
    const int32_t* rows
    const float* weights


cdef struct Share:  # what a piece has for one input row
    float load
    int32_t link  # to the last slot that has the row, or 0


cdef struct Link:
    int32_t slot
    int32_t earlier


cdef struct Table:  # as one thread sees it
    float* shared
    float* own  # the hot rows as this thread has made them, and then as they were
    const float* gains  # by hot row: roughly, the share of its way that a piece at rate 1 takes it
    Py_ssize_t n_hot
    Py_ssize_t stride


cdef struct Job:
    Text text
    Tree tree
    Parts parts  # or NULLs
    const uint32_t* noise  # or NULL, for the tree
    const float* other_loads
    Py_ssize_t stride
    Py_ssize_t n_vectors
    uint32_t n_words
    bint is_cbow
    int window
    float noise_weight
    int n_noise
    int n_fresh
    int n_threads


cdef struct Worker:  # one thread's state
    const Job* job
    Table inputs
    Table outputs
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
    Py_ssize_t n_upcoming
    const float* upcoming[3 * BLOCK]
    float* reach  # CBOW: for each position around the block, whose context it is in
    # With parts, each distinct word of the piece has a slot.
    Py_ssize_t n_slots
    int32_t* slot_of
    int32_t* slot_words
    int32_t* slot_counts
    float* slot_rows  # two a slot: the word's vector as it is now, and as it was
    Share* shares
    Link* links
    int32_t* touched


cdef class Trainer:
    """Updates `inputs` and `outputs`, whose rows are padded to 16 floats, in place.

    `noise` is an alias table, or None if `tree` is given. A block has `n_noise` noise words, of
    which `n_fresh` are new. With `parts`, a word's input is a weighted sum of rows, worked out
    once in each piece; `update_parts` explains `other_loads`. The rows with gains are hot.
    """

    cdef Job job
    cdef list arrays  # that `job` and `workers` point into
    cdef Worker* workers

    def __init__(
        self, const int32_t[::1] tokens, const int64_t[::1] offsets, const int32_t[::1] word_of,
        const uint32_t[::1] keep, float[:, ::1] inputs, float[:, ::1] outputs, *,
        const uint32_t[:, ::1] noise, tree, parts, const float[::1] other_loads, bint is_cbow,
        int window, int negative, int n_noise, int n_fresh, const float[::1] input_gains,
        const float[::1] output_gains, Py_ssize_t longest_piece, int n_threads,
    ):
        cdef Job* job = &self.job
        cdef const int64_t[::1] indptr
        cdef const int32_t[::1] rows
        cdef const uint8_t[::1] labels
        cdef const float[::1] weights
        cdef Py_ssize_t thread, n_links = 0
        self.arrays = [tokens, offsets, word_of, keep, inputs, outputs, noise, tree, parts]
        job.text = Text(&tokens[0], &offsets[0], offsets.shape[0] - 1, &word_of[0], &keep[0])
        job.n_words = outputs.shape[0]
        job.stride, job.n_vectors = inputs.shape[1], inputs.shape[1] // LANES
        job.is_cbow, job.window, job.n_threads = is_cbow, window, n_threads
        if noise is not None:
            job.noise, job.n_noise, job.n_fresh = &noise[0, 0], n_noise, n_fresh
            job.noise_weight = <float>negative / n_noise
        else:
            indptr, rows, labels = tree
            job.tree = Tree(&indptr[0], &rows[0], &labels[0])
        if parts is not None:
            indptr, rows, weights = parts
            job.parts = Parts(&indptr[0], &rows[0], &weights[0])
            job.other_loads = &other_loads[0]
            self.arrays.append(other_loads)
            n_links = 1 + np.sort(np.diff(indptr))[-longest_piece:].sum()
        self.workers = <Worker*>self.zeros(n_threads * sizeof(Worker))
        for thread in range(n_threads):
            self.workers[thread].inputs = self.table(inputs, input_gains)
            self.workers[thread].outputs = self.table(outputs, output_gains)
            self.equip(&self.workers[thread], longest_piece, inputs.shape[0], n_links)

    cdef void* zeros(self, Py_ssize_t n_items) except NULL:
        """Room for `n_items` of 4 bytes, aligned to a cache line."""
        cdef int32_t[::1] room = np.zeros(n_items + GAP, np.int32)
        self.arrays.append(room)
        return <char*>&room[0] + (-<size_t>&room[0]) % 64

    cdef Table table(self, float[:, ::1] rows, const float[::1] gains) except *:
        cdef float* own = <float*>self.zeros(2 * gains.shape[0] * rows.shape[1])
        self.arrays.append(gains)
        return Table(&rows[0, 0], own, &gains[0], gains.shape[0], rows.shape[1])

    cdef equip(self, Worker* w, Py_ssize_t longest_piece, Py_ssize_t n_inputs, Py_ssize_t n_links):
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
        if job.parts.rows != NULL:
            w.slot_of = <int32_t*>self.zeros(job.n_words)
            w.slot_words = <int32_t*>self.zeros(longest_piece)
            w.slot_counts = <int32_t*>self.zeros(longest_piece)
            w.slot_rows = <float*>self.zeros(2 * longest_piece * job.stride)
            w.shares = <Share*>self.zeros(2 * n_inputs)
            w.links, w.touched = <Link*>self.zeros(2 * n_links), <int32_t*>self.zeros(n_links)

    def train(
        self, const int64_t[::1] starts, const int64_t[::1] ends, const float[::1] rates,
        const uint64_t[::1] seeds,
    ):
        cdef Py_ssize_t i, n_pieces = starts.shape[0]
        for i in prange(n_pieces, nogil=True, num_threads=self.job.n_threads, schedule="dynamic"):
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
            compose(&parts, word, word, &table[0, 0], table.shape[1], &out[word, 0])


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
    if job.parts.rows != NULL:
        compose_words(&w)
    take_hot_rows(&w.inputs)
    take_hot_rows(&w.outputs)
    while first < w.size:
        if job.is_cbow:
            cbow_block(&w, first)
        else:
            for i in range(BLOCK):
                w.hidden[i] = input_row(&w, first + i)
            skipgram_block(&w, first)
        first += BLOCK
    return_hot_rows(&w.inputs, rate, job.n_threads)
    return_hot_rows(&w.outputs, rate, job.n_threads)
    if job.parts.rows != NULL:
        update_parts(&w)
    restore_float_mode(float_mode)


cdef inline void take_hot_rows(const Table* table) noexcept nogil:
    cdef Py_ssize_t size = table.n_hot * table.stride
    memcpy(table.own, table.shared, size * sizeof(float))
    memcpy(table.own + size, table.own, size * sizeof(float))


cdef inline void return_hot_rows(const Table* table, float rate, int n_threads) noexcept nogil:
    """Add the changes, scaled down where all the threads' together would overshoot."""
    cdef Py_ssize_t row, stride = table.stride, size = table.n_hot * stride
    cdef float scale
    add_scaled(table.own, -1, table.own + size, size // LANES)
    for row in range(table.n_hot):
        scale = min(1.5 / (n_threads * min(rate * table.gains[row], 1.0)), 1.0)
        add_scaled(table.shared + row * stride, scale, table.own + row * stride, stride // LANES)


cdef inline float* row_of(const Table* table, Py_ssize_t row) noexcept nogil:
    cdef float* starts[2]  # not a branch, which would be mispredicted
    starts[0], starts[1] = table.shared, table.own
    return starts[row < table.n_hot] + row * table.stride


cdef inline float* input_row(const Worker* w, Py_ssize_t position) noexcept nogil:
    if position >= w.size:
        return w.spare
    if w.job.parts.rows != NULL:
        return w.slot_rows + 2 * w.slot_of[w.words[position]] * w.job.stride
    return row_of(&w.inputs, w.words[position])


cdef inline void look_ahead(Worker* w, Py_ssize_t first) noexcept nogil:
    """List the rows that the next block has and this one has not, for `next_row`."""
    cdef const Job* job = w.job
    cdef Py_ssize_t i, near = first + BLOCK, far = near + job.window
    cdef Py_ssize_t inputs = far if job.is_cbow else near, outputs = near if job.is_cbow else far
    cdef int32_t word
    cdef int64_t step
    w.n_upcoming = 0
    for i in range(BLOCK):
        expect_row(w, input_row(w, inputs + i))
        if outputs + i >= w.size:
            continue
        word = w.words[outputs + i]
        if job.noise != NULL:
            expect_row(w, row_of(&w.outputs, word))
            continue
        step = job.tree.indptr[word + 1] - 1
        while step > job.tree.indptr[word] and job.tree.nodes[step] >= w.outputs.n_hot:
            prefetch_row(w.outputs.shared + job.tree.nodes[step] * job.stride, job.n_vectors)
            step -= 1
    for i in range(min(job.n_fresh, <int>BLOCK)):
        expect_row(w, row_of(&w.outputs, w.noise[job.n_noise + i]))


cdef inline void expect_row(Worker* w, const float* row) noexcept nogil:
    w.upcoming[w.n_upcoming] = row
    w.n_upcoming += 1


cdef inline const float* next_row(Worker* w) noexcept nogil:
    if not w.n_upcoming:
        return w.spare
    w.n_upcoming -= 1
    return w.upcoming[w.n_upcoming]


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
        tile_add(w.hidden, rows, means, 1, BLOCK, job.n_vectors, next_row(w))
    for j in range(min(<Py_ssize_t>BLOCK, w.size - first)):
        if job.noise == NULL:
            learn_path(w, w.words[first + j], w.hidden[j], w.errors[j], totals[j])
        else:
            for i in range(BLOCK):
                weights[i] = totals[i] if i == j else 0
            add_target(w, w.words[first + j], weights, 1)
    add_noise(w, totals)
    learn(w)
    for tile in range(n_tiles):
        for j in range(BLOCK):
            rows[j] = input_row(w, first + low + BLOCK * tile + j)
        tile_add(rows, w.errors, w.reach + 16 * tile, BLOCK, 1, job.n_vectors, next_row(w))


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


cdef void compose_words(Worker* w) noexcept nogil:
    """Give each distinct word of the piece a slot, holding the sum of its parts."""
    cdef const Job* job = w.job
    cdef Py_ssize_t i, slot
    cdef int32_t word
    cdef float* now
    for i in range(w.size):
        word = w.words[i]
        if w.slot_of[word] >= w.n_slots or w.slot_words[w.slot_of[word]] != word:
            w.slot_of[word], w.slot_words[w.n_slots], w.slot_counts[w.n_slots] = w.n_slots, word, 0
            w.n_slots += 1
        w.slot_counts[w.slot_of[word]] += 1
    for slot in range(w.n_slots):
        now = w.slot_rows + 2 * slot * job.stride
        word = w.slot_words[min(slot + 1, w.n_slots - 1)]
        compose(&job.parts, w.slot_words[slot], word, w.inputs.shared, job.stride, now)
        memcpy(now + job.stride, now, job.stride * sizeof(float))


cdef inline void compose(
    const Parts* parts, int32_t word, int32_t next_word, const float* table, Py_ssize_t stride,
    float* out,
) noexcept nogil:
    cdef Py_ssize_t t, k
    cdef int64_t cell = parts.indptr[word], last = parts.indptr[word + 1] - 1
    cdef int64_t shift = parts.indptr[next_word] - cell, next_last = parts.indptr[next_word + 1] - 1
    cdef const float* rows[GROUP]
    cdef const float* upcoming[GROUP]
    cdef vec[GROUP] weights
    cdef vec total
    clear(out, stride // LANES)
    while cell <= last:
        for k in range(GROUP):
            rows[k] = table + parts.rows[min(cell + k, last)] * stride
            upcoming[k] = table + parts.rows[min(cell + k + shift, next_last)] * stride
            weights[k] = vfill(parts.weights[min(cell + k, last)] * (cell + k <= last))
        for t in range(stride // LANES):
            total = vload(out, t)
            for k in range(GROUP):
                prefetch(upcoming[k] + t * LANES)
                total = vmuladd(weights[k], vload(rows[k], t), total)
            vstore(out, t, total)
        cell += GROUP


cdef void update_parts(Worker* w) noexcept nogil:
    """Add the change in each slot to the rows of its word's parts.

    Words that share a row have not seen each other's changes, so together they could overshoot.
    A row's load is its weight summed over the piece's positions, plus what the other threads'
    pieces are expected to add. Over the limit, its changes are scaled down to match.
    """
    cdef const Job* job = w.job
    cdef const Parts* parts = &job.parts
    cdef Py_ssize_t i, slot, n_rows = 0, n_links = 0
    cdef float load, limit = 2 / (w.rate * (job.window + 1))
    cdef int64_t cell
    cdef int32_t word, link
    cdef float* row
    cdef Share* share
    for slot in range(w.n_slots):
        row, word = w.slot_rows + 2 * slot * job.stride, w.slot_words[slot]
        add_scaled(row, -1, row + job.stride, job.n_vectors)
        load = min(<float>w.slot_counts[slot], limit)  # a word has seen its own changes
        for cell in range(parts.indptr[word], parts.indptr[word + 1]):
            share = w.shares + parts.rows[cell]
            w.touched[n_rows] = parts.rows[cell]
            n_rows += share.link == 0
            n_links += 1
            w.links[n_links] = Link(slot, share.link)
            share[0] = Share(share.load + load * parts.weights[cell], n_links)
    # Row by row, so that each is fetched from the other cores once.
    for i in range(n_rows):
        prefetch_row(row_of(&w.inputs, w.touched[min(i + AHEAD, n_rows - 1)]), job.n_vectors)
        row, share = row_of(&w.inputs, w.touched[i]), w.shares + w.touched[i]
        load, link = max(share.load + job.other_loads[w.touched[i]], limit), share.link
        share[0] = Share(0, 0)
        while link:
            add_scaled(
                row, limit / load, w.slot_rows + 2 * w.links[link].slot * job.stride, job.n_vectors
            )
            link = w.links[link].earlier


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
    w.targets[w.n_targets] = row_of(&w.outputs, row)
    for i in range(BLOCK):
        w.weights[BLOCK * w.n_targets + i] = weights[i]
        w.labels[BLOCK * w.n_targets + i] = label
    w.n_targets += 1


cdef void learn(Worker* w) noexcept nogil:
    """Train on the waiting targets. Skip-gram's errors go straight to its hidden vectors."""
    cdef Py_ssize_t i, k, n_vectors = w.job.n_vectors, n_tiles = (w.n_targets + 3) // 4
    cdef float[BATCH * BLOCK] steps
    for k in range(w.n_targets, 4 * n_tiles):
        w.targets[k] = w.spare
        for i in range(BLOCK):
            w.weights[BLOCK * k + i] = w.labels[BLOCK * k + i] = 0
    for k in range(n_tiles):
        tile_dots(w.hidden, w.targets + 4 * k, n_vectors, steps + 16 * k)
    scale_misses(steps, w.labels, w.weights, 16 * n_tiles)
    for k in range(n_tiles):
        tile_add(w.errors, w.targets + 4 * k, steps + 16 * k, 1, BLOCK, n_vectors, next_row(w))
        tile_add(w.targets + 4 * k, w.hidden, steps + 16 * k, BLOCK, 1, n_vectors, next_row(w))
    if not w.job.is_cbow:
        for i in range(BLOCK):
            add_scaled(w.hidden[i], 1, w.errors[i], n_vectors)
        clear(w.errors[0], BLOCK * n_vectors)
    w.n_targets = 0


cdef void learn_path(
    Worker* w, int32_t word, const float* hidden, float* error, float rate
) noexcept nogil:
    """`learn` for a path that serves one hidden vector, and would leave 3/4 of a tile idle."""
    cdef const Job* job = w.job
    cdef Py_ssize_t k, t, group, n_groups
    cdef int64_t step = job.tree.indptr[word], end = job.tree.indptr[word + 1]
    cdef float[PATH] dots, labels, weights
    cdef float* rows[PATH]
    cdef vec[GROUP] sums, factors
    cdef vec total, node, own
    while step < end:
        n_groups = (min(end - step, <int64_t>PATH) + GROUP - 1) // GROUP
        for k in range(PATH):
            rows[k], dots[k], labels[k], weights[k] = w.spare, 0, 0, 0
        for k in range(min(end - step, <int64_t>PATH)):
            rows[k] = row_of(&w.outputs, job.tree.nodes[step + k])
            labels[k], weights[k] = job.tree.labels[step + k], rate
        for group in range(n_groups):
            for k in range(GROUP):
                sums[k] = vfill(0)
            for t in range(job.n_vectors):
                for k in range(GROUP):
                    sums[k] = vmuladd(vload(hidden, t), vload(rows[GROUP * group + k], t), sums[k])
            vsum4(sums, dots + GROUP * group)
        scale_misses(dots, labels, weights, PATH)
        for group in range(n_groups):
            for k in range(GROUP):
                factors[k] = vfill(dots[GROUP * group + k])
            for t in range(job.n_vectors):
                total, own = vload(error, t), vload(hidden, t)
                for k in range(GROUP):
                    node = vload(rows[GROUP * group + k], t)
                    total = vmuladd(factors[k], node, total)
                    vstore(rows[GROUP * group + k], t, vmuladd(factors[k], own, node))
                vstore(error, t, total)
        step += PATH


cdef inline void scale_misses(
    float* dots, const float* labels, const float* weights, Py_ssize_t size
) noexcept nogil:
    """Turn each dot product into its g."""
    cdef Py_ssize_t k
    for k in range(size // LANES):
        vstore(dots, k, vmul(vload(weights, k), vsub(vload(labels, k), vsigmoid(vload(dots, k)))))
