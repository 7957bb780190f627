"""What the OpenMP runtime would allow the calling thread."""

cdef extern from *:
    """
    #ifdef _OPENMP
    #include <omp.h>
    #else
    #define omp_get_num_procs() 1
    #define omp_get_max_threads() 1
    #endif
    """
    int omp_get_num_procs()
    int omp_get_max_threads()


def allowed_threads():
    """The cores of the CPU affinity, or fewer if threadpoolctl or OMP_NUM_THREADS says so."""
    return min(omp_get_num_procs(), omp_get_max_threads())
