"""StarSpace's update, a batch at a time.

A side is the sum of its items' weighted feature rows, scaled to length 1. Each example's left side
a meets the batch's candidates c, of which one is its target b. The loss's gradient is

    softmax:  p(c) - [c is b], with p the softmax of (scale a . c + offset [c is not b])
    hinge:    1 / m for each of the first m candidates with a . c > a . b - margin; -1 for b

with respect to a . c. A side's gradient loses its part along the side, which cannot change a
cosine, and then moves that side's rows by AdaGrad. Rows are clipped to length 1.

Every stage reads only what the one before wrote, and each row has one owner, which takes its
updates in order. So threads never affect the result.
"""

from cython.parallel cimport prange
from libc.math cimport expf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from embedding cimport add_scaled, clear, dot, lane_sum, prefetch_row, random_bits
from simd cimport (
    LANES, flush_denormals, restore_float_mode, vec, vfill, vload, vmul, vmuladd, vstore,
)

import numpy as np

cdef enum:
    VIOLATORS = 10
    RUN = 256  # features that are chosen at a time
    AHEAD = 4  # features, to the row that is prefetched
    OWNED_ROWS = 16  # in a run, so that a cache line of `squares` has one owner

cdef float NEVER = -1e30  # the score of a candidate that is no negative
cdef float NEGLIGIBLE = 1e-5  # a smaller derivative is taken as 0


cdef struct Job:
    const int64_t* indptr
    const int32_t* features
    const float* weights
    const int64_t* related_indptr
    const int32_t* related
    float* table
    float* squares
    Py_ssize_t n_vectors
    bint hinge
    float margin
    float scale
    uint32_t dropout  # out of 2^32
    Py_ssize_t n_examples
    Py_ssize_t n_candidates
    Py_ssize_t width
    float* vectors  # by side
    float* gradients  # by side
    float* mean_squares  # by side, of its gradient
    float* derivatives  # examples x candidates
    # The batch in hand:
    const int32_t* sides
    const int32_t* targets
    const int32_t* owners
    const int32_t* keys
    const float* offsets
    float rate
    uint64_t seed


cdef struct Run:
    Py_ssize_t size
    int32_t rows[RUN]
    float weights[RUN]


def train(
    const float[::1] rates, const uint64_t[::1] seeds,
    const int32_t[:, :, ::1] sides, const int32_t[:, ::1] targets, const int32_t[:, ::1] owners,
    const int32_t[:, ::1] keys, const float[:, ::1] offsets, *,
    const int64_t[::1] indptr, const int32_t[::1] features, const float[::1] weights,
    const int64_t[::1] related_indptr, const int32_t[::1] related,
    float[:, ::1] table, float[::1] squares, float[:, :, ::1] scratch,
    Py_ssize_t dim, bint hinge, float margin, float scale, double dropout, int n_threads,
):
    """Train `table` and AdaGrad's `squares` on some batches, each with a rate and a seed.

    Items are the rows of one CSR matrix; the other, `related`, has sorted rows. The rows of
    `table` are padded to 16 floats, and `scratch` has two such rows for each side of a batch.
    """
    cdef Py_ssize_t i, batch, n_sides = sides.shape[1]
    cdef float[::1] mean_squares = np.empty(n_sides, np.float32)
    cdef float[:, ::1] derivatives = np.empty((targets.shape[1], keys.shape[1]), np.float32)
    cdef Job job = Job(
        &indptr[0], &features[0], &weights[0], &related_indptr[0], &related[0], &table[0, 0],
        &squares[0], table.shape[1] // LANES, hinge, margin, scale, <uint32_t>(dropout * 2.0**32),
        targets.shape[1], keys.shape[1], sides.shape[2], &scratch[0, 0, 0], &scratch[1, 0, 0],
        &mean_squares[0], &derivatives[0, 0], NULL, NULL, NULL, NULL, NULL, 0, 0,
    )
    with nogil:
        for batch in range(rates.shape[0]):
            job.rate, job.seed = rates[batch], seeds[batch]
            job.sides, job.targets = &sides[batch, 0, 0], &targets[batch, 0]
            job.owners, job.keys = &owners[batch, 0], &keys[batch, 0]
            job.offsets = &offsets[batch, 0]
            for i in prange(n_sides, num_threads=n_threads, schedule="static", chunksize=4):
                embed(&job, i)
            for i in prange(job.n_examples, num_threads=n_threads, schedule="static"):
                compare(&job, i)
            for i in prange(n_sides, num_threads=n_threads, schedule="static", chunksize=4):
                find_gradient(&job, i, dim)
            for i in prange(n_threads, num_threads=n_threads, schedule="static"):
                update(&job, <uint32_t>i, n_threads)


cdef inline int64_t choose(
    const Job* job, Py_ssize_t place, int64_t start, uint32_t owner, uint32_t n_owners, Run* run
) noexcept nogil:
    """From cell `start` on, the features of one item that this owner has and dropout spares.

    Returns the cell to go on from, or -1 at the item's end. A lone feature is never dropped.
    """
    cdef int64_t cell, first = job.indptr[job.sides[place]], end = job.indptr[job.sides[place] + 1]
    cdef uint32_t row, mixed, dropout = job.dropout if end - first > 1 else 0
    cdef uint64_t random = job.seed + (<uint64_t>place << 32) + start
    cdef Py_ssize_t size = 0
    cdef bint is_owned
    for cell in range(first + start, min(first + start + RUN, end)):
        row = job.features[cell]
        mixed = row // OWNED_ROWS * 2654435761U
        run.rows[size], run.weights[size] = row, job.weights[cell]
        is_owned = <uint64_t>mixed * n_owners >> 32 == owner
        size += is_owned & (random_bits(&random) >> 32 >= dropout)
    run.size = size
    return start + RUN if first + start + RUN < end else -1


cdef inline float* row_of(const Job* job, const Run* run, Py_ssize_t i) noexcept nogil:
    if i + AHEAD < run.size:
        prefetch_row(job.table + run.rows[i + AHEAD] * job.n_vectors * LANES, job.n_vectors)
    return job.table + run.rows[i] * job.n_vectors * LANES


cdef void embed(const Job* job, Py_ssize_t side) noexcept nogil:
    cdef float* vector = job.vectors + side * job.n_vectors * LANES
    cdef Py_ssize_t i, place
    cdef int64_t start
    cdef Run run
    clear(vector, job.n_vectors)
    for place in range(side * job.width, (side + 1) * job.width):
        start = min(job.sides[place], 0)
        while start >= 0:
            start = choose(job, place, start, 0, 1, &run)
            for i in range(run.size):
                add_scaled(vector, run.weights[i], row_of(job, &run, i), job.n_vectors)
    stretch(vector, 1 / sqrtf(dot(vector, vector, job.n_vectors) + 1e-30), job.n_vectors)


cdef void compare(const Job* job, Py_ssize_t example) noexcept nogil:
    cdef Py_ssize_t c, stride = job.n_vectors * LANES, target = job.targets[example]
    cdef const float* left = job.vectors + example * stride
    cdef float* scores = job.derivatives + example * job.n_candidates
    for c in range(job.n_candidates):
        scores[c] = NEVER
        if c == target or not is_related(job, job.owners[example], job.keys[c]):
            scores[c] = dot(left, job.vectors + (job.n_examples + c) * stride, job.n_vectors)
    if job.hinge:
        hinge_derivatives(job, scores, target)
    else:
        softmax_derivatives(job, scores, target)


cdef inline bint is_related(const Job* job, int32_t owner, int32_t key) noexcept nogil:
    cdef int64_t middle, low = job.related_indptr[owner], high = job.related_indptr[owner + 1]
    while high - low > 1:
        middle = (low + high) // 2
        if job.related[middle] <= key:
            low = middle
        else:
            high = middle
    return low < high and job.related[low] == key


cdef inline void hinge_derivatives(const Job* job, float* scores, Py_ssize_t target) noexcept nogil:
    """The search starts at a place that changes with the batch, as labels are always in order."""
    cdef Py_ssize_t c, step, n_violators = 0, n = job.n_candidates, first = job.seed % n
    cdef float bar = scores[target] - job.margin
    for step in range(first, first + n):
        c = step if step < n else step - n
        scores[c] = c != target and n_violators < VIOLATORS and scores[c] > bar
        n_violators += scores[c] > 0
    if n_violators:
        for c in range(n):
            scores[c] /= n_violators
        scores[target] = -1


cdef inline void softmax_derivatives(
    const Job* job, float* scores, Py_ssize_t target
) noexcept nogil:
    cdef Py_ssize_t c
    cdef float best = NEVER, total = 0
    for c in range(job.n_candidates):
        scores[c] = job.scale * scores[c] + job.offsets[c] * (c != target)
        best = max(best, scores[c])
    for c in range(job.n_candidates):
        scores[c] = expf(max(scores[c] - best, <float>-50))
        total += scores[c]
    for c in range(job.n_candidates):
        scores[c] = scores[c] / total - (c == target)


cdef void find_gradient(const Job* job, Py_ssize_t side, Py_ssize_t dim) noexcept nogil:
    cdef Py_ssize_t j, n_vectors = job.n_vectors, stride = n_vectors * LANES
    cdef Py_ssize_t n_others = job.n_candidates, step = 1
    cdef const float* derivatives = job.derivatives + side * job.n_candidates
    cdef const float* others = job.vectors + job.n_examples * stride
    cdef const float* own = job.vectors + side * stride
    cdef float* gradient = job.gradients + side * stride
    if side >= job.n_examples:
        derivatives, others = job.derivatives + side - job.n_examples, job.vectors
        n_others, step = job.n_examples, job.n_candidates
    clear(gradient, n_vectors)
    for j in range(n_others):
        if not -NEGLIGIBLE < derivatives[j * step] < NEGLIGIBLE:
            add_scaled(gradient, derivatives[j * step], others + j * stride, n_vectors)
    add_scaled(gradient, -dot(gradient, own, n_vectors), own, n_vectors)
    job.mean_squares[side] = dot(gradient, gradient, n_vectors) / dim


cdef void update(const Job* job, uint32_t owner, uint32_t n_owners) noexcept nogil:
    cdef unsigned float_mode = flush_denormals()
    cdef Py_ssize_t i, side, place
    cdef int64_t start
    cdef Run run
    for place in range((job.n_examples + job.n_candidates) * job.width):
        side = place // job.width
        start = min(job.sides[place], 0) if job.mean_squares[side] > 0 else -1
        while start >= 0:
            start = choose(job, place, start, owner, n_owners, &run)
            for i in range(run.size):
                job.squares[run.rows[i]] += run.weights[i] * run.weights[i] * job.mean_squares[side]
                run.weights[i] *= -job.rate / sqrtf(job.squares[run.rows[i]])
            for i in range(run.size):
                move(
                    row_of(job, &run, i), run.weights[i],
                    job.gradients + side * job.n_vectors * LANES, job.n_vectors,
                )
    restore_float_mode(float_mode)


cdef inline void move(
    float* row, float step, const float* gradient, Py_ssize_t n_vectors
) noexcept nogil:
    cdef Py_ssize_t t
    cdef vec moved, squares = vfill(0)
    for t in range(n_vectors):
        moved = vmuladd(vfill(step), vload(gradient, t), vload(row, t))
        vstore(row, t, moved)
        squares = vmuladd(moved, moved, squares)
    cdef float square = lane_sum(squares)
    if square > 1:
        stretch(row, 1 / sqrtf(square), n_vectors)


cdef inline void stretch(float* row, float factor, Py_ssize_t n_vectors) noexcept nogil:
    cdef Py_ssize_t t
    for t in range(n_vectors):
        vstore(row, t, vmul(vfill(factor), vload(row, t)))
