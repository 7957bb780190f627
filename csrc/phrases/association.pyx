"""Association measures of word pairs, from their 2 x 2 tables."""

from cython.parallel cimport prange
from libc.math cimport log1p, log2, sqrt

import numpy as np


cdef struct Table:
    double a  # x followed by y
    double b  # x without y
    double c  # y without x
    double d  # neither
    double fx
    double fy
    double n
    double right  # distinct words after x
    double left  # distinct words before y


ctypedef double (*Measure)(const Table*) noexcept nogil


cdef double tf(const Table* t) noexcept nogil:
    return t.a


cdef double mi(const Table* t) noexcept nogil:
    return log2(t.a * t.n / (t.fx * t.fy))


cdef double augmented_mi(const Table* t) noexcept nogil:
    return log2(t.a * t.n / (max(t.b, 0.5) * max(t.c, 0.5)))


cdef double normalized_mi(const Table* t) noexcept nogil:
    return mi(t) / -log2(t.a / t.n) if t.a < t.n else 1


cdef double true_mi(const Table* t) noexcept nogil:
    return t.a * mi(t)


cdef double cubic_mi(const Table* t) noexcept nogil:
    return log2(t.a * t.a * t.a * t.n / (t.fx * t.fy))


cdef double scp(const Table* t) noexcept nogil:
    return t.a * t.a / (t.fx * t.fy)


cdef double dice(const Table* t) noexcept nogil:
    return 2 * t.a / (t.fx + t.fy)


cdef double modified_dice(const Table* t) noexcept nogil:
    return log2(t.a) * dice(t)


cdef double gravity_count(const Table* t) noexcept nogil:
    return log2(t.a * t.right / t.fx) + log2(t.a * t.left / t.fy)


cdef double simple_matching(const Table* t) noexcept nogil:
    return (t.a + t.d) / t.n


cdef double yule(const Table* t) noexcept nogil:
    return determinant(t) / (t.a * t.d + t.b * t.c) if t.b * t.c else 1


cdef double kulczynski(const Table* t) noexcept nogil:
    return (t.a / t.fx + t.a / t.fy) / 2


cdef double jaccard(const Table* t) noexcept nogil:
    return t.a / (t.a + t.b + t.c)


cdef double t_score(const Table* t) noexcept nogil:
    return (t.a - t.fx * t.fy / t.n) / sqrt(t.a)


cdef double chi_square(const Table* t) noexcept nogil:
    cdef double margins = t.fx * t.fy * (t.n - t.fx) * (t.n - t.fy)
    return t.n * determinant(t) * determinant(t) / margins if margins else 0


cdef double log_likelihood(const Table* t) noexcept nogil:
    cdef double excess = determinant(t)
    return 2 * (
        surprise(t.a, excess, t.fx * t.fy)
        + surprise(t.b, -excess, t.fx * (t.n - t.fy))
        + surprise(t.c, -excess, (t.n - t.fx) * t.fy)
        + surprise(t.d, excess, (t.n - t.fx) * (t.n - t.fy))
    )


cdef inline double determinant(const Table* t) noexcept nogil:
    return t.a * t.d - t.b * t.c


cdef inline double surprise(double observed, double excess, double margins) noexcept nogil:
    """O ln(O / E), where O / E = 1 + excess / margins is often too near 1 for a plain log."""
    return observed * log1p(max(excess / margins, 1e-16 - 1)) if observed else 0


cdef Measure[17] MEASURES = [
    tf, mi, augmented_mi, normalized_mi, true_mi, cubic_mi, scp, dice, modified_dice,
    gravity_count, simple_matching, yule, kulczynski, jaccard, t_score, chi_square, log_likelihood,
]
NAMES = tuple(
    """tf mi augmented_mi normalized_mi true_mi cubic_mi scp dice modified_dice
    gravity_count simple_matching yule kulczynski jaccard t_score chi_square log_likelihood
    """.split()
)


def score(
    str name,
    const double[::1] counts,
    const double[::1] first_counts,
    const double[::1] second_counts,
    double total,
    const double[::1] right_partners,
    const double[::1] left_partners,
    int n_threads,
):
    cdef Measure measure = MEASURES[<int>NAMES.index(name)]
    cdef Py_ssize_t i
    result = np.empty(counts.shape[0])
    cdef double[::1] scores = result
    for i in prange(counts.shape[0], nogil=True, num_threads=n_threads):
        scores[i] = score_one(
            measure, counts[i], first_counts[i], second_counts[i], total, right_partners[i],
            left_partners[i],
        )
    return result


cdef inline double score_one(
    Measure measure, double a, double fx, double fy, double n, double right, double left
) noexcept nogil:
    cdef Table table = Table(a, fx - a, fy - a, n - fx - fy + a, fx, fy, n, right, left)
    return measure(&table)
