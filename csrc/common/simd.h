/* Vector primitives. `vec` holds LANES floats of the widest kind that the compiler's flags allow. */
#ifndef PLSASIM_SIMD_H
#define PLSASIM_SIMD_H

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>

#if defined(__AVX512F__)
#define LANES 16
#define OP(name) _mm512_##name##_ps
typedef __m512 vec;
#elif defined(__AVX2__)
#define LANES 8
#define OP(name) _mm256_##name##_ps
typedef __m256 vec;
#else
#define LANES 4
#define OP(name) _mm_##name##_ps
typedef __m128 vec;
#endif

#define vload(row, i) OP(loadu)((row) + (i) * LANES)
#define vstore(row, i, a) OP(storeu)((row) + (i) * LANES, a)
#define vfill OP(set1)
#define vadd OP(add)
#define vsub OP(sub)
#define vmul OP(mul)
#define vdiv OP(div)
#define vsqrt OP(sqrt)
#define vmin OP(min)
#define vmax OP(max)
#if LANES > 4
#define vmuladd OP(fmadd)
#else
#define vmuladd(a, b, c) vadd(vmul(a, b), c)
#endif
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
/* Also takes the line from other cores. Every CPU with AVX2 runs or ignores PREFETCHW. */
#if LANES == 4
#define prefetch_to_write prefetch
#elif defined(_MSC_VER)
#include <intrin.h>
#define prefetch_to_write(address) _m_prefetchw((const void *)(address))
#else
#define prefetch_to_write(address) __asm__("prefetchw %0" : : "m"(*(const char *)(address)))
#endif

/* out[i] = the sum of the lanes of v[i], for four vectors at once. */
static inline void vsum4(const vec *v, float *out) {
    vec ab = vadd(OP(unpacklo)(v[0], v[1]), OP(unpackhi)(v[0], v[1]));
    vec cd = vadd(OP(unpacklo)(v[2], v[3]), OP(unpackhi)(v[2], v[3]));
    vec sums = vadd(OP(shuffle)(ab, cd, 0x44), OP(shuffle)(ab, cd, 0xEE));
#if LANES == 16
    sums = vadd(sums, _mm512_shuffle_f32x4(sums, sums, 0x4E));
    _mm_storeu_ps(out, _mm_add_ps(_mm512_castps512_ps128(sums), _mm512_extractf32x4_ps(sums, 1)));
#elif LANES == 8
    _mm_storeu_ps(out, _mm_add_ps(_mm256_castps256_ps128(sums), _mm256_extractf128_ps(sums, 1)));
#else
    _mm_storeu_ps(out, sums);
#endif
}

/* Probabilities decay into denormals, on which x86 is many times slower. */
static inline unsigned flush_denormals(void) {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    return mode;
}
#define restore_float_mode _mm_setcsr

#else /* not x86-64 */

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define LANES 4
typedef float32x4_t vec;
#define vload(row, i) vld1q_f32((row) + (i) * LANES)
#define vstore(row, i, a) vst1q_f32((row) + (i) * LANES, a)
#define vfill vdupq_n_f32
#define vadd vaddq_f32
#define vsub vsubq_f32
#define vmul vmulq_f32
#define vdiv vdivq_f32
#define vsqrt vsqrtq_f32
#define vmin vminq_f32
#define vmax vmaxq_f32
#define vmuladd(a, b, c) vfmaq_f32(c, a, b)
static inline void vsum4(const vec *v, float *out) {
    vstore(out, 0, vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3])));
}
#else
#include <math.h>
#define LANES 1
typedef float vec;
#define vload(row, i) ((row)[i])
#define vstore(row, i, a) ((row)[i] = (a))
#define vfill(a) ((float)(a))
#define vadd(a, b) ((a) + (b))
#define vsub(a, b) ((a) - (b))
#define vmul(a, b) ((a) * (b))
#define vdiv(a, b) ((a) / (b))
#define vsqrt sqrtf
static inline vec vmin(vec a, vec b) { return a < b ? a : b; }
static inline vec vmax(vec a, vec b) { return a > b ? a : b; }
#define vmuladd(a, b, c) ((a) * (b) + (c))
static inline void vsum4(const vec *v, float *out) {
    for (int i = 0; i < 4; i++) out[i] = v[i];
}
#endif

#if defined(_MSC_VER)
#define prefetch(address) ((void)(address))
#else
#define prefetch __builtin_prefetch
#endif
#define prefetch_to_write prefetch
#define flush_denormals() 0u
#define restore_float_mode(mode) ((void)(mode))

#endif

/* out[i] = a[i] / b[i] for four floats, kept finite where b[i] is 0. */
static inline void divide4(const float *a, const float *b, float *out) {
#if defined(__x86_64__) || defined(_M_X64)
    __m128 ratio = _mm_div_ps(_mm_loadu_ps(a), _mm_add_ps(_mm_loadu_ps(b), _mm_set1_ps(1e-30f)));
    _mm_storeu_ps(out, _mm_min_ps(ratio, _mm_set1_ps(1e20f)));
#else
    for (int i = 0; i < 4; i++) {
        float ratio = a[i] / (b[i] + 1e-30f);
        out[i] = ratio < 1e20f ? ratio : 1e20f;
    }
#endif
}

static inline float vsum(vec a) {
    vec four[4] = {a, a, a, a};
    float sums[4];
    vsum4(four, sums);
    return sums[0];
}

/* A tagged float has a small number in place of its low 16 bits. */
static inline float with_tag(float value, uint32_t tag) {
    uint32_t bits;
    memcpy(&bits, &value, 4);
    bits = (bits & 0xFFFF0000u) | tag;
    memcpy(&value, &bits, 4);
    return value;
}

static inline uint16_t tag_of(const float *tagged) {
    uint32_t bits;
    memcpy(&bits, tagged, 4);
    return (uint16_t)bits;
}

/* table[the tag] for each lane. */
static inline vec vlookup(const float *table, vec tagged) {
#if LANES == 16
    __m512i tags = _mm512_and_si512(_mm512_castps_si512(tagged), _mm512_set1_epi32(0xFFFF));
    return _mm512_i32gather_ps(tags, table, 4);
#elif LANES == 8
    __m256i tags = _mm256_and_si256(_mm256_castps_si256(tagged), _mm256_set1_epi32(0xFFFF));
    return _mm256_i32gather_ps(table, tags, 4);
#else
    float lanes[LANES];
    vstore(lanes, 0, tagged);
    for (int i = 0; i < LANES; i++) lanes[i] = table[tag_of(lanes + i)];
    return vload(lanes, 0);
#endif
}

/* The row's i-th LANES signed bytes, as floats. */
static inline vec vload_bytes(const int8_t *row, size_t i) {
    const int8_t *bytes = row + i * LANES;
#if LANES == 16
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)bytes)));
#elif LANES == 8
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)bytes)));
#elif LANES == 1
    return bytes[0];
#else
    int32_t four;
    memcpy(&four, bytes, 4);
#if defined(__x86_64__) || defined(_M_X64)
    __m128i twice = _mm_unpacklo_epi8(_mm_cvtsi32_si128(four), _mm_cvtsi32_si128(four));
    return _mm_cvtepi32_ps(_mm_srai_epi32(_mm_unpacklo_epi16(twice, twice), 24));
#else
    return vcvtq_f32_s32(vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(four))))));
#endif
#endif
}

#endif
