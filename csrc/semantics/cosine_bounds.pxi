# For nearest.pyx: the most that each row's cosine with one unit query can be.
# Both ways take up to SPAN_ROWS rows, and may write `bounds` up to the next multiple of 16.

from cython.parallel cimport threadid
from libc.math cimport fabsf
from libc.stdint cimport int8_t, int64_t

from simd cimport prefetch, vadd, vdiv, vmul, vsqrt, vsub, vsum4

cdef enum:
    SPAN_ROWS = 2048  # the most that are bounded at once
    AHEAD = 4096  # bytes: reading four rows at once hides the stream from the hardware
    LARGEST_CODE = 127
    RESIDUE_STEPS = 256
    AXIS_ROWS = 256  # about so many rows are sampled for the axis


cdef void bound_by_floats(
    const float* rows, Py_ssize_t n_rows, Py_ssize_t dim, const float* query, float* bounds
) noexcept nogil:
    """One pass that needs nothing made beforehand, as it measures the rows too."""
    cdef float[SPAN_ROWS] squares
    cdef float[LANES] is_new  # a row's last vector may overlap the one before
    cdef vec[4] product_sums, square_sums
    cdef const float* four[4]
    cdef vec value, square
    cdef Py_ssize_t group, r, t, last = dim - LANES, n_whole = (dim - 1) // LANES
    if last < 0:  # such short rows are soon scored exactly
        for r in range(n_rows):
            bounds[r] = UNREACHABLE
        return
    for t in range(LANES):
        is_new[t] = last + t >= n_whole * LANES
    for group in range((n_rows + 15) // 16 * 4):
        for r in range(4):
            four[r] = rows + min(4 * group + r, n_rows - 1) * dim
            product_sums[r] = square_sums[r] = vfill(0)
        for t in range(n_whole):
            for r in range(4):
                prefetch(<const char*>(four[r] + t * LANES) + AHEAD)
                value = vload(four[r], t)
                product_sums[r] = vmuladd(value, vload(query, t), product_sums[r])
                square_sums[r] = vmuladd(value, value, square_sums[r])
        for r in range(4):
            value = vmul(vload(four[r] + last, 0), vload(is_new, 0))
            product_sums[r] = vmuladd(value, vload(query + last, 0), product_sums[r])
            square_sums[r] = vmuladd(value, value, square_sums[r])
        vsum4(product_sums, bounds + 4 * group)
        vsum4(square_sums, squares + 4 * group)
    cdef vec slack = vfill(<float>(1.2e-7 * (n_whole + 12)))  # over the worst rounding
    for t in range((n_rows + LANES - 1) // LANES):
        # A square that underflowed gives a huge bound, and one that overflowed gives NaN.
        square = vload(squares, t)
        value = vdiv(vadd(vload(bounds, t), vfill(1e-15)), vsqrt(square))
        vstore(bounds, t, vadd(vadd(value, slack), vsub(square, square)))
    for r in range(n_rows):
        bounds[r] = bounds[r] if bounds[r] < UNREACHABLE else UNREACHABLE


cdef struct Probe:  # a query, split as the rows of `Codes` are
    const int16_t* codes
    float along
    float rest_length


@cython.final
cdef class Codes:
    """Each unit row as its part along an axis, plus a step times 8-bit codes, plus an error.

    The axis is the rows' mean direction. Vectors often crowd around it, closer together than
    8 bits could tell.
    """

    cdef Py_ssize_t dim, width
    cdef float query_scale
    cdef const float[::1] axis
    cdef int8_t[:, ::1] codes
    cdef float[::1] alongs, steps, errors

    def __init__(self, const float[:, ::1] rows, int n_threads):
        cdef Py_ssize_t i, n_rows = rows.shape[0], dim = rows.shape[1]
        self.dim, self.width = dim, code_width(dim)
        # As fine as int16 allows, with no sum of products overflowing.
        self.query_scale = <float>min(32000, 8e6 / sqrt(dim))
        cdef float[::1] axis = np.zeros(dim, np.float32)
        for i in range(0, n_rows, 1 + n_rows // AXIS_ROWS):
            add_unit(&axis[0], 1, &rows[i, 0], dim)
        normalise(&axis[0], dim)
        self.axis, self.codes = axis, np.zeros((n_rows + 15, self.width), np.int8)
        self.alongs, self.steps, self.errors = np.zeros((3, n_rows + 15), np.float32)
        cdef float[:, ::1] rests = np.empty((n_threads, dim + 1024), np.float32)  # far apart
        for i in prange(n_rows, nogil=True, num_threads=n_threads, schedule="static"):
            self.encode(i, &rows[i, 0], &rests[threadid(), 0])

    cdef float split(self, const float* vector, float* rest) noexcept nogil:
        """The unit vector's part along the axis. `rest` gets the part across it."""
        cdef Py_ssize_t j
        cdef const float* axis = &self.axis[0]
        cdef double factor = inverse_length(vector, self.dim)
        cdef double along = factor * dot(vector, axis, self.dim)
        for j in range(self.dim):
            rest[j] = <float>(factor * vector[j] - along * axis[j])
        return <float>along

    cdef void encode(self, Py_ssize_t row, const float* vector, float* rest) noexcept nogil:
        """Both reductions are over integers, as compilers will not reorder those over floats."""
        cdef Py_ssize_t j, dim = self.dim
        cdef int8_t* codes = &self.codes[row, 0]
        cdef int32_t bits, largest_bits = 0, code, residue
        cdef int64_t squares = 0
        cdef float largest
        self.alongs[row] = self.split(vector, rest)
        for j in range(dim):
            memcpy(&bits, rest + j, sizeof(float))
            largest_bits = max(largest_bits, bits & 0x7FFFFFFF)
        memcpy(&largest, &largest_bits, sizeof(float))
        cdef float scaled, scale = LARGEST_CODE / max(largest, <float>1e-20)
        for j in range(dim):
            scaled = rest[j] * scale
            code = <int32_t>(scaled + <float>(LARGEST_CODE + 0.5)) - LARGEST_CODE
            codes[j] = <int8_t>code
            residue = <int32_t>(fabsf(scaled - code) * RESIDUE_STEPS) + 1  # rounded up
            squares += residue * residue
        self.steps[row] = 1 / (scale * self.query_scale)
        self.errors[row] = <float>(  # the row's own, and what the query's codes leave out
            sqrt(squares) / RESIDUE_STEPS / scale
            + 3 * sqrt(dim * dot(rest, rest, dim)) / self.query_scale
        )

    cdef Probe probe(self, const float* query, float* rest, int16_t* codes) noexcept nogil:
        """`codes` is a row of zeros."""
        cdef Py_ssize_t j
        cdef float along = self.split(query, rest)
        cdef double factor = inverse_length(rest, self.dim)
        for j in range(self.dim):
            codes[j] = <int16_t>(factor * self.query_scale * rest[j])
        return Probe(codes, along, <float>(1 / factor) if factor else 0)

    cdef void bound(
        self, Py_ssize_t first, Py_ssize_t n_rows, Probe probe, float* bounds
    ) noexcept nogil:
        cdef Py_ssize_t group, r, j, t, width = self.width
        cdef int32_t[4] totals
        cdef const int8_t* four
        cdef vec across, along
        for group in range((n_rows + 15) // 16 * 4):
            four = &self.codes[first + 4 * group, 0]
            for j in range(4 * width // 64):
                prefetch(four + AHEAD + 64 * j)
            for r in range(4):
                totals[r] = 0
            for j in range(width // 32 * 32):  # all of it, but now the compiler needs no remainder
                for r in range(4):
                    totals[r] += <int16_t>four[r * width + j] * probe.codes[j]
            for r in range(4):
                bounds[4 * group + r] = totals[r]
        cdef vec slack = vfill(2e-6)  # over the worst rounding
        for t in range((n_rows + LANES - 1) // LANES):
            across = vload(&self.errors[first], t)
            across = vmuladd(vload(bounds, t), vload(&self.steps[first], t), across)
            along = vmuladd(vload(&self.alongs[first], t), vfill(probe.along), slack)
            vstore(bounds, t, vmuladd(across, vfill(probe.rest_length), along))


cdef inline Py_ssize_t code_width(Py_ssize_t dim) noexcept nogil:
    return (dim + 31) // 32 * 32
