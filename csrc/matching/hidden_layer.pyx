"""Classifiers with one hidden layer over sparse rows: scores = outputs f(x inputs).

f(a) = max(a, LEAK a). Without the leak, a few contrary steps can silence every unit for good.
Each member of an ensemble is trained by one thread, so threads never affect the result.
"""

from cython.parallel cimport prange
from libc.math cimport fabsf
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

import numpy as np

from embedding cimport random_bits, vsigmoid
from simd cimport (
    LANES, flush_denormals, prefetch, restore_float_mode, vadd, vdiv, vec, vfill, vload,
    vload_bytes, vmax, vmul, vmuladd, vstore, vsub, vsum, vsum4,
)

cdef enum:
    WIDTH = 128  # hidden units a member
    STRIP = 8  # vectors that stay in registers together
    BLOCK = 16  # rows that are scored together, while a member's outputs are in the cache
    CLASSES = 64  # the outputs that it holds

cdef float LEAK = 0.125
cdef float NEGLIGIBLE = 1e-3  # an error that earns its class no update


cdef struct Job:
    const int64_t* indptr
    const int32_t* columns
    const float* values
    const int32_t* labels
    const float* offsets
    const float* rates
    const float* gains
    Py_ssize_t n_steps, n_classes, longest
    float output_rate, margin, max_move
    unsigned keep


cdef struct Sample:  # what dropout leaves of a row
    int32_t* columns
    float* values
    Py_ssize_t size


def train(
    const int64_t[::1] indptr,
    const int32_t[::1] columns,
    const float[::1] values,
    const int32_t[::1] labels,
    const int32_t[:, ::1] order,
    const uint64_t[::1] seeds,
    const float[::1] rates,
    const float[::1] gains,
    const float[::1] offsets,
    float[:, :, ::1] inputs,
    float[:, :, ::1] outputs,
    *,
    Py_ssize_t longest,
    unsigned keep,
    float margin,
    float output_rate,
    float max_move,
    int n_threads,
):
    """Take a step of gradient descent on the softmax loss for each row in `order[member]`.

    A step keeps each of the row's values with chance `keep` / 256. Its logits are
    gains[step] scores + offsets, less `margin` for the right class. It is shortened if it would
    move the row's own scores by more than `max_move`. No row has more than `longest` values.
    """
    cdef Py_ssize_t member, n_members = inputs.shape[0]
    cdef Job job = Job(
        &indptr[0], &columns[0], &values[0], &labels[0], &offsets[0], &rates[0], &gains[0],
        order.shape[1], outputs.shape[1], longest + 8, output_rate, margin, max_move, keep,
    )
    # With room for what `softmax` overwrites, and a gap so that members share no cache line.
    cdef Py_ssize_t room = job.longest + job.n_classes + LANES + 32
    cdef int32_t[:, ::1] integers = np.empty((n_members, room), np.int32)
    cdef float[:, ::1] floats = np.empty((n_members, room), np.float32)
    for member in prange(n_members, nogil=True, num_threads=n_threads, schedule="dynamic"):
        train_member(
            &job, &order[member, 0], seeds[member], &inputs[member, 0, 0], &outputs[member, 0, 0],
            &integers[member, 0], &floats[member, 0],
        )


cdef void train_member(
    const Job* job, const int32_t* order, uint64_t random, float* inputs, float* outputs,
    int32_t* integers, float* floats,
) noexcept nogil:
    cdef unsigned float_mode = flush_denormals()
    cdef Sample sample = Sample(integers, floats, 0)
    cdef Sample errors = Sample(integers + job.longest, floats + job.longest, 0)
    cdef float[WIDTH] hidden, gradient
    cdef float rate, move, wrong
    cdef Py_ssize_t step, i
    for step in range(job.n_steps):
        drop_out(job, order[step], &random, &sample)
        if step + 1 < job.n_steps:
            prefetch_row(job, order[step + 1])
        combine(&sample, inputs, hidden)
        for i in range(WIDTH):
            gradient[i] = hidden[i]
            hidden[i] = max(hidden[i], LEAK * hidden[i])
        multiply(outputs, job.n_classes, hidden, errors.values)
        wrong = find_errors(job, job.gains[step], job.labels[order[step]], &errors)
        if not errors.size:
            continue
        back_propagate(&errors, outputs, gradient)
        rate = job.rates[step]
        move = rate * job.gains[step] * (
            squares(sample.values, sample.size) * squares(gradient, WIDTH) / wrong
            + job.output_rate * squares(hidden, WIDTH) * wrong
        )
        if move > job.max_move:  # without this, contradictory labels make the weights explode
            rate *= job.max_move / move
        spread(&errors, -rate * job.output_rate, hidden, outputs)
        spread(&sample, -rate, gradient, inputs)
    restore_float_mode(float_mode)


cdef inline void drop_out(
    const Job* job, Py_ssize_t row, uint64_t* random, Sample* sample
) noexcept nogil:
    cdef int64_t i, j, start = job.indptr[row], length = job.indptr[row + 1] - start, size = 0
    cdef int32_t* kept = sample.columns
    cdef unsigned keep = job.keep
    cdef uint64_t bits
    cdef float scale
    for i in range(0, length, 8):  # up to seven places past the row, which are then taken back
        bits = random_bits(random)
        for j in range(8):
            kept[size] = <int32_t>(i + j)
            size += bits >> 8 * j & 255 < keep
    while size and kept[size - 1] >= length:
        size -= 1
    scale = <float>length / max(size, 1)
    for i in range(size):
        sample.values[i] = scale * job.values[start + kept[i]]
        kept[i] = job.columns[start + kept[i]]
    sample.size = size


cdef inline void prefetch_row(const Job* job, Py_ssize_t row) noexcept nogil:
    cdef int64_t i
    for i in range(job.indptr[row], min(job.indptr[row + 1], job.indptr[row] + 512), 16):
        prefetch(job.columns + i)
        prefetch(job.values + i)


cdef inline void combine(const Sample* sample, const float* table, float* out) noexcept nogil:
    """out = the sum of the table's rows `sample.columns`, weighted by `sample.values`."""
    cdef vec[STRIP] sums
    cdef vec weight
    cdef const float* row
    cdef Py_ssize_t strip, i, j
    for strip in range(WIDTH // (STRIP * LANES)):
        for j in range(STRIP):
            sums[j] = vfill(0)
        for i in range(sample.size):
            row = table + <Py_ssize_t>sample.columns[i] * WIDTH
            weight = vfill(sample.values[i])
            for j in range(STRIP):
                sums[j] = vmuladd(weight, vload(row, strip * STRIP + j), sums[j])
        for j in range(STRIP):
            vstore(out, strip * STRIP + j, sums[j])


cdef inline void spread(
    const Sample* sample, float rate, const float* change, float* table
) noexcept nogil:
    """Add `change` to the table's rows `sample.columns`, weighted by `rate * sample.values`."""
    cdef vec[STRIP] changes
    cdef vec weight
    cdef float* row
    cdef Py_ssize_t strip, i, j
    for strip in range(WIDTH // (STRIP * LANES)):
        for j in range(STRIP):
            changes[j] = vload(change, strip * STRIP + j)
        for i in range(sample.size):
            row = table + <Py_ssize_t>sample.columns[i] * WIDTH + strip * STRIP * LANES
            weight = vfill(rate * sample.values[i])
            for j in range(STRIP):
                vstore(row, j, vmuladd(weight, changes[j], vload(row, j)))


cdef inline void multiply(
    const float* outputs, Py_ssize_t n_classes, const float* hidden, float* scores
) noexcept nogil:
    """scores = outputs hidden. Up to three floats after them are overwritten."""
    cdef vec[4] sums
    cdef const float* rows[4]
    cdef Py_ssize_t first, i, j
    for first in range(0, n_classes, 4):
        for i in range(4):
            rows[i], sums[i] = outputs + min(first + i, n_classes - 1) * WIDTH, vfill(0)
        for j in range(WIDTH // LANES):
            for i in range(4):
                sums[i] = vmuladd(vload(rows[i], j), vload(hidden, j), sums[i])
        vsum4(sums, scores + first)


cdef inline float find_errors(
    const Job* job, float gain, int32_t label, Sample* errors
) noexcept nogil:
    """Turn the scores in `errors.values` into probability - truth, and return the label's error."""
    cdef float* values = errors.values
    cdef int32_t* columns = errors.columns
    cdef float wrong
    cdef Py_ssize_t i, size = 0, n_classes = job.n_classes
    for i in range(n_classes):
        values[i] = gain * values[i] + job.offsets[i]
    values[label] -= job.margin
    softmax(values, n_classes)
    values[label] -= 1
    wrong = -values[label]
    for i in range(n_classes):
        columns[size] = <int32_t>i
        size += fabsf(values[i]) >= NEGLIGIBLE
    for i in range(size):
        values[i] = values[columns[i]]
    errors.size = size
    return max(wrong, NEGLIGIBLE)


cdef inline void softmax(float* values, Py_ssize_t size) noexcept nogil:
    """In place. The LANES floats after the values are overwritten."""
    cdef Py_ssize_t i, n_vectors = (size + LANES - 1) // LANES
    cdef vec chance, odds, best = vfill(-3e38), total = vfill(0)
    vstore(values + size, 0, best)
    for i in range(n_vectors):
        best = vmax(best, vload(values, i))
    best = vfill(largest_lane(best))
    for i in range(n_vectors):
        chance = vsigmoid(vsub(vload(values, i), best))
        odds = vdiv(chance, vsub(vfill(1), chance))
        total = vadd(total, odds)
        vstore(values, i, odds)
    total = vfill(1 / vsum(total))
    for i in range(n_vectors):
        vstore(values, i, vmul(vload(values, i), total))


cdef inline float largest_lane(vec a) noexcept nogil:
    cdef float[LANES] lanes
    cdef Py_ssize_t i
    vstore(lanes, 0, a)
    for i in range(1, LANES):
        lanes[0] = max(lanes[0], lanes[i])
    return lanes[0]


cdef inline void back_propagate(
    const Sample* errors, const float* outputs, float* units
) noexcept nogil:
    """Replace each unit's input by its gradient."""
    cdef float[WIDTH] gradient
    cdef Py_ssize_t i
    combine(errors, outputs, gradient)
    for i in range(WIDTH):
        units[i] = gradient[i] * (<float>1 if units[i] >= 0 else LEAK)


cdef inline float squares(const float* values, Py_ssize_t size) noexcept nogil:
    cdef vec[4] sums
    cdef float[4] totals
    cdef Py_ssize_t i
    for i in range(4):
        sums[i] = vfill(0)
    for i in range(size // LANES):
        sums[0] = vmuladd(vload(values, i), vload(values, i), sums[0])
    vsum4(sums, totals)
    for i in range(size // LANES * LANES, size):
        totals[0] += values[i] * values[i]
    return totals[0]


def quantise(const float[:, ::1] rows, int8_t[:, ::1] codes, float[::1] scales, int n_threads):
    """Fill `codes` and `scales` so that rows[i] is nearly scales[i] codes[i]."""
    cdef Py_ssize_t row
    for row in prange(rows.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        scales[row] = quantise_row(&rows[row, 0], &codes[row, 0])


cdef inline float quantise_row(const float* row, int8_t* codes) noexcept nogil:
    cdef vec sizes = vfill(1e-20)
    cdef Py_ssize_t i
    for i in range(WIDTH // LANES):
        sizes = vmax(sizes, vmax(vload(row, i), vsub(vfill(0), vload(row, i))))
    cdef float scale = 127 / largest_lane(sizes)
    for i in range(WIDTH):
        codes[i] = <int8_t>(<int32_t>(row[i] * scale + <float>128.5) - 128)
    return 1 / scale


def score(
    const int64_t[::1] indptr,
    const int32_t[::1] columns,
    const float[::1] values,
    const int8_t[:, :, ::1] codes,
    const float[:, ::1] scales,
    const float[:, :, ::1] outputs,
    int n_threads,
):
    """Each row's scores, summed over the members."""
    cdef Py_ssize_t block, member, n_rows = indptr.shape[0] - 1, n_classes = outputs.shape[1]
    result = np.zeros((n_rows, n_classes), np.float32)
    cdef float[:, ::1] scores = result
    for block in prange(0, n_rows, BLOCK, nogil=True, num_threads=n_threads, schedule="dynamic"):
        for member in range(codes.shape[0]):
            add_scores(
                &indptr[block], min(n_rows - block, BLOCK), &columns[0], &values[0],
                &codes[member, 0, 0], &scales[member, 0], &outputs[member, 0, 0], n_classes,
                &scores[block, 0],
            )
    return result


cdef void add_scores(
    const int64_t* indptr, Py_ssize_t n_rows, const int32_t* columns, const float* values,
    const int8_t* codes, const float* scales, const float* outputs, Py_ssize_t n_classes,
    float* scores,
) noexcept nogil:
    cdef float[BLOCK][WIDTH] hidden
    cdef float[CLASSES] part
    cdef Py_ssize_t row, part_number, first, size, i
    for row in range(n_rows):
        activate(
            columns, values, indptr[row], indptr[row + 1], indptr[n_rows], codes, scales,
            hidden[row],
        )
    for part_number in range((n_classes + CLASSES - 1) // CLASSES):
        first = part_number * CLASSES
        size = min(n_classes - first, CLASSES)
        for row in range(n_rows):
            multiply(outputs + first * WIDTH, size, hidden[row], part)
            for i in range(size):
                scores[row * n_classes + first + i] += part[i]


cdef inline void activate(
    const int32_t* columns, const float* values, int64_t start, int64_t end, int64_t block_end,
    const int8_t* codes, const float* scales, float* hidden,
) noexcept nogil:
    """hidden = f(x inputs), for the row x that lies from `start` to `end`."""
    cdef vec[STRIP] sums
    cdef vec weight
    cdef const int8_t* row
    cdef Py_ssize_t strip, i, j
    for strip in range(WIDTH // (STRIP * LANES)):
        for j in range(STRIP):
            sums[j] = vfill(0)
        for i in range(start, end):
            row = codes + <Py_ssize_t>columns[min(i + 24, block_end - 1)] * WIDTH
            prefetch(row)
            prefetch(row + WIDTH - 1)
            row = codes + <Py_ssize_t>columns[i] * WIDTH
            weight = vfill(values[i] * scales[columns[i]])
            for j in range(STRIP):
                sums[j] = vmuladd(weight, vload_bytes(row, strip * STRIP + j), sums[j])
        for j in range(STRIP):
            vstore(hidden, strip * STRIP + j, vmax(sums[j], vmul(vfill(LEAK), sums[j])))
