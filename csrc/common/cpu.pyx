"""Which vector instructions both the CPU and the operating system support."""

from libc.stdint cimport uint32_t


cdef extern from *:
    """
    #if defined(_MSC_VER) && defined(_M_X64)
    #include <intrin.h>
    #define read_cpuid(leaf, out) __cpuidex((int *)(out), leaf, 0)
    #define saved_registers() ((uint32_t)_xgetbv(0))
    #elif defined(__x86_64__)
    #include <cpuid.h>
    #define read_cpuid(leaf, out) __cpuid_count(leaf, 0, (out)[0], (out)[1], (out)[2], (out)[3])
    static uint32_t saved_registers(void) {
        uint32_t low, high;
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
        return low;
    }
    #else
    #define read_cpuid(leaf, out) ((out)[0] = (out)[1] = (out)[2] = (out)[3] = 0)
    #define saved_registers() 0
    #endif
    """
    void read_cpuid(int leaf, uint32_t* out)
    uint32_t saved_registers()


def describe_cpu():
    """CPUID's leaf 1 (ECX) and leaf 7 (EBX), and XCR0: the registers that the system saves."""
    cdef uint32_t[4] highest, basic, extended
    read_cpuid(0, highest)
    if highest[0] < 7:
        return 0, 0, 0
    read_cpuid(1, basic)
    read_cpuid(7, extended)
    # Without OSXSAVE, reading XCR0 is an illegal instruction.
    return basic[2], extended[1], saved_registers() if basic[2] >> 27 & 1 else 0


# What each set needs of those three. MSVC's /arch options use more than their names say.
NEEDS = {
    "baseline": (0, 0, 0),
    "avx2": (0x10001000, 0x128, 0x06),  # FMA, AVX; BMI1, AVX2, BMI2; XMM, YMM
    "avx512": (0x10001000, 0xD0030128, 0xE6),  # and F, DQ, CD, BW, VL; masks, ZMM
}


def instruction_sets(cpu=None):
    """Narrowest first."""
    cpu = cpu or describe_cpu()
    return [
        name
        for name, needs in NEEDS.items()
        if tuple([bits & needed for bits, needed in zip(cpu, needs)]) == needs
    ]
