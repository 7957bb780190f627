"""Exact nearest rows by cosine.

A cheap estimate with a known error rules out nearly every row, and `offer` scores the rest in
double precision. So the result is the same whichever estimate, batch or thread count is used.
"""

from cython.parallel cimport prange
from libc.math cimport fabsf, sqrt
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t
from libc.string cimport memcpy

from simd cimport LANES, prefetch, vec, vfill, vload, vmax, vmuladd, vstore

cdef enum:
    TILE_ROWS = 4  # with TILE_VECTORS, twelve sums: as many as AVX2's registers hold
    TILE_VECTORS = 3
    WIDEST_TILE = 48
    CACHED_FLOATS = 65536  # of rows, which stay in L2 while every tile of queries passes
    AHEAD = 4096  # bytes: reading four rows at once hides the stream from the hardware
    LARGEST_CODE = 127
    RESIDUE_STEPS = 256

SPARE_ROWS = TILE_ROWS - 1  # that must follow the codes
TILE_QUERIES = TILE_VECTORS * LANES
cdef float UNREACHABLE = 4  # by any cosine


cdef struct Job:
    const float* rows
    const double* inverse_lengths
    const float* queries
    const int32_t* excluded
    float* scores
    int32_t* found
    Py_ssize_t dim
    Py_ssize_t n_queries
    Py_ssize_t n_excluded
    Py_ssize_t n


def measure(const float[:, ::1] rows, double[::1] inverse_lengths, int n_threads):
    """One over each row's length, or 0."""
    cdef Py_ssize_t i
    cdef double square
    for i in prange(rows.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        square = dot(&rows[i, 0], &rows[i, 0], rows.shape[1])
        inverse_lengths[i] = 1 / sqrt(square) if square > 0 else 0


def quantise(
    const float[:, ::1] rows,
    const double[::1] inverse_lengths,
    int8_t[:, ::1] codes,
    float[:, ::1] steps_and_errors,
    int n_threads,
):
    """Each unit row as a step times its codes, and the length of what that leaves out."""
    cdef Py_ssize_t i
    for i in prange(rows.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        quantise_row(
            &rows[i, 0], rows.shape[1], inverse_lengths[i], &codes[i, 0], &steps_and_errors[i, 0]
        )


cdef void quantise_row(
    const float* row, Py_ssize_t dim, double inverse_length, int8_t* codes, float* step_and_error
) noexcept nogil:
    """Both reductions are over integers, as compilers will not reorder those over floats."""
    cdef Py_ssize_t j
    cdef int32_t bits, largest_bits = 0, code, residue
    cdef int64_t squares = 0
    cdef float largest
    for j in range(dim):
        memcpy(&bits, row + j, sizeof(float))
        largest_bits = max(largest_bits, bits & 0x7FFFFFFF)
    memcpy(&largest, &largest_bits, sizeof(float))
    cdef float scaled, scale = LARGEST_CODE / max(largest, <float>1e-36)
    for j in range(dim):
        scaled = row[j] * scale
        code = <int32_t>(scaled + <float>(LARGEST_CODE + 0.5)) - LARGEST_CODE
        codes[j] = <int8_t>code
        residue = <int32_t>(fabsf(scaled - code) * RESIDUE_STEPS) + 1  # rounded up
        squares += residue * residue
    step_and_error[0] = <float>(inverse_length / scale)
    step_and_error[1] = <float>(sqrt(squares) / RESIDUE_STEPS * inverse_length / scale)


cdef class Search:
    """The best rows for unit `queries`, other than each one's `excluded` rows.

    `scores` and `found` are threads x queries x n, filled with -2 and -1. Each thread keeps heaps
    for its share of the rows; the answer, best first, ends in `scores[0]` and `found[0]`.
    """

    cdef Job job
    cdef Py_ssize_t n_rows
    cdef int n_threads
    cdef tuple owners

    def __init__(
        self,
        const float[:, ::1] rows,
        const double[::1] inverse_lengths,
        const float[:, ::1] queries,
        const int32_t[:, ::1] excluded,
        float[:, :, ::1] scores,
        int32_t[:, :, ::1] found,
    ):
        self.owners = rows, inverse_lengths, queries, excluded, scores, found
        self.n_rows, self.n_threads = rows.shape[0], scores.shape[0]
        self.job = Job(
            &rows[0, 0], &inverse_lengths[0], &queries[0, 0], &excluded[0, 0], &scores[0, 0, 0],
            &found[0, 0, 0], rows.shape[1], queries.shape[0], excluded.shape[1], scores.shape[2],
        )

    def by_codes(
        self,
        const int8_t[:, ::1] codes,
        const float[:, ::1] steps_and_errors,
        int16_t[::1] scratch,
    ):
        """For a few queries, whose cost is reading the rows. `scratch` is a row of zeros."""
        cdef Py_ssize_t part, query, j, dim = self.job.dim
        # As fine as int16 allows, with no sum of products overflowing.
        cdef float scale = <float>min(32000, 8e6 / sqrt(dim))
        cdef float slack = <float>(3 * sqrt(dim) / scale) + 1e-5
        with nogil:
            for query in range(self.job.n_queries):
                for j in range(dim):
                    scratch[j] = <int16_t>(self.job.queries[query * dim + j] * scale)
                for part in prange(self.n_threads, num_threads=self.n_threads, schedule="static"):
                    scan_codes(
                        &self.job, part, self.start(part), self.start(part + 1), query,
                        &codes[0, 0], codes.shape[1], &steps_and_errors[0, 0], &scratch[0],
                        1 / scale, slack,
                    )
            self.finish()

    def by_tiles(self, const float[:, :, ::1] tiles):
        """For many queries, whose cost is arithmetic. `tiles` is any x dim x TILE_QUERIES."""
        cdef Py_ssize_t part
        with nogil:
            for part in prange(self.n_threads, num_threads=self.n_threads, schedule="static"):
                scan_tiles(&self.job, part, self.start(part), self.start(part + 1), &tiles[0, 0, 0])
            self.finish()

    cdef Py_ssize_t start(self, Py_ssize_t part) noexcept nogil:
        return self.n_rows * part // self.n_threads

    cdef void finish(self) noexcept nogil:
        cdef Py_ssize_t query, part, i, n = self.job.n
        cdef float* scores
        cdef int32_t* found
        cdef float score
        cdef int32_t row
        for query in range(self.job.n_queries):
            scores, found = self.job.scores + query * n, self.job.found + query * n
            for part in range(1, self.n_threads):
                for i in range(part * self.job.n_queries * n, (part * self.job.n_queries + 1) * n):
                    if worse(scores[0], found[0], scores[i], found[i]):
                        replace_worst(scores, found, n, scores[i], found[i])
            for i in range(n - 1, 0, -1):
                score, row = scores[i], found[i]
                scores[i], found[i] = scores[0], found[0]
                replace_worst(scores, found, i, score, row)


cdef void scan_codes(
    const Job* job, Py_ssize_t part, Py_ssize_t first, Py_ssize_t end, Py_ssize_t query,
    const int8_t* codes, Py_ssize_t width, const float* steps_and_errors,
    const int16_t* query_codes, float query_step, float slack,
) noexcept nogil:
    cdef const float* worst = job.scores + (part * job.n_queries + query) * job.n
    cdef Py_ssize_t row, r, j
    cdef int32_t[TILE_ROWS] totals
    cdef const int8_t* tile
    cdef float estimate
    while first < end:
        tile = codes + first * width
        for j in range(TILE_ROWS * width // 64):
            prefetch(tile + AHEAD + 64 * j)
        for r in range(TILE_ROWS):
            totals[r] = 0
        for j in range(width // 32 * 32):  # all of it, but now the compiler needs no remainder
            for r in range(TILE_ROWS):
                totals[r] += <int16_t>tile[r * width + j] * query_codes[j]
        for r in range(min(TILE_ROWS, end - first)):
            row = first + r
            estimate = totals[r] * query_step * steps_and_errors[2 * row]
            if estimate + steps_and_errors[2 * row + 1] + slack >= worst[0]:
                offer(job, part, query, row)
        first += TILE_ROWS


cdef void scan_tiles(
    const Job* job, Py_ssize_t part, Py_ssize_t first, Py_ssize_t end, const float* tiles
) noexcept nogil:
    cdef Py_ssize_t n_cached = max(CACHED_FLOATS // job.dim // TILE_ROWS, 1) * TILE_ROWS, query
    while first < end:
        query = 0
        while query < job.n_queries:
            scan_tile(job, part, first, min(first + n_cached, end), query, tiles + query * job.dim)
            query += TILE_VECTORS * LANES
        first += n_cached


cdef void scan_tile(
    const Job* job, Py_ssize_t part, Py_ssize_t first, Py_ssize_t end, Py_ssize_t first_query,
    const float* tile,
) noexcept nogil:
    cdef float[WIDEST_TILE] handicaps, lanes
    cdef float[TILE_ROWS][WIDEST_TILE] margins
    cdef vec[TILE_ROWS][TILE_VECTORS] sums
    cdef const float* rows[TILE_ROWS]
    cdef const float* worst = job.scores + (part * job.n_queries + first_query) * job.n
    cdef Py_ssize_t n_queries = min(job.n_queries - first_query, TILE_VECTORS * LANES), j, r, v, q
    cdef float slack = <float>(1.2e-7 * (job.dim + 8))  # twice the worst rounding of a float sum
    cdef vec factor, margin, best
    cdef int any_passes
    for q in range(TILE_VECTORS * LANES):
        handicaps[q] = slack - (worst[q * job.n] if q < n_queries else UNREACHABLE)
    while first < end:
        for r in range(TILE_ROWS):
            rows[r] = job.rows + min(first + r, end - 1) * job.dim
            for v in range(TILE_VECTORS):
                sums[r][v] = vfill(0)
        for j in range(job.dim):
            for r in range(TILE_ROWS):
                factor = vfill(rows[r][j])
                for v in range(TILE_VECTORS):
                    sums[r][v] = vmuladd(factor, vload(tile, j * TILE_VECTORS + v), sums[r][v])
        best = vfill(-1)
        for r in range(TILE_ROWS):
            factor = vfill(<float>min(job.inverse_lengths[min(first + r, end - 1)], 1e38))
            for v in range(TILE_VECTORS):
                margin = vmuladd(sums[r][v], factor, vload(handicaps, v))
                vstore(margins[r], v, margin)
                best = vmax(best, margin)
        vstore(lanes, 0, best)
        any_passes = 0
        for q in range(LANES):
            any_passes |= lanes[q] >= 0
        if any_passes:
            for q in range(n_queries):
                if lanes[q % LANES] >= 0:
                    for r in range(min(TILE_ROWS, end - first)):
                        if margins[r][q] >= 0:
                            offer(job, part, first_query + q, first + r)
                    handicaps[q] = slack - worst[q * job.n]
        first += TILE_ROWS


cdef void offer(const Job* job, Py_ssize_t part, Py_ssize_t query, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t heap = (part * job.n_queries + query) * job.n, i
    for i in range(job.n_excluded):
        if job.excluded[query * job.n_excluded + i] == row:
            return
    cdef double product = dot(job.rows + row * job.dim, job.queries + query * job.dim, job.dim)
    cdef float score = <float>max(min(product * job.inverse_lengths[row], 1), -1)
    if worse(job.scores[heap], job.found[heap], score, <int32_t>row):
        replace_worst(job.scores + heap, job.found + heap, job.n, score, <int32_t>row)


cdef inline bint worse(float score, int32_t row, float other, int32_t other_row) noexcept nogil:
    return score < other or (score == other and row > other_row)


cdef void replace_worst(
    float* scores, int32_t* found, Py_ssize_t n, float score, int32_t row
) noexcept nogil:
    """In a heap with the worst entry first."""
    cdef Py_ssize_t at = 0, child = 1
    while child < n:
        if child + 1 < n:
            child += worse(scores[child + 1], found[child + 1], scores[child], found[child])
        if not worse(scores[child], found[child], score, row):
            break
        scores[at], found[at] = scores[child], found[child]
        at, child = child, 2 * child + 1
    scores[at], found[at] = score, row


cdef double dot(const float* a, const float* b, Py_ssize_t dim) noexcept nogil:
    cdef double[8] sums
    cdef Py_ssize_t i, j
    for j in range(8):
        sums[j] = 0
    for i in range(dim // 8):
        for j in range(8):
            sums[j] += <double>a[8 * i + j] * b[8 * i + j]
    cdef double total = 0
    for j in range(8):
        total += sums[j]
    for j in range(dim // 8 * 8, dim):
        total += <double>a[j] * b[j]
    return total
