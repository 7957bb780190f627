"""A vector for each text, and its products with a few others. One thread owns each text."""

from cython.parallel cimport prange
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from simd cimport LANES, prefetch, vec, vfill, vload, vmax, vmuladd, vstore, vsub, vsum

cdef enum:
    SLOTS = 4  # of a sketch, that a feature is added to
    TILE_ROWS = 6  # with TILE_COLUMNS, twelve sums: as many as AVX2's registers hold
    TILE_COLUMNS = 16  # which divides a padded row

COLUMNS = TILE_COLUMNS


def add_rows(
    const int32_t[::1] rows, const int64_t[::1] offsets, const uint8_t[:, ::1] codes,
    const float[::1] scales, float[:, :] out, int n_threads,
):
    """Add each text's rows to zeros, and scale the sum to length 1.

    A byte of `codes` holds a number of the row's first half, and above it one of the second.
    """
    cdef Py_ssize_t text
    for text in prange(out.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        add_codes(
            &rows[0], offsets[text], offsets[text + 1], &codes[0, 0], &scales[0], codes.shape[1],
            &out[text, 0],
        )
        normalise(&out[text, 0], out.shape[1])


cdef void add_codes(
    const int32_t* rows, int64_t first, int64_t end, const uint8_t* codes, const float* scales,
    Py_ssize_t half, float* out,
) noexcept nogil:
    cdef int64_t cell
    cdef Py_ssize_t j
    cdef const uint8_t* row
    cdef float scale, total = 0
    for cell in range(first, end):
        prefetch(codes + rows[cell] * half)
        prefetch(codes + rows[cell] * half + half - 1)
    for cell in range(first, end):
        row, scale = codes + rows[cell] * half, scales[rows[cell]]
        total += scale
        for j in range(half):
            out[j] += scale * <int>(row[j] & 15)
        for j in range(half):
            out[half + j] += scale * <int>(row[j] >> 4)
    for j in range(2 * half):
        out[j] -= <float>7.5 * total


def add_sketches(
    const int32_t[::1] tokens, const int64_t[::1] offsets, const uint32_t[::1] features,
    const float[::1] weights, const int64_t[::1] feature_offsets, float[:, :] out, int n_threads,
):
    """Add each token's features to zeros, and scale the sum to length 1.

    A feature's hash picks its slots and signs, so that cosines are kept but for some noise.
    """
    cdef Py_ssize_t text, width = out.shape[1]
    cdef int64_t token, cell
    for text in prange(out.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        for token in range(offsets[text], offsets[text + 1]):
            for cell in range(feature_offsets[tokens[token]], feature_offsets[tokens[token] + 1]):
                add_feature(features[cell], weights[cell], &out[text, 0], width)
        normalise(&out[text, 0], width)


cdef inline void add_feature(
    uint32_t feature, float weight, float* out, uint64_t width
) noexcept nogil:
    cdef uint64_t bits = feature * 0x9E3779B97F4A7C15ULL
    bits ^= bits >> 32
    for _ in range(SLOTS):
        out[(bits >> 1 & 0x7FFF) * width >> 15] += weight * (<int>(bits & 1) * 2 - 1)
        bits >>= 16


def normalise_rows(float[:, :] rows, int n_threads):
    cdef Py_ssize_t row
    for row in prange(rows.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        normalise(&rows[row, 0], rows.shape[1])


cdef void normalise(float* vector, Py_ssize_t size) noexcept nogil:
    """Zeros stay zeros."""
    cdef float[TILE_COLUMNS] squares
    cdef Py_ssize_t i, j
    cdef float total = 0
    for j in range(TILE_COLUMNS):
        squares[j] = 0
    for i in range(size // TILE_COLUMNS):
        for j in range(TILE_COLUMNS):
            squares[j] += vector[i * TILE_COLUMNS + j] * vector[i * TILE_COLUMNS + j]
    for j in range(size - size % TILE_COLUMNS, size):
        total += vector[j] * vector[j]
    for j in range(TILE_COLUMNS):
        total += squares[j]
    if total > 0:
        total = <float>(1 / sqrt(total))
        for j in range(size):
            vector[j] *= total


def multiply(
    const float[:, ::1] vectors, const float[:, ::1] weights, float[:, ::1] out, int n_threads
):
    """`vectors @ weights`, which has padded rows. Unlike in BLAS, no row's result needs another."""
    cdef Py_ssize_t tile, n_rows = vectors.shape[0]
    for tile in prange(
        (n_rows + TILE_ROWS - 1) // TILE_ROWS, nogil=True, num_threads=n_threads, schedule="static"
    ):
        multiply_rows(
            &vectors[tile * TILE_ROWS, 0], min(n_rows - tile * TILE_ROWS, TILE_ROWS),
            vectors.shape[1], &weights[0, 0], weights.shape[1], &out[tile * TILE_ROWS, 0],
        )


cdef void multiply_rows(
    const float* vectors, Py_ssize_t n_rows, Py_ssize_t dim, const float* weights,
    Py_ssize_t width, float* out,
) noexcept nogil:
    cdef float[TILE_ROWS][TILE_COLUMNS] products
    cdef const float* rows[TILE_ROWS]
    cdef Py_ssize_t r, j, column
    for r in range(TILE_ROWS):
        rows[r] = vectors + min(r, n_rows - 1) * dim
    for column in range(width // TILE_COLUMNS):
        multiply_tile(rows, dim, weights + column * TILE_COLUMNS, width, &products[0][0])
        for r in range(n_rows):
            for j in range(TILE_COLUMNS):
                out[r * width + column * TILE_COLUMNS + j] = products[r][j]


def search_cells(
    const float[:, ::1] queries, const int64_t[::1] askers, const int64_t[::1] cells,
    const int64_t[::1] first_tiles, const float[:, :, ::1] tiles, const int32_t[:, ::1] members,
    int32_t[:, ::1] found, float[:, ::1] scores,
):
    """Let query `askers[i]` look through cell `cells[i]`, for each i. Equal cells stand together.

    A cell has some tiles, whose columns are the vectors of its members, or of -1. Each query's row
    of `found` and `scores` keeps its best so far, in order.
    """
    cdef float[TILE_ROWS][TILE_COLUMNS] products
    cdef const float* rows[TILE_ROWS]
    cdef Py_ssize_t r, tile, n_rows, first = 0, n = found.shape[1], dim = queries.shape[1]
    with nogil:
        while first < cells.shape[0]:
            n_rows = 0
            for r in range(TILE_ROWS):
                if n_rows == r and first + r < cells.shape[0] and cells[first + r] == cells[first]:
                    n_rows += 1
                rows[r] = &queries[askers[first + n_rows - 1], 0]
            for tile in range(first_tiles[cells[first]], first_tiles[cells[first] + 1]):
                multiply_tile(rows, dim, &tiles[tile, 0, 0], TILE_COLUMNS, &products[0][0])
                for r in range(n_rows):
                    offer(
                        products[r], &members[tile, 0], &scores[askers[first + r], 0],
                        &found[askers[first + r], 0], n,
                    )
            first += n_rows


cdef inline void offer(
    const float* products, const int32_t* members, float* scores, int32_t* found, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t j, place
    cdef vec best = vload(products, 0), worst = vfill(scores[n - 1])
    for j in range(1, TILE_COLUMNS // LANES):
        best = vmax(best, vload(products, j))
    if vsum(vsub(vmax(best, worst), worst)) <= 0:
        return
    for j in range(TILE_COLUMNS):
        if products[j] > scores[n - 1] and members[j] >= 0:
            place = n - 1
            while place and scores[place - 1] < products[j]:
                scores[place], found[place] = scores[place - 1], found[place - 1]
                place -= 1
            scores[place], found[place] = products[j], members[j]


cdef void multiply_tile(
    const float** rows, Py_ssize_t dim, const float* columns, Py_ssize_t width, float* out
) noexcept nogil:
    cdef vec[TILE_ROWS][TILE_COLUMNS] sums
    cdef Py_ssize_t j, r, v
    cdef vec factor
    for r in range(TILE_ROWS):
        for v in range(TILE_COLUMNS // LANES):
            sums[r][v] = vfill(0)
    for j in range(dim):
        for r in range(TILE_ROWS):
            factor = vfill(rows[r][j])
            for v in range(TILE_COLUMNS // LANES):
                sums[r][v] = vmuladd(factor, vload(columns + j * width, v), sums[r][v])
    for r in range(TILE_ROWS):
        for v in range(TILE_COLUMNS // LANES):
            vstore(out + r * TILE_COLUMNS, v, sums[r][v])
