# One way to read a form: what readings.pyx writes and lattice.pyx chooses among.

from libc.stdint cimport uint8_t, uint16_t

cdef enum:
    MAX_CANDIDATES = 32

cdef enum:
    IS_GENITIVE = 1
    OPENS_SENTENCE = 2  # a capital on the next word means nothing
    IS_UPPER_CASE = 4
    IS_NOMINATIVE = 8

cdef struct Candidate:
    float weights[2]  # where the form's capitals are informative, and where they are not
    uint16_t state
    uint8_t reading  # which of the form's (lemma, tag) pairs
    uint8_t traits
