"""Exact nearest rows by cosine.

A cheap estimate with a known error rules out nearly every row, and `offer` scores the rest in
double precision. So the result is the same whichever estimate, batch or thread count is used.
"""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cython.parallel cimport prange
from libc.math cimport sqrt
from libc.stdint cimport int16_t, int32_t
from libc.string cimport memcpy

from simd cimport LANES, vec, vfill, vload, vmax, vmuladd, vstore

import numpy as np

include "cosine_bounds.pxi"

cdef enum:
    FEW = 5  # queries: up to here, reading the rows costs more than the arithmetic
    TILE_ROWS = 4  # with TILE_VECTORS, twelve sums: as many as AVX2's registers hold
    TILE_VECTORS = 3
    WIDEST_TILE = 48
    COLUMNS = 64  # that a span's bounds are laid out in
    CACHED_FLOATS = 65536  # of rows, which stay in L2 while every tile of queries passes
    CACHED_ROWS = 1024

FEW_QUERIES = FEW
TILE_QUERIES = TILE_VECTORS * LANES
cdef float UNREACHABLE = 4  # by any cosine


cdef struct Job:
    const float* rows
    float* queries  # of length 1
    float* tiles  # many queries as columns: any x dim x TILE_QUERIES
    int32_t* excluded
    float* scores  # threads x queries x n: a heap for each thread's share of the rows
    int32_t* found
    Py_ssize_t n_rows
    Py_ssize_t dim
    Py_ssize_t n_queries
    Py_ssize_t n_excluded
    Py_ssize_t n
    int n_threads


@cython.final
cdef class Table:
    """Rows to compare and search. A term is a row's number, or a float32 vector of its own."""

    cdef const float[:, ::1] rows
    cdef Codes codes  # or None

    def __init__(self, const float[:, ::1] rows):
        self.rows = rows

    def add_codes(self, int n_threads):
        """Searches for a few queries then read a quarter of the bytes."""
        self.codes = Codes(self.rows, n_threads)

    def cosine(self, first, second):
        cdef const float* a = self.vector(first)
        cdef const float* b = self.vector(second)
        cdef Py_ssize_t dim = self.rows.shape[1]
        return clipped(dot(a, b, dim) * inverse_length(a, dim) * inverse_length(b, dim))

    def nearest(
        self, list terms, Py_ssize_t n_added, list names, Py_ssize_t n, Py_ssize_t among,
        int n_threads,
    ):
        """Names and cosines of other rows, for the first `n_added` unit terms less the rest."""
        cdef Search search = Search.start(self, 1, len(terms), n, among, n_threads)
        cdef Py_ssize_t i, dim = self.rows.shape[1]
        for i, term in enumerate(terms):
            add_unit(search.job.queries, 1 if i < n_added else -1, self.vector(term), dim)
            search.job.excluded[i] = term if isinstance(term, int) else -1
        search.end_query(0)
        search.run()
        return named(names, search.job.found, search.job.scores, n)

    def search(
        self, const float[:, ::1] queries, const int32_t[:, ::1] excluded, int32_t[:, ::1] found,
        float[:, ::1] scores, Py_ssize_t among, int n_threads,
    ):
        """Write each query's best rows, other than its `excluded` ones, and then -1."""
        cdef Py_ssize_t query, n_queries = found.shape[0], n = found.shape[1]
        cdef Py_ssize_t dim = self.rows.shape[1]
        cdef Search search = Search.start(self, n_queries, excluded.shape[1], n, among, n_threads)
        for query in range(n_queries):
            add_unit(search.job.queries + query * dim, 1, &queries[query, 0], dim)
            search.end_query(query)
        memcpy(search.job.excluded, &excluded[0, 0], n_queries * excluded.shape[1] * 4)
        search.run()
        memcpy(&found[0, 0], search.job.found, n_queries * n * 4)
        memcpy(&scores[0, 0], search.job.scores, n_queries * n * 4)

    @cython.boundscheck(True)
    cdef const float* vector(self, term) except NULL:
        if isinstance(term, int):
            return &self.rows[<Py_ssize_t>term, 0]
        cdef const float[::1] numbers = term  # which the caller keeps alive
        if numbers.shape[0] != self.rows.shape[1]:  # another thread has trained the model anew
            raise ValueError(f"a query vector must have {self.rows.shape[1]} numbers")
        return &numbers[0]


def name_rows(list names, const int32_t[:, ::1] found, const float[:, ::1] scores):
    """What `Table.search` wrote, in the form that `Table.nearest` returns."""
    return [named(names, &found[i, 0], &scores[i, 0], found.shape[1]) for i in range(len(found))]


@cython.boundscheck(True)
cdef list named(list names, const int32_t* found, const float* scores, Py_ssize_t n):
    return [(names[found[i]], scores[i]) for i in range(n) if found[i] >= 0]


@cython.final
cdef class Search:
    """A job and its memory. The answer, best first, ends in the first thread's heaps."""

    cdef Job job
    cdef Codes codes
    cdef void* tile_memory
    cdef float* rest
    cdef int16_t* query_codes
    cdef Probe[FEW] probes

    @staticmethod
    cdef Search start(
        Table table, Py_ssize_t n_queries, Py_ssize_t n_excluded, Py_ssize_t n, Py_ssize_t among,
        int n_threads,
    ):
        cdef Search self = Search.__new__(Search)
        cdef Job* job = &self.job
        cdef Py_ssize_t i, dim = table.rows.shape[1], n_places = n_threads * n_queries * n
        job.rows, job.n_rows, job.dim, job.n_threads = &table.rows[0, 0], among, dim, n_threads
        job.n_queries, job.n_excluded, job.n = n_queries, n_excluded, n
        job.queries = <float*>zeros(4 * n_queries * dim)
        job.excluded = <int32_t*>zeros(4 * n_queries * n_excluded)
        job.scores = <float*>zeros(4 * n_places)
        job.found = <int32_t*>zeros(4 * n_places)
        for i in range(n_places):
            job.scores[i], job.found[i] = -2, -1
        if n_queries > FEW:
            self.tile_memory = zeros(4 * (n_queries + WIDEST_TILE) * dim + 64)
            job.tiles = <float*>((<size_t>self.tile_memory + 63) // 64 * 64)  # on a cache line
        elif table.codes is not None:
            self.codes, self.rest = table.codes, <float*>zeros(4 * dim)
            self.query_codes = <int16_t*>zeros(2 * n_queries * self.codes.width)
        return self

    def __dealloc__(self):
        PyMem_Free(self.job.queries)
        PyMem_Free(self.job.excluded)
        PyMem_Free(self.job.scores)
        PyMem_Free(self.job.found)
        PyMem_Free(self.tile_memory)
        PyMem_Free(self.rest)
        PyMem_Free(self.query_codes)

    cdef void end_query(self, Py_ssize_t query) noexcept:
        """Once its terms are added up."""
        cdef Py_ssize_t j, dim = self.job.dim, width = TILE_VECTORS * LANES
        cdef float* unit = self.job.queries + query * dim
        normalise(unit, dim)
        if self.job.tiles:
            for j in range(dim):
                self.job.tiles[(query // width * dim + j) * width + query % width] = unit[j]
        elif self.codes is not None:
            self.probes[query] = self.codes.probe(
                unit, self.rest, self.query_codes + query * self.codes.width
            )

    cdef void run(self) noexcept:
        cdef Py_ssize_t part
        with nogil:
            if self.job.n_threads == 1:  # even a team of one takes time to start
                self.scan(0)
            else:
                for part in prange(self.job.n_threads, num_threads=self.job.n_threads):
                    self.scan(part)
            finish(&self.job)

    cdef void scan(self, Py_ssize_t part) noexcept nogil:
        cdef const Job* job = &self.job
        cdef Py_ssize_t query, n_rows, first = job.n_rows * part // job.n_threads
        cdef Py_ssize_t end = job.n_rows * (part + 1) // job.n_threads
        cdef float[SPAN_ROWS] bounds
        if job.tiles:
            scan_tiles(job, part, first, end)
            return
        while first < end:
            n_rows = min(end - first, <Py_ssize_t>SPAN_ROWS)
            for query in range(job.n_queries):
                if self.codes is not None:
                    self.codes.bound(first, n_rows, self.probes[query], bounds)
                else:
                    bound_by_floats(
                        job.rows + first * job.dim, n_rows, job.dim, job.queries + query * job.dim,
                        bounds,
                    )
                offer_span(job, part, query, first, n_rows, bounds)
            first += n_rows


cdef void* zeros(size_t n_bytes) except NULL:
    cdef void* memory = PyMem_Calloc(n_bytes, 1)
    if not memory:
        raise MemoryError()
    return memory


cdef void finish(const Job* job) noexcept nogil:
    """Merge the threads' heaps, and sort them."""
    cdef Py_ssize_t query, part, i, n = job.n
    cdef float* scores
    cdef int32_t* found
    cdef float score
    cdef int32_t row
    for query in range(job.n_queries):
        scores, found = job.scores + query * n, job.found + query * n
        for part in range(1, job.n_threads):
            for i in range(part * job.n_queries * n, (part * job.n_queries + 1) * n):
                if worse(scores[0], found[0], scores[i], found[i]):
                    replace_worst(scores, found, n, scores[i], found[i])
        for i in range(n - 1, 0, -1):
            score, row = scores[i], found[i]
            scores[i], found[i] = scores[0], found[0]
            replace_worst(scores, found, i, score, row)


cdef void offer_span(
    const Job* job, Py_ssize_t part, Py_ssize_t query, Py_ssize_t first, Py_ssize_t n_rows,
    float* bounds,
) noexcept nogil:
    """The rows with the highest bounds go first, as their scores rule out most of the others."""
    cdef const float* worst = job.scores + (part * job.n_queries + query) * job.n
    cdef Py_ssize_t line, column, other, r, n_lines = (n_rows + COLUMNS - 1) // COLUMNS
    cdef float[COLUMNS] tops
    cdef float low = UNREACHABLE, high = 2 * UNREACHABLE
    cdef int32_t n_higher
    for r in range(n_rows, n_lines * COLUMNS):
        bounds[r] = -UNREACHABLE
    memcpy(tops, bounds, sizeof(tops))
    for line in range(1, n_lines):
        for r in range(COLUMNS // LANES):
            vstore(tops, r, vmax(vload(tops, r), vload(bounds + line * COLUMNS, r)))
    for column in range(COLUMNS):  # enough rows reach `low` to fill a heap
        if worst[0] <= tops[column] < low:
            n_higher = 0
            for other in range(COLUMNS):
                n_higher += tops[other] > tops[column]
            if n_higher < job.n + job.n_excluded:
                low = tops[column]
    for _ in range(2):
        for column in range(COLUMNS):
            if tops[column] >= max(low, worst[0]):
                for line in range(n_lines):
                    r = line * COLUMNS + column
                    if max(low, worst[0]) <= bounds[r] < high:
                        offer(job, part, query, first + r)
        low, high = -UNREACHABLE, low


cdef void scan_tiles(
    const Job* job, Py_ssize_t part, Py_ssize_t first, Py_ssize_t end
) noexcept nogil:
    """For many queries, whose cost is arithmetic."""
    cdef Py_ssize_t n_cached = max(CACHED_FLOATS // job.dim // TILE_ROWS, 1) * TILE_ROWS
    cdef Py_ssize_t query, row, stop
    cdef float[CACHED_ROWS] inverse_lengths
    while first < end:
        query, stop = 0, min(first + n_cached, first + CACHED_ROWS, end)
        for row in range(first, stop):
            inverse_lengths[row - first] = <float>min(
                inverse_length(job.rows + row * job.dim, job.dim), 1e38
            )
        while query < job.n_queries:
            scan_tile(job, part, first, stop, query, inverse_lengths)
            query += TILE_VECTORS * LANES
        first = stop


cdef void scan_tile(
    const Job* job, Py_ssize_t part, Py_ssize_t first, Py_ssize_t end, Py_ssize_t first_query,
    const float* inverse_lengths,
) noexcept nogil:
    cdef float[WIDEST_TILE] handicaps, lanes
    cdef float[TILE_ROWS][WIDEST_TILE] margins
    cdef vec[TILE_ROWS][TILE_VECTORS] sums
    cdef const float* rows[TILE_ROWS]
    cdef const float* tile = job.tiles + first_query * job.dim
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
            factor = vfill(inverse_lengths[min(r, end - first - 1)])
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
        inverse_lengths += TILE_ROWS


cdef void offer(const Job* job, Py_ssize_t part, Py_ssize_t query, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t heap = (part * job.n_queries + query) * job.n, i
    for i in range(job.n_excluded):
        if job.excluded[query * job.n_excluded + i] == row:
            return
    cdef const float* vector = job.rows + row * job.dim
    cdef double product = dot(vector, job.queries + query * job.dim, job.dim)
    cdef float score = clipped(product * inverse_length(vector, job.dim))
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


cdef void add_unit(float* total, int sign, const float* vector, Py_ssize_t dim) noexcept nogil:
    cdef Py_ssize_t j
    cdef double factor = sign * inverse_length(vector, dim)
    for j in range(dim):
        total[j] += <float>(factor * vector[j])


cdef void normalise(float* vector, Py_ssize_t dim) noexcept nogil:
    cdef Py_ssize_t j
    cdef double factor = inverse_length(vector, dim)
    for j in range(dim):
        vector[j] = <float>(factor * vector[j])


cdef inline float clipped(double cosine) noexcept nogil:
    return <float>max(min(cosine, 1), -1)


cdef inline double inverse_length(const float* vector, Py_ssize_t dim) noexcept nogil:
    """Or 0, so that a zero vector has cosines of 0."""
    cdef double square = dot(vector, vector, dim)
    return 1 / sqrt(square) if square > 0 else 0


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
