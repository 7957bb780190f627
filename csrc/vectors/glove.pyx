"""GloVe: counting the words that occur near each other, and fitting the counts' logarithms.

The counts are symmetric, so one cell (i, j, X) with i <= j stands for both directions. Pairs
that never occur are sampled and held down, as nothing else would part unrelated words.
"""

from cython.parallel cimport prange
from libc.math cimport logf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from embedding cimport draw_noise, prefetch_row, random_bits
from simd cimport (
    LANES, flush_denormals, prefetch, restore_float_mode, vec, vfill, vload, vmuladd, vstore, vsum4,
)

import numpy as np

cdef enum:
    AHEAD = 4  # cells, to the rows that are prefetched
    BIAS_RATE = 3  # times a row's, because a bias has further to go

cdef float FLOOR = 0.01  # added to AdaGrad's sums

CELL = np.dtype([("first", np.int32), ("second", np.int32), ("count", np.float32)])


cdef struct Cell:
    int32_t first
    int32_t second
    float count


cdef struct Side:  # what goes with each row
    float bias
    float bias_squares  # AdaGrad's sums
    float row_squares


cdef struct Job:
    const Cell* cells
    float* rows
    Side* sides
    const uint8_t* seen
    uint64_t n_bits
    const uint32_t* noise
    uint32_t n_words
    Py_ssize_t stride
    Py_ssize_t dim
    float full_count
    float unseen_target
    float unseen_weight


def count_pairs(
    const int32_t[::1] words, const int32_t[::1] documents, Py_ssize_t n_new, Py_ssize_t n_words,
    int window,
):
    """CSR arrays (counts, columns, indptr) of the upper triangle.

    Two words of one document at distance k add 1 / k, if the first stands before `n_new`.
    """
    cdef Py_ssize_t i, k, word, other, position, n_found, n_cells = 0, size = words.shape[0]
    cdef int64_t cell
    cdef int64_t[::1] ends = np.append(0, np.bincount(words, minlength=n_words).cumsum())
    cdef int32_t[::1] positions = np.empty(size, np.int32), found = np.empty(n_words + 1, np.int32)
    cdef double[::1] totals = np.zeros(n_words), shares = 1 / np.arange(1.0, window + 1)
    # Room for every pair; only the part that is written takes memory.
    counts_array = np.empty(min(n_new * window, n_words * n_words), np.float32)
    columns_array = np.empty(len(counts_array), np.int32)
    indptr_array = np.zeros(n_words + 1, np.int64)
    cdef float[::1] counts = counts_array
    cdef int32_t[::1] columns = columns_array
    cdef int64_t[::1] indptr = indptr_array
    with nogil:
        for position in range(size):
            positions[ends[words[position]]] = position
            ends[words[position]] += 1
        for word in range(n_words):
            n_found = 0
            for cell in range(ends[word - 1] if word else 0, ends[word]):
                position = positions[cell]
                for i in range(max(position - window, 0), min(position + window + 1, size)):
                    other = words[i]
                    if (
                        other >= word and i != position and min(i, position) < n_new
                        and documents[i] == documents[position]
                    ):
                        found[n_found] = other
                        n_found += totals[other] == 0
                        totals[other] += shares[max(i - position, position - i) - 1]
            for k in range(n_found):
                columns[n_cells + k], counts[n_cells + k] = found[k], totals[found[k]]
                totals[found[k]] = 0
            n_cells += n_found
            indptr[word + 1] = n_cells
    return counts_array[:n_cells], columns_array[:n_cells], indptr_array


def shuffle_in(
    const float[::1] counts, const int32_t[::1] columns, const int64_t[::1] indptr,
    Py_ssize_t first_row, Py_ssize_t end_row, Cell[::1] cells, uint64_t seed,
):
    """Put some CSR rows at random places among the cells of the rows before them."""
    cdef Py_ssize_t row
    cdef int64_t cell, place
    with nogil:
        for row in range(first_row, end_row):
            for cell in range(indptr[row], indptr[row + 1]):
                place = random_bits(&seed) % <uint64_t>(cell + 1)
                cells[cell] = cells[place]
                cells[place] = Cell(row, columns[cell], counts[cell])


def mark_seen(const Cell[::1] cells, uint8_t[::1] seen):
    """Set each cell's bit. `seen` has a power of two of bytes, and other pairs may share a bit."""
    cdef Py_ssize_t i
    cdef uint64_t bit
    with nogil:
        for i in range(cells.shape[0]):
            bit = pair_bit(cells[i].first, cells[i].second, 8 * seen.shape[0])
            seen[bit >> 3] |= 1 << (bit & 7)


cdef inline uint64_t pair_bit(int32_t a, int32_t b, uint64_t n_bits) noexcept nogil:
    cdef uint64_t key = <uint64_t>min(a, b) << 32 | <uint64_t>max(a, b)
    return random_bits(&key) & (n_bits - 1)


def train(
    const Cell[::1] cells, float[:, ::1] rows, float[:, ::1] sides, const int64_t[::1] starts,
    const int64_t[::1] ends, const float[::1] rates, const uint64_t[::1] seeds, *,
    const uint8_t[::1] seen, const uint32_t[:, ::1] noise, Py_ssize_t dim, float full_count,
    float unseen_count, float unseen_weight, int n_threads,
):
    """Word w has rows 2 w and 2 w + 1, padded to 16 floats, each with 3 floats in `sides`.

    A cell weighs min(1, count / full_count)^0.75. Each of its words also meets a noise word: if
    they were never seen together, a prediction over `unseen_count` is an error of `unseen_weight`.
    Threads update without locks.
    """
    cdef Job job = Job(
        &cells[0], &rows[0, 0], <Side*>&sides[0, 0], &seen[0], 8 * seen.shape[0], &noise[0, 0],
        noise.shape[0], rows.shape[1], dim, full_count, logf(unseen_count), unseen_weight,
    )
    cdef Py_ssize_t i
    for i in prange(starts.shape[0], nogil=True, num_threads=n_threads, schedule="dynamic"):
        train_piece(&job, starts[i], ends[i], rates[i], seeds[i])


cdef void train_piece(
    const Job* job, int64_t start, int64_t end, float rate, uint64_t seed
) noexcept nogil:
    cdef unsigned float_mode = flush_denormals()
    cdef int32_t[AHEAD] noise
    cdef int64_t i
    for i in range(start - AHEAD, end):
        if i >= start:
            train_cell(job, job.cells[i], noise[(i + AHEAD) % AHEAD], i & 1, rate)
        if i + AHEAD < end:
            noise[(i + AHEAD) % AHEAD] = draw_noise(&seed, job.noise, job.n_words)
            prefetch_cell(job, job.cells[i + AHEAD], noise[(i + AHEAD) % AHEAD], (i + AHEAD) & 1)
    restore_float_mode(float_mode)


cdef inline void train_cell(
    const Job* job, Cell cell, int32_t noise, Py_ssize_t side, float rate
) noexcept nogil:
    """The noise word takes part with its row `side`, 0 or 1."""
    cdef Py_ssize_t k, first = cell.first, second = cell.second, word
    cdef float weight = sqrtf(min(cell.count / job.full_count, <float>1)), target = logf(cell.count)
    cdef uint64_t bit
    weight *= sqrtf(weight)
    fit_pair(job, 2 * first, 2 * second + 1, target, weight, rate, False)
    if first != second:
        fit_pair(job, 2 * second, 2 * first + 1, target, weight, rate, False)
    for k in range(2):
        word = second if k else first
        bit = pair_bit(word, noise, job.n_bits)
        if not job.seen[bit >> 3] >> (bit & 7) & 1:
            fit_pair(
                job, 2 * word + 1 - side, 2 * <Py_ssize_t>noise + side, job.unseen_target,
                job.unseen_weight, rate, True,
            )


cdef inline void prefetch_cell(
    const Job* job, Cell cell, int32_t noise, Py_ssize_t side
) noexcept nogil:
    prefetch_rows(job, 2 * <Py_ssize_t>cell.first, 2)
    prefetch_rows(job, 2 * <Py_ssize_t>cell.second, 2)
    prefetch_rows(job, 2 * <Py_ssize_t>noise + side, 1)
    prefetch(job.seen + (pair_bit(cell.first, noise, job.n_bits) >> 3))
    prefetch(job.seen + (pair_bit(cell.second, noise, job.n_bits) >> 3))


cdef inline void prefetch_rows(const Job* job, Py_ssize_t row, Py_ssize_t n_rows) noexcept nogil:
    prefetch(job.sides + row)
    prefetch_row(job.rows + row * job.stride, n_rows * job.stride // LANES)


cdef inline void fit_pair(
    const Job* job, Py_ssize_t first, Py_ssize_t second, float target, float weight, float rate,
    bint is_ceiling,
) noexcept nogil:
    """One AdaGrad step, with one sum of squares for a whole row."""
    cdef float* u = job.rows + first * job.stride
    cdef float* v = job.rows + second * job.stride
    cdef Py_ssize_t t, n_vectors = job.stride // LANES
    cdef vec[4] products
    cdef float[4] sums
    cdef vec x, y
    products[0] = products[1] = products[2] = products[3] = vfill(0)
    for t in range(n_vectors):
        x, y = vload(u, t), vload(v, t)
        products[0] = vmuladd(x, y, products[0])
        products[1] = vmuladd(x, x, products[1])
        products[2] = vmuladd(y, y, products[2])
    vsum4(products, sums)
    cdef float miss = weight * (target - sums[0] - job.sides[first].bias - job.sides[second].bias)
    if is_ceiling and miss >= 0:
        return
    cdef vec u_step = vfill(adapt(job.sides + first, miss, sums[2] / job.dim, rate))
    cdef vec v_step = vfill(adapt(job.sides + second, miss, sums[1] / job.dim, rate))
    for t in range(n_vectors):
        x, y = vload(u, t), vload(v, t)
        vstore(u, t, vmuladd(u_step, y, x))
        vstore(v, t, vmuladd(v_step, x, y))


cdef inline float adapt(Side* side, float miss, float other_square, float rate) noexcept nogil:
    """Move the bias, and return the multiple of the other row that this one gets."""
    side.bias_squares += miss * miss
    side.row_squares += miss * miss * other_square
    side.bias += BIAS_RATE * rate * miss / sqrtf(side.bias_squares + FLOOR)
    return rate * miss / sqrtf(side.row_squares + FLOOR)
