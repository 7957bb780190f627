"""One half of an EM iteration: new topic counters for every row of a sparse matrix.

Called with the rows as documents and then as terms, this is the only loop over non-zeros.
For a row's own counters x, a cell's count c, the counters y of that cell's column, and
r = 1 / (the topics' totals), with the priors already added to x and y:

    plain:          p = norm(x r y)
    leave-one-out:  g = held_out min(c, 1) norm(x r y)
                    p = norm(max(x - g, own prior) r max(y - g, other prior))
    new x = own prior + sum of c p over the row's cells

Each row has one owner and each block one partial sum, so threads never affect the result.
"""

from cython.parallel cimport prange, threadid
from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t

from simd cimport (
    LANES, flush_denormals, prefetch, restore_float_mode, vadd, vdiv, vec, vfill, vload, vmax,
    vmin, vmul, vmuladd, vstore, vsub, vsum4,
)

cdef enum:
    GROUP = 4  # cells whose sums stay in registers together
    BATCH = 16  # cells that go through each stage together, which hides the stages' latency

SCRATCH_ROWS = 2 + BATCH


cdef struct Job:
    const int64_t* indptr
    const int32_t* indices
    const float* counts
    int64_t last_cell
    const float* own
    const float* others
    const float* scales
    float* out
    Py_ssize_t n_vectors  # that a row's topics fill
    Py_ssize_t stride
    float own_prior
    float other_prior
    float held_out
    float relaxation
    int n_steps
    bint score


cdef struct Batch:
    Py_ssize_t n_groups  # the cells that fill up the last group have count 0
    const float* rows[BATCH]
    const float* next_rows[BATCH]
    float counts[BATCH]
    float sums[BATCH]
    float factors[BATCH]


def update(
    const int64_t[::1] indptr,
    const int32_t[::1] indices,
    const float[::1] counts,
    const int64_t[::1] blocks,
    const float[:, ::1] own,
    const float[:, ::1] others,
    const float[::1] scales,
    float[:, ::1] out,
    float[:, ::1] block_totals,
    double[::1] block_scores,
    float[:, :, ::1] scratch,
    *,
    Py_ssize_t n_topics,
    float own_prior,
    float other_prior,
    float held_out,
    float relaxation,
    int n_steps,
    bint score,
    int n_threads,
):
    """Update rows blocks[0] to blocks[-1], `n_steps` times each, from `own` into `out`.

    `out` may be `own`. Rows are padded to 16 floats, and `scales` is 0 in the padding.
    Each block's sum of new rows goes to `block_totals`, and with `score`, its sum of
    c ln(p's normaliser) to `block_scores`. `scratch` is n_threads x SCRATCH_ROWS x stride.
    """
    cdef Job job = Job(
        &indptr[0], &indices[0], &counts[0], indices.shape[0] - 1, &own[0, 0], &others[0, 0],
        &scales[0], &out[0, 0], (n_topics + LANES - 1) // LANES, own.shape[1], own_prior,
        other_prior, held_out, relaxation, n_steps, score,
    )
    cdef Py_ssize_t block
    for block in prange(blocks.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="dynamic"):
        block_scores[block] = update_block(
            &job, blocks[block], blocks[block + 1], &block_totals[block, 0],
            &scratch[threadid(), 0, 0],
        )


cdef double update_block(
    const Job* job, int64_t first, int64_t end, float* totals, float* scratch
) noexcept nogil:
    cdef unsigned float_mode = flush_denormals()
    cdef double score = 0
    cdef int64_t row
    cdef Py_ssize_t t
    cdef const float* own
    cdef float* out
    for t in range(job.stride):
        totals[t] = 0
    for row in range(first, end):
        own, out = job.own + row * job.stride, job.out + row * job.stride
        for _ in range(job.n_steps):
            score += update_row(job, row, own, out, scratch)
            own = out
        for t in range(job.n_vectors):
            vstore(totals, t, vadd(vload(totals, t), vload(out, t)))
    restore_float_mode(float_mode)
    return score


cdef inline double update_row(
    const Job* job, int64_t row, const float* own, float* out, float* scratch
) noexcept nogil:
    cdef float* scaled = scratch
    cdef float* gathered = scratch + job.stride
    cdef Py_ssize_t t, k, n_vectors = job.n_vectors
    cdef int64_t cell = job.indptr[row], end = job.indptr[row + 1]
    cdef double score = 0
    cdef Batch batch
    for t in range(n_vectors):
        vstore(scaled, t, vmul(vload(own, t), vload(job.scales, t)))
        vstore(gathered, t, vfill(0))
    while cell < end:
        cell = load_batch(job, cell, end, &batch)
        sum_products(&batch, scaled, n_vectors)
        if job.held_out:
            leave_one_out(job, &batch, scaled, scratch + 2 * job.stride)
        if job.score:
            for k in range(GROUP * batch.n_groups):
                score += batch.counts[k] * logf(batch.sums[k] + <float>1e-30)
        divide(batch.counts, batch.sums, batch.factors)
        add_rows(&batch, gathered, n_vectors)
    if not job.held_out:  # the factor that all of the row's cells share
        for t in range(n_vectors):
            vstore(gathered, t, vmul(vload(gathered, t), vload(scaled, t)))
    relax(job, own, gathered, out)
    return score


cdef inline int64_t load_batch(
    const Job* job, int64_t cell, int64_t end, Batch* batch
) noexcept nogil:
    cdef Py_ssize_t k, size = min(end - cell, <int64_t>BATCH)
    if cell + 2 * BATCH <= job.last_cell:  # fixed-length loops, which compilers vectorise
        for k in range(BATCH):
            batch.rows[k] = job.others + job.indices[cell + k] * job.stride
            batch.next_rows[k] = job.others + job.indices[cell + size + k] * job.stride
        for k in range(BATCH):
            batch.counts[k] = job.counts[cell + k] * (<int>k < <int>size)
    else:
        for k in range(BATCH):
            batch.rows[k] = job.others + job.indices[min(cell + k, end - 1)] * job.stride
            batch.next_rows[k] = batch.rows[k]
            batch.counts[k] = job.counts[cell + k] if k < size else 0
    for k in range(BATCH):
        batch.sums[k] = 1
    batch.n_groups = (size + GROUP - 1) // GROUP
    return cell + size


cdef inline void sum_products(
    Batch* batch, const float* scaled, Py_ssize_t n_vectors
) noexcept nogil:
    cdef Py_ssize_t group, t, k
    cdef vec[GROUP] sums
    cdef vec x
    for group in range(batch.n_groups):
        for k in range(GROUP):
            sums[k] = vfill(0)
        for t in range(n_vectors):
            x = vload(scaled, t)
            for k in range(GROUP):
                sums[k] = vmuladd(x, vload(batch.rows[GROUP * group + k], t), sums[k])
        vsum4(sums, batch.sums + GROUP * group)


cdef inline void leave_one_out(
    const Job* job, Batch* batch, const float* scaled, float* corrected
) noexcept nogil:
    """Replace the batch's rows by their unnormalised p, and its sums by theirs."""
    cdef Py_ssize_t group, t, k, n_vectors = job.n_vectors, stride = job.stride
    cdef const float* scales = job.scales
    cdef vec own_prior = vfill(job.own_prior), other_prior = vfill(job.other_prior)
    cdef vec x, r, floor, y, g, p
    cdef vec[GROUP] sums, factors
    cdef const float* rows[GROUP]
    cdef const float* next_rows[GROUP]
    for k in range(BATCH // LANES):
        vstore(
            batch.factors, k, vmul(vmin(vload(batch.counts, k), vfill(1)), vfill(-job.held_out))
        )
    divide(batch.factors, batch.sums, batch.factors)
    for group in range(batch.n_groups):
        for k in range(GROUP):
            sums[k] = vfill(0)
            factors[k] = vfill(batch.factors[GROUP * group + k])
            rows[k] = batch.rows[GROUP * group + k]
            next_rows[k] = batch.next_rows[GROUP * group + k]
            batch.rows[GROUP * group + k] = corrected + k * stride
        for t in range(n_vectors):
            x, r = vload(scaled, t), vload(scales, t)
            floor = vmul(own_prior, r)
            for k in range(GROUP):
                prefetch(next_rows[k] + t * LANES)
                y = vload(rows[k], t)
                g = vmul(vmul(factors[k], x), y)  # negative
                p = vmul(vmax(vmuladd(g, r, x), floor), vmax(vadd(y, g), other_prior))
                vstore(corrected + k * stride, t, p)
                sums[k] = vadd(sums[k], p)
        vsum4(sums, batch.sums + GROUP * group)
        corrected += GROUP * stride


cdef inline void divide(const float* counts, const float* sums, float* factors) noexcept nogil:
    """counts / sums, kept finite: a cell that no topic explains then adds nothing."""
    cdef Py_ssize_t k
    cdef vec ratio
    for k in range(BATCH // LANES):
        ratio = vdiv(vload(counts, k), vadd(vload(sums, k), vfill(1e-30)))
        vstore(factors, k, vmin(ratio, vfill(1e20)))


cdef inline void add_rows(const Batch* batch, float* gathered, Py_ssize_t n_vectors) noexcept nogil:
    cdef Py_ssize_t group, t, k
    cdef vec[GROUP] factors
    cdef const float* rows[GROUP]
    cdef const float* next_rows[GROUP]
    cdef vec total
    for group in range(batch.n_groups):
        for k in range(GROUP):
            factors[k] = vfill(batch.factors[GROUP * group + k])
            rows[k] = batch.rows[GROUP * group + k]
            next_rows[k] = batch.next_rows[GROUP * group + k]
        for t in range(n_vectors):
            total = vload(gathered, t)
            for k in range(GROUP):
                prefetch(next_rows[k] + t * LANES)
                total = vmuladd(factors[k], vload(rows[k], t), total)
            vstore(gathered, t, total)


cdef inline void relax(
    const Job* job, const float* own, const float* gathered, float* out
) noexcept nogil:
    """out = prior + max(old + relaxation (new - old), new / 5), with old = own - prior."""
    cdef Py_ssize_t t
    cdef vec prior = vfill(job.own_prior), overshoot = vfill(job.relaxation - 1), new, step
    for t in range(job.n_vectors):
        new = vload(gathered, t)
        step = vsub(new, vsub(vload(own, t), prior))
        vstore(out, t, vadd(prior, vmax(vmuladd(overshoot, step, new), vmul(new, vfill(0.2)))))
