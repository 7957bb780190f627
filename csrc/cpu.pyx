"""Which vector instructions both the CPU and the operating system support."""

cdef extern from *:
    """
    #if defined(_M_X64)
    #include <intrin.h>
    static int vector_level(void) {
        int basic[4], extended[4];
        __cpuid(basic, 0);
        if (basic[0] < 7) return 0;
        __cpuid(basic, 1);
        __cpuidex(extended, 7, 0);
        if (!(basic[2] >> 27 & basic[2] >> 12 & extended[1] >> 5 & 1)) return 0;
        if ((_xgetbv(0) & 0x06) != 0x06) return 0;
        /* /arch:AVX512 may use the F, DQ, CD, BW and VL subsets. */
        return 1 + ((_xgetbv(0) & 0xE6) == 0xE6 && (extended[1] & 0xD0030000) == 0xD0030000);
    }
    #elif defined(__x86_64__)
    static int vector_level(void) {
        if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 0;
        return __builtin_cpu_supports("avx512f") ? 2 : 1;
    }
    #else
    static int vector_level(void) { return 0; }
    #endif
    """
    int vector_level()


def instruction_sets():
    """Narrowest first."""
    return ["baseline", "avx2", "avx512"][:vector_level() + 1]
