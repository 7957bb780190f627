cdef extern from "simd.h" nogil:
    enum: LANES
    ctypedef struct vec:
        pass
    vec vload(const float* row, Py_ssize_t i)  # the row's i-th vector
    vec vload_bytes(const signed char* row, Py_ssize_t i)
    void vstore(float* row, Py_ssize_t i, vec a)
    vec vfill(float a)
    vec vadd(vec a, vec b)
    vec vsub(vec a, vec b)
    vec vmul(vec a, vec b)
    vec vdiv(vec a, vec b)
    vec vsqrt(vec a)
    vec vmin(vec a, vec b)
    vec vmax(vec a, vec b)
    vec vmuladd(vec a, vec b, vec c)  # a * b + c
    float vsum(vec a)
    vec vlookup(const float* table, vec tagged)
    float with_tag(float value, unsigned tag)
    unsigned short tag_of(const float* tagged)
    void vsum4(const vec* vectors, float* sums)
    void divide4(const float* a, const float* b, float* ratios)
    void prefetch(const void* address)
    void prefetch_to_write(const void* address)
    unsigned flush_denormals()
    void restore_float_mode(unsigned mode)
