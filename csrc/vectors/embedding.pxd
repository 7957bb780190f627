# What the embedding kernels share. Rows are padded with zeros to whole vectors, and
# `n_vectors` is the number of them in a row. plsasim/vectors/sampling.py makes the tables.

from libc.math cimport expf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from simd cimport (
    LANES, prefetch_to_write, vdiv, vec, vfill, vload, vmax, vmin, vmul, vmuladd, vstore, vsum4,
)


cdef struct Text:
    const int32_t* tokens
    const int64_t* offsets
    Py_ssize_t n_documents
    const int32_t* word_of  # by analysis; -1 means "skip"
    const uint32_t* keep  # by analysis: the chance that a token is kept, out of 2^31


cdef struct Tree:
    const int64_t* indptr
    const int32_t* nodes
    const uint8_t* labels


cdef inline uint64_t random_bits(uint64_t* state) noexcept nogil:
    """SplitMix64, for which any number is a good seed."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


cdef inline uint32_t random_below(uint64_t* state, uint32_t limit) noexcept nogil:
    return <uint32_t>((random_bits(state) >> 32) * limit >> 32)


cdef inline int32_t draw_noise(
    uint64_t* state, const uint32_t* alias_table, uint32_t n_words
) noexcept nogil:
    cdef uint64_t bits = random_bits(state)
    cdef uint64_t word = (bits >> 32) * n_words >> 32
    cdef uint32_t alias = alias_table[2 * word + 1]
    # Arithmetic, because a branch here would be mispredicted half of the time.
    return <int32_t>(alias + (<uint32_t>bits < alias_table[2 * word]) * (<uint32_t>word - alias))


cdef inline Py_ssize_t read_piece(
    const Text* text, int64_t start, int64_t end, uint64_t* state,
    int32_t* words, int32_t* documents,
) noexcept nogil:
    """Write the words of tokens `start` to `end` that survive subsampling, and count them.

    `documents` gets equal numbers, from 0, for the words of one document.
    Both arrays need room for `end - start` entries.
    """
    cdef Py_ssize_t middle, document = 0, high = text.n_documents, n_words = 0
    cdef int32_t analysis, number = 0
    cdef int64_t i, stop
    cdef uint64_t random = state[0]
    while high - document > 1:
        middle = (document + high) // 2
        if text.offsets[middle] <= start:
            document = middle
        else:
            high = middle
    while start < end:
        document += 1
        stop = min(text.offsets[document], end)
        for i in range(start, stop):
            analysis = text.tokens[i]
            words[n_words] = text.word_of[analysis]
            documents[n_words] = number
            n_words += (random_bits(&random) >> 33) < text.keep[analysis]
        number += stop > start
        start = stop
    state[0] = random
    return n_words


cdef inline float sigmoid(float x) noexcept nogil:
    return 1 / (1 + expf(-x))


cdef inline vec vsigmoid(vec x) noexcept nogil:
    """Within 1e-5 of the truth: exp(-x) is the 16th power of a Taylor series at -x / 16."""
    cdef vec one = vfill(1), y = vmax(vmin(vmul(x, vfill(-0.0625)), one), vfill(-1))
    cdef vec power = vmuladd(y, vfill(1.0 / 120), vfill(1.0 / 24))
    power = vmuladd(y, vmuladd(y, power, vfill(1.0 / 6)), vfill(0.5))
    power = vmuladd(y, vmuladd(y, power, one), one)
    for _ in range(3):
        power = vmul(power, power)
    return vdiv(one, vmuladd(power, power, one))


cdef inline float lane_sum(vec a) noexcept nogil:
    cdef vec[4] four
    cdef float[4] sums
    four[0] = four[1] = four[2] = four[3] = a
    vsum4(four, sums)
    return sums[0]


cdef inline float dot(const float* a, const float* b, Py_ssize_t n_vectors) noexcept nogil:
    cdef Py_ssize_t t
    cdef vec total = vfill(0)
    for t in range(n_vectors):
        total = vmuladd(vload(a, t), vload(b, t), total)
    return lane_sum(total)


cdef inline void add_scaled(
    float* row, float scale, const float* other, Py_ssize_t n_vectors
) noexcept nogil:
    """row += scale other"""
    cdef Py_ssize_t t
    cdef vec factor = vfill(scale)
    for t in range(n_vectors):
        vstore(row, t, vmuladd(factor, vload(other, t), vload(row, t)))


cdef inline void clear(float* row, Py_ssize_t n_vectors) noexcept nogil:
    cdef Py_ssize_t t
    for t in range(n_vectors):
        vstore(row, t, vfill(0))


cdef inline void prefetch_row(const float* row, Py_ssize_t n_vectors) noexcept nogil:
    cdef Py_ssize_t t
    for t in range((n_vectors * LANES + 15) // 16):
        prefetch_to_write(row + 16 * t)


# Tiles: four rows against four others, with all 16 sums or weights in registers.

cdef inline void tile_dots(
    float** rows, float** others, Py_ssize_t n_vectors, float* dots
) noexcept nogil:
    """dots[4 j + i] = rows[i] . others[j]"""
    cdef Py_ssize_t t, i, j, half
    cdef vec[16] sums
    cdef Py_ssize_t width = 4 if LANES == 16 else 2  # narrower machines have only 16 registers
    for half in range(4 // width):
        for i in range(4 * width):
            sums[i] = vfill(0)
        for t in range(n_vectors):
            for j in range(width):
                for i in range(4):
                    sums[4 * j + i] = vmuladd(
                        vload(rows[i], t), vload(others[half * width + j], t), sums[4 * j + i]
                    )
        for j in range(width):
            vsum4(sums + 4 * j, dots + 4 * (half * width + j))


cdef inline void tile_add(
    float** rows, float** others, const float* weights, Py_ssize_t row_step,
    Py_ssize_t other_step, Py_ssize_t n_vectors, const float* upcoming,
) noexcept nogil:
    """rows[i] += the sum of weights[i row_step + j other_step] others[j]. Rows may repeat.

    The row `upcoming` is prefetched meanwhile, which hides the wait for another core's cache.
    """
    cdef Py_ssize_t t, i, j
    cdef float* targets[4]
    cdef const float* sources[4]
    cdef vec[16] factors
    cdef vec[4] values
    cdef vec total
    for i in range(4):
        targets[i], sources[i] = rows[i], others[i]
        for j in range(4):
            factors[4 * i + j] = vfill(weights[i * row_step + j * other_step])
    for t in range(n_vectors):
        prefetch_to_write(upcoming + t * LANES)
        for j in range(4):
            values[j] = vload(sources[j], t)
        for i in range(4):
            total = vload(targets[i], t)
            for j in range(4):
                total = vmuladd(factors[4 * i + j], values[j], total)
            vstore(targets[i], t, total)
