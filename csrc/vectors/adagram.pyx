"""AdaGram: skip-gram with hierarchical softmax in which a word has several input rows, its senses.

A context is a list of tree nodes v, each passed `total` times, `ones` of them with label 1.
For a sense u, with x = u . v:

    ln p(context | u) = sum of (ones x - total ln(1 + exp x))
    z = softmax over the senses of (ln prior + trust ln p(context | u))
    g = rate z (ones - total sigmoid(x));   u += g v;   v += g u

Threads train without locks, so only a single thread repeats exactly.
"""

from cython.parallel cimport prange, threadid
from libc.math cimport exp, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from embedding cimport (
    Text, Tree, add_scaled, clear, lane_sum, random_below, read_piece, vsigmoid,
)
from simd cimport (
    LANES, flush_denormals, restore_float_mode, vadd, vdiv, vec, vfill, vload, vmax, vmul, vmuladd,
    vstore, vsub, vsum4,
)

import numpy as np

cdef enum:
    MOST_SENSES = 32
    TOP_NODES = 16  # most paths pass them, so a context lists each only once
    # Threads would fight over the rows nearest the root, so each trains a copy of them.
    PRIVATE_NODES = 512
    GAP = 2048  # entries between two threads' scratch, against the CPU's prefetcher

# A context's words move the rows together, so more than this many share the rate or it diverges.
cdef double FULL_CONTEXT = 10
cdef double LEAST_SHARE = 1e-3  # a sense with a smaller z is not trained on that context


cdef struct Model:
    Tree tree
    const int64_t* first_sense
    float* senses
    float* nodes
    Py_ssize_t n_vectors
    Py_ssize_t n_top
    Py_ssize_t n_private
    Py_ssize_t room  # for a context's nodes
    int window
    double alpha
    double trust


cdef struct Context:
    const Model* model
    Py_ssize_t size
    float** rows
    float* ones
    float* totals
    float* dots  # `room` for each sense
    float* errors  # a row for each sense
    float* spare  # a row of zeros, to fill up a vector of nodes
    float* private_nodes  # as they are now, then as they were copied


cdef class Senses:
    """Word w has rows `first_sense[w]` to `first_sense[w + 1]` of `senses`, at most MOST_SENSES.

    Rows are padded to 16 floats. `nodes` has a row for each inner node of `tree`.
    """

    cdef Model model
    cdef object arrays
    cdef int n_threads
    cdef Py_ssize_t most_senses
    cdef float[:, ::1] floats
    cdef uint64_t[:, ::1] pointers

    def __init__(
        self, const int64_t[::1] first_sense, const float[:, ::1] senses,
        const float[:, ::1] nodes, tree, int window, int n_threads,
    ):
        cdef const int64_t[::1] indptr = tree[0]
        cdef const int32_t[::1] steps = tree[1]
        cdef const uint8_t[::1] labels = tree[2]
        cdef Py_ssize_t room = (TOP_NODES + 2 * window * np.diff(indptr).max() + 15) // 16 * 16
        cdef Py_ssize_t stride = senses.shape[1]
        self.arrays, self.n_threads = (first_sense, senses, nodes, tree), n_threads
        self.most_senses = np.diff(first_sense).max()
        self.model = Model(
            Tree(&indptr[0], &steps[0], &labels[0]), &first_sense[0], <float*>&senses[0, 0],
            <float*>&nodes[0, 0], stride // LANES, min(nodes.shape[0], <Py_ssize_t>TOP_NODES), 0,
            room, window, 0, 0,
        )
        size = (2 + self.most_senses) * (room + stride) + 2 * PRIVATE_NODES * stride + GAP
        self.floats = np.zeros((n_threads, size), np.float32)
        self.pointers = np.zeros((n_threads, room + GAP), np.uint64)

    cdef Context context(self, int thread) noexcept nogil:
        cdef Context c
        cdef Py_ssize_t room = self.model.room, stride = self.model.n_vectors * LANES
        c.model, c.size, c.rows = &self.model, 0, <float**>&self.pointers[thread, 0]
        c.ones = &self.floats[thread, 0]
        c.ones += -(<size_t>c.ones // sizeof(float)) % 16  # onto a cache line
        c.totals, c.dots = c.ones + room, c.ones + 2 * room
        c.errors = c.dots + self.most_senses * room
        c.spare = c.errors + self.most_senses * stride
        c.private_nodes = c.spare + stride
        return c

    def train(
        self, const int64_t[::1] starts, const int64_t[::1] ends, const float[::1] rates,
        const uint64_t[::1] seeds, *, const int32_t[::1] tokens, const int64_t[::1] offsets,
        const int32_t[::1] word_of, const uint32_t[::1] keep, double[::1] counts, double alpha,
        double trust,
    ):
        """Update the senses, the nodes, and `counts`: how often each sense occurs."""
        cdef Text text = Text(&tokens[0], &offsets[0], offsets.shape[0] - 1, &word_of[0], &keep[0])
        cdef Py_ssize_t i, longest = np.subtract(ends, starts).max()
        cdef int32_t[:, ::1] words = np.empty((self.n_threads, 2 * longest + GAP), np.int32)
        self.model.alpha, self.model.trust = alpha, trust
        if self.n_threads > 1:
            self.model.n_private = min(len(self.arrays[2]), PRIVATE_NODES)
        for i in prange(
            starts.shape[0], nogil=True, num_threads=self.n_threads, schedule="dynamic"
        ):
            train_piece(
                self.context(threadid()), &text, starts[i], ends[i], rates[i], seeds[i],
                &words[threadid(), 0], &counts[0], self.n_threads,
            )
        self.model.n_private = 0

    def weigh(
        self, const int32_t[::1] centres, const int32_t[:, ::1] contexts,
        const float[:, ::1] weights, double[:, ::1] out,
    ):
        """out[i, k] = the sum over j of weights[i, j] ln p(contexts[i, j] | sense k of centres[i]).

        `contexts` has at most 2 `window` columns. A word of weight 0 is not read.
        """
        cdef Py_ssize_t i
        for i in prange(
            centres.shape[0], nogil=True, num_threads=self.n_threads, schedule="static"
        ):
            weigh_one(
                self.context(threadid()), centres[i], &contexts[i, 0], &weights[i, 0],
                contexts.shape[1], &out[i, 0],
            )


cdef void weigh_one(
    Context c, int32_t centre, const int32_t* words, const float* weights, Py_ssize_t n_words,
    double* out,
) noexcept nogil:
    cdef Py_ssize_t j, node
    cdef int64_t first = c.model.first_sense[centre]
    start_context(&c)
    for j in range(n_words):
        if weights[j] > 0:
            add_word(&c, words[j], weights[j])
    end_context(&c)
    for j in range(c.model.first_sense[centre + 1] - first):
        for node in range(0, (c.size + 15) // 16 * 16, 8):
            find_dots(&c, node, c.model.senses + (first + j) * c.model.n_vectors * LANES, c.dots)
        out[j] = log_likelihood(&c, c.dots)


cdef void train_piece(
    Context c, const Text* text, int64_t start, int64_t end, float rate, uint64_t random,
    int32_t* words, double* counts, int n_threads,
) noexcept nogil:
    cdef unsigned float_mode = flush_denormals()
    cdef int32_t* documents = words + (end - start)
    cdef Py_ssize_t i, j, radius, n_others, n_copied = c.model.n_private * c.model.n_vectors
    cdef Py_ssize_t n_words = read_piece(text, start, end, &random, words, documents)
    cdef float* copied = c.private_nodes + n_copied * LANES
    memcpy(copied, c.model.nodes, n_copied * LANES * sizeof(float))
    memcpy(c.private_nodes, copied, n_copied * LANES * sizeof(float))
    for i in range(n_words):
        radius, n_others = 1 + random_below(&random, c.model.window), 0
        start_context(&c)
        for j in range(max(i - radius, 0), min(i + radius + 1, n_words)):
            if j != i and documents[j] == documents[i]:
                add_word(&c, words[j], 1)
                n_others += 1
        if n_others:
            end_context(&c)
            train_word(&c, words[i], rate * min(1.0, FULL_CONTEXT / n_others), counts)
    # The mean of the threads' changes: each brings these rows near their best, so a sum overshoots.
    add_scaled(c.private_nodes, -1, copied, n_copied)
    add_scaled(c.model.nodes, 1 / <float>n_threads, c.private_nodes, n_copied)
    restore_float_mode(float_mode)


cdef inline void train_word(Context* c, int32_t word, float rate, double* counts) noexcept nogil:
    cdef const Model* model = c.model
    cdef int64_t first = model.first_sense[word]
    cdef Py_ssize_t k, node, n_trained = 0, n_senses = model.first_sense[word + 1] - first
    cdef Py_ssize_t stride = model.n_vectors * LANES
    cdef float* senses = model.senses + first * stride
    cdef double[MOST_SENSES] shares
    cdef Py_ssize_t[MOST_SENSES] trained
    # Nodes are the outer loops, as a context's rows would not stay in L1 from sense to sense.
    for node in range(0, (c.size + 15) // 16 * 16, 8):
        for k in range(n_senses):
            find_dots(c, node, senses + k * stride, c.dots + k * model.room)
    shares[0] = 1
    if n_senses > 1:
        share_out(c, counts + first, n_senses, rate, shares)
    for k in range(n_senses):
        if shares[k] >= LEAST_SHARE:
            find_steps(c, c.dots + k * model.room, <float>(rate * shares[k]))
            clear(c.errors + k * stride, model.n_vectors)
            trained[n_trained] = k
            n_trained += 1
    for node in range(0, c.size, 8):
        for k in trained[:n_trained]:
            add_error(c, node, c.dots + k * model.room, c.errors + k * stride)
    for node in range(0, c.size, 8):
        move_nodes(c, node, senses, trained, n_trained)
    for k in trained[:n_trained]:
        add_scaled(senses + k * stride, 1, c.errors + k * stride, model.n_vectors)


cdef inline void share_out(
    const Context* c, double* counts, Py_ssize_t n_senses, double rate, double* shares
) noexcept nogil:
    """Find z under the stick-breaking prior, and move the counts towards it."""
    cdef Py_ssize_t k
    cdef double both, count = 0, stick = 0, best = -1e300, total = 0
    cdef double[MOST_SENSES] later
    for k in range(n_senses - 1, -1, -1):
        later[k] = c.model.alpha + count
        count += counts[k]
    for k in range(n_senses):
        shares[k] = stick + c.model.trust * log_likelihood(c, c.dots + k * c.model.room)
        if k < n_senses - 1:
            both = digamma(1 + counts[k] + later[k])
            shares[k] += digamma(1 + counts[k]) - both
            stick += digamma(later[k]) - both
        best = max(best, shares[k])
    for k in range(n_senses):
        shares[k] = exp(shares[k] - best)
        total += shares[k]
    for k in range(n_senses):
        shares[k] /= total
        counts[k] += min(rate, 1.0) * (count * shares[k] - counts[k])


cdef inline double digamma(double x) noexcept nogil:
    """Within 1e-6, for x > 0: the recurrence up to 4, then the asymptotic series."""
    cdef double shift = 0, inverse
    while x < 4:
        shift += 1 / x
        x += 1
    inverse = 1 / (x * x)
    return log(x) - 0.5 / x - inverse * (1.0 / 12 - inverse * (1.0 / 120 - inverse / 252)) - shift


cdef inline void start_context(Context* c) noexcept nogil:
    cdef int32_t node
    c.size = c.model.n_top
    for node in range(c.size):
        c.rows[node], c.ones[node], c.totals[node] = node_row(c, node), 0, 0


cdef inline void add_word(Context* c, int32_t word, float weight) noexcept nogil:
    cdef const Tree* tree = &c.model.tree
    cdef int64_t step
    cdef int32_t node
    cdef Py_ssize_t size = c.size
    for step in range(tree.indptr[word], tree.indptr[word + 1]):
        node = tree.nodes[step]
        if node < TOP_NODES:
            c.ones[node] += weight * tree.labels[step]
            c.totals[node] += weight
        else:
            c.rows[size] = node_row(c, node)
            c.ones[size], c.totals[size] = weight * tree.labels[step], weight
            size += 1
    c.size = size


cdef inline void end_context(Context* c) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(c.size, (c.size + 15) // 16 * 16):
        c.rows[j], c.ones[j], c.totals[j] = c.spare, 0, 0


cdef inline float* node_row(const Context* c, int32_t node) noexcept nogil:
    cdef float* table = c.private_nodes if node < c.model.n_private else c.model.nodes
    return table + node * c.model.n_vectors * LANES


cdef inline void find_dots(
    const Context* c, Py_ssize_t node, const float* sense, float* dots
) noexcept nogil:
    """For eight of the context's nodes, as in `add_error` and `move_nodes`."""
    cdef Py_ssize_t i, t
    cdef vec[8] sums
    for i in range(8):
        sums[i] = vfill(0)
    for t in range(c.model.n_vectors):
        for i in range(8):
            sums[i] = vmuladd(vload(sense, t), vload(c.rows[node + i], t), sums[i])
    vsum4(sums, dots + node)
    vsum4(sums + 4, dots + node + 4)


cdef inline float log_likelihood(const Context* c, const float* dots) noexcept nogil:
    cdef Py_ssize_t t
    cdef vec total = vfill(0)
    for t in range((c.size + LANES - 1) // LANES):
        total = vmuladd(vload(c.ones, t), vload(dots, t), total)
        total = vsub(total, vmul(vload(c.totals, t), softplus(vload(dots, t))))
    return lane_sum(total)


cdef inline vec softplus(vec x) noexcept nogil:
    """ln(1 + exp x) = max(x, 0) - ln p for p = sigmoid |x|; -ln p = 2 atanh((1 - p) / (1 + p))."""
    cdef vec zero = vfill(0), one = vfill(1), p = vsigmoid(vmax(x, vsub(zero, x)))
    cdef vec y = vdiv(vsub(one, p), vadd(one, p)), square = vmul(y, y)
    cdef vec series = vmuladd(square, vfill(2.0 / 9), vfill(2.0 / 7))
    series = vmuladd(square, vmuladd(square, series, vfill(2.0 / 5)), vfill(2.0 / 3))
    return vmuladd(y, vmuladd(square, series, vfill(2)), vmax(x, zero))


cdef inline void find_steps(const Context* c, float* dots, float rate) noexcept nogil:
    """Replace each x by its g."""
    cdef Py_ssize_t t
    cdef vec misses
    for t in range((c.size + 15) // 16 * (16 // LANES)):
        misses = vsub(vload(c.ones, t), vmul(vload(c.totals, t), vsigmoid(vload(dots, t))))
        vstore(dots, t, vmul(misses, vfill(rate)))


cdef inline void add_error(
    const Context* c, Py_ssize_t node, const float* steps, float* error
) noexcept nogil:
    cdef Py_ssize_t i, t, n_vectors = c.model.n_vectors
    cdef vec[8] factors
    cdef float* rows[8]
    cdef vec total
    for i in range(8):
        rows[i], factors[i] = c.rows[node + i], vfill(steps[node + i])
    for t in range(n_vectors):
        total = vload(error, t)
        for i in range(8):
            total = vmuladd(factors[i], vload(rows[i], t), total)
        vstore(error, t, total)


cdef inline void move_nodes(
    const Context* c, Py_ssize_t node, const float* senses, const Py_ssize_t* trained,
    Py_ssize_t n_trained,
) noexcept nogil:
    """Each row is written once for all the senses. A node may be listed twice."""
    cdef Py_ssize_t i, k, t, n_vectors = c.model.n_vectors, room = c.model.room
    cdef const float* steps = c.dots + node
    cdef vec[8] moves
    cdef float* rows[8]
    cdef vec value
    for i in range(8):
        rows[i] = c.rows[node + i]
    for t in range(n_vectors):
        for i in range(8):
            moves[i] = vfill(0)
        for k in trained[:n_trained]:
            value = vload(senses, k * n_vectors + t)
            for i in range(8):
                moves[i] = vmuladd(vfill(steps[k * room + i]), value, moves[i])
        for i in range(8):
            vstore(rows[i], t, vadd(vload(rows[i], t), moves[i]))
