# EM on each document's few active topics, at a cost that hardly grows with their total number.
#
# A slot is a float: an active topic's n_td, with the topic's number in place of the low 16 bits.
# The other topics count as n_td = 0. Both halves of an iteration go by term, whose row is then in
# the nearest cache for the look-ups. For a term's x r and a document's slots v:
#
#     z = sum of x r (alpha + v)
#     a document's new n_td = sum over its cells of c x r (alpha + v) / z
#     a term's p = norm(x r (alpha + v max(1 - other_held_out m x r / z, 0)
#                                      max(1 - held_out m v mean(r) / z, 0))), for m = min(c, 1)

cdef enum:
    SLOTS_BATCH = 16  # cells
    MOST_SLOTS = 64
    CANDIDATES_A_SLOT = 3  # that are ranked; a threshold drops the rest


cdef inline float dot(const float* a, const float* b, Py_ssize_t n_vectors) noexcept nogil:
    cdef Py_ssize_t t
    cdef vec total = vfill(0)
    for t in range(n_vectors):
        total = vmuladd(vload(a, t), vload(b, t), total)
    return vsum(total)


cdef inline void look_up(
    const float* slots, Py_ssize_t n_slots, const int32_t* documents, const float* scaled,
    float base, float* found, float* sums,
) noexcept nogil:
    """Write each cell's x r at its slots to `found`, and its z to `sums`."""
    cdef Py_ssize_t t, k
    cdef vec[GROUP] products
    cdef vec v, x
    for k in range(GROUP):
        products[k] = vfill(base / LANES)
    for t in range(n_slots // LANES):
        for k in range(GROUP):
            prefetch(slots + documents[k + SLOTS_BATCH] * n_slots + t * LANES)
            v = vload(slots + documents[k] * n_slots, t)
            x = vlookup(scaled, v)
            vstore(found + k * n_slots, t, x)
            products[k] = vmuladd(x, v, products[k])
    vsum4(products, sums)


cdef inline void gather_from_slots(
    const Job* job, int64_t row, const float* scaled, float* gathered
) noexcept nogil:
    """Add up the slots' share of c p, without the factor x r."""
    cdef Py_ssize_t t, k, j, number, group, size, n_slots = job.others_stride
    cdef int64_t cell = job.indptr[row], end = job.indptr[row + 1]
    cdef const int32_t* documents
    cdef const float* slots
    cdef float[SLOTS_BATCH] sums, factors
    cdef float[SLOTS_BATCH * MOST_SLOTS] values
    cdef float factor, base = dot(scaled, job.other_prior, job.n_vectors)
    cdef vec[GROUP] shares, totals
    cdef vec v, x, kept, one = vfill(1)
    cdef vec ratio = vfill(job.mean_scale * job.held_out / job.other_held_out)
    while cell < end:
        size, documents = min(end - cell, <int64_t>SLOTS_BATCH), job.indices + cell
        for number in range(n_groups(size)):
            group = GROUP * number
            look_up(
                job.others, n_slots, documents + group, scaled, base,
                values + group * n_slots, sums + group,
            )
            for k in range(group, group + GROUP):
                factors[k] = -job.other_held_out * min(job.counts[cell + k], <float>1)
                factors[k] /= sums[k] + <float>1e-20
        for number in range(n_groups(size)):
            group = GROUP * number
            for k in range(GROUP):
                shares[k], totals[k] = vfill(factors[group + k]), vfill(base / LANES)
            for t in range(n_slots // LANES):
                for k in range(GROUP):
                    x = vload(values + (group + k) * n_slots, t)
                    v = vload(job.others + documents[group + k] * n_slots, t)
                    kept = vmax(vmuladd(shares[k], vmul(v, ratio), one), vfill(0))
                    v = vmul(vmul(v, kept), vmax(vmuladd(shares[k], x, one), vfill(0)))
                    vstore(values + (group + k) * n_slots, t, v)
                    totals[k] = vmuladd(x, v, totals[k])
            vsum4(totals, sums + group)
            divide4(job.counts + cell + group, sums + group, factors + group)
        for k in range(size):
            slots, factor = job.others + documents[k] * n_slots, factors[k]
            for t in range(0, n_slots, 16):  # an inner loop of known length is unrolled
                for j in range(16):
                    gathered[tag_of(slots + t + j)] += factor * values[k * n_slots + t + j]
        cell += size


cdef inline void add_priors_share(
    const Job* job, int64_t row, const float* scaled, float* gathered
) noexcept nogil:
    """What the slots have not taken of a term's count goes to all topics, as x r alpha."""
    cdef Py_ssize_t t
    cdef float rest = job.row_sums[row] - dot(scaled, gathered, job.n_vectors)
    cdef float base = dot(scaled, job.other_prior, job.n_vectors)
    cdef vec factor = vfill(max(rest, 0) / (base + <float>1e-20))
    for t in range(job.n_vectors):
        vstore(gathered, t, vmuladd(factor, vload(job.other_prior, t), vload(gathered, t)))


def choose_slots(
    const float[:, ::1] counters, const float[::1] alpha, const double[::1] lengths,
    float[:, ::1] slots, float[:, :, ::1] scratch, *, Py_ssize_t n_topics, int n_threads,
):
    """Fill each document's slots with its largest n_td, given n_td + alpha."""
    cdef Py_ssize_t row
    for row in prange(counters.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        choose_row(
            &counters[row, 0], &alpha[0], n_topics, lengths[row], &slots[row, 0], slots.shape[1],
            &scratch[threadid(), 0, 0],
        )


cdef void choose_row(
    const float* counters, const float* alpha, Py_ssize_t n_topics, float length,
    float* slots, Py_ssize_t n_slots, float* candidates,
) noexcept nogil:
    cdef Py_ssize_t t, k, n = 0, n_before
    cdef float value, least = max(length / (2 * n_topics), <float>1e-20)
    cdef int32_t rank
    for t in range(n_topics):
        value = counters[t] - alpha[t]
        candidates[n] = with_tag(value, t)
        n += value > least
    while n > CANDIDATES_A_SLOT * n_slots:
        n_before, n, least = n, 0, 1.5 * least
        for t in range(n_before):
            value = candidates[n] = candidates[t]
            n += value > least
    for t in range(n, n_slots):  # unlike topics, for sums to one address would wait on each other
        slots[t] = with_tag(0, t)
    for t in range(n):  # no two are equal, as their topics differ
        value, rank = candidates[t], 0
        for k in range(n):
            rank += candidates[k] > value
        if rank < n_slots:
            slots[rank] = value


def update_slots(
    const int64_t[::1] indptr,
    const int32_t[::1] indices,
    const float[::1] counts,
    const int32_t[::1] bounds,
    float[:, ::1] counters,
    float[:, ::1] slots,
    const float[:, ::1] terms,
    const float[::1] scales,
    const float[::1] alpha,
    float[:, ::1] gathered,
    float[:, :, ::1] scratch,
    *,
    float relaxation,
    int n_threads,
):
    """Recount the active topics of documents, in `slots` and `counters`, from cells by term.

    A thread takes the documents between two `bounds`. `gathered` is zeros, shaped as `slots`.
    """
    cdef Py_ssize_t part, term, row, t, stride = terms.shape[1], n_slots = slots.shape[1]
    cdef int64_t first, end
    cdef unsigned float_mode
    cdef float* scaled
    for part in prange(bounds.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="dynamic"):
        float_mode, scaled = flush_denormals(), &scratch[threadid(), 0, 0]
        for term in range(terms.shape[0]):
            first = first_from(&indices[0], indptr[term], indptr[term + 1], bounds[part])
            end = first_from(&indices[0], first, indptr[term + 1], bounds[part + 1])
            if first < end:
                for t in range(stride // LANES):
                    vstore(scaled, t, vmul(vload(&terms[term, 0], t), vload(&scales[0], t)))
                gather_into_slots(
                    &indices[first], &counts[first], end - first, &slots[0, 0], n_slots, scaled,
                    dot(scaled, &alpha[0], stride // LANES), &gathered[0, 0],
                )
        for row in range(bounds[part], bounds[part + 1]):
            finish_slots(
                &counters[row, 0], &alpha[0], &slots[row, 0], &gathered[row, 0], n_slots, relaxation
            )
        restore_float_mode(float_mode)


cdef inline int64_t first_from(
    const int32_t* documents, int64_t first, int64_t end, int32_t document
) noexcept nogil:
    cdef int64_t middle
    while first < end:
        middle = (first + end) >> 1
        first, end = (middle + 1, end) if documents[middle] < document else (first, middle)
    return first


cdef inline void gather_into_slots(
    const int32_t* documents, const float* counts, int64_t n_cells, const float* slots,
    Py_ssize_t n_slots, const float* scaled, float base, float* gathered,
) noexcept nogil:
    cdef Py_ssize_t t, k, group, size, cell = 0
    cdef float[SLOTS_BATCH] sums, factors
    cdef float[SLOTS_BATCH * MOST_SLOTS] found
    cdef float* own
    cdef vec factor
    while cell < n_cells:
        size = min(n_cells - cell, <int64_t>SLOTS_BATCH)
        for group in range(n_groups(size)):
            k = GROUP * group
            look_up(
                slots, n_slots, documents + cell + k, scaled, base, found + k * n_slots, sums + k
            )
            divide4(counts + cell + k, sums + k, factors + k)
        for k in range(size):
            own, factor = gathered + documents[cell + k] * n_slots, vfill(factors[k])
            for t in range(n_slots // LANES):
                vstore(own, t, vmuladd(factor, vload(found + k * n_slots, t), vload(own, t)))
        cell += size


cdef inline void finish_slots(
    float* counters, const float* alpha, float* slots, float* gathered, Py_ssize_t n_slots,
    float relaxation,
) noexcept nogil:
    cdef Py_ssize_t t, topic
    cdef vec old, new
    for t in range(n_slots // LANES):
        old = vload(slots, t)
        new = vmul(vadd(old, vlookup(alpha, old)), vload(gathered, t))
        vstore(gathered, t, overshot(old, new, relaxation - 1))
    for t in range(n_slots):
        if slots[t] > 1e-30:
            topic = tag_of(slots + t)
            slots[t], counters[topic] = with_tag(gathered[t], topic), alpha[topic] + gathered[t]
