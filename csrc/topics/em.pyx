"""One half of an EM iteration: new topic counters for every row of a sparse matrix.

Called with the rows as documents and then as terms, this is the loop over non-zeros.
For a row's own counters x, a cell's count c, the counters y of that cell's column, and
r = 1 / (the topics' totals), with the priors already added to x and y:

    plain:          p = norm(x r y)
    leave-one-out:  g = min(c, 1) norm(x r y)
                    p = norm(max(x - held_out g, own prior) r
                             max(y - other_held_out g, other prior))
    new x = own prior + max(offset + sum of c p over the row's cells, 0)

Each row has one owner and each block one partial sum, so threads never affect the result.
"""

from cython.parallel cimport prange, threadid
from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint8_t

from simd cimport (
    LANES, divide4, flush_denormals, prefetch, restore_float_mode, tag_of, vadd, vec, vfill,
    vload, vlookup, vmax, vmin, vmul, vmuladd, vstore, vsub, vsum, vsum4, with_tag,
)

cdef enum:
    GROUP = 4  # cells whose sums stay in registers together
    # Cells go through each stage in batches, which hides the stages' latency, while the next
    # batch's rows are prefetched. All of those rows should fit the nearest cache, which is
    # smaller on most CPUs without AVX-512.
    BATCH = 32
    BATCH_FLOATS = 1024 + 3072 * (LANES == 16)
    RARE_COUNT = 30

SCRATCH_ROWS = 5 + BATCH
SPARE_CELLS = 2 * BATCH  # zeros that must follow `indices` and `counts`

cdef float[2 * BATCH] ONES = [1.0] * BATCH + [0.0] * BATCH
cdef int32_t[BATCH] IN_ORDER = list(range(BATCH))


cdef struct Job:
    const int64_t* indptr
    const int32_t* indices
    const float* counts
    const float* own
    const float* others
    const float* scales
    const float* own_prior
    const float* other_prior
    const float* offsets  # or NULL
    Py_ssize_t offsets_stride
    const float* carried  # or NULL
    uint8_t* emptied  # or NULL
    float* out
    Py_ssize_t n_rows
    Py_ssize_t n_topics
    Py_ssize_t n_vectors  # that a row's topics fill
    Py_ssize_t stride
    Py_ssize_t others_stride
    Py_ssize_t batch
    float* earlier  # or NULL
    const double* row_sums  # or NULL
    const float* levels  # with `row_sums`
    const float* slot_scales  # with `row_sums`, for leave-one-out
    float held_out
    float other_held_out
    float momentum
    float relaxation
    int n_steps
    bint score
    bint finish


cdef struct Scratch:  # one thread's rows
    float* sums
    float* floors  # own prior times r
    float* scaled  # x r
    float* held  # x r r held_out / other_held_out
    float* gathered
    float* corrected  # a row for each cell of a batch


def update(
    const int64_t[::1] indptr,
    const int32_t[::1] indices,
    const float[::1] counts,
    const int64_t[::1] blocks,
    const float[:, ::1] own,
    const float[:, ::1] others,
    const float[::1] scales,
    const float[::1] own_prior,
    const float[::1] other_prior,
    const float[:, ::1] offsets,
    const float[:, ::1] carried,
    uint8_t[::1] emptied,
    float[:, ::1] out,
    float[:, ::1] block_totals,
    double[::1] block_scores,
    float[:, :, ::1] scratch,
    *,
    Py_ssize_t n_topics,
    float held_out,
    float relaxation,
    int n_steps,
    bint score,
    bint finish,
    int n_threads,
    float other_held_out=0,
    float[:, ::1] earlier=None,
    float momentum=0,
    const double[::1] row_sums=None,
    const float[::1] levels=None,
    const float[:, ::1] slot_scales=None,
):
    """Update rows blocks[0] to blocks[-1], `n_steps` times each, from `own` into `out`.

    `out` may be `own`. Rows are padded to 16 floats; `scales` and the priors are 0 there.
    `offsets` is None, one row for all, or a row for each. If `emptied` is not None, a row that
    its offsets would empty goes without them, and is marked there.
    A row's cells may come in several calls: the sum over them starts from `carried`, if that is
    not None, and without `finish` it goes to `out` as it is. The result is the same to the bit.
    With `earlier`, new rows go on by `momentum` times their way from it, and it gets their values
    before that step, less the prior. With `row_sums` and `levels`, `others` are slots (see
    active.pxi), and rows that sum to under RARE_COUNT have no momentum.
    Each block's sum of new rows goes to `block_totals`, and with `score`, its log-likelihood
    before the last step to `block_scores`. `scratch` has SCRATCH_ROWS rows a thread.
    """
    cdef Job job = Job(
        &indptr[0], &indices[0], &counts[0], &own[0, 0], &others[0, 0],
        &scales[0], &own_prior[0], &other_prior[0], NULL, 0, NULL, NULL, &out[0, 0],
        own.shape[0], n_topics, (n_topics + LANES - 1) // LANES, own.shape[1], others.shape[1],
        min(max(BATCH_FLOATS // (own.shape[1] * GROUP) * GROUP, <int>GROUP), <int>BATCH),
        NULL, NULL, NULL, NULL,
        held_out, other_held_out, momentum, relaxation, n_steps, score, finish,
    )
    cdef Py_ssize_t block
    if offsets is not None:
        job.offsets = &offsets[0, 0]
        job.offsets_stride = job.stride if offsets.shape[0] > 1 else 0
    if carried is not None:
        job.carried = &carried[0, 0]
    if earlier is not None:
        job.earlier = &earlier[0, 0]
    if row_sums is not None:
        job.row_sums, job.levels = &row_sums[0], &levels[0]
    if slot_scales is not None:
        job.slot_scales = &slot_scales[0, 0]
    if emptied is not None:
        job.emptied = &emptied[0]
    for block in prange(blocks.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="dynamic"):
        block_scores[block] = update_block(
            &job, blocks[block], blocks[block + 1], &block_totals[block, 0],
            &scratch[threadid(), 0, 0],
        )


def multiply(
    const int64_t[::1] indptr,
    const int32_t[::1] indices,
    const float[::1] counts,
    const int64_t[::1] blocks,
    const float[:, ::1] others,
    float[:, ::1] out,
    int n_threads,
):
    """Add the sparse rows times `others` to `out`. The arrays are laid out as for `update`."""
    cdef Job job
    cdef Py_ssize_t block, row
    job.indptr, job.indices, job.counts = &indptr[0], &indices[0], &counts[0]
    job.others, job.stride, job.n_vectors = &others[0, 0], others.shape[1], others.shape[1] // LANES
    for block in prange(blocks.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="dynamic"):
        for row in range(blocks[block], blocks[block + 1]):
            multiply_row(&job, row, &out[row, 0])


cdef inline void multiply_row(const Job* job, int64_t row, float* out) noexcept nogil:
    cdef int64_t cell = job.indptr[row], end = job.indptr[row + 1]
    cdef Py_ssize_t k
    cdef float[GROUP] factors
    while cell < end:
        for k in range(GROUP):
            factors[k] = job.counts[cell + k] * (cell + k < end)
        add_rows(job, job.others, job.indices + cell, factors, job.indices + cell + 2 * GROUP, out)
        cell += GROUP


cdef double update_block(
    const Job* job, int64_t first, int64_t end, float* totals, float* memory
) noexcept nogil:
    cdef unsigned float_mode = flush_denormals()
    cdef double score = 0, row_score = 0
    cdef int64_t row
    cdef Py_ssize_t t, n = job.stride
    cdef const float* own
    cdef float* out
    cdef Scratch scratch = Scratch(
        memory, memory + n, memory + 2 * n, memory + 3 * n, memory + 4 * n, memory + 5 * n
    )
    cdef float* sums = scratch.sums  # not `totals`, whose neighbours other threads are writing
    for t in range(job.stride):
        sums[t] = 0
        scratch.floors[t] = job.own_prior[t] * job.scales[t]
    for row in range(first, end):
        if not job.finish and job.carried == job.out and job.indptr[row] == job.indptr[row + 1]:
            continue
        own, out = job.own + row * job.stride, job.out + row * job.stride
        for _ in range(job.n_steps):
            row_score = update_row(job, row, own, out, &scratch)
            own = out
        score += row_score
        for t in range(job.n_vectors):
            vstore(sums, t, vadd(vload(sums, t), vload(out, t)))
    for t in range(job.stride):
        totals[t] = sums[t]
    restore_float_mode(float_mode)
    return score


cdef inline double update_row(
    const Job* job, int64_t row, const float* own, float* out, const Scratch* scratch
) noexcept nogil:
    cdef float* scaled = scratch.scaled
    cdef float* gathered = scratch.gathered
    cdef Py_ssize_t t, n_vectors = job.n_vectors
    cdef double score = 0
    cdef float base = 0
    for t in range(n_vectors):
        vstore(scaled, t, vmul(vload(own, t), vload(job.scales, t)))
        vstore(gathered, t, vfill(0))
    if job.carried != NULL:
        for t in range(n_vectors):
            vstore(gathered, t, vload(job.carried + row * job.stride, t))
    if job.row_sums != NULL:
        base = dot(scaled, job.other_prior, n_vectors)
        score = gather_from_slots(job, row, scaled, base, gathered)
    else:
        score = gather(job, row, scratch)
    if job.score:
        score -= log_of_total(job, row, own)
    if not job.finish:
        for t in range(n_vectors):
            vstore(out, t, vload(gathered, t))
        return score
    if job.row_sums != NULL:
        add_profiles_share(job, row, scaled, base, gathered)
    elif not job.other_held_out:  # the factor that the row's cells share
        for t in range(n_vectors):
            vstore(gathered, t, vmul(vload(gathered, t), vload(scaled, t)))
    if job.offsets != NULL:
        add_offsets(job, row, gathered)
    relax(job, row, own, gathered, out)
    return score


cdef inline double log_of_total(const Job* job, int64_t row, const float* own) noexcept nogil:
    """What a row's score has in excess, as its counters do not sum to 1."""
    cdef Py_ssize_t i
    cdef float n_tokens = 0, total = 1e-30
    for i in range(job.indptr[row], job.indptr[row + 1]):
        n_tokens += job.counts[i]
    for i in range(job.n_topics):
        total += own[i]
    return n_tokens * logf(total)


cdef inline double gather(const Job* job, int64_t row, const Scratch* scratch) noexcept nogil:
    cdef float* gathered = scratch.gathered
    cdef Py_ssize_t t, k, group, size, batch = job.batch
    cdef int64_t cell = job.indptr[row], end = job.indptr[row + 1]
    cdef const int32_t* columns
    cdef float[BATCH] counts, numerators, sums, factors
    # A cell with a count under 1 holds out only that much.
    cdef vec cap = vfill(1 if job.other_held_out else 1e30), count, ratio, held
    cdef double score = 0
    if job.other_held_out:
        ratio = vfill(job.held_out / job.other_held_out)
        for t in range(job.n_vectors):
            held = vmul(vload(job.scales, t), ratio)
            vstore(scratch.held, t, vmul(vload(scratch.scaled, t), held))
    while cell < end:
        size, columns = min(end - cell, batch), job.indices + cell
        for k in range(BATCH // LANES):  # the last group may run into the next row's cells
            count = vmul(vload(job.counts + cell, k), vload(ONES + BATCH - size, k))
            vstore(counts, k, count)
            vstore(numerators, k, vmin(count, cap))
        for group in range(n_groups(size)):
            k = GROUP * group
            sum_products(job, columns + k, scratch.scaled, sums + k)
            divide4(numerators + k, sums + k, factors + k)
        if job.other_held_out:
            for group in range(n_groups(size)):
                k = GROUP * group
                leave_one_out(
                    job, columns + k, factors + k, scratch, scratch.corrected + k * job.stride,
                    sums + k,
                )
                divide4(counts + k, sums + k, factors + k)
            for group in range(n_groups(size)):
                k = GROUP * group
                add_rows(
                    job, scratch.corrected, IN_ORDER + k, factors + k, columns + batch + k, gathered
                )
        else:
            for group in range(n_groups(size)):
                k = GROUP * group
                add_rows(job, job.others, columns + k, factors + k, columns + batch + k, gathered)
        if job.score:
            for k in range(size):
                score += counts[k] * logf(sums[k] + <float>1e-30)
        cell += size
    return score


cdef inline Py_ssize_t n_groups(Py_ssize_t n_cells) noexcept nogil:
    return (n_cells + GROUP - 1) // GROUP


cdef inline void sum_products(
    const Job* job, const int32_t* columns, const float* scaled, float* sums
) noexcept nogil:
    cdef Py_ssize_t t, k
    cdef const float* rows[GROUP]
    cdef vec[GROUP] products
    for k in range(GROUP):
        rows[k] = job.others + columns[k] * job.stride
        products[k] = vfill(0)
    for t in range(job.n_vectors):
        for k in range(GROUP):
            products[k] = vmuladd(vload(scaled, t), vload(rows[k], t), products[k])
    vsum4(products, sums)


cdef inline void leave_one_out(
    const Job* job, const int32_t* columns, const float* factors,
    const Scratch* scratch, float* corrected, float* sums,
) noexcept nogil:
    """Write each cell's unnormalised p to `corrected`, and its sum to `sums`."""
    cdef Py_ssize_t t, k, n_vectors = job.n_vectors, stride = job.stride
    cdef const float* scaled = scratch.scaled
    cdef const float* held = scratch.held
    cdef const float* floors = scratch.floors
    cdef const float* other_prior = job.other_prior
    cdef const float* rows[GROUP]
    cdef vec[GROUP] shares, totals
    cdef vec x, x_held, x_floor, y, y_floor, g, p
    for k in range(GROUP):
        rows[k] = job.others + columns[k] * stride
        shares[k] = vfill(-job.other_held_out * factors[k])
        totals[k] = vfill(0)
    for t in range(n_vectors):
        x, x_held = vload(scaled, t), vload(held, t)
        x_floor, y_floor = vload(floors, t), vload(other_prior, t)
        for k in range(GROUP):
            y = vload(rows[k], t)
            g = vmul(shares[k], y)  # negative, and without the factor x
            p = vmul(vmax(vmuladd(g, x_held, x), x_floor), vmax(vmuladd(g, x, y), y_floor))
            vstore(corrected + k * stride, t, p)
            totals[k] = vadd(totals[k], p)
    vsum4(totals, sums)


cdef inline void add_rows(
    const Job* job, const float* table, const int32_t* columns, const float* factors,
    const int32_t* columns_ahead, float* gathered,
) noexcept nogil:
    cdef Py_ssize_t t, k, n_vectors = job.n_vectors
    cdef const float* rows[GROUP]
    cdef const float* rows_ahead[GROUP]
    cdef vec[GROUP] weights
    cdef vec total
    for k in range(GROUP):
        rows[k] = table + columns[k] * job.stride
        rows_ahead[k] = job.others + columns_ahead[k] * job.stride
        weights[k] = vfill(factors[k])
    for t in range(n_vectors):
        total = vload(gathered, t)
        for k in range(GROUP):
            prefetch(rows_ahead[k] + t * LANES)
            total = vmuladd(weights[k], vload(rows[k], t), total)
        vstore(gathered, t, total)


cdef inline void add_offsets(const Job* job, int64_t row, float* gathered) noexcept nogil:
    cdef const float* offsets = job.offsets + row * job.offsets_stride
    cdef Py_ssize_t t
    cdef vec[4] totals  # before, after, and two that vsum4 needs
    cdef float[4] sums
    if job.emptied != NULL:
        totals[0] = totals[1] = totals[2] = totals[3] = vfill(0)
        for t in range(job.n_vectors):
            totals[0] = vadd(totals[0], vload(gathered, t))
            totals[1] = vadd(totals[1], vmax(vadd(vload(gathered, t), vload(offsets, t)), vfill(0)))
        vsum4(totals, sums)
        job.emptied[row] = sums[0] > 0 and sums[1] == 0
        if job.emptied[row]:
            return
    for t in range(job.n_vectors):
        vstore(gathered, t, vmax(vadd(vload(gathered, t), vload(offsets, t)), vfill(0)))


cdef inline void relax(
    const Job* job, int64_t row, const float* own, const float* gathered, float* out
) noexcept nogil:
    cdef Py_ssize_t t
    cdef float* earlier = job.earlier + row * job.stride if has_momentum(job, row) else NULL
    cdef vec prior, old, new
    for t in range(job.n_vectors):
        prior = vload(job.own_prior, t)
        new = overshot(vsub(vload(own, t), prior), vload(gathered, t), job.relaxation - 1)
        if earlier != NULL:
            old = vload(earlier, t)
            vstore(earlier, t, new)
            new = overshot(old, new, job.momentum)
        vstore(out, t, vadd(prior, new))


cdef inline bint has_momentum(const Job* job, int64_t row) noexcept nogil:
    """With slots, most of a rare row's time would go on its earlier values."""
    return job.earlier != NULL and (job.row_sums == NULL or job.row_sums[row] >= RARE_COUNT)


cdef inline vec overshot(vec old, vec new, float overshoot) noexcept nogil:
    """max(new + overshoot (new - old), new / 5)"""
    return vmax(vmuladd(vfill(overshoot), vsub(new, old), new), vmul(new, vfill(0.2)))


include "active.pxi"
