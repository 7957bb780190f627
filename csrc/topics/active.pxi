# EM on each row's few largest counters, at a cost that hardly grows with the number of topics.
#
# A slot is a float: one such counter less its prior, with its topic's number in place of the low
# 16 bits. A row of counters stands as y = v + level * profile, where v is 0 outside its slots, the
# level is the row's, and the profile (`other_prior`) is the same for all rows. Half an iteration
# reads the slots of a row's columns, and looks their topics up in the row's own x r, which stays
# in the nearest cache:
#
#     z = sum of x r y
#     plain:          p = x r y / z
#     leave-one-out:  g = min(c, 1) x r v / z
#                     p = norm(max(x - held_out g, own prior) r max(v - other_held_out g, 0)
#                              + x r level profile)
#
# Leave-one-out is for terms, whose own prior is the same in every topic.

cdef enum:
    SLOTS_BATCH = 16  # cells
    MOST_SLOTS = 32
    LINES_AHEAD = 8
    # Slots are chosen among the largest counters in each of 16 classes of topics, t mod 16.
    CLASSES = 16
    SPARE_RANKS = 2  # kept in a class, beyond its share of the slots
    MOST_RANKS = MOST_SLOTS // CLASSES + SPARE_RANKS


cdef inline float dot(const float* a, const float* b, Py_ssize_t n_vectors) noexcept nogil:
    cdef Py_ssize_t t, k, group
    cdef vec[GROUP] totals  # one would have to wait for itself
    for k in range(GROUP):
        totals[k] = vfill(0)
    for group in range(n_vectors // GROUP):
        for k in range(GROUP):
            t = GROUP * group + k
            totals[k] = vmuladd(vload(a, t), vload(b, t), totals[k])
    for t in range(n_vectors // GROUP * GROUP, n_vectors):
        totals[0] = vmuladd(vload(a, t), vload(b, t), totals[0])
    return vsum(vadd(vadd(totals[0], totals[1]), vadd(totals[2], totals[3])))


cdef inline double gather_from_slots(
    const Job* job, int64_t row, const float* scaled, float base, float* gathered
) noexcept nogil:
    """Add up the slots' share of c p. `base` is the sum of x r profile."""
    cdef Py_ssize_t t, k, j, number, group, size, n_slots = job.others_stride
    cdef Py_ssize_t ahead = (row + 1) * job.stride, row_after_next = ahead + job.stride
    cdef int64_t cell = job.indptr[row], end = job.indptr[row + 1]
    cdef const int32_t* columns
    cdef const float* slots
    cdef float[SLOTS_BATCH] bases, sums, factors
    cdef float[SLOTS_BATCH * MOST_SLOTS] values
    cdef float factor
    cdef double score = 0
    cdef bint next_has_momentum = row + 1 < job.n_rows and has_momentum(job, row + 1)
    while cell < end:
        size, columns = min(end - cell, <int64_t>SLOTS_BATCH), job.indices + cell
        for number in range(n_groups(size)):
            group = GROUP * number
            if ahead < row_after_next:
                ahead = prefetch_own(job, ahead, next_has_momentum)
            for k in range(group, group + GROUP):
                bases[k] = base / LANES * job.levels[columns[k]]
            look_up(
                job, columns + group, scaled, bases + group, values + group * n_slots, sums + group
            )
        for number in range(n_groups(size)):
            group = GROUP * number
            if job.other_held_out:
                hold_out_of_slots(
                    job, cell + group, bases + group, values + group * n_slots, sums + group
                )
            divide4(job.counts + cell + group, sums + group, factors + group)
        for k in range(size):
            slots, factor = job.others + columns[k] * n_slots, factors[k]
            for t in range(0, n_slots, 16):  # an inner loop of known length is unrolled
                for j in range(16):
                    gathered[tag_of(slots + t + j)] += factor * values[k * n_slots + t + j]
        if job.score:
            for k in range(size):
                score += job.counts[cell + k] * logf(sums[k] + <float>1e-30)
        cell += size
    return score


cdef inline Py_ssize_t prefetch_own(
    const Job* job, Py_ssize_t first, bint with_earlier
) noexcept nogil:
    """A few lines of the next row, which would otherwise all be waited for when its turn comes."""
    cdef Py_ssize_t line
    for line in range(LINES_AHEAD):
        prefetch(job.own + first + 16 * line)
        if with_earlier:
            prefetch(job.earlier + first + 16 * line)
    return first + 16 * LINES_AHEAD


cdef inline void look_up(
    const Job* job, const int32_t* columns, const float* scaled, const float* bases,
    float* values, float* sums,
) noexcept nogil:
    """Write each cell's x r v to `values` (for leave-one-out, x r), and its z to `sums`."""
    cdef Py_ssize_t t, k, ahead, n_slots = job.others_stride
    cdef bint is_plain = not job.other_held_out
    cdef vec[GROUP] products
    cdef vec v, x
    for k in range(GROUP):
        products[k] = vfill(bases[k])
    for t in range(n_slots // LANES):
        for k in range(GROUP):
            ahead = columns[k + SLOTS_BATCH] * n_slots + t * LANES
            prefetch(job.others + ahead)
            if not is_plain:
                prefetch(job.slot_scales + ahead)
            v = vload(job.others + columns[k] * n_slots, t)
            x = vlookup(scaled, v)
            vstore(values + k * n_slots, t, vmul(x, v) if is_plain else x)
            products[k] = vmuladd(x, v, products[k])
    vsum4(products, sums)


cdef inline void hold_out_of_slots(
    const Job* job, int64_t cell, const float* bases, float* values, float* sums
) noexcept nogil:
    """Turn what `look_up` wrote into each cell's unnormalised p, and its sum."""
    cdef Py_ssize_t t, k, first, n_slots = job.others_stride
    cdef float[GROUP] held, factors
    cdef vec[GROUP] shares, totals
    cdef vec v, x, r, g, p
    cdef vec floor = vfill(job.own_prior[0]), ratio = vfill(job.held_out / job.other_held_out)
    for k in range(GROUP):
        held[k] = job.other_held_out * min(job.counts[cell + k], <float>1)
    divide4(held, sums, factors)
    for k in range(GROUP):
        shares[k], totals[k] = vfill(-factors[k]), vfill(bases[k])
    for t in range(n_slots // LANES):
        for k in range(GROUP):
            first, x = job.indices[cell + k] * n_slots, vload(values + k * n_slots, t)
            v, r = vload(job.others + first, t), vload(job.slot_scales + first, t)
            g = vmul(vmul(shares[k], x), v)  # negative
            x = vmax(vmuladd(g, vmul(r, ratio), x), vmul(r, floor))
            p = vmul(x, vmax(vadd(v, g), vfill(0)))
            vstore(values + k * n_slots, t, p)
            totals[k] = vadd(totals[k], p)
    vsum4(totals, sums)


cdef inline void add_profiles_share(
    const Job* job, int64_t row, const float* scaled, float base, float* gathered
) noexcept nogil:
    """What the slots have not taken of a row's count goes to all topics, as x r profile."""
    cdef Py_ssize_t t
    cdef vec share, taken = vfill(0)
    for t in range(job.n_vectors):
        taken = vadd(taken, vload(gathered, t))
    cdef float rest = max(job.row_sums[row] - vsum(taken), 0)
    cdef vec factor = vfill(rest / (base + <float>1e-20))
    for t in range(job.n_vectors):
        share = vmul(vload(scaled, t), vload(job.other_prior, t))
        vstore(gathered, t, vmuladd(factor, share, vload(gathered, t)))


def choose_slots(
    const float[:, ::1] counters,
    const float[::1] prior,
    float[:, ::1] slots,
    float[::1] rests,
    float[:, :, ::1] scratch,
    *,
    int n_topics,
    int n_threads,
):
    """Fill each row's slots, from the largest down. `rests` gets the sum of what they leave out.

    `counters` include the prior. `scratch` has a row of zeros for each thread.
    """
    cdef Py_ssize_t row, stride = counters.shape[1]
    cdef float* tagged
    for row in prange(counters.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        tagged = &scratch[threadid(), 0, 0]
        tag_topics(&counters[row, 0], &prior[0], n_topics, tagged)
        rests[row] = choose_row(
            tagged, stride, &counters[row, 0] + stride, &slots[row, 0], <int>slots.shape[1]
        )


cdef inline void tag_topics(
    const float* counters, const float* prior, int n_topics, float* tagged
) noexcept nogil:
    cdef int t
    for t in range(n_topics):  # the floor keeps a tag from being flushed as a denormal
        tagged[t] = with_tag(max(counters[t] - prior[t], <float>1e-20), t)


cdef float choose_row(
    const float* tagged, Py_ssize_t stride, const float* next_row, float* slots, int n_slots
) noexcept nogil:
    cdef int t, k, first, rank, n = n_slots + CLASSES * SPARE_RANKS
    cdef float[CLASSES * MOST_RANKS] candidates, ranked
    cdef vec[MOST_RANKS] best
    cdef vec value, total = vfill(0)
    for first in range(CLASSES // LANES):
        for k in range(MOST_RANKS):
            best[k] = vfill(0)
        for t in range(stride // CLASSES):
            prefetch(next_row + t * CLASSES)
            value = vload(tagged + t * CLASSES, first)
            total = vadd(total, value)
            for k in range(MOST_RANKS):  # insertion into a sorted list, in every lane at once
                best[k], value = vmax(best[k], value), vmin(best[k], value)
        for k in range(MOST_RANKS):
            vstore(candidates + k * CLASSES, first, best[k])
            vstore(ranked + k * CLASSES, first, vfill(0))
    for t in range(n):  # only padding can tie, as topics differ in their tags
        rank = 0
        for k in range(n):
            rank += candidates[k] > candidates[t]
        ranked[rank] = candidates[t]
    for t in range(n_slots // LANES):
        vstore(slots, t, vload(ranked, t))
        total = vsub(total, vload(ranked, t))
    return max(vsum(total), <float>0)


def sum_slots(const float[:, ::1] slots, double[::1] totals):
    """Add each slot to its topic's total."""
    cdef Py_ssize_t i
    cdef const float* values = &slots[0, 0]
    with nogil:
        for i in range(slots.shape[0] * slots.shape[1]):
            totals[tag_of(values + i)] += values[i]


def look_up_topics(const float[:, ::1] slots, const float[::1] table, float[:, ::1] found):
    """Write the table's entry for each slot's topic to `found`."""
    cdef Py_ssize_t t
    with nogil:
        for t in range(slots.shape[0] * slots.shape[1] // LANES):
            vstore(&found[0, 0], t, vlookup(&table[0], vload(&slots[0, 0], t)))
